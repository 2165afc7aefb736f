# The last object of a link but one.

	.include "prelude.s"
	.include "eh-frame-end.s"
