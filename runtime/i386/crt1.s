# The entry point of a program that uses the C library.
#
# The kernel leaves argc at the top of the stack, followed by argv, envp and the auxiliary vector. The
# dynamic loader, if there is one, leaves its own clean-up function in %edx. _start passes these on:
#
#	__libc_start_main(main, argc, argv, init, fini, loader_fini, stack_end)
#
# That sets up the library, runs the constructors, calls main and exits with its result.

	.include "prelude.s"

	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined %eip		# a backtrace ends here
	xor	%ebp, %ebp
.ifdef .LSTATIC_PIE
.ifdef .LMUSL				# glibc relocates a static PIE itself
	.include "relocate.s"
.endif
.endif
	find_got %ebx
	pop	%esi			# argc
	mov	%esp, %ecx		# argv
	and	$-16, %esp		# a call needs the stack aligned to 16: eight words follow
	push	%eax
	push	%esp			# stack_end
	push	%edx			# loader_fini
.ifdef .LOLD_GLIBC
	lea	__libc_csu_fini@GOTOFF(%ebx), %eax
	push	%eax
	lea	__libc_csu_init@GOTOFF(%ebx), %eax
	push	%eax
.else
	push	$0			# the library finds the constructors itself
	push	$0
.endif
	push	%ecx
	push	%esi
.ifdef .LSTATIC_PIE			# the GOT may not be relocated yet
	lea	main@GOTOFF(%ebx), %eax
	push	%eax
	call	__libc_start_main@PLT
.else					# main may be in a shared library
	mov	main@GOT(%ebx), %eax
	push	%eax
	call	*__libc_start_main@GOT(%ebx)
.endif
	hlt
	.cfi_endproc
	.size	_start, . - _start

.ifdef .LGLIBC
.ifdef .LFIXED_ADDRESS
# Static glibc calls this to relocate a PIE. Defining it here keeps the library's version out.
	.globl	_dl_relocate_static_pie
	.hidden	_dl_relocate_static_pie
	.type	_dl_relocate_static_pie, @function
_dl_relocate_static_pie:
	ret
	.size	_dl_relocate_static_pie, . - _dl_relocate_static_pie
.endif
	.include "glibc.s"
.endif
