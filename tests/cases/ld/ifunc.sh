# An indirect function is called through its resolver, and has one address throughout the process.
source "$TESTS/cases/ld/_common.sh"
cat >pick.c <<'END'
static int real(void) { return 42; }
static void *resolve(void) { return real; }
int pick(void) __attribute__((ifunc("resolve")));
static int local(void) __attribute__((ifunc("resolve")));
int (*stored)(void) = pick, (*stored_local)(void) = local;
int from_inside(void) { return local() + stored_local() + (stored_local == local); }
END
echo 'int pick(void); void *seen_outside(void) { return pick; }' >outside.c
cat >main.c <<'END'
#include <stdio.h>
int pick(void), from_inside(void);
extern int (*stored)(void);
void *seen_outside(void);
int main(void) { printf("%d %d %d %d %d\n", pick(), stored(), from_inside(), stored == pick, seen_outside() == pick); }
END
check() {
  library outside outside.c
  library pick pick.c
  for flags in '-fPIE -pie' '-fno-pie -no-pie' '-fPIC -no-pie -fno-plt' '-fPIE -pie -Wl,-z,now'; do
    for inputs in -lpick pick.c; do
      # The PLT of an i386 PIE serves only callers that have its GOT in %ebx.
      [[ $TARGET$flags$inputs != i686*-fPIE*pick.c ]] || continue
      cc $flags main.c $inputs -loutside "${HERE[@]}" -o main
      eq "$(run ./main)" '42 42 85 1 1' "$flags $inputs"
    done
  done
  for mode in $(modes); do
    cc "$mode" main.c pick.c outside.c -o main
    eq "$(run ./main)" '42 42 85 1 1' "$mode"
  done
}
each_target check
