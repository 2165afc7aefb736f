# The start files keep to the processors' ABIs: every call has an aligned stack, a backtrace ends at _start,
# and the program asks for no executable stack.
mkdir empty
cat >aligned.c <<'END'
#ifdef __arm__
#define ALIGNMENT 8
#else
#define ALIGNMENT 16
#endif
/* The compiler trusts the caller with this alignment, so only the address shows what it was. */
static void check(void) {
  char local __attribute__((aligned(ALIGNMENT)));
  volatile unsigned long address = (unsigned long)&local;
  if (address % ALIGNMENT) __builtin_trap();
}
__attribute__((constructor)) static void before(void) { check(); }
__attribute__((destructor)) static void after(void) { check(); }
int main(void) { check(); return 5; }
END
cat >frames.c <<'END'
#include <execinfo.h>
int main(void) { void *frames[20]; return backtrace(frames, 20); }
END
check() {
  for mode in -pie -no-pie -static --sysroot=empty; do
    cc $mode aligned.c
    exits 5 run ./a.out
    has "$(readelf -lW a.out)" 'GNU_STACK.* RW '
  done
  gnu_cc -funwind-tables frames.c
  run ./a.out || depth=$?
  cc -funwind-tables frames.c
  exits $depth run ./a.out
}
each_target check

# The start files do not cost a program its control-flow protection.
rcc -fcf-protection --sysroot=empty aligned.c
has "$(readelf -n a.out)" 'IBT, SHSTK'

# On bare metal, the stack's top is wherever a script puts it.
use_target arm-none-eabi
cat >board.s <<'END'
	.global	_exit, __stack
	.type	_exit, %function
_exit:	movs	r7, #1
	svc	0
	.data
	.balign	8
	.space	1020
__stack:
END
for core in arm7tdmi cortex-m0; do
  cc --sysroot=empty -mcpu=$core aligned.c board.s
  exits 5 run ./a.out
done
