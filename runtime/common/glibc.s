/* What glibc expects to find in a program, besides its entry point. */

	/* The oldest kernel that the program runs on. */
	.section .note.ABI-tag, "a", %note
	.balign	4
	.long	4, 16, 1		/* sizes of the name and of the rest; NT_GNU_ABI_TAG */
	.asciz	"GNU"
	.long	0, 3, 2, 0		/* Linux 3.2.0 */

	/* Without this symbol, glibc on i386 takes the program for one built before 2.1 and gives it
	   the FILE layout of that time. */
	.section .rodata
	.balign	4
	.globl	_IO_stdin_used
	.type	_IO_stdin_used, %object
	.size	_IO_stdin_used, 4
_IO_stdin_used:
	.long	0x20001

	/* Garbage collectors scan for roots from here. */
	.data
	.globl	__data_start
	.weak	data_start
__data_start:
data_start:
	.long	0
