@ Part of _start in a static PIE: moves every pointer with the program, as a dynamic loader would.
@ It keeps sp, fp, lr and r0.

	.include "elf.s"
	.equ	.LR_ARM_RELATIVE, 23

@ Loads the value of a dynamic tag, or 0.
	.macro	dynamic tag, to
	address_of _DYNAMIC, r1
	mov	\to, #0
1:	ldm	r1!, {r2, r3}
	cmp	r2, #\tag
	moveq	\to, r3
	cmp	r2, #0
	bne	1b
	.endm

@ Relocates the word at r7 and steps past it.
	.macro	adjust
	ldr	r1, [r7]
	add	r1, r1, r4
	str	r1, [r7], #4
	.endm

@ The program has moved by the distance from where its header puts the dynamic section to where that is.
	address_of __ehdr_start, r1
	ldr	r2, [r1, #28]		@ e_phoff
	add	r1, r1, r2
1:	ldr	r2, [r1], #32		@ the size of a program header
	cmp	r2, #.LPT_DYNAMIC
	bne	1b
	ldr	r2, [r1, #8 - 32]	@ p_vaddr
	address_of _DYNAMIC, r4
	sub	r4, r4, r2

	dynamic	.LDT_REL, r5
	dynamic	.LDT_RELSZ, r6
	add	r5, r5, r4
.Lrel:	subs	r6, r6, #8		@ each record is an offset and a type
	blo	.Lrel_done
	ldm	r5!, {r2, r3}
	cmp	r3, #.LR_ARM_RELATIVE
	bne	.Lrel
	add	r7, r4, r2
	adjust
	b	.Lrel
.Lrel_done:

@ In the packed form an even word is an offset, and an odd word is a bitmap of the 31 places that follow.
	dynamic	.LDT_RELR, r5
	dynamic	.LDT_RELRSZ, r6
	add	r5, r5, r4
.Lrelr:	subs	r6, r6, #4
	blo	.Lrelr_done
	ldr	r2, [r5], #4
	tst	r2, #1
	bne	.Lbitmap
	add	r7, r4, r2
	adjust
	b	.Lrelr
.Lbitmap:
	ror	r2, r2, #1		@ the odd bit, now on top, will end the loop
.Lbit:	lsrs	r2, r2, #1
	beq	.Lrelr
	addcc	r7, r7, #4
	bcc	.Lbit
	adjust
	b	.Lbit
.Lrelr_done:
