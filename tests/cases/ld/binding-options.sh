# Options that decide what is left to the loader, and a few rare ones, do as they do in GNU ld.
source "$TESTS/cases/ld/_common.sh"
cat >parts.s <<'END'
	.globl	_start, function, label, variable
	.type	function, %function
	.type	variable, %object
	.weak	missing
_start:
function:
label:	nop
	.section .text.more, "ax"
	nop
	.data
variable: .dc.a function, label, variable, missing
END
echo '{ function; };' >list

# facts FILE: the symbols that the loader is told of, those that it must look up, and the sections of code.
facts() {
  gnu nm -D "$1" | awk '$NF !~ /^_/ { print $NF }' | sort
  readelf -rW "$1" | awk '/R_/ && $5 { print "relocated", $5 }' | sort
  readelf -SW "$1" | grep -oE ' \.text[.a-z]*' | sort
}
same() {
  gnu ld -shared parts.o "$@" -o theirs.so
  rcc ld -shared parts.o "$@" -o ours.so
  eq "$(facts ours.so)" "$(facts theirs.so)" "$*"
}
check() {
  rcc as --target="$TARGET" parts.s -o parts.o
  same -Bsymbolic-functions
  same -Bsymbolic-functions --dynamic-list=list
  same --dynamic-list-data
  same -u nowhere
  same --unique='.text.*'
  same --unique
  [[ $TARGET == arm-* ]] || same -z nodynamic-undefined-weak
  mkdir -p far
  cp ours.so far/libfar.so
  same -Y P,near:far -lfar
  eq "$(needed ours.so)" libfar.so
}
each_target check x86_64-linux-gnu arm-linux-gnueabihf

fails 'may not be used without -shared' rcc ld -F libother.so parts.o
fails 'just-symbols may not be used on DSO' rcc ld -R ours.so parts.o
fails "'-G'" rcc ld -G -o ours.so parts.o
seq -f 'V%.0f { };' 30001 >versions
fails '30001 versions are defined, and the limit is 30000' rcc ld -shared --version-script=versions parts.o
echo '.section .special, "0x102", %0x60000001; .byte 1' | rcc as -o special.o
fails "special.o: unknown type \[0x60000001\] section \`.special'" rcc ld -r special.o
echo '.short low' | rcc as --target=arm-none-eabi -o short.o
rcc ld -e 0 short.o --defsym=low=-0x8000
fails 'R_ARM_ABS16' rcc ld -e 0 short.o --defsym=low=-0x8001

# What a library needs is looked for where the loader's own list says, and relative to the library.
mkdir -p root/etc/ld.so.conf.d root/opt/inner
echo 'include ld.so.conf.d/*.conf /etc/ld.so.conf' >root/etc/ld.so.conf
printf '# Inner\n/opt/inner # its folder\n' >root/etc/ld.so.conf.d/inner.conf
rcc ld -shared -soname libinner.so parts.o -o root/opt/inner/libinner.so
rcc ld -shared short.o --unresolved-symbols=ignore-all --gc-sections root/opt/inner/libinner.so -o libouter.so
has "$(rcc ld parts.o libouter.so 2>&1)" 'libinner.so, needed by libouter.so, not found'
rcc ld --fatal-warnings --sysroot=root parts.o libouter.so
rcc ld --fatal-warnings -rpath-link '$ORIGIN/root/opt/inner' parts.o libouter.so
