# Padding takes no memory, too much of it is refused with its line, and a lack of memory is an error and no crash.
capped() { (ulimit -v "$1" -t 10 && exec "$RCC" "${@:2}"); }
echo '.globl _start; _start: mov $60, %eax; mov far(%rip), %edi; syscall; .data; far: .long 9' | rcc as -o start.o

echo 'SECTIONS { . = 0x400000; .text : { *(.text) } . = ALIGN(4K); .data : { BYTE(1) . = ALIGN(1 << 30); *(.data) } }' >wide.ld
capped 500000 ld -T wide.ld start.o -o wide
exits 9 ./wide
capped 500000 ld -T wide.ld start.o -o /dev/stdout | cmp - wide

printf 'SECTIONS {\n.text : { *(.text .data)\n. += 1 << 40;\nBYTE(1) } }' >vast.ld
fails "vast.ld:3: section \`.text' would hold 0x1[0-9a-f]{10} bytes of padding, and the limit is 4 GiB" \
  capped 4000000 ld -T vast.ld start.o -o vast
[[ ! -e vast ]]

# Large sections are copied in pieces, by any number of threads.
head -c 3000001 <(seq 999999) >bulk
echo '.section .rodata; .byte 7; .section .rodata.bulk, "a"; .p2align 5; .incbin "bulk"; .section .rodata.z, "a"; .byte 8' | rcc as -o bulk.o
for linker in "$RCC ld --threads=1" "$RCC ld --threads=4" ld; do
  $linker start.o bulk.o -o copied
  objcopy -O binary -j .rodata copied image
  cmp image <(printf '\7' && head -c 31 /dev/zero && cat bulk && printf '\10')
done

fails '^rcc: error: out of memory$' capped 100000 as -o many.o <(seq -f 'label%.0f:' 9000000)

echo '.section .debug_wide; .byte 1; .section .debug_wide.b; .p2align 28; .byte 2' | rcc as -o debug.o
echo 'SECTIONS { . = 0x400000; .text : { *(.text) } .debug_wide 0 : { *(.debug_wide*) } }' >debug.ld
(ulimit -d 200000 && rcc ld -T debug.ld --threads=1 --compress-debug-sections=zlib start.o debug.o -o packed)
has "$(readelf -tW packed)" 'ZLIB, 0*10000001,'

# A large old output is removed early, but never if it is an input.
cp bulk.o kept.o
ln -s kept.o alias.o
fails 'same as output file' rcc ld -r start.o alias.o -o kept.o
ar rcT thin.a kept.o
fails 'same as output file' rcc ld start.o --whole-archive thin.a -o kept.o
cmp bulk.o kept.o
