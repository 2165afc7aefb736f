# The second halves of _init and _fini, which crti.s begins.

	.irp	name, init, fini
	.section .\name, "ax", @progbits
	add	$8, %esp
	pop	%ebx
	ret
	.endr
