/* A record of length 0 ends the unwind tables, for unwinders that walk them without the index. */

	.section .eh_frame, "a", %progbits
	.balign	4
	.long	0
