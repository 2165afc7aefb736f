# A removed section leaves its segment, since a flash programmer writes whole segments.
use_target arm-none-eabi
cat >image.s <<'END'
	.irp	name, loader, first, last
	.section .\name, "ax"
	.fill	64, 4, 0x11111111
	.endr
	.data
	.word	1
	.bss
	.space	32
END
cat >image.ld <<'END'
SECTIONS {
  .loader 0x8000000 : { *(.loader) } .first : { *(.first) } .last : { *(.last) }
  .data 0x20000000 : AT(0x8010000) { *(.data) } .bss : { *(.bss) }
}
END
gnu as image.s -o image.o
gnu ld -e 0x8000100 -T image.ld image.o -o image
# Each segment's addresses and sizes.
list_loads() { readelf -lW "$1" | awk '$1 == "LOAD" && $6 !~ /^0x0+$/ { print $3, $4, $5, $6 }'; }
for options in '-R .loader' '-R .loader -R .first' '-R .first' '-R .last' '-R .data' '-R .bss' '-j .first'; do
  rcc objcopy $options image actual
  gnu objcopy $options image expected 2>/dev/null
  eq "$(list_loads actual)" "$(list_loads expected)" "$options"
  for file in actual expected; do gnu objcopy -O binary $file $file.bin; done
  cmp actual.bin expected.bin
done
