# Gives a program or library its __dso_handle, and runs a library's C++ destructors when it is unloaded.

	.include "prelude.s"

.ifdef .LSHARED
	.type	__dso_finalize, @function
__dso_finalize:
	endbr64
	mov	__cxa_finalize@GOTPCREL(%rip), %rax
	test	%rax, %rax
	jz	1f
	mov	__dso_handle(%rip), %rdi
	jmp	*%rax
1:	ret
	.size	__dso_finalize, . - __dso_finalize
.endif

	.include "dso-handle.s"
