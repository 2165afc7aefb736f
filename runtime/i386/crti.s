# The first halves of _init and _fini. The linker puts each object's .init and .fini code after them, and
# crtn.s ends them.

	.include "prelude.s"

	.irp	name, init, fini
	.section .\name, "ax", @progbits
	.globl	_\name
	.hidden	_\name
	.type	_\name, @function
_\name:	push	%ebx
	sub	$8, %esp		# aligns the stack for calls
	find_got %ebx			# for calls through the PLT
	.endr

.ifdef .LPROFILE
	.section .init
	call	__gmon_start__@PLT	# in glibc's gcrt1.o
.endif
