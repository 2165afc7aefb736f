@ The first halves of _init and _fini. The linker puts each object's .init and .fini code after them, and
@ crtn.s ends them.

	.include "prelude.s"

	.irp	name, init, fini
	.section .\name, "ax", %progbits
	.balign	4
	.globl	_\name
	.hidden	_\name
	.type	_\name, %function
_\name:	push	{r3, lr}		@ two words keep the stack aligned to 8
.ifdef .LTHUMB_ONLY
	nop				@ leaves no gap before code that is aligned to 4
.endif
	.endr

.ifdef .LPROFILE
	.section .init
	bl	__gmon_start__		@ in glibc's gcrt1.o
.endif
