@ Adds the two words at r0, and keeps the result.

	.text
	.global	sum
	.type	sum, %function
sum:	ldm	r0, {r1, r2}
	add	r0, r1, r2
	ldr	r1, =result
	str	r0, [r1]
	bx	lr

	.data
result:	.word	0
