@ Part of _start where there is no C library: runs the constructors, main and the destructors. It expects
@ argc, argv and envp in r4 to r6, and leaves main's result in r0. It assembles as ARM and as Thumb.

	.macro	invoke function
	movs	r0, r4
	movs	r1, r5
	movs	r2, r6
	bl	\function
	.endm

	.macro	invoke_each array
	.weak	__\array\()_start, __\array\()_end	@ a user's linker script may lack them
	ldr	r7, =__\array\()_start
1:	ldr	r3, =__\array\()_end
	cmp	r7, r3
	beq	2f
	ldmia	r7!, {r3}
	invoke	.Lcall_r3
	b	1b
2:
	.endm

	invoke_each preinit_array
	invoke	_init
	invoke_each init_array
	invoke	main
	movs	r4, r0

	.weak	__fini_array_start, __fini_array_end
	ldr	r7, =__fini_array_end	@ destructors run in reverse
1:	ldr	r3, =__fini_array_start
	cmp	r7, r3
	beq	2f
	subs	r7, r7, #4
	ldr	r3, [r7]
	bl	.Lcall_r3
	b	1b

.Lcall_r3:				@ ARMv4T has no blx
	bx	r3

2:	bl	_fini
	movs	r0, r4
