# Part of _start in a static PIE: moves every pointer with the program, as a dynamic loader would.
# It keeps %esp, %ebp and %edx.

	.include "elf.s"
	.equ	.LR_386_RELATIVE, 8

# Loads the value of a dynamic tag, or 0.
	.macro	dynamic tag, to
	find_got %eax
	lea	_DYNAMIC@GOTOFF - 8(%eax), %eax
	xor	\to, \to
1:	add	$8, %eax
	cmpl	$\tag, (%eax)
	jne	2f
	mov	4(%eax), \to
2:	cmpl	$0, (%eax)
	jne	1b
	.endm

# The program has moved by the distance from where its header puts the dynamic section to where that is.
	find_got %ebx
	lea	__ehdr_start@GOTOFF(%ebx), %eax
	add	28(%eax), %eax		# e_phoff
1:	add	$32, %eax		# the size of a program header
	cmpl	$.LPT_DYNAMIC, -32(%eax)
	jne	1b
	lea	_DYNAMIC@GOTOFF(%ebx), %ebx
	sub	8 - 32(%eax), %ebx	# p_vaddr

	dynamic	.LDT_REL, %esi
	dynamic	.LDT_RELSZ, %ecx
	add	%ebx, %esi
.Lrel:	sub	$8, %ecx		# each record is an offset and a type
	jb	.Lrel_done
	cmpb	$.LR_386_RELATIVE, 4(%esi,%ecx)
	jne	.Lrel
	mov	(%esi,%ecx), %edi
	add	%ebx, (%ebx,%edi)
	jmp	.Lrel
.Lrel_done:

# In the packed form an even word is an offset, and an odd word is a bitmap of the 31 places that follow.
	dynamic	.LDT_RELR, %esi
	dynamic	.LDT_RELRSZ, %ecx
	add	%ebx, %esi
.Lrelr:	sub	$4, %ecx
	jb	.Lrelr_done
	lodsl
	test	$1, %al
	jnz	.Lbitmap
	lea	4(%ebx,%eax), %edi
	add	%ebx, -4(%edi)
	jmp	.Lrelr
.Lbitmap:
	ror	%eax			# the odd bit, now on top, will end the loop
.Lbit:	shr	%eax
	jz	.Lrelr
	lea	4(%edi), %edi
	jnc	.Lbit
	add	%ebx, -4(%edi)
	jmp	.Lbit
.Lrelr_done:
