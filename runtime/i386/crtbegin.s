# Gives a program or library its __dso_handle, and runs a library's C++ destructors when it is unloaded.

	.include "prelude.s"

.ifdef .LSHARED
	.type	__dso_finalize, @function
__dso_finalize:
	find_got %ecx
	mov	__cxa_finalize@GOT(%ecx), %eax
	test	%eax, %eax
	jz	1f
	sub	$8, %esp		# aligns the stack for the call
	pushl	__dso_handle@GOTOFF(%ecx)
	call	*%eax
	add	$12, %esp
1:	ret
	.size	__dso_finalize, . - __dso_finalize
.endif

	.include "dso-handle.s"
