@ The last object of a link but one. ARM's own unwind tables need no end mark, but code may use DWARF's.

	.include "prelude.s"
.ifdef .LGLIBC
	.include "eh-frame-end.s"
.endif
