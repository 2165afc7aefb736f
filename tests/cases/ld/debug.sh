# Debug information survives the link, compressed or not, and the stripping options remove what they name.
source "$TESTS/cases/ld/_common.sh"
cat >main.c <<'END'
#include <stdlib.h>
static void inner(int depth) { if (depth) inner(depth - 1); else abort(); }
int dropped(void) { return 1; }
int main(void) { inner(1); }
END
check() {
  for how in '' -gz=zlib -Wa,--compress-debug-sections=zlib -Wl,--compress-debug-sections=zlib; do
    cc -g3 $how -ffunction-sections -Wl,--gc-sections main.c -o main
    has "$(gnu addr2line -e main "$(printf %x "$(symbol main inner)")")" 'main\.c:2'
    [[ $TARGET == arm-* ]] || has "$(gdb -batch -ex run -ex bt ./main 2>&1)" 'in main \(\) at main\.c:4'
  done
  has "$(readelf -SW main)" '\.debug_macro .* C '
  cc -g -c main.c
  gnu objcopy --compress-debug-sections=zstd main.o
  cc main.o -o main
  has "$(readelf --debug-dump=info main)" 'DW_AT_name.*inner'
  cc main.o -Wl,-S -o main
  lacks "$(readelf -SW main)" debug
  has "$(gnu nm main)" ' t inner'
  cc main.o -Wl,-x -o main
  lacks "$(gnu nm main)" ' t '
  cc main.o -s -o main
  lacks "$(readelf -SW main)" 'debug|symtab'
  exits 134 run ./main 2>/dev/null
}
each_target check
