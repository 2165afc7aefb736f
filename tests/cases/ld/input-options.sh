# Options that choose or replace inputs, and those that add notes or leave headers out.
source "$TESTS/cases/ld/_common.sh"

for name in first second unused other; do echo ".section .text.$name, \"ax\"; .globl $name; $name: ret" | rcc as -o $name.o; done
echo '.globl _start; _start: call first; call second; mov $60, %eax; mov $4, %edi; syscall' | rcc as -o start.o
list_functions() { rcc ld "$@" -o program && nm -n program | awk '$2 == "T" { print $3 }' | xargs; }

eq "$(list_functions start.o --start-lib unused.o second.o first.o --end-lib)" '_start second first'
echo 'LIB(unused.o first.o second.o)' >library.ld
eq "$(list_functions start.o library.ld)" '_start first second'
fails 'may not nest' rcc ld start.o --start-lib first.o --start-lib second.o --end-lib
fails 'without --end-lib' rcc ld start.o --start-lib first.o second.o
ar rcS bare.a first.o second.o
fails 'archive has no index' rcc ld --no-link-mapless start.o bare.a

eq "$(list_functions --remap-inputs='miss*.o=second.o' --remap-inputs=unused.o=/dev/null start.o first.o missing.o unused.o)" '_start first second'
printf '# comment\nunused.o other.o\n' >remap.txt
eq "$(list_functions --remap-inputs-file=remap.txt start.o first.o second.o unused.o)" '_start first second other'

echo '.text : { *(.text.second) *(.text.first) }' >order.txt
eq "$(list_functions --section-ordering-file order.txt start.o first.o second.o)" 'second first _start'
echo '.absent : { *(.text) }' >order.txt
fails 'must already exist' rcc ld --section-ordering-file order.txt start.o first.o second.o

rcc ld start.o first.o second.o --package-metadata='%[lbrace]%22a%[quot]:1%[comma]%[space]%7d' --build-id=xx --image-base=0x500000 -o program
has "$(readelf -p .note.package program)" '\{"a":1, \}'
has "$(readelf -n program)" 'Build ID: [0-9a-f]{32}$'
has "$(readelf -lW program)" 'LOAD +0x0+ 0x0+500000 '
has "$(readelf -p .comment program)" 'Linker: rcc'
rcc ld start.o first.o second.o --disable-linker-version -o program
lacks "$(readelf -SW program)" comment
rcc ld start.o first.o second.o -z nosectionheader -o program
has "$(readelf -h program)" 'Number of section headers: +0$'
exits 4 ./program

echo '.section .rodata.str, "aMS", @progbits, 1; local_text: .asciz "ab"; .asciz "ab"' | rcc as -o strings.o
for row in 0:6 1:3; do eq "$(rcc ld -O${row%:*} -e 0 strings.o --oformat binary -o strings.bin && wc -c <strings.bin)" ${row#*:}; done
has "$(rcc ld -e 0 strings.o -M --print-map-locals)" '\(local\) local_text'
has "$(rcc ld --verbose)" 'SEARCH_DIR\("=/usr/lib/x86_64-linux-gnu"\)'
