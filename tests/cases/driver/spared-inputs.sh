# No output replaces or removes a file that the run reads, however that file is named to it.
source "$TESTS/cases/driver/_writers.sh"

# spares FILE MESSAGE COMMAND...
spares() {
  cp "$1" before
  fails "$2" "${@:3}"
  cmp "$1" before
}
refused() { spares "$1" 'same as output' "${@:2}"; }

for option in -Wa,-al=start.s -Wa,--MD,start.s -Wl,-Map=start.s; do refused start.s rcc -nostdlib start.s $option; done
spares start.s 'must end in .json' rcc -c start.s --time=start.s
refused start.s rcc as -o start.s <start.s

# The blob is large, because a large old program is removed early.
echo '.byte 1' >part.s
seq 200000 >blob
printf '.include "part.s"\n.incbin "blob"\n' >whole.s
for file in part.s blob; do
  refused $file rcc as whole.s -o $file
  refused $file rcc as whole.s -al=$file
  refused $file rcc -c whole.s -o $file
  refused $file rcc -nostdlib start.s whole.s -o $file
done
echo mistake >>whole.s
spares part.s mistake rcc as whole.s -o part.s

echo start.o >words
refused words rcc ld @words -o words
printf '*link:\n+ -s\n' >specs
for option in -Wp,-MD,kept.c -Wp,-MMD,kept.c -Wp,-MD,x.d,-MFkept.c '-Xpreprocessor -MD -Xpreprocessor kept.c'; do
  echo 'int kept;' >kept.c
  refused kept.c rcc -c kept.c $option
done
refused specs rcc -nostdlib -specs=specs start.o -o specs
for option in --add-section=.blob=blob --add-gnu-debuglink=blob; do refused blob rcc objcopy $option start blob; done

# The link fails before it opens the list.
echo '{ _start; };' >list
for option in --version-script --dynamic-list --export-dynamic-symbol-list --retain-symbols-file; do
  refused list rcc ld -shared absent.o $option=list -o list
done
ar rc libstart.a start.o
spares libstart.a absent.o rcc ld absent.o -L. -lstart -o libstart.a

# The compiler writes these.
echo 'int main(void) { return 0; }' >main.c
refused main.c rcc -c -MD -MF main.c main.c
refused main.c rcc -c -aux-info main.c main.c
