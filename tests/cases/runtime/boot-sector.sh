# The 16-bit example boots and prints its line.
rcc as --32 "$EXAMPLES/boot-sector.s" -o boot.o
rcc ld -Ttext=0x7c00 --oformat binary boot.o -o boot.img
eq "$(wc -c <boot.img)" 512
# The firmware copies the screen to the serial port. The sector then halts, so QEMU is stopped once the line is there.
coproc timeout 60 qemu-system-x86_64 -nic none -nographic -no-reboot -drive file=boot.img,format=raw
trap "kill $COPROC_PID" EXIT
grep -aqm1 'Hello from the boot sector' <&"${COPROC[0]}"
