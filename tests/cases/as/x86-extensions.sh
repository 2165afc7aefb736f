# APX, AVX10.2 and the other recent extensions assemble and disassemble as in binutils 2.47.
source "$TESTS/cases/as/_encodings.sh"

assert_round_trip --64 <<'S'
add %r16,%r31                                              # d55901c7
mov 0x8(%r20,%r28,4),%r17b                                 # d5728a4ca408
imul (%r16),%r9d                                           # d594af08
movaps (%r31),%xmm9                                        # d595280f
{rex2} inc %eax                                            # d500ffc0
push %r24                                                  # d51150
lea 0x0(,%r20,2),%rax                                      # d5288d046500000000
add %ecx,%r31d,%eax                                        # 62dc7c1801cf
sub $0x3e8,(%rax),%bx                                      # 62f465188128e803
{nf} xor $0xffffffffffffffff,%r17                          # 62fcfc0c83f1ff
{nf} incb 0x40(%r16)                                       # 62fc7c0cfe4040
{evex} not %eax                                            # 62f47c08f7d0
shl $1,%eax,%ebx                                           # 62f46418d1e0
shld %cl,%rax,%rbx,%r30                                    # 62f48c10a5c3
adox %eax,%ebx,%ecx                                        # 62f4761866d8
{nf} popcnt %ax,%bx                                        # 62f47d0c88d8
crc32b (%r16),%rax                                         # 62fcfc08f000
movbe %eax,%ebx                                            # 62f47c0860d8
{nf} andn %eax,%ebx,%ecx                                   # 62f2640cf2c8
kmovq %k1,%r16                                             # 62e1ff0893c1
cmpaexadd %eax,%ebx,(%r16)                                 # 62fa7d08e318
ccmpb {dfv=of, cf} %eax,%ebx                               # 62f44c0239c3
ctestfq {dfv=} $0x1,(%rax)                                 # 62f4840bf70001000000
cfcmovne %eax,(%rbx)                                       # 62f47c0c4503
cfcmovl (%rax),%rbx,%rcx                                   # 62f4f41c4c18
cmovg %ax,%bx,%cx                                          # 62f475184fd8
setzub %sil                                                # 62f47f1842c6
imulzu $0x3,%ax,%bx                                        # 62f47d186bd803
push2 %rax,%r31                                            # 62f40410fff0
pop2p %rax,%rbx                                            # 62f4e4188fc0
pushp %r17                                                 # d51851
popp %rax                                                  # d50858
jmpabs $0x123456789                                        # d500a18967452301000000
vaddps 0x40(%r16,%r24,2),%zmm17,%zmm1                      # 62b97040584c4001
vpgatherdd (%r16,%xmm17,1),%xmm1{%k1}                      # 62fa7d01900c08
vcvttsd2si %xmm1,%r16                                      # 62e1ff082cc1
vmovd %r16d,%xmm1                                          # 62f97d086ec8
{evex} vaddps %xmm1,%xmm2,%xmm3                            # 62f16c0858d9
vaddbf16 0xfe(%rax){1to32},%zmm2,%zmm30{%k1}{z}            # 62656dd958707f
vcmpbf16 $0x20,%ymm1,%ymm2,%k1                             # 62f36f28c2c920
vcvtph2bf8y (%rax),%xmm1                                   # 62f27e287408
vcvtph2hf8 (%rax){1to8},%xmm1                              # 62f57e181808
vminmaxps $0x1,{sae},%zmm1,%zmm2,%zmm3                     # 62f36d1852d901
vcvt2ps2phx {ru-sae},%zmm1,%zmm2,%zmm3                     # 62f26d5867d9
vcvttsd2usis 0x8(%rax),%rbx                                # 62f5ff086c5801
vcomxsh %xmm1,%xmm17                                       # 62e57e082fc9
vmovw %xmm1,%xmm2                                          # 62f57e086ed1
vpdpbssd %zmm1,%zmm2,%zmm3                                 # 62f26f4850d9
vpdpwuud %xmm1,%xmm2,%xmm3                                 # c4e268d2d9
vsha512rnds2 %xmm1,%ymm2,%ymm3                             # c4e26fcbd9
vsm3msg1 %xmm1,%xmm2,%xmm3                                 # c4e268dad9
vsm4key4 0x40(%rax),%zmm2,%zmm3                            # 62f26e48da5801
vbitrevb %ymm1,%ymm2                                       # 62f67c2881d1
erets                                                      # f20f01ca
lkgs %eax                                                  # f20f00f0
pbndkb                                                     # 0f01c7
urdmsr $0x5,%rbx                                           # c4e77bf8c305000000
uwrmsr %rax,%rbx                                           # f30f38f8d8
wrmsrns %r16,$0x10                                         # 62ff7e08f6c010000000
movrs %fs:(%rax),%r9w                                      # 6466440f388b08
vmovrsq (%rax),%ymm1{%k2}                                  # 62f5fe2a6f08
prefetchrst2 (%rax)                                        # 0f1820
tcmmimfp16ps %tmm1,%tmm2,%tmm3                             # c4e2716cda
tdpbf8ps %tmm1,%tmm2,%tmm3                                 # c4e570fdda
tileloaddrs (%r16,%rbx,2),%tmm1                            # 62fa7f084a0c58
tilemovrow $0x1,%tmm2,%zmm30                               # 62637d4807f201
sm2                                                        # f20fa6c0
repz xsha384                                               # f30fa6d8
S

