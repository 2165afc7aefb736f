# The newest Linux for x86-64 builds with the newest gcc, and boots.
source "$TESTS/slow/system/_system.sh"
describe_target
build_linux tinyconfig
printf '#include <stdio.h>\n#include <sys/reboot.h>\nint main(void) { printf("init: %%d\\n", 6 * 7); fflush(stdout); reboot(RB_AUTOBOOT); }\n' >init.c
rcc -static init.c -o init
printf 'dir /dev 755 0 0\nnod /dev/console 600 0 0 c 5 1\nfile /init init 755 0 0\n' | linux/usr/gen_init_cpio - >initramfs
console=$(timeout 300 "${MACHINE[@]}" -nic none -nographic -no-reboot -m 256 -kernel "linux/$IMAGE" -initrd initramfs \
  -append "console=$CONSOLE panic=-1" </dev/null)
has "$console" 'Linux version .*rcc'
has "$console" 'init: 42'
