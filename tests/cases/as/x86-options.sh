# The options that rewrite x86 instructions or add code around them give GNU as 2.47's bytes.
source "$TESTS/cases/as/_encodings.sh"

assert_encodings --64 -O <<'S'
mov $1, %rax                                               # b801000000
and $127, %rbx                                             # 83e37f
xor %r9, %r9                                               # 4531c9
add %rax, %rbx, %rbx                                       # 4801c3
add %al, %bl, %bl                                          # 62f4641800c3
shl $1, %ecx                                               # 01c9
lea (%rsi), %eax                                           # 8bc6
vpxord %zmm1, %zmm1, %zmm2                                 # c5f1efd1
vmovdqu8 %ymm1, %ymm2                                      # c5fe6fd1
vmovdqa64 128(%rax), %xmm1                                 # 62f1fd086f4808
pextrd $0, %xmm1, %eax                                     # 660f7ec8
{nooptimize} mov $1, %rax                                  # 48c7c001000000
.noopt; mov $1, %rax                                       # 48c7c001000000
or %rax, %rax                                              # 4809c0
S
assert_encodings --64 -O2 <<'S'
or %rax, %rax                                              # 4885c0
or %eax, %eax                                              # 09c0
vpand %xmm9, %xmm1, %xmm2                                  # c5b1dbd1
vaddps %xmm9, %xmm1, %xmm2                                 # c4c17058d1
cmovb %eax, %ebx, %eax                                     # 0f43c3
S
assert_encodings --64 -Os <<'S'
test $1, %edi                                              # 40f6c701
shl $1, %ecx                                               # d1e1
S
assert_encodings --64 -msse2avx <<'S'
addps %xmm1, %xmm2                                         # c5e858d1
movss (%rax), %xmm1                                        # c5fa1008
movss %xmm2, %xmm1                                         # c5f210ca
psllw $2, %xmm3                                            # c5e171f302
blendvps %xmm1, %xmm2                                      # c4e3694ad100
cvtsi2sdq (%rax), %xmm1                                    # c4e1f32a08
pand (%r16), %xmm1                                         # 62f97508db08
paddb %mm1, %mm2                                           # 0ffcd1
S
assert_encodings --64 -muse-unaligned-vector-move <<'S'
movaps %xmm0, (%rax)                                       # 0f1100
vmovdqa64 %zmm1, %zmm2                                     # 62f1fe486fd1
S
assert_encodings --64 -mfence-as-lock-add=yes <<'S'
mfence                                                     # f083042400
S
assert_encodings --64 -mlfence-after-load=yes <<'S'
mov (%rax), %eax                                           # 8b000faee8
mov %eax, (%rax)                                           # 8900
pop %rax                                                   # 580faee8
lea (%rax), %rax                                           # 488d00
S
assert_encodings --64 -mlfence-before-indirect-branch=all <<'S'
call *%rax                                                 # 0faee8ffd0
ret                                                        # 48c12424000faee8c3
rep; ret                                                   # f3c3
S
assert_encodings --32 -mlfence-before-ret=not <<'S'
retw                                                       # 66f7142466f714240faee866c3
S
assert_encodings --64 -malign-branch-boundary=16 <<'S'
.skip 8; nop; mov %eax, %ebx; mov %eax, %ebx; cmp %eax, %ebx; jz . # 0000000000000000902e2e2e89c389c339c374fe
.skip 12; cld; jmp .                                       # 000000000000000000000000fcebfe
.skip 12; nop; nop; call .                                 # 0000000000000000000000009090e8fbffffff
S
assert_encodings --64 -malign-branch-boundary=16 -malign-branch-prefix-size=0 -malign-branch=call <<'S'
.skip 12; nop; call .                                      # 000000000000000000000000900f1f00e8f8ffffff
S
assert_encodings --64 -mtls-check=no <<'S'
sub t@GOTTPOFF(%rip), %rax                                 # 482b0500000000
S

# The ISA levels are the baseline and x86-64-v3; the register sets are the general, XMM and YMM ones.
rcc as -mx86-used-note=yes -o note.o <<<'vaddps %ymm1, %ymm2, %ymm3'
has "$(readelf -n note.o)" 'ISA used: x86-64-baseline, x86-64-v3$'
has "$(readelf -n note.o)" 'feature used: x86, XMM, YMM$'

for option in -Ofast -malign-branch=loop -malign-branch-boundary=24 -malign-branch-prefix-size=6 -mlfence-before-ret=and; do
  fails 'invalid' rcc as $option /dev/null -o empty.o
done

# Compiled code still computes the same, and with branch alignment no jump crosses or ends at a 32-byte boundary.
cat >program.c <<'C'
#include <stdio.h>
#include <stdlib.h>
__thread unsigned state = 1;
static int compare(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }
int main(void) {
  double values[200], sum = 0;
  for (int i = 0; i < 200; i++) values[i] = (state = state * 1103515245 + 12345) % 1000 / 8.0;
  qsort(values, 200, sizeof *values, compare);
  for (int i = 0; i < 200; i++) sum += i % 3 ? values[i] : i % 5 ? -values[i] : values[i / 2] * i;
  printf("%.3f\n", sum);
}
C
check_program() {
  gnu_cc -O3 -fPIC -msse2 -mfpmath=sse program.c -o expected
  for options in -Os,-mlfence-after-load=yes -O2,-mbranches-within-32B-boundaries; do
    cc -O3 -fPIC -msse2 -mfpmath=sse -Wa,$options -c program.c
    cc program.o -o actual
    eq "$(run ./actual)" "$(run ./expected)" "$options"
  done
  local address bytes text jump_count=0
  while IFS=$'\t' read -r address bytes text; do
    address=$((16#${address//[ :]/}))
    eq $(((address + $(wc -w <<<"$bytes")) / 32)) $((address / 32)) "the 32-byte block of $text"
    jump_count=$((jump_count + 1))
  done < <(gnu objdump -dw program.o | grep -P '\tj[a-z]+ +[0-9a-f]+ ')
  ((jump_count > 3)) || die "only $jump_count jumps were checked"
}
each_target check_program "${X86_TARGETS[@]}"
