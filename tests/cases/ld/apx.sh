# APX's GOT and TLS relocations are applied, and relaxed in a program. The code is bytes, so that any assembler takes it.
source "$TESTS/cases/ld/_common.sh"

# assert_relaxed RELOCATION SYMBOL INPUT_BYTES EXPECTED_BYTES: the bytes before the 32-bit field.
assert_relaxed() {
  rcc as -o code.o <<END
.globl _start, variable, counter
_start: .byte $(sed -E 's/../0x&,/g; s/,$//' <<<"$3")
.reloc ., R_X86_64_$1, $2 - 4; .long 0
.data; variable: .long 0
.section .tdata, "awT", @progbits; counter: .long 0
END
  rcc ld -pie code.o -o program
  rcc objcopy -O binary -j .text program text.bin
  local actual
  actual=$(od -An -v -tx1 text.bin | tr -d ' \n')
  eq "${actual:0:${#4}}" "$4" "$1"
  rcc ld -shared code.o -o library.so
  has "$(readelf -rW library.so)" "(GLOB_DAT|TPOFF64|TLSDESC) .* $2"
}
assert_relaxed CODE_4_GOTPCRELX variable d5488b05 d5488d05
assert_relaxed CODE_4_GOTPCRELX variable d548030d d548030d
assert_relaxed CODE_5_GOTPCRELX variable 4c0f388b0d 2e2e4c8d0d
assert_relaxed CODE_6_GOTPCRELX variable 62e4b410030d 62e4b410030d
assert_relaxed CODE_4_GOTTPOFF counter d5488b25 d518c7c4fcffffff
assert_relaxed CODE_4_GOTTPOFF counter d54c0325 d51981c4fcffffff
assert_relaxed CODE_5_GOTTPOFF counter 4c0f388b0d 2e2e49c7c1fcffffff
assert_relaxed CODE_6_GOTTPOFF counter 6274fc100105 62d4fc1081c0fcffffff
assert_relaxed CODE_6_GOTTPOFF counter 6264fc0c030d 62dcfc0c81c1fcffffff
assert_relaxed CODE_6_GOTTPOFF counter 6264fc088b0d 2e2ed519c7c1fcffffff
assert_relaxed CODE_4_GOTPC32_TLSDESC counter d54c8d0d d519c7c1fcffffff
