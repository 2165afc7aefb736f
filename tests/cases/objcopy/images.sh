# Images are GNU's, byte for byte, around each address where the formats change, and they read back.
use_target arm-none-eabi
gnu as -o t.o <<'END'
	.section .head, "a"
	.ascii	"a first section of some length"
	.data
	.balign	8
	.byte	1, 2, 3
	.section .tail, "a"
	.fill	40, 1, 7
	.bss
	.space	64
END
mkdir ours theirs
for base in 0 0xfff4 0xffff0 0xfffff0 0x0800fff4; do
  echo "SECTIONS { .head $base : { *(.head) } .data 0x20000000 : AT($base + 33) { *(.data) }
    .bss : { *(.bss) } .tail $base + 300 : AT($base + 300) { *(.tail) } }" >t.ld
  gnu ld -e $((base + 1)) -T t.ld t.o -o t.elf
  for format in binary ihex srec; do
    for options in '' '-j .head -j .t*' '-R .head' "--gap-fill 0xff --pad-to $((base + 400))" "--pad-to $((base + 350))" \
      '--change-addresses 0x10008' '--change-section-address .data+4' \
      "--change-section-lma .tail=$((base + 200))" '--change-section-lma .t*-16 --change-addresses 128' \
      '--srec-len 7 --srec-forceS3'; do
      (cd ours; rcc objcopy -O $format $options ../t.elf image)
      (cd theirs; gnu objcopy -O $format $options ../t.elf image)
      cmp ours/image theirs/image || die "$base $format $options"
    done
    rcc objcopy -I $format -O binary ours/image back
    rcc objcopy -O binary t.elf plain
    cmp back plain
  done
done

echo 'SECTIONS { .head 0 : { *(.head .tail) } .data 0x20000000 : { *(.data) } }' >far.ld
gnu ld -e 0 -T far.ld t.o -o far.elf
has "$(rcc objcopy -O binary far.elf far.bin 2>&1)" 'section .data is loaded at 0x20000000'
printf ':0100000041BE\r:00000001FF\r' >returns.hex
eq "$(rcc objcopy -O binary returns.hex /dev/stdout)" A
has "$(rcc objcopy -O binary -j .absent returns.hex out 2>&1)" 'warning: the image is empty'
echo ':0100000041BE' >cut.hex
fails 'truncated: it lacks the end record' rcc objcopy -O binary cut.hex out
echo 'S104000041BA' >cut.srec
fails 'truncated: it lacks an end record' rcc objcopy -O binary cut.srec out
printf 'S104000041BA\r\nS5030001FB\r\n\x1a' >dos.srec
eq "$(rcc objcopy -O binary dos.srec /dev/stdout)" A
iconv -t UTF-16 returns.hex >wide.hex
fails 'is UTF-16' rcc objcopy -O binary wide.hex out
echo ':0100000011EF' >bad.hex
fails 'line 1: bad checksum' rcc objcopy -O binary bad.hex out

# Large sections, which the kernel copies, land in place in a file and in a pipe.
seq 100000 >numbers
printf '.byte 1; .incbin "numbers"; .data; .balign 64; .incbin "numbers", 3\n' | gnu as -o large.o
gnu ld -e 0 large.o -o large.elf
gnu objcopy -O binary large.elf theirs.bin
rcc objcopy -S large.elf stripped.elf
rcc objcopy -O binary stripped.elf ours.bin
cmp ours.bin theirs.bin
rcc objcopy -O binary large.elf /dev/stdout | cmp - theirs.bin
