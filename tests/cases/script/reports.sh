# The map, cross references, memory usage and flat image are as GNU ld makes them.
source "$TESTS/cases/script/_common.sh"
use_target arm-none-eabi
prepare
echo '.word text_a, first' | rcc as --target=$TARGET -o user.o
cat >script.ld <<'END'
MEMORY { ROM (rx) : o = 0x8000, l = 4K  RAM (rw) : o = 0x20000000, l = 1M }
SECTIONS {
  .text : { *(.vectors) *(.text*) *(.rodata .list*) *(.glue* .vfp* .v4*) . = ALIGN(16); end = .; LONG(7) } >ROM
  .data : { *(.data .settings .fast) } >RAM AT>ROM
  .bss : { *(.bss COMMON .noinit) } >RAM
}
END
for linker in gnu rcc; do
  $linker ld -m armelf -T script.ld one.o two.o user.o --print-memory-usage -Map=$linker.map --cref -o $linker.elf >$linker.usage
done
diff gnu.usage rcc.usage
diff <(sed -n '/^Cross Reference/,$p' gnu.map) <(sed -n '/^Cross Reference/,$p' rcc.map)
# GNU ld lists its own empty sections too.
placed() { sed -n '/^Memory Configuration/,/^\.ARM\.attr/p' "$1" | grep -vE 'linker stubs|^LOAD|^OUTPUT|^\.|^$| 0x0 ' | tr -s ' '; }
diff <(placed gnu.map) <(placed rcc.map)
has "$(<rcc.map)" '^\.data +0x20000000 +0x[0-9a-f]+ load address 0x000080'

rcc ld -m armelf -T script.ld one.o two.o user.o --oformat binary -o flat.bin
gnu objcopy -O binary gnu.elf gnu.bin
cmp gnu.bin flat.bin
sed -i 's/ AT>ROM//' script.ld
has "$(rcc ld -m armelf -T script.ld one.o two.o --oformat binary -o flat.bin 2>&1)" "section .\.data' is loaded at 0x20000000, which adds a gap of 511 MiB"
