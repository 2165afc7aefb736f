# The example firmware boots from its flat image and from its HEX file.
use_target arm-none-eabi
cp "$EXAMPLES"/cortex-m3/* .
cc -mcpu=cortex-m3 -mthumb -Os -nostartfiles $(list_firmware_options) -T firmware.ld startup.s main.c \
  -o firmware.elf
rcc objcopy -O binary firmware.elf firmware.bin
rcc objcopy -O ihex firmware.elf firmware.hex
boot() { timeout 20 qemu-system-arm -M lm3s6965evb -nographic -no-reboot -nic none "$@"; }
has "$(boot -kernel firmware.bin)" '^12 squared is 144, computed at 0x2000'
has "$(boot -device loader,file=firmware.hex)" '^12 squared is 144, computed at 0x2000'
