# Which definition wins: strong over common over weak, a program over a library, but never over a protected one.
source "$TESTS/cases/ld/_common.sh"
cat >one.c <<'END'
__attribute__((weak)) int strong = 1, common = 1, first = 1;
char sized[4];
END
echo 'int strong = 2, common; __attribute__((weak)) int first = 2; char sized[400] __attribute__((aligned(64)));' >two.c
cat >lib.c <<'END'
int open_name(void) { return 1; }
__attribute__((visibility("protected"))) int own_name(void) { return 1; }
int variable = 3;
extern int alias __attribute__((alias("variable")));
const int constant = 9;
int ask(void) { return open_name() * 100 + own_name() * 10 + alias; }
END
cat >main.c <<'END'
#include <stdio.h>
extern int strong, common, first, variable, ask(void);
extern const int constant;
extern char sized[], missing __attribute__((weak));
int open_name(void) { return 2; }
int own_name(void) { return 2; }
int main(void) { variable++; printf("%d %d %d %d %d %d %d\n", strong, common, first, (int)((long)sized % 64), !&missing, ask(), constant); }
END
check() {
  library names lib.c
  for flags in '-fPIE -pie' '-fno-pie -no-pie'; do
    cc $flags -fcommon main.c one.c two.c -lnames "${HERE[@]}" -o main
    eq "$(run ./main)" '2 0 1 0 1 214 9' "$flags"
    has "$(gnu nm -S main)" '0190 B sized'
    lint main
  done
  has "$(cc -fcommon main.c one.c two.c -lnames -L. -Wl,--warn-common 2>&1)" "common of .sized' overriding smaller common"
  for option in -Bsymbolic -Bsymbolic-functions; do
    library names lib.c -Wl,$option
    cc -fPIC -fcommon main.c one.c two.c -lnames "${HERE[@]}" -o main
    eq "$(run ./main)" '2 0 1 0 1 114 9' $option
  done
}
each_target check
