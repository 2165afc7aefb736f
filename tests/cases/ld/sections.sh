# Unused sections go, equal strings and functions are kept once, and constructors run in their order.
source "$TESTS/cases/ld/_common.sh"
cat >one.c <<'END'
#include <stdio.h>
#define ITEM(value) __attribute__((used, section("items"))) static const int item = value
ITEM(1);
int unused(void) { extern int nowhere(void); return nowhere(); }
__attribute__((retain, used)) static int retained(void) { return 5; }
const char *text_one(void) { return "the same text"; }
double real_one(double x) { return x * 1.2345; }
int twin_one(int x) { return x * 77 + 3; }
int called_one(int x) { return x * 99 + 5; }
__attribute__((constructor(300))) static void late(void) { printf("3"); }
static void old(void) { printf("4"); }
__attribute__((used, section(".ctors"), aligned(sizeof(void *)))) static void (*old_entry)(void) = old;
END
cat >main.c <<'END'
#include <stdio.h>
__attribute__((used, section("items"))) static const int item = 2;
extern const int __start_items[], __stop_items[];
const char *text_one(void);
int twin_one(int), called_one(int);
double real_one(double);
__attribute__((noipa)) int twin_two(int x) { return x * 77 + 3; }
__attribute__((noipa)) int called_two(int x) { return x * 99 + 5; }
__attribute__((constructor(200))) static void early(void) { printf("2"); }
int main(void) {
  int (*volatile twin)(int) = twin_one;
  const char *volatile text = "the same text";
  printf(" %d %d %d %d %g\n", (int)(__stop_items - __start_items), text == text_one(), twin == twin_two, called_one(1) + called_two(1), real_one(2));
}
END
check() {
  cc -c -O2 -g -ffunction-sections -fdata-sections one.c main.c
  fails "undefined reference to .nowhere'" cc one.o main.o
  has "$(cc one.o main.o -Wl,--gc-sections,--print-gc-sections,--icf=safe -o main 2>&1)" "removing unused section '.text.unused' in file 'one.o'"
  eq "$(run ./main)" '234 2 1 0 208 2.469'
  eq "$(symbol main called_one)" "$(symbol main called_two)"
  has "$(gnu nm main)" retained
  lacks "$(gnu nm main)" 'unused|nowhere'
  lacks "$(readelf --debug-dump main 2>&1)" 'Error'
  cc one.o main.o -Wl,--gc-sections,--icf=all -o main
  eq "$(run ./main)" '234 2 1 1 208 2.469'
}
each_target check

# A section that asks for a kind of memory starts a page and has a segment for it.
printf '.section .mbind.data, "awd", @progbits, %s\n.byte 1\n' 2 3 | rcc as -o bound.o
rcc ld -shared bound.o -o bound.so
eq "$(readelf -lW bound.so | awk '/GNU_MBIND/ { print $1, substr($3, length($3) - 2) }' | xargs)" 'GNU_MBIND+0x2 000 GNU_MBIND+0x3 000'

# A program exports its own bounds of a section where a library exports such bounds too.
printf '.section listed, "aw"\n.quad __start_listed\n' | rcc -shared -nostdlib -xassembler - -o liblisted.so
printf '.globl main\nmain: ret\n.section listed, "aw"\n.quad 0\n' | rcc as -o listed.o
rcc listed.o -Wl,--no-as-needed liblisted.so -o listed
has "$(nm -D listed)" ' D __start_listed'
