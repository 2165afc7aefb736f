# A pointer to a Thumb function has bit 0 set whatever its addend, and a load from the function ignores that bit.
use_target arm-linux-gnueabihf
cat >uses.s <<'END'
	.syntax unified
	.macro	relocated type, instruction:vararg
	.reloc	., R_ARM_\type, f
	\instruction
	.endm
	.globl	_start
	.thumb
_start:	relocated THM_PC12, ldr.w r0, [pc, #-4]
	relocated THM_PC12, ldrb.w r0, [pc, #-3]
	relocated THM_ALU_PREL_11_0, addw r0, pc, #1
	movw	r0, #:lower16:f + 1
	movt	r0, #:upper16:f + 1
	.arm
	relocated LDR_PC_G0, ldr r0, [pc, #-8]
	relocated LDRS_PC_G0, ldrh r0, [pc, #-8]
	add	r0, pc, #:pc_g0:(f + 1)
	movw	r0, #:lower16:f + 1
	.data
	.irp	name, f, arm_function, label
	.word	\name - 1, \name, \name + 1, \name + 2, \name + 1 - .
	.short	\name, \name + 1
	.endr
	relocated PREL31, .word 1
	.section .debug_pointers
	.word	f, f + 1
END
cat >targets.s <<'END'
	.globl	f, arm_function, label
	.type	arm_function, %function
arm_function: bx lr
	.thumb
	.thumb_func
f:	bx	lr
	.byte	0
label:	.byte	0
END
gnu as uses.s -o uses.o
gnu as targets.s -o targets.o
gnu ld uses.o targets.o -Ttext=0x1000 -Tdata=0x8000 -o gnu
rcc ld uses.o targets.o -Ttext=0x1000 -Tdata=0x8000 -o own
contents() { gnu objdump -s -j .text -j .data -j .debug_pointers "$1" | grep '^ '; }
eq "$(contents own)" "$(contents gnu)"

# Vector tables are often written with the bit added by hand.
cat >table.s <<'END'
	.syntax unified
	.thumb
	.globl	_start
	.thumb_func
_start:	ldr	r1, 2f
1:	add	r1, pc
	ldr	r1, [r1]
	bx	r1
	.balign	4
2:	.word	vector - 1b - 4
	.thumb_func
reset:	movs	r0, #9
	movs	r7, #1
	svc	0
	.data
vector:	.word	reset + 1
END
gnu as table.s -o table.o
for mode in -pie -no-pie; do
  cc -nostdlib $mode table.o -o table
  exits 9 run ./table
done

# A script sees a function's address without the bit, and a name that it makes from one function gets it back.
cat >table.ld <<'END'
alias = f; later = f + 2; chosen = DEFINED(absent) ? absent : f; PROVIDE(offered = alias); distance = f - label;
SECTIONS { .text 0x100 : { *(.text) . = ALIGN(4); LONG(f) LONG(f + 1) LONG(alias | 1) } .data : { *(.data) } }
END
echo '.data; .word alias, later, chosen, offered, distance' | gnu as -o aliases.o
gnu ld -T table.ld targets.o aliases.o -o gnu
rcc ld -T table.ld targets.o aliases.o -o own
eq "$(contents own)" "$(contents gnu)"
