# The second halves of _init and _fini, which crti.s begins.

	.include "prelude.s"

	.irp	name, init, fini
	.section .\name, "ax", @progbits
	pop	%rax
	ret
	.endr
