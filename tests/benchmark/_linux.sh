# A small x86-64 kernel, built once, with all the assembly that went into it and the arguments of its last link.
source "$TESTS/slow/system/_system.sh"
keep_link_arguments() {
  rm linux/vmlinux
  kbuild --no-silent V=1 vmlinux 2>&1 | sed -n 's/^+ .* ld \(.*\) -o vmlinux /\1 /p' >link.args
}
build_kernel() {
  describe_target
  keep_assembly "$PWD/assembly"
  build_linux tinyconfig
  keep_link_arguments
}
KERNEL=$(cached linux-build build_kernel)
