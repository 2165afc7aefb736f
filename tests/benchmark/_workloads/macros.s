# Unrolled rounds in the manner of hand-written cryptography: nearly every line comes from a macro.
	.macro	quarter a, b, d, bits
	add	%\b, %\a
	xor	%\a, %\d
	.if	\bits & 7
	rol	$\bits, %\d
	.else
	ror	$32 - \bits, %\d
	.endif
	.endm

	.macro	round
	.irp	bits, 16, 12, 8, 7
	quarter	eax, ebx, edx, \bits
	.endr
	mov	%eax, offset(%rdi)
	.set	offset, (offset + 4) % 1024
	jnz	.Lnext\@
	inc	%ecx
.Lnext\@:
	.endm

	.set	offset, 0
	.rept	10000
	round
	.endr
