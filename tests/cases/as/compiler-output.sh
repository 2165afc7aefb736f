# What gcc and g++ emit gives GNU's objects, in each code model and syntax.
source "$TESTS/cases/as/_common.sh"
cat >c.c <<'C'
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>
__thread int counter = 3;
static __thread long own;
extern __thread int theirs;
static const char *names[] = {"a", "bc", "c"};
__attribute__((cold)) void complain(const char *);
long double blend(long double a, double complex b, float *v, int n) {
  for (int i = 0; i < n; i++) v[i] = v[i] * 3.5f + (float)i;
  return a / creal(b) - (long long)a;
}
int pick(int x, unsigned char *p) {
  switch (x) {
    case 1: return counter++; case 2: return own += theirs; case 3: return p[x] << x;
    case 4: complain(names[x % 3]); abort(); case 5: return __atomic_add_fetch(p, 1, 5); case 7: return printf("%d\n", x);
  }
  return x / 7;
}
C
cat >cxx.cc <<'C'
#include <map>
#include <stdexcept>
#include <string>
struct Shape { virtual ~Shape() {} virtual int sides() const = 0; };
template <int N> struct Polygon : Shape { int sides() const override { static int n = rand() + N; return n; } };
int count(const char *key) try {
  std::map<std::string, Polygon<3>> shapes;
  return shapes.at(key).sides();
} catch (const std::out_of_range &) { return -1; }
C
check() {
  local flags
  for flags in -O0 '-O2 -g' '-O3 -g3 -fPIC -march=skylake-avx512' '-Os -fno-pie -gdwarf-4 -masm=intel' \
    '-O2 -fPIC -mtls-dialect=gnu2 -fno-plt -fcf-protection -ffunction-sections' '-O1 -mfpmath=387 -masm=intel'; do
    gnu_cc $flags -S c.c
    same_object c.s
  done
  for flags in '-O0 -g' '-O2 -g -fPIC'; do
    gnu_cxx $flags -S cxx.cc
    same_object cxx.s
  done
}
each_target check "${X86_TARGETS[@]}"
for model in medium large; do
  gcc -O2 -fPIC -mcmodel=$model -mlarge-data-threshold=4 -S c.c
  same_object c.s
done
