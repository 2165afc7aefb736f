# Intel syntax tells numbers from addresses, and takes operand sizes from `ptr`, as GNU as 2.47 does.
source "$TESTS/cases/as/_encodings.sh"

assert_encodings --32 <<'S'
.intel_syntax noprefix
mov eax, b - a; a: nop; b:                                 # b80100000090
add eax, (b - a) / 2; a: .long 0; b:                       # 050200000000000000
mov eax, n * 2; n = 7                                      # b80e000000
mov eax, -n; n = 7                                         # b8f9ffffff
mov eax, n + 1; n = 7                                      # a108000000
mov eax, dword ptr n * 2; n = 7                            # a10e000000
mov eax, [b - a]; a: nop; b:                               # a10100000090
push word ptr 5                                            # 666a05
mov [eax], byte ptr 5                                      # c60005
add [eax], word ptr 5                                      # 66830005
ret word ptr 4                                             # 66c20400
lgdt fword ptr [eax]                                       # 0f0110
.code16; lgdt fword ptr [bx]                               # 660f0117
.code16; sidt [bx]                                         # 0f010f
.code16; push dword ptr 5                                  # 666a05
.code16; data32 jmp 0x18:0x234567                          # 66ea674523001800
S

assert_rejected --32 'mismatch' '.intel_syntax noprefix; add eax, word ptr 5'
assert_rejected --32 'mismatch' '.intel_syntax noprefix; mov dword ptr [eax], word ptr 5'
assert_rejected --32 'invalid use of register' '.intel_syntax noprefix; mov eax, word ptr ebx'
assert_rejected --32 'mismatch' '.intel_syntax noprefix; lgdt dword ptr [eax]'
assert_rejected --32 'cannot infer the segment' '.intel_syntax noprefix; jmp far ptr f'
assert_rejected --32 '16-bit jump out of range' '.intel_syntax noprefix; .code16; jmp 8:0x12345'
