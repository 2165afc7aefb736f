# The entry point of a static program with no C library: runs the constructors, main and the destructors,
# and exits with main's result.

	.include "prelude.s"
	.equ	.LSYS_EXIT_GROUP, 231

# Calls a function with argc, argv and envp.
	.macro	invoke function
	mov	(%rsp), %edi
	lea	8(%rsp), %rsi
	lea	8(%rsi,%rdi,8), %rdx
	call	\function
	.endm

	.macro	invoke_each array
	lea	__\array\()_start(%rip), %rbx
1:	lea	__\array\()_end(%rip), %rax
	cmp	%rax, %rbx
	je	2f
	invoke	"*(%rbx)"
	add	$8, %rbx
	jmp	1b
2:
	.endm

	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined %rip		# a backtrace ends here
	endbr64
	xor	%ebp, %ebp		# the kernel has aligned the stack, with argc on top
	invoke_each preinit_array
	invoke	_init
	invoke_each init_array
	invoke	main
	mov	%eax, %r12d

	lea	__fini_array_end(%rip), %rbx	# destructors run in reverse
1:	lea	__fini_array_start(%rip), %rax
	cmp	%rax, %rbx
	je	2f
	sub	$8, %rbx
	call	*(%rbx)
	jmp	1b
2:	call	_fini

	mov	%r12d, %edi
	mov	$.LSYS_EXIT_GROUP, %eax
	syscall
	.cfi_endproc
	.size	_start, . - _start
