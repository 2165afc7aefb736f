# The entry point of a static program with no C library: runs the constructors, main and the destructors,
# and exits with main's result.

	.include "prelude.s"
	.equ	.LSYS_EXIT_GROUP, 252

# Calls a function with argc, argv and envp. They are pushed anew each time, as a function may change them.
	.macro	invoke function
	mov	(%esp), %eax
	lea	4(%esp), %ecx
	lea	4(%ecx,%eax,4), %edx
	push	%eax			# a fourth word keeps the stack aligned to 16
	push	%edx
	push	%ecx
	push	%eax
	call	\function
	add	$16, %esp
	.endm

	.macro	invoke_each array
	mov	$__\array\()_start, %ebx
1:	cmp	$__\array\()_end, %ebx
	je	2f
	invoke	"*(%ebx)"
	add	$4, %ebx
	jmp	1b
2:
	.endm

	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined %eip		# a backtrace ends here
	xor	%ebp, %ebp		# the kernel has aligned the stack, with argc on top
	invoke_each preinit_array
	invoke	_init
	invoke_each init_array
	invoke	main
	mov	%eax, %esi

	mov	$__fini_array_end, %ebx	# destructors run in reverse
1:	cmp	$__fini_array_start, %ebx
	je	2f
	sub	$4, %ebx
	call	*(%ebx)
	jmp	1b
2:	call	_fini

	mov	%esi, %ebx
	mov	$.LSYS_EXIT_GROUP, %eax
	int	$0x80
	.cfi_endproc
	.size	_start, . - _start