# .insn
assert_encodings --64 <<'S'
.insn 0x0fb6,%sil,%r9w                                     # 66440fb6ce
.insn lock 0x81/0,$7{:s32},8(%r8)                          # f04181400807000000
.insn 0x0fc8+r,%r10                                        # 490fca
.insn VEX.66.0F3A.W1 0x6a,(%rsi),%xmm9,%xmm2,%xmm3         # c4e3e96a1e90
.insn EVEX.66.0F.W1 0x59,16(%rdi){1to8},%zmm20,%zmm1{%k2}  # 62f1dd52594f02
.insn EVEX.F3.0F.W0 0x5c,12(%rdi){:d4},%xmm2,%xmm1         # 62f16e085c4f03
.insn EVEX.L0.M4 0x3b {scc=4,dfv=zf},%r17,%rax             # 62fc94043bc1
.insn XOP09 0x01/1,%eax,%ebx                               # 8fe96001c8
S

# The relocation of a load from the GOT says how many bytes precede its field.
# That of `push` is not relaxable, because GNU ld 2.44 and older would turn it into a jump.
rcc as -o got.o <<'S'
mov f@GOTPCREL(%rip), %r16; movrs f@GOTPCREL(%rip), %rax; add f@GOTPCREL(%rip), %rax, %rbx; push f@GOTPCREL(%rip)
mov t@GOTTPOFF(%rip), %r16; movrs t@GOTTPOFF(%rip), %rax; add %rax, t@GOTTPOFF(%rip), %rbx; lea t@TLSDESC(%rip), %r16
S
eq "$(rcc objdump -r got.o | grep -oP 'R_X86_64_\K\w+' | xargs)" \
  "CODE_4_GOTPCRELX CODE_5_GOTPCRELX CODE_6_GOTPCRELX GOTPCREL CODE_4_GOTTPOFF CODE_5_GOTTPOFF CODE_6_GOTTPOFF CODE_4_GOTPC32_TLSDESC"

assert_rejected --64 'extended GPR cannot be used' 'xsave (%r16)'
assert_rejected --64 'nf. unsupported' '{nf} adc %eax, %ebx'
assert_rejected --64 'rex2 pseudo prefix' '{rex2} jz .'
assert_rejected --64 'requiring EVEX' 'add %ah, %al, %bl'
assert_rejected --64 'requiring REX2' 'mov %ah, %r16b'
assert_rejected --64 'rsp. register' 'push2 %rsp, %rax'
assert_rejected --64 'distinct' 'pop2 %rax, %rax'
assert_rejected --64 'repeated' 'ccmpz {dfv=cf,cf} %eax, %ebx'
assert_rejected --64 'bad register name' '.arch .noapx_f; inc %r16'
assert_rejected --64 'bad register name' '.arch .avx10.1/256; vaddps %zmm1, %zmm1, %zmm1'
assert_rejected --64 'not supported on' 'ttransposed %tmm1, %tmm2'
assert_rejected --64 '@GOTTPOFF operator cannot' 'sub t@GOTTPOFF(%rip), %rax'
assert_rejected --64 '@TLSGD operator requires' 'lea t@TLSGD(%rip), %rax'
assert_rejected --64 'conflict' '.insn VEX.0F 0x58, %xmm16, %xmm1, %xmm2'
assert_rejected --64 'march=.mpx' 'bnd ret'
assert_encodings --64 -march=+mpx <<<'bnd ret # f2c3'
assert_encodings --64 <<<'{nf} shrl %eax, %edx # 62f46c1cd1e8'
assert_encodings --64 <<<'shrl %eax, %edx # 62f46c18d1e8'
assert_encodings --64 <<<'shrb %cl, %al # d2e8'
assert_rejected --fatal-warnings 'APX shift by one' 'shrl %eax, %edx'
assert_rejected --32 'only supported in 64-bit' '{nf} inc %eax'
