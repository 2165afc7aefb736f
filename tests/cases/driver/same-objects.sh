# rcc -c hands the compiler and the assembler what gcc -c does.
printf '#include <errno.h>\nint f(float x) { return errno + x; }\n' >a.c
printf '.text\nf: nop\n' >b.s
check() {
  for source in a.c b.s; do
    cc "$@" -c $source -o ours.o
    gnu_cc "$@" -c $source -o theirs.o
    compare-objects ours.o theirs.o
  done
}
linux() { check -O2 -g; check -gdwarf-4 -g0 -fPIC; }
each_target linux
use_target arm-none-eabi
check
check -mcpu=cortex-m0 -mthumb
check -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
check -march=armv7e-m+fp -mthumb
check -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -msoft-float
check -mcpu=cortex-a9+nosimd -mfloat-abi=hard
check -mcpu=cortex-r7+nofp.dp -mfloat-abi=hard
check -march=armv4
