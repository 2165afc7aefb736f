# The PLT has unwind information, .sframe is merged, and folding and COMDAT leave unwind and debug data right.
source "$TESTS/cases/ld/_common.sh"

check_plt() {
  echo 'int puts(const char *); int main(void) { return puts("") < 0; }' >main.c
  cc main.c -o main
  local start size
  read -r size start < <(objdump -hw main | awk '$2 == ".plt" { print $3, $4 }')
  has "$(readelf --debug-dump=frames main)" "FDE .*pc=$start\.\.0*$(printf %x $((0x$start + 0x$size)))"
  lint main
  cc main.c -Wl,--no-ld-generated-unwind-info -o main
  lacks "$(readelf --debug-dump=frames main)" "pc=$start\.\."
}
each_target check_plt "${X86_TARGETS[@]}"

# list_sframe_functions FILE: the address of each function in the index, as decimal numbers.
list_sframe_functions() {
  local address offset count index
  read -r address offset < <(objdump -hw "$1" | awk '$2 == ".sframe" { print $4, $6 }')
  count=$(od -An -tu4 -j $((0x$offset + 8)) -N4 "$1")
  for ((index = 0; index < count; index++)); do
    echo $((0x$address + 28 + 16 * index + $(od -An -td8 -j $((0x$offset + 28 + 16 * index)) -N8 "$1")))
  done | xargs
}
define_function() { echo ".section .text.$1, $2; .weak $1; $1: .cfi_startproc; $3; ret; .cfi_endproc"; }
in_group='"axG", @progbits, shared, comdat'
{ define_function _start '"ax"' 'call second'; define_function shared "$in_group" nop; } | rcc as --gsframe -o first.o
{ define_function unused '"ax"' nop; define_function shared "$in_group" nop; define_function second '"ax"' 'call shared'; } | rcc as --gsframe -o second.o
rcc ld -r first.o second.o -o partial.o
for inputs in 'first.o second.o' partial.o; do
  rcc ld --gc-sections $inputs -o program
  eq "$(list_sframe_functions program)" "$(for name in _start shared second; do symbol program $name; done | sort -n | xargs)"
  has "$(readelf -lW program)" 'GNU_SFRAME|0x474e554'
done
rcc ld --discard-sframe first.o second.o -o program
lacks "$(readelf -SW program)" sframe
rcc ld -shared first.o second.o -o library.so
has "$(list_sframe_functions library.so)" "^$((0x$(objdump -hw library.so | awk '$2 == ".plt" { print $4 }'))) "

# Equal code is not folded into a copy that cannot be unwound.
rcc as -o equal.o <<END
.section .text.plain, "ax"; plain: nop; ret
$(define_function described '"ax"' nop)
$(define_function also_described '"ax"' nop)
$(define_function _start '"ax"' 'call plain')
END
rcc ld --icf=all equal.o -o program
eq "$(symbol program also_described)" "$(symbol program described)"
(($(symbol program plain) != $(symbol program described))) || die 'a function with an FDE is folded into one without'

# Split DWARF's table of addresses leads to the copy that is kept.
{ define_function shared "$in_group" '.Lcopy: nop'; echo '.section .debug_addr; .quad .Lcopy'; } | rcc as -o split.o
rcc ld first.o second.o split.o -o program
objcopy --dump-section .debug_addr=addresses.bin program
eq "$(od -An -tu8 addresses.bin | xargs)" "$(symbol program shared)"
