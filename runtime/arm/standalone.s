@ The entry point of a static Linux program with no C library.

	.include "prelude.s"
	.equ	.LSYS_EXIT_GROUP, 248

	.globl	_start
	.type	_start, %function
_start:
	.fnstart
	.cantunwind			@ a backtrace ends here
	mov	fp, #0
	ldr	r4, [sp]		@ argc
	add	r5, sp, #4		@ argv
	add	r6, r5, r4, lsl #2
	add	r6, r6, #4		@ envp
	.include "run-main.s"
	mov	r7, #.LSYS_EXIT_GROUP
	svc	0
	.ltorg
	.fnend
	.size	_start, . - _start
