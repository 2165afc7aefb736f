@ What a Cortex-M3 runs from reset: prepares RAM for C, calls main, and then asks for a new reset.

	.syntax	unified
	.thumb
	.equ	AIRCR, 0xe000ed0c	@ application interrupt and reset control
	.equ	SYSRESETREQ, 0x05fa0004

	.section .vectors, "a"
	.word	stack_top
	.word	reset
	.rept	14			@ faults and system exceptions
	.word	halt
	.endr

	.text
	.global	reset
	.thumb_func
reset:	ldr	r0, =data_start
	ldr	r1, =data_end
	ldr	r2, =data_image
1:	cmp	r0, r1
	itt	lo
	ldrlo	r3, [r2], #4
	strlo	r3, [r0], #4
	blo	1b

	ldr	r0, =bss_start
	ldr	r1, =bss_end
	movs	r3, #0
2:	cmp	r0, r1
	it	lo
	strlo	r3, [r0], #4
	blo	2b

	bl	main
	ldr	r0, =AIRCR
	ldr	r1, =SYSRESETREQ
	str	r1, [r0]

	.thumb_func
halt:	b	halt
