# The last object of a link but one.

	.include "eh-frame-end.s"
