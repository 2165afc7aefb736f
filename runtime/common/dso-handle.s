/* __dso_handle identifies this program or library to __cxa_atexit, so that unloading a library runs
   just its own destructors. A library uses the handle's address as its value; a program may use 0. */

	.data
	.balign	.LWORD
	.globl	__dso_handle
	.hidden	__dso_handle
	.type	__dso_handle, %object
	.size	__dso_handle, .LWORD
__dso_handle:
.ifdef .LSHARED
	.dc.a	__dso_handle

	/* The first entry of the array runs last, after the library's own destructors. */
	.section .fini_array, "aw", %fini_array
	.balign	.LWORD
	.dc.a	__dso_finalize
	.weak	__cxa_finalize
.else
	.dc.a	0
.endif
