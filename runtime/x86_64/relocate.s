# Part of _start in a static PIE: moves every pointer with the program, as a dynamic loader would.
# It keeps %rsp, %rbp and %rdx.

	.include "elf.s"
	.equ	.LR_X86_64_RELATIVE, 8

# Loads the value of a dynamic tag, or 0.
	.macro	dynamic tag, to
	lea	_DYNAMIC - 16(%rip), %rax
	xor	\to, \to
1:	add	$16, %rax
	cmpq	$\tag, (%rax)
	cmove	8(%rax), \to
	cmpq	$0, (%rax)
	jne	1b
	.endm

# The program has moved by the distance from where its header puts the dynamic section to where that is.
	lea	__ehdr_start(%rip), %rax
	add	32(%rax), %rax		# e_phoff
1:	add	$56, %rax		# the size of a program header
	cmpl	$.LPT_DYNAMIC, -56(%rax)
	jne	1b
	lea	_DYNAMIC(%rip), %rbx
	sub	16 - 56(%rax), %rbx	# p_vaddr

	dynamic	.LDT_RELA, %rsi
	dynamic	.LDT_RELASZ, %rcx
	add	%rbx, %rsi
.Lrela:	sub	$24, %rcx		# each record is an offset, a type and an addend
	jb	.Lrela_done
	cmpl	$.LR_X86_64_RELATIVE, 8(%rsi,%rcx)
	jne	.Lrela
	mov	(%rsi,%rcx), %rdi
	mov	16(%rsi,%rcx), %rax
	add	%rbx, %rax
	mov	%rax, (%rbx,%rdi)
	jmp	.Lrela
.Lrela_done:

# In the packed form an even word is an offset, and an odd word is a bitmap of the 63 places that follow.
	dynamic	.LDT_RELR, %rsi
	dynamic	.LDT_RELRSZ, %rcx
	add	%rbx, %rsi
.Lrelr:	sub	$8, %rcx
	jb	.Lrelr_done
	lodsq
	test	$1, %al
	jnz	.Lbitmap
	lea	8(%rbx,%rax), %rdi
	add	%rbx, -8(%rdi)
	jmp	.Lrelr
.Lbitmap:
	ror	%rax			# the odd bit, now on top, will end the loop
.Lbit:	shr	%rax
	jz	.Lrelr
	lea	8(%rdi), %rdi
	jnc	.Lbit
	add	%rbx, -8(%rdi)
	jmp	.Lbit
.Lrelr_done:
