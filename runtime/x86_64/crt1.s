# The entry point of a program that uses the C library.
#
# The kernel leaves argc at the top of the stack, followed by argv, envp and the auxiliary vector. The
# dynamic loader, if there is one, leaves its own clean-up function in %rdx. _start passes these on:
#
#	__libc_start_main(main, argc, argv, init, fini, loader_fini, stack_end)
#
# That sets up the library, runs the constructors, calls main and exits with its result.

	.include "prelude.s"

	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined %rip		# a backtrace ends here
	endbr64
	xor	%ebp, %ebp
.ifdef .LSTATIC_PIE
.ifdef .LMUSL				# glibc relocates a static PIE itself
	.include "relocate.s"
.endif
.endif
	mov	%rdx, %r9		# loader_fini
	pop	%rsi			# argc
	mov	%rsp, %rdx		# argv
	and	$-16, %rsp		# a call needs the stack aligned to 16
	push	%rax
	push	%rsp			# stack_end
.ifdef .LOLD_GLIBC
	lea	__libc_csu_init(%rip), %rcx
	lea	__libc_csu_fini(%rip), %r8
.else
	xor	%ecx, %ecx		# the library finds the constructors itself
	xor	%r8d, %r8d
.endif
.ifdef .LSTATIC_PIE			# the GOT may not be relocated yet
	lea	main(%rip), %rdi
	call	__libc_start_main
.else					# main may be in a shared library
	mov	main@GOTPCREL(%rip), %rdi
	call	*__libc_start_main@GOTPCREL(%rip)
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
	endbr64
	ret
	.size	_dl_relocate_static_pie, . - _dl_relocate_static_pie
.endif
	.include "glibc.s"
.endif
