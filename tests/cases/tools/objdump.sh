# objdump prints what GNU's prints.
source "$TESTS/cases/tools/_common.sh"
check() {
  samples
  for options in -h -hw -f -p -t -tC -r -s '-s -j .data'; do same objdump $options "${FILES[@]}"; done
  for options in -T -R -x; do same objdump $options dynamic lib.so; done
  for options in -dr -drw -dC -S '-d --no-show-raw-insn' '-dz --no-addresses' --disassemble=main; do
    same objdump $options c.o cxx.o dynamic lib.so
  done
  same objdump -dl c.o dynamic
  same objdump -d --start-address=8 --stop-address=0x18 --adjust-vma=0 -j .text c.o
  gnu strip lib.so -o stripped.so
  gnu strip dynamic -o stripped
  [[ $TARGET == arm* ]] || same objdump -d stripped
  gnu objcopy --compress-debug-sections c.o compressed.o
  for options in -h -hs; do same objdump $options compressed.o; done
  nearly_same objdump -dr static

  gnu objcopy -O binary -j .text c.o image.bin
  case $TARGET in
    arm*) same objdump -D -b binary -m arm -M force-thumb --adjust-vma=0x8000 --stop-address=0x8010 image.bin ;;
    i686*) same objdump -D -b binary -m i386 --adjust-vma=0x8000 image.bin ;;
    *) same objdump -D -b binary -m i386:x86-64 image.bin ;;
  esac
  # Without mapping symbols ARM's literals are read as code, and GNU names more of the invalid encodings.
  [[ $TARGET == arm* ]] || same objdump -D -j .text c.o dynamic stripped.so
  [[ $TARGET == arm* ]] || nearly_same objdump -dr -M intel static
}
each_target check

as --32 "$EXAMPLES/boot-sector.s" -o boot.o
objcopy -O binary boot.o boot.bin
for syntax in att intel; do same objdump -D -b binary -m i8086 -M $syntax --stop-address=0x1c boot.bin; done
for format in ihex srec; do
  objcopy -I binary -O $format --change-addresses 0x7c00 boot.bin boot.$format
  same objdump -sD -m i8086 --stop-address=0x7c1c boot.$format
  same size boot.$format
done
fails "section '.absent' mentioned in a -j option" rcc objdump -s -j .absent c.o
fails 'not a dynamic object' rcc objdump -T c.o
fails 'disassembler option: bogus' rcc objdump -d -M bogus c.o
for option in '-m arm' '-M force-thumb'; do fails 'apply only to ARM code' rcc objdump -d $option boot.o; done
echo nop | rcc as --target=arm-none-eabi -o arm.o
for option in '-m i386' '-M intel'; do fails 'do not apply to ARM code' rcc objdump -d $option arm.o; done

# An image's addresses have 32 bits, unless -m says otherwise.
printf ':0100000041BE\n:00000001FF\n' >byte.hex
without_offset() { "$@" | sed -E 's/[0-9a-f]{8}  2\*\*//'; }
eq "$(without_offset rcc objdump -fh byte.hex)" "$(without_offset objdump -fh byte.hex)"
eq "$(rcc objdump -h -b binary byte.hex)" "$(objdump -h -b binary byte.hex)"
fails "can't use supplied machine" rcc objdump -s -m vax byte.hex
