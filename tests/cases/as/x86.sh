# x86's corners: each line's bytes and relocations are those of GNU as, and so are its refusals.
source "$TESTS/cases/as/_common.sh"
same <<'S'
	add $1, %al; add $1, %eax; add $0xffffffff, %eax; add $200, %rax; mov $0x80000000, %rax; mov $-1, %rax
	movabs 0x1122334455667788, %al; mov 0x80000000, %eax; mov (%r13), %spl; mov %ds:(%rbp), %ah; mov (%esp), %ecx
	xchg %eax, %eax; xchg %rax, %rax; xchg %r8, %rax; shl $1, %eax; int $3; imul $5, %ecx; {load} mov %eax, %ebx
	rep movsb; lock xaddl %eax, %fs:8; notrack jmp *%rax; rex.w ljmp *(%rax); {disp32} mov 1(%rax), %eax; in (%dx), %al
	fsub %st, %st(1); fsubp; fdivrp %st, %st(2); fildll (%rax); fstsw; movzbq (%rax), %rax; crc32b (%rax), %eax
	vmovaps %xmm9, %xmm1; {vex3} vaddps %ymm1, %ymm2, %ymm3; {evex} vpaddd 64(%rax), %xmm1, %xmm2; vcmpngt_uqps %xmm1, %xmm2, %xmm3
	vaddpd -8(%rax){1to8}, %zmm30, %zmm1{%k1}{z}; vaddps {rz-sae}, %zmm1, %zmm2, %zmm3; vcvtpd2psy (%rax), %xmm1
	vpgatherdd 4(%rax,%zmm17,4), %zmm2{%k1}; vfmaddps (%rax), %xmm1, %xmm2, %xmm3; tileloadd (%rax,%rbx), %tmm1; pfadd %mm1, %mm2
	call f; jmp f + 4; call *f@GOTPCREL(%rip); mov f@GOTPCREL(%rip), %rax; cmpl $1, f(%rip); mov $f, %rax; mov f(,%rax,8), %eax
	lea t@TLSDESC(%rip), %rax; call *t@TLSCALL(%rax); mov %fs:t@TPOFF, %eax; movabs $f@GOTOFF, %rax; .long f - ., f@PLT
	.set pointer, %rsi
	mov 4(pointer), %eax
	.nops 23
	.p2align 7
	.code32
	call f; jmp f; jz f
	.code64
	.intel_syntax noprefix
	mov eax, dword ptr fs:[rbx + rcx*4 - 8]; mov rax, offset f; lea rax, f[rip]; mov byte ptr [rsp + rax], 'a'; jmp qword ptr [rax]
	vaddps zmm1{k1}, zmm2, dword bcst [rax]; fsubp st(1), st; movsd; movsxd rax, ecx; add ax, 3 shl 2; stos byte ptr es:[rdi], al
S
use_target i686-linux-gnu
same <<'S'
	mov 0x10, %eax; inc %eax; pusha; bound %eax, (%ebx); ljmp $8, $f; mov (%bx,%si), %ax; jcxz 1f; aam; push $f; mov %cr0, %eax
1:	add $_GLOBAL_OFFSET_TABLE_ + (. - 1b), %ebx; mov f@GOT(%ebx), %eax; lea 1b@GOTOFF(%ebx), %eax; .long 1b@GOTOFF; call f@PLT
	.p2align 5
S
# GNU as 2.40 pads a whole file with the no-ops of its last mode, so 16-bit code has a file of its own.
same <<'S'
	.code16
	mov $1, %eax; push $1; call f; jz f; mov 4(%bp), %ax; mov (%eax), %bl; lgdtl f; .p2align 4
	.code16gcc
	push $1; call f; ret; leave
	.arch i8086
	jz f
S
same -mrelax-relocations=no <<<'mov f@GOT(%ebx), %eax'
refuses "bad register name \`%rax'" 'mov %rax, %rbx'
refuses "is not supported on \`i386'" '.arch i386; cmpxchg %eax, %ebx'
refuses 'not a valid base/index' 'mov (%eax,%esp), %ebx'
use_target x86_64-linux-gnu
refuses "can't encode register '%ah'" 'mov %ah, %sil'
refuses 'operand type mismatch' 'add $0x80000000, %rax'
refuses 'expecting lockable instruction' 'lock add %eax, %ebx'
refuses 'out of range of signed 32bit' 'mov 0x80000000(%rax), %eax'
refuses 'too large for field' 'loop 1f; .skip 200; 1:'
refuses 'unsupported masking' 'vmovd %eax, %xmm0{%k1}'
refuses 'ambiguous operand size' '.intel_syntax noprefix; inc [rax]'
