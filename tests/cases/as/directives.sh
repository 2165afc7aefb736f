# The corners of directives that GNU's manual describes.
source "$TESTS/cases/as/_common.sh"

check() {
  same <<<'.data; .byte 1; .balign , 1; .skip 0; .fill 2, , 1; .incbin "input.s", , 3'
  same <<<'.data; .long 1; .ds.x 2; .ds.p 1'
  same <<<'nop; .attach_to_group group; .data; .text; nop'
  # GNU as 2.47 lacks this directive on x86.
  if gnu as -o probe.o <<<'.gnu_attribute 4, 1' 2>/dev/null; then
    same <<<'.gnu_attribute 4, 1; .gnu_attribute 5, "x"; .gnu_attribute 32, 1, "y"; nop'
  fi
  same <<<'.nop'
  same <<<$'.data\n.irpc c, ""\n.ascii "x\\c"\n.endr\n.irpc c\n.ascii "y\\c"\n.endr'
  same <<<$'.macro m\nnop\n.endm m\nm'
  same <<<'.data; a: .skip 300; b: .skip 400; .byte 1; c: .skip 500; d: .if c - a == 701 && b - d == -901; .byte 1; .endif'
  same <<<'.struct 4; a: .long 0; b: .skip 300; c: .data; .long a, b, c'
  refuses 'junk at end of line' $'.rept 2 3\nnop\n.endr'
  for data in '.long 1' '.long x' '.ascii "x"' '.float 1' '.octa 1'; do
    refuses 'bad.s:1: Error: attempt to store value in absolute section' ".struct 0; $data"
  done
  refuses 'must be known in the absolute section' '.struct 0; .uleb128 b - a; .text; a: nop; b:'
  refuses 'bad.s:1: Error: attempt to store non-zero value' '.bss; .float 1'
}
each_target check

use_target i686-linux-gnu
same -mshared <<<'.globl f; f: jmp f'
for processors in 'i386 core2' 'core2 i386'; do
  same -march="${processors% *}" -mtune="${processors#* }" <<<'nop; .p2align 3; nop'
done

use_target arm-none-eabi
same <<<'.cpu arm1176jz-s; .fpu softvfp; .arch_extension nosec; nop'
same <<<'.fnstart; .personality p; .handlerdata; .word 0; .previous; nop; .fnend; nop'
refuses 'does not support' '.cpu cortex-a9; .arch_extension nomp; pldw [r0]'
refuses 'rel31 relocation overflow' '.rel31 0, x + (1 << 30)'
refuses 'unknown pseudo-op' '.nops 4'
