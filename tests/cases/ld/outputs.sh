# Every kind of program runs, and is well formed, with either binding and each hash table.
source "$TESTS/cases/ld/_common.sh"
cat >main.c <<'END'
#include <stdio.h>
#include <string.h>
static int ready;
__attribute__((constructor)) static void start(void) { ready = 1; }
const char *words[] = {"one", "two"};
int main(void) { printf("%d %s %zu\n", ready, words[1], strlen(words[0])); }
END
check() {
  cc -c -fPIE -g main.c
  for mode in $(modes); do
    for options in -zlazy -znow,--hash-style=sysv -znorelro,--hash-style=both,--gc-sections -zseparate-code,-zmax-page-size=65536,-q; do
      cc "$mode" main.o -Wl,"$options" -o main
      eq "$(run ./main)" '1 two 3' "$mode $options"
      [[ $options == *-q ]] || lint main
      lacks "$(readelf -lW main)" RWE
    done
  done
  has "$(readelf -SW main)" '\.rela?\.text'
}
each_target check

# Static glibc reads the program's header, which -N leaves out of memory.
echo 'int main(void) { return 0; }' >plain.c
fails 'undefined reference to .__ehdr_start' cc -static -Wl,-N plain.c
fails 'common page size .* > maximum page size' cc -Wl,-zcommon-page-size=0x4000,-zmax-page-size=0x1000 plain.c
