@ The second halves of _init and _fini, which crti.s begins.

	.include "prelude.s"

	.irp	name, init, fini
	.section .\name, "ax", %progbits
.ifdef .LTHUMB_ONLY
	pop	{r3, pc}
.else
	pop	{r3, lr}
	bx	lr			@ on ARMv4T only bx can return to Thumb code
.endif
	.endr
