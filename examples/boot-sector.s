# A PC's boot sector: the firmware loads these 512 bytes at 0x7c00 and runs them in 16-bit mode.
#
#   rcc as --32 boot-sector.s -o boot.o
#   rcc ld -Ttext=0x7c00 --oformat binary boot.o -o boot.img
#   qemu-system-x86_64 -nic none -nographic -drive file=boot.img,format=raw

	.equ	VIDEO, 0x10		# the firmware's interrupt for the screen
	.equ	TELETYPE, 0x0e		# its function that prints %al

	.code16
	.globl	_start
_start:	xor	%ax, %ax
	mov	%ax, %ds		# addresses count from 0
	mov	$greeting, %si
	mov	$7, %bx			# page 0, grey
	cld
1:	lodsb
	test	%al, %al
	jz	2f
	mov	$TELETYPE, %ah
	int	$VIDEO
	jmp	1b
2:	hlt
	jmp	2b

greeting:
	.asciz	"Hello from the boot sector\r\n"

	.org	510
	.word	0xaa55			# marks the sector as one to boot
