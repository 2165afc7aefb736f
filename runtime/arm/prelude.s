@ What every ARM start file begins with. The code keeps to the oldest architecture of its profile and
@ uses no floating point, so that one object links with any CPU.

	.equ	.LWORD, 4

	.syntax	unified
.ifdef .LTHUMB_ONLY
	.arch	armv6s-m
	.thumb
.else
	.arch	armv4t
	.arm
.endif
	.fpu	softvfp
	.eabi_attribute Tag_ABI_align_preserved, 1	@ the stack stays aligned to 8
.ifdef .LHARD_FLOAT
@ The linker compares the attributes of objects, but not those of shared libraries. These stand in for the
@ C library's, so that code which passes floats in core registers is rejected.
	.eabi_attribute Tag_ABI_FP_number_model, 3
	.eabi_attribute Tag_ABI_VFP_args, 1
.endif

@ Loads a symbol's address, wherever the program is loaded. In ARM state pc reads 8 bytes ahead.
	.macro	address_of symbol, to
	ldr	\to, .Loffset\@
.Lhere\@:
	add	\to, pc, \to
	.subsection 1
.Loffset\@:
	.word	\symbol - (.Lhere\@ + 8)
	.subsection 0
	.endm

@ The same through the GOT, for a symbol that may be in another library or missing.
	.macro	import symbol, to
	ldr	\to, .Loffset\@
.Lhere\@:
	ldr	\to, [pc, \to]
	.subsection 1
.Loffset\@:
	.word	\symbol(GOT_PREL) + (. - (.Lhere\@ + 8))
	.subsection 0
	.endm

	.text
