# What every i386 start file begins with.

	.equ	.LWORD, 4

# Loads the GOT's address. i386 can read its program counter only by making a call.
	.macro	find_got register
	call	.Lhere\@
.Lhere\@:
	pop	\register
	add	$_GLOBAL_OFFSET_TABLE_ + (. - .Lhere\@), \register
	.endm

	.text
