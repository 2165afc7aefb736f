# Code is padded with GNU as 2.47's no-ops, which follow the mode and the processor at the padding.
source "$TESTS/cases/as/_encodings.sh"

assert_encodings --64 <<'S'
nop; .p2align 4                                            # 900f1f400066662e0f1f840000000000
.byte 0xf3; .p2align 3                                     # f390660f1f440000
rep; .p2align 3                                            # f390660f1f440000
.byte 1; nop; .p2align 3                                   # 0190660f1f440000
nop; .p2align 3; .code16                                   # 900f1f8000000000
.code16; nop; .p2align 3; .code64                          # 9089f62e8db40000
.arch .nonop; .nops 12                                     # 4889f62e488db42600000000
.nops 7, 3                                                 # 900f1f000f1f00
.nop 3                                                     # 909090
S
assert_encodings --32 <<'S'
.nops 5                                                    # 2e8d742600
.nops 13                                                   # 2e8d7426002e8db42600000000
.nops 25                                                   # eb178db426000000002e8db426000000002e8db42600000000
.arch .nop; .nops 5                                        # 0f1f440000
S
assert_encodings --64 -mtune=core2 <<'S'
.nops 15                                                   # 66666666662e480f1f840000000000
S
assert_encodings --64 -n <<'S'
nop; .p2align 2                                            # 900f1f00
nop; .p2align 2, 0x90                                      # 90909090
S

# compare-objects accepts another release's no-ops, but no other change in or beside the padding.
assemble_bytes() { rcc as -o "$1" <<<".byte 0xc3, $2, 0xc3"; }
long_nop='0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0'
assemble_bytes old.o "$long_nop, 0x66, 0x90"
assemble_bytes new.o "0x66, 0x90, $long_nop"
compare-objects old.o new.o
for bytes in "0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90, 0x90" "0x66, 0x91, $long_nop" "0x90, $long_nop, 0xc3"; do
  assemble_bytes changed.o "$bytes"
  fails 'bytes at' compare-objects old.o changed.o
done
