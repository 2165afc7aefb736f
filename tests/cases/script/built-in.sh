# The built-in script is an ordinary one; GNU ld's own default works in its place; INSERT adds to it.
cat >main.c <<'END'
#include <stdio.h>
__thread int count = 2;
__attribute__((used, section(".plugins"))) static const int plugin = 5;
extern const int plugins_start[] __attribute__((weak));
int main(void) { printf("%d %d\n", count, plugins_start ? *plugins_start : 0); }
END
between_rules() { sed '1,/^=====/d; /^=====/,$d'; }
check() {
  cc -c -fPIE main.c
  emulation=$(cc main.o -### 2>&1 | grep -oE ' -m [a-z0-9_]+')
  for mode in -pie -no-pie; do
    rcc ld $emulation $mode --verbose | between_rules >own.ld
    cc $mode main.o -Wl,-O2 -o built-in
    cc $mode main.o -T own.ld -o scripted
    cmp built-in scripted
    gnu ld $emulation $mode -z relro --verbose | between_rules >gnu.ld
    cc $mode main.o -T gnu.ld -o main
    eq "$(run ./main)" '2 0' "GNU's script with $mode"
    has "$(readelf -lW main)" GNU_RELRO
  done
  for options in '-z now' '-z noseparate-code' '-z nocombreloc' '-z separate-code -z now'; do
    gnu ld $emulation -pie $options --verbose | between_rules >gnu.ld
    cc -pie main.o -Wl,${options// /,} -T gnu.ld -o main
    eq "$(run ./main)" '2 0' "GNU's script with $options"
  done
  cc -c -fPIC main.c -o shared.o
  for mode in -shared -r -static; do
    gnu ld $emulation $mode --verbose | between_rules >gnu.ld
    cc $mode shared.o -T gnu.ld -o output
    if [[ $mode == -static ]]; then cp output main; else cc ./output -o main; fi
    eq "$(run ./main)" '2 0' "GNU's script with $mode"
  done
  echo 'SECTIONS { .plugins : { plugins_start = .; KEEP(*(.plugins)) } } INSERT AFTER .rodata;' >insert.ld
  cc main.o -T insert.ld -Wl,--gc-sections -o main
  eq "$(run ./main)" '2 5'
}
each_target check

rcc as --target=arm-none-eabi -o bare.o <<<'.global _start; _start: nop'
for options in '' -N -n -r; do
  arm-none-eabi-ld $options --verbose | between_rules >gnu.ld
  rcc ld -m armelf $options -T gnu.ld bare.o -o bare
done

# Under a script, a string that ends another takes no room.
printf '.section .rodata.str, "aMS", %%progbits, 1\n.asciz "firmware"\n.asciz "ware"\n' | rcc as -o strings.o
echo 'SECTIONS { .rodata : { *(.rodata*) } }' >tails.ld
rcc ld -T tails.ld strings.o --oformat binary -o strings.bin
eq "$(wc -c <strings.bin)" 9
