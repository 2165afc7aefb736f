# nm and size print what GNU's print.
source "$TESTS/cases/tools/_common.sh"
check() {
  samples
  for options in -B -P -n -S -g -u -D -C -A -a -j -pr '-P -A' '--defined-only -td' --special-syms; do
    same nm $options "${FILES[@]}"
  done
  # Only symbols that have a size are sorted by it. For the others, binutils 2.47 guesses one from the next symbol.
  gnu nm -S "${FILES[@]}" 2>/dev/null | awk 'NF == 3 && $2 !~ /^[0-9a-f]{8}/ { print $3 }' >unsized.txt
  for options in --size-sort '-S --size-sort'; do
    gnu nm $options "${FILES[@]}" >expected.txt 2>/dev/null
    rcc nm $options "${FILES[@]}" >actual.txt 2>/dev/null
    { diff expected.txt actual.txt || true; } |
      awk 'FILENAME == "unsized.txt" { unsized[$1]; next } /^>/ || (/^</ && !($NF in unsized))' unsized.txt - >difference
    eq "$(head difference)" '' "nm $options"
  done
  same nm lib.a
  same nm -DC "$(gnu_cxx -print-file-name=libstdc++.so)"
  same nm -C "$(gnu_cxx -print-file-name=libstdc++.a)"
  for options in -B -A -t -x '-A -o --common'; do same size $options "${FILES[@]}"; done
}
each_target check

# One bad file is reported, and the others are still listed.
echo text >notes.txt
fails 'notes.txt: file format not recognized' rcc nm notes.txt c.o
has "$(rcc nm notes.txt c.o 2>&1 || true)" ' T main'
fails "cannot read 'absent.o'" rcc size absent.o
eq "$( (rcc nm static || true) 2>&1 | head -1 | wc -l)" 1
as /dev/null --defsym answer=42 -o host.o
ar rc mixed.a notes.txt host.o
same nm mixed.a
head -c 500 c.o >cut.o
fails 'cut.o: file is truncated or damaged' rcc nm cut.o
arm-none-eabi-as -EB /dev/null -o big.o
fails 'big-endian files are not supported' rcc nm big.o
