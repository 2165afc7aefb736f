/* Firmware for the LM3S6965 board that QEMU emulates. In this folder:
 *
 *   rcc --target=arm-none-eabi -mcpu=cortex-m3 -mthumb -Os -nostartfiles --specs=nano.specs \
 *       --specs=nosys.specs -T firmware.ld startup.s main.c -o firmware.elf
 *   rcc objcopy -O binary firmware.elf firmware.bin
 *   qemu-system-arm -M lm3s6965evb -nographic -no-reboot -kernel firmware.bin
 */
#include <stdio.h>

#define UART0_DATA (*(volatile unsigned *)0x4000c000)

int side = 12; /* in .data, so its value comes from flash */

/* RAM is out of a branch's reach from flash, so the linker puts a veneer between. */
__attribute__((section(".ramfunc"), noinline)) int square(int n) { return n * n; }

/* newlib's printf ends here. */
int _write(int file, const char *bytes, int count) {
  (void)file;
  for (int i = 0; i < count; i++)
    UART0_DATA = bytes[i];
  return count;
}

#ifdef __PICOLIBC__ /* Its printf ends in a stream that the program defines. It needs neither --specs option. */
static int write_byte(char byte, FILE *stream) {
  (void)stream;
  return _write(1, &byte, 1);
}
static FILE console = FDEV_SETUP_STREAM(write_byte, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;
#endif

int main(void) {
  printf("%d squared is %d, computed at %p\n", side, square(side), (void *)square);
  return fflush(stdout);
}
