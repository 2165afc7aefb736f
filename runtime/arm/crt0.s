@ The entry point on bare metal without newlib. It asks the same of a linker script as newlib's does:
@ the bounds of .bss, and optionally the top of the stack. Whatever loaded the program has placed .data.

	.include "prelude.s"
	.weak	__stack, _stack, _exit

	.globl	_start
	.type	_start, %function
_start:
	ldr	r0, =__stack
	cmp	r0, #0
	bne	1f
	ldr	r0, =_stack		@ the default script's name for it
	cmp	r0, #0
	beq	2f			@ neither: keep the stack that the reset gave
1:	lsrs	r0, r0, #3		@ a call needs the stack aligned to 8
	lsls	r0, r0, #3
	mov	sp, r0

2:	ldr	r0, =__bss_start__
	ldr	r1, =__bss_end__
	movs	r4, #0			@ also argc
3:	cmp	r0, r1
	bhs	4f
	strb	r4, [r0]
	adds	r0, r0, #1
	b	3b

4:	ldr	r5, =.Lempty_list	@ argv
	movs	r6, r5			@ envp
	.include "run-main.s"

	ldr	r3, =_exit		@ the program may say how to stop; otherwise wait here
	cmp	r3, #0
	beq	.
	bx	r3

	.balign	4
.Lempty_list:
	.word	0
	.ltorg
	.size	_start, . - _start
