# Helpers for x86 tests that need no recent GNU as: each source line has GNU as 2.47's bytes in a comment.

# get_text_bytes OBJECT: the contents of .text in hexadecimal.
get_text_bytes() {
  objcopy -O binary -j .text "$1" text.bin
  od -An -v -tx1 text.bin | tr -d ' \n'
}

# assert_encodings OPTION...: each line of standard input that ends in `# HEX` gives those bytes when assembled alone.
# A line without that comment precedes all later lines.
assert_encodings() {
  local line preamble=
  while IFS= read -r line; do
    if [[ $line != *' # '* ]]; then
      preamble+=$line$'\n'
      continue
    fi
    rcc as "$@" -W -o line.o <<<"$preamble$line"
    eq "$(get_text_bytes line.o)" "${line##* # }" "$* $line"
  done
}

# assert_round_trip OPTION...: the same, and objdump prints each line back. Its Intel text gives the same bytes.
assert_round_trip() {
  cat >lines.s
  assert_encodings "$@" <lines.s
  rcc as "$@" lines.s -o lines.o
  local print_instructions=(rcc objdump -d --no-addresses --no-show-raw-insn lines.o)
  eq "$("${print_instructions[@]}" | sed -n 's/^\t//p' | tr -s ' ')" "$(sed 's/ *#.*//' lines.s)" "AT&T disassembly"
  "${print_instructions[@]}" -M intel | sed -n 's/^\t//p' | rcc as "$@" -msyntax=intel -mnaked-reg -o intel.o
  eq "$(get_text_bytes intel.o)" "$(get_text_bytes lines.o)" "reassembled Intel disassembly"
}

# assert_rejected OPTION PATTERN SOURCE
assert_rejected() {
  printf '%s\n' "$3" >rejected.s
  fails "$2" rcc as "$1" rejected.s -o rejected.o
}
