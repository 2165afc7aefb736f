# manydots is small, keeps its symbols, and has no page that is both writable and executable.
sed s/main/_start/ "$EXAMPLES/manydots.s" | rcc as --32 -o direct.o
rcc ld direct.o -o direct
rcc -m32 "$EXAMPLES/manydots.s" -o driven
(($(wc -c <direct) <= 1026 && $(wc -c <driven) <= 4000)) || die "too large: $(wc -c direct driven)"
for program in direct driven; do
  has "$(nm $program)" ' t say$'
  lacks "$(readelf -lW $program)" ' RWE '
done
