# Widths, literal pools, padding and mapping symbols are those of GNU as.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

# Each label is just inside, and then just outside, the reach of the narrow form.
for gap in 250 252 254 256 258 1016 1020 1024 2042 2044 2046 2048; do
  same -mcpu=cortex-m3 <<END
	.syntax unified
back:	beq 1f; b 1f; ldr r0, 2f; adr r1, 2f
	.space $gap
1:	bne back; b back
	.align 2
2:	.word 1
END
done

same -march=armv7-a -mfpu=neon -g <<'END'
	.syntax unified
	ldr r0, =0x12345678; ldr r1, =far + 4; ldr r2, =0x12345678; ldr r3, =0xff; vldr d0, =0x123456789
	.ltorg
	.thumb
	nop; .align 4; .byte 1; .align 3; ldr r0, =far
	.arm
	nop; .align 4
	.section .last, "ax"
	.thumb
	.align 2; nop
END
same <<<'.thumb; nop; .align 3; .arm; nop; .thumb; .align 4; nop'
same <<<'nop; .align 6; .thumb; nop; .align 5; nop; .lcomm room, 8'
# Older releases of GNU as fill all but the first 64 bytes of a gap with zeros.
rcc as --target="$TARGET" -o long.o <<<'nop; .align 9; nop'
eq "$(gnu objdump -dz long.o | grep -c e1a00000)" 129
same <<<'.section .table; .byte 1; tag: .byte 2; .align 2; mov r0, #tag'

# Each subsection keeps its own instruction set for padding, and its own mapping symbols.
for source in \
  '.thumb; nop; .subsection 1; .arm; nop; .subsection 0; .align 3; nop' \
  'nop; .pushsection .other, "ax"; .thumb; nop; .popsection; .align 3; nop' \
  'nop; .thumb; nop; .section .other, "ax"; .arm; nop' \
  'nop; .skip 4; .thumb; .align 4; nop' \
  'nop; .thumb; .nop 6; nop' \
  'nop; .subsection 1; nop; .subsection 0; .word 1'; do
  same <<<".syntax unified; $source"
done
