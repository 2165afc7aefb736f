# The first halves of _init and _fini. The linker puts each object's .init and .fini code after them, and
# crtn.s ends them.

	.include "prelude.s"

	.irp	name, init, fini
	.section .\name, "ax", @progbits
	.globl	_\name
	.hidden	_\name
	.type	_\name, @function
_\name:	endbr64
	push	%rax			# aligns the stack for calls
	.endr

.ifdef .LPROFILE
	.section .init
	call	__gmon_start__		# in glibc's gcrt1.o
.endif
