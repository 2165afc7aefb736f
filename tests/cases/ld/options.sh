# Wrapping, defining, raw data, build ids, dependency files, response files and thread counts.
source "$TESTS/cases/ld/_common.sh"
printf 'raw bytes' >some.txt
cat >main.c <<'END'
#include <stdio.h>
extern char _binary_some_txt_start[], _binary_some_txt_end[];
int __real_puts(const char *), renamed(void);
int original(void) { return 6; }
int __wrap_puts(const char *text) { printf("%.*s %d ", (int)(_binary_some_txt_end - _binary_some_txt_start), _binary_some_txt_start, renamed()); return __real_puts(text); }
int main(void) { puts("wrapped"); }
END
build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }
check() {
  cc -c main.c
  echo '--wrap=puts --defsym "renamed = original" -b binary some.txt -b default' >words
  cc main.o -Wl,@words,--dependency-file=main.d -o main
  eq "$(run ./main)" 'raw bytes 6 wrapped'
  has "$(<main.d)" '^main: .*main\.o some\.txt'
  for threads in 1 2 7; do cc -static main.o -Wl,@words,--gc-sections,--icf=all,--threads=$threads -o main$threads; done
  cmp main1 main2
  cmp main1 main7
  for style in fast:40 sha1:40 md5:32 uuid:32 0xc0ffee01:8 none:0; do
    cc main.o -Wl,@words,--build-id=${style%:*} -o main
    cc main.o -Wl,@words,--build-id=${style%:*},-z,now -o other
    id=$(build_id main)
    eq ${#id} ${style#*:} $style
    [[ $style == [0n]* || $id != "$(build_id other)" ]] || die "$style gives two programs one id"
  done
}
each_target check

fails "unrecognized option '--gc-section-s'; did you mean '--gc-sections'" rcc ld --gc-section-s
fails "option '--be8' is not supported" rcc ld --be8 main.o
has "$(rcc ld --help)" ': supported targets:.* elf'
echo '.globl _start; _start: nop' | rcc as -o start.o
has "$(rcc ld -z nonsense start.o 2>&1)" 'warning: -z nonsense ignored'
rcc ld start.o -o plain
rcc ld start.o -o /dev/stdout | cmp - plain
fails 'is the same as output file' rcc ld start.o -o start.o
fails 'is the same as output file' rcc ld missing.o start.o -o start.o
rcc ld start.o
