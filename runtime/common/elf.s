/* What a static PIE reads to relocate itself. */

	.equ	.LPT_DYNAMIC, 2
	.equ	.LDT_RELA, 7
	.equ	.LDT_RELASZ, 8
	.equ	.LDT_REL, 17
	.equ	.LDT_RELSZ, 18
	.equ	.LDT_RELRSZ, 35
	.equ	.LDT_RELR, 36

	.hidden	_DYNAMIC, __ehdr_start
