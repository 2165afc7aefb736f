# tool_row ROW TOOL ARGUMENT...: for $TARGET. At most one line in 200 may differ.
tool_row() {
  measure "$1" "rcc=$(quoted "$RCC" "${@:2}")" "GNU $2=$(quoted "$GNU_PREFIX$2" "${@:3}")"
  rcc "${@:2}" >ours.txt 2>/dev/null
  gnu "${@:2}" >theirs.txt 2>/dev/null
  (($({ diff ours.txt theirs.txt || true; } | wc -l) * 200 <= $(wc -l <theirs.txt))) || die "$1 differs"
}
llvm=/usr/lib/llvm-19/lib
tool_row "nm, LLVM's archives" nm $llvm/libLLVM*.a
tool_row 'nm -DC, libLLVM.so' nm -DC $llvm/libLLVM.so
tool_row 'objdump -dr, libLLVMCodeGen.a' objdump -dr $llvm/libLLVMCodeGen.a
tool_row 'objdump -d, libc.so.6' objdump -d /lib/x86_64-linux-gnu/libc.so.6
image=(objcopy -O ihex /lib/x86_64-linux-gnu/libc.so.6)
measure 'objcopy -O ihex, libc.so.6' "rcc=$(quoted "$RCC" "${image[@]}" ours.hex)" "GNU objcopy=$(quoted "${image[@]}" theirs.hex)"
cmp ours.hex theirs.hex
use_target arm-linux-gnueabihf
tool_row 'objdump -dr, ARM libc.a' objdump -dr /usr/$TARGET/lib/libc.a
