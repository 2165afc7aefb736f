# The spec files that people pass: Debian's, musl's, newlib's and picolibc's.
printf '#include <stdio.h>\nint main(void) { printf("%%d\\n", 6 * 7); }\n' >main.c
printf '*self_spec:\n+ %%{!shared:%%{!pie:-fno-PIE -no-pie}}\n' >no-pie.specs
rcc -specs=no-pie.specs main.c
has "$(readelf -h a.out)" EXEC
rcc main.c -specs /usr/lib/x86_64-linux-musl/musl-gcc.specs
has "$(readelf -l a.out)" ld-musl
eq "$(./a.out)" 42

use_target arm-none-eabi
list_libraries() { get_link_arguments "$@" -mcpu=cortex-m3 -g -lc | grep -E '^-l|crt0|\.ld$|defsym' | sed 's|/.*/||' | xargs; }
option_sets=('' --specs=picolibc.specs '--specs=picolibc.specs --oslib=semihost --crt0=semihost -DPICOLIBC_FLOAT_PRINTF_SCANF')
if [[ $(get_bare_metal_libc) == newlib ]]; then
  option_sets+=(--specs=nano.specs '--specs=nosys.specs --specs=nano.specs' '-specs=nano.specs -specs=rdimon.specs')
  cc --specs=nano.specs --specs=rdimon.specs main.c
  eq "$(run ./a.out)" 42
fi
# rcc expands the files itself for assembly, and leaves them to gcc for C.
echo nop >start.s
for options in "${option_sets[@]}"; do
  for source in start.s main.c; do
    eq "$(list_libraries cc $options $source)" "$(list_libraries gnu_cc $options $source)" "$options $source"
  done
done
script=$(find /usr/lib/picolibc/arm-none-eabi/lib /usr/arm-none-eabi/lib -maxdepth 1 -name picolibc.ld -print -quit 2>/dev/null || true)
sed 's/0x10000000/0/' "$script" >board.ld
cc -mcpu=cortex-m3 --specs=picolibc.specs --oslib=semihost --crt0=semihost -T board.ld main.c
has "$(timeout 20 qemu-system-arm -M mps2-an385 -nographic -nic none -semihosting -kernel a.out 2>&1)" '^42'

printf '*lib:\n%%(lib)\n' >loop.specs
fails 'refer to each other' rcc -specs=loop.specs start.s
fails 'cannot read spec file' rcc -specs=absent main.c

for end in '\r\n' '\r'; do
  printf "*cpp:$end+ -DSAVED=1$end$end*link:$end+ -z now$end" >saved.specs
  eq "$(echo SAVED | rcc -specs=saved.specs -E -P -)" 1
done
printf '# caf\xe9\n*cpp:\n+ -DSAVED=1 # caf\xe9\n' >saved.specs
eq "$(echo SAVED | rcc -specs=saved.specs -E -P -)" 1
printf '*link:\n-Map caf\xe9\n' >saved.specs
fails "saved.specs:1: the spec 'link' is not UTF-8" rcc -specs=saved.specs main.c
iconv -t UTF-16 loop.specs >saved.specs
fails 'UTF-16' rcc -specs=saved.specs main.c
