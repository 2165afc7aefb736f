# mold and wild cannot run the kernel's linker script, and lld lacks one of GNU's warnings.
source "$TESTS/benchmark/_linux.sh"
here=$PWD
sed 's/--no-warn-rwx-segments//' "$KERNEL/link.args" >link.args
cd "$KERNEL/linux"
link() { quoted "${@:2}" "@$here/link.args" -o "$here/$1"; }
measure vmlinux "rcc=$(link ours "$RCC" ld)" "GNU ld=$(link theirs ld)" "ld.lld=$(link other "$(peer ld.lld)")"
eq "$(nm "$here/ours" | grep ' start_kernel$')" "$(nm "$here/theirs" | grep ' start_kernel$')"
