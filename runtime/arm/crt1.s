@ The entry point of a Linux program that uses the C library.
@
@ The kernel leaves argc at the top of the stack, followed by argv, envp and the auxiliary vector. The
@ dynamic loader, if there is one, leaves its own clean-up function in r0. _start passes these on:
@
@	__libc_start_main(main, argc, argv, init, fini, loader_fini, stack_end)
@
@ That sets up the library, runs the constructors, calls main and exits with its result.

	.include "prelude.s"

	.globl	_start
	.type	_start, %function
_start:
	.fnstart
	.cantunwind			@ a backtrace ends here
	mov	fp, #0
	mov	lr, #0
.ifdef .LSTATIC_PIE
.ifdef .LMUSL				@ glibc has no static PIE for ARM
	.include "relocate.s"
.endif
.endif
	pop	{r1}			@ argc
	mov	r2, sp			@ argv
	bic	r3, r2, #7		@ musl's loader, run as a command, leaves the stack unaligned
	sub	sp, r3, #4		@ with the three words below, it is aligned to 8
	push	{r2}			@ stack_end
	push	{r0}			@ loader_fini
.ifdef .LOLD_GLIBC
	address_of __libc_csu_fini, r0
	address_of __libc_csu_init, r3
.else
	mov	r0, #0			@ the library finds the constructors itself
	mov	r3, #0
.endif
	push	{r0}			@ fini
.ifdef .LSTATIC_PIE
	address_of main, r0
.else
	import	main, r0
.endif
	bl	__libc_start_main
	b	.
	.fnend
	.size	_start, . - _start

.ifdef .LGLIBC
	.include "glibc.s"
.endif
