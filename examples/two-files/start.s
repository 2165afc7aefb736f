@ Calls a function that another file defines, then waits for ever.

	.text
	.global	_start
_start:	ldr	r0, =numbers
	bl	sum
1:	b	1b

	.data
numbers:
	.word	20, 22
