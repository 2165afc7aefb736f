# What every x86-64 start file begins with.

	.equ	.LWORD, 8

# The linker keeps a control-flow protection feature only if every object claims it. Each function here
# that is reached through a pointer starts with endbr64, and none changes a return address.
	.section .note.gnu.property, "a", @note
	.balign	8
	.long	4, 16, 5		# sizes of the name and of the rest; NT_GNU_PROPERTY_TYPE_0
	.asciz	"GNU"
	.long	0xc0000002, 4, 3, 0	# GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK

	.text
