@ Gives a program or library its __dso_handle, and runs a library's C++ destructors when it is unloaded.

	.include "prelude.s"

.ifdef .LSHARED
	.type	__dso_finalize, %function
__dso_finalize:
	import	__cxa_finalize, r1
	cmp	r1, #0
	bxeq	lr
	address_of __dso_handle, r0	@ which is also its value
	bx	r1
	.size	__dso_finalize, . - __dso_finalize
.endif

	.include "dso-handle.s"
