# Features of the compiler that need something of the driver or the start files.
cat >interface.cc <<'END'
export module numbers;
constexpr long sum_below(long count) { long sum = 0; while (count--) sum += count; return sum; }
constexpr long slow_constant = sum_below(200000);
export int get_answer() { return slow_constant % 101; }
END
printf 'import numbers;\nint main() { return get_answer(); }\n' >importer.cc
rcc c++ -std=c++20 -fmodules-ts interface.cc importer.cc
exits $((19999900000 % 101)) ./a.out
rm -r gcm.cache
rcc c++ -std=c++20 -fmodules-ts -fmodule-only -c interface.cc
[[ -s gcm.cache/numbers.gcm && ! -e interface.o ]]
cp interface.cc numbers.cppm
RCC_CXX=clang++-19 rcc c++ -std=c++20 --precompile numbers.cppm -o numbers.pcm
RCC_CXX=clang++-19 rcc c++ -std=c++20 -fprebuilt-module-path=. numbers.cppm importer.cc
exits $((19999900000 % 101)) ./a.out

# The long spellings of -f, -m and -W options.
echo 'int main(void) { int unused; return _OPENMP > 0 && (char)200 > 0; }' >long.c
has "$(rcc --openmp --unsigned-char --no-common --machine-sse3 --warn-all long.c 2>&1)" 'unused variable'
exits 1 ./a.out
fails 'no-such-feature' rcc --no-such-feature long.c

# Without LTO, -fwhole-program would drop what other sources call.
echo 'int get_status(void); int main(void) { return get_status(); }' >caller.c
echo 'int get_status(void) { return 4; }' >callee.c
rcc -O2 -flto -fwhole-program caller.c callee.c
exits 4 ./a.out

# gcc's own crtbegin.o registers transactional clones, and the frames of a program without their index.
cat >clones.c <<'END'
static int count;
__attribute__((transaction_safe)) void increment(void) { count++; }
void (*volatile callback)(void) __attribute__((transaction_safe)) = increment;
int main(void) {
  void (*function)(void) __attribute__((transaction_safe)) = callback;
  __transaction_atomic { function(); if (count > 1) __transaction_cancel; }
  return count + 2;
}
END
rcc -fgnu-tm -c clones.c
for option in -fgnu-tm -litm; do
  rcc clones.o $option
  exits 3 ./a.out
done
echo 'int main() { try { throw 7; } catch (int value) { return value; } }' >throw.cc
rcc c++ -static throw.cc -Wl,--no-eh-frame-hdr
exits 7 ./a.out

# zstd's makefile enables this report if a link with it succeeds, which depends on the C library's start files.
echo 'int main(void) { return 0; }' >main.c
for option in '-z cet-report=error' -Wl,-z,cet-report=error; do
  status=0
  gcc -fcf-protection $option main.c 2>/dev/null || status=$?
  exits $status rcc -fcf-protection $option main.c
done

# The hard-float start files keep out code that passes floats in core registers, and mark assembly as hard-float.
use_target arm-linux-gnueabihf
echo 'double cbrt(double); volatile double x = 27; int main(void) { return cbrt(x); }' >soft.c
cc -mfloat-abi=softfp -c soft.c
fails 'VFP register arguments' cc soft.o -lm

# A static PIE runs, or else fails to link as with gcc.
echo 'int main(void) { return 5; }' >main.c
if gnu_cc -static-pie main.c 2>/dev/null; then
  cc -static-pie main.c
  exits 5 run ./a.out
else
  fails 'rcrt1.o' cc -static-pie main.c
fi
