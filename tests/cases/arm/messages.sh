# A fault names its line and cause, and nothing is cut short to fit.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

refuses 'bad.s:2: Error: invalid constant' $'nop\nmov r0, #0x12345'
refuses 'bad.s:2: Error: branch out of range' $'.thumb\nbeq 1f\n.space 300\n1:'
refuses 'bad.s:1: Error: .*out of range' $'ldr r0, =0x12345678\n.space 5000'
refuses 'should be in IT block' '.syntax unified; .thumb; moveq r0, r1'
refuses 'incorrect condition in IT block' '.syntax unified; .thumb; it eq; movne r0, r1'
refuses 'branch must be last' '.syntax unified; .thumb; itt eq; bxeq lr; moveq r0, r1'
refuses 'width suffixes are invalid in ARM mode' '.syntax unified; add.w r0, r1'
refuses 'load its address with' 'adr r0, elsewhere'
for line in 'movl $1, %eax' 'push %ebp' 'mov eax, 1' ret; do refuses 'looks like x86 assembly' "$line"; done

echo 'mov r0, #0x100000001' >wide.s
has "$(rcc as --target="$TARGET" wide.s -o wide.o 2>&1)" 'wide.s:1: Warning: .*truncated'
