# clang's assembly text gives the code that its integrated assembler would.
export RCC_CC=clang-19

# These symbols are register names in Intel syntax.
cat >registers.c <<'END'
int si(void) { return 3; }
int dx = 4;
int main(void) { int sum = si() + dx; __asm__("add %0, 2" : "+r"(sum)); return sum; }
END
rcc -masm=intel registers.c
exits 9 ./a.out

# The fourth parameter is in %cl, and is the value, not the count.
echo 'unsigned char halve(int a, int b, int c, unsigned char value) { return value >> 1; }' >halve.c
echo 'unsigned char halve(int, int, int, unsigned char); int main(void) { return halve(0, 0, 0, 84); }' >main.c
rcc -O2 -mapx-features=ndd -c halve.c
rcc main.c halve.o
exits 42 ./a.out

# Without alignment, the jump crosses offset 32.
printf '.rept 31; nop; .endr\nbranch: jmp branch\n' >branch.s
rcc -c branch.s -o plain.o
rcc -c branch.s -Wa,-mbranches-within-32B-boundaries -o expected.o
for options in -mbranches-within-32B-boundaries '-malign-branch-boundary=32 -malign-branch=jcc,jmp -mpad-max-prefix-size=5'; do
  rcc -c branch.s $options -o aligned.o
  cmp aligned.o expected.o
done
fails differ cmp plain.o expected.o

# Side files are named after the object, and a file that is named after the source is left alone.
echo 'int main(void) { return 0; }' >source.c
for compiler in clang-19 "$RCC"; do
  directory=output-${compiler##*/}
  mkdir -p "$directory/objects"
  (
    cd "$directory"
    echo unrelated >source.dwo
    "$compiler" -g -gsplit-dwarf --coverage -fstack-usage -ftime-trace -fsave-optimization-record -c ../source.c -o objects/unit.o
    eq "$(cat source.dwo)" unrelated
    grep -qF "$directory/objects/unit.gcda" objects/unit.o
    find . -type f | sort >"../$directory.txt"
  )
done
diff output-clang-19.txt "output-${RCC##*/}.txt"

# The skeleton unit names the file that has the .dwo sections.
for mode_and_file in split:unit.dwo single:unit.o; do
  rm -f unit.*
  rcc -g -gsplit-dwarf="${mode_and_file%:*}" -c source.c -o unit.o
  has "$(readelf -p .debug_str unit.o)" " ${mode_and_file#*:}$"
  has "$(readelf -SW "${mode_and_file#*:}")" 'debug_info\.dwo'
done
[[ ! -e source.dwo && ! -e unit.dwo ]]
