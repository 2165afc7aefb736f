# Relocated data becomes read-only, packed relocations load, and the stack runs code only if asked.
source "$TESTS/cases/ld/_common.sh"
cat >main.c <<'END'
#include <stdio.h>
int target, *const table[200] = {[0 ... 150] = &target, [199] = &target};
struct __attribute__((packed)) { char tag; int *pointer; } odd = {0, &target};
int main(int count, char **words) {
  int *volatile *slots = (int **)table;
  if (count > 1) slots[0] = 0;
  return slots[150] == &target && slots[199] == &target && !slots[151] && odd.pointer == &target ? 5 : 1;
}
END
check() {
  cc -c -fPIE main.c
  for mode in $(modes); do
    cc "$mode" main.o -Wl,-z,pack-relative-relocs -o main
    exits 5 run ./main
    exits 139 run ./main write 2>/dev/null
  done
  cc main.o -Wl,-z,pack-relative-relocs,-z,norelro -o main
  exits 5 run ./main write
  has "$(readelf -dV main)" '\(RELR\)'
  has "$(readelf -lW main)" 'GNU_STACK.* RW  '
  cc main.o -Wl,-z,execstack,-z,stack-size=0x200000 -o main
  has "$(readelf -lW main)" 'GNU_STACK.*0x0*200000 RWE'
}
each_target check

tracking() {
  echo 'int puts(const char *); int main(void) { return puts("ok") < 0; }' >tracked.c
  cc -fcf-protection tracked.c -Wl,-z,ibt,-z,shstk -o tracked
  eq "$(./tracked)" ok
  has "$(readelf -nSW tracked)" 'x86 feature: IBT, SHSTK'
  has "$(objdump -d -j .plt.sec tracked)" endbr
  cc -c -fcf-protection -fPIC tracked.c
  cc -c -fcf-protection=none -fPIC main.c -Dmain=other
  has "$(cc -shared -nostdlib tracked.o -o one.so && readelf -n one.so)" 'IBT, SHSTK'
  lacks "$(cc -shared -nostdlib tracked.o main.o -o two.so && readelf -n two.so)" IBT
  fails 'main\.o: error: missing IBT and SHSTK properties' cc -shared -nostdlib tracked.o main.o -Wl,-z,cet-report=error
}
each_target tracking "${X86_TARGETS[@]}"
