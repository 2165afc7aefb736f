# What the tests of nm, size and objdump share.

# get_gnu_release TOOL: such as 240 for binutils 2.40.
get_gnu_release() { gnu "$1" --version | sed -nE '1s/.* ([0-9]+)\.([0-9]+)[^ ]*$/\1\2/p'; }

# downgrade_output TOOL: rewrites rcc's text, which is that of binutils 2.47, to that of an older installed release.
downgrade_output() {
  if [[ $1 == objdump ]] && (($(get_gnu_release "$1") < 242)); then
    sed -E -e 's/\t(sh[lr]|sar|ro[lr]|rc[lr])([bwlq]? +)\$1,/\t\1\2/' -e 's/, COMPRESSED$//' \
      -e '/^ NOTE: This section is compressed/d'
  else
    cat
  fi
}

# upgrade_output: removes the segments that objdump before 2.47 shows on 64-bit string instructions.
upgrade_output() { sed -E -e 's/%[de]s:\((%r[sd]i|%rbx)\)/(\1)/g' -e 's/PTR [de]s:\[(r[sd]i|rbx)\]/PTR [\1]/g'; }

# same TOOL ARGUMENT...: rcc prints exactly what GNU's tool prints, which is not nothing.
same() {
  gnu "$@" 2>/dev/null | upgrade_output >theirs.txt
  rcc "$@" 2>/dev/null | downgrade_output "$1" >ours.txt
  [[ -s theirs.txt ]] || die "GNU prints nothing for: $*"
  diff theirs.txt ours.txt >difference || die "$* differs:"$'\n'"$(head difference)"
}

# nearly_same TOOL ARGUMENT...: the same for at least 99.5% of the lines.
nearly_same() {
  gnu "$@" | upgrade_output >theirs.txt
  rcc "$@" | downgrade_output "$1" >ours.txt
  local lines wrong
  lines=$(wc -l <theirs.txt)
  wrong=$({ diff theirs.txt ours.txt || true; } | tee difference | { grep -c '^<' || true; })
  echo "$TARGET $*: $wrong of $lines lines differ"
  ((lines > 0 && wrong * 200 <= lines)) || die "$* differs:"$'\n'"$(head -20 difference)"
}

# samples: one file of each kind for $TARGET, made by GNU's tools, in $FILES.
samples() {
  cat >sample.c <<'C'
#include <math.h>
#include <stdio.h>
int common, data = 1;
const int constant = 2;
__thread int own;
static int counter;
extern int absent __attribute__((weak));
__attribute__((weak)) int fallback(void) { return counter++; }
int main(int count, char **words) {
  printf("%f %d\n", sin(count) + (double)powl(count, 2.5), common + own + fallback());
  return &absent != 0;
}
C
  echo 'struct S { virtual ~S() {} }; template <class T> T *make() { static T *t = new T; return t; } S *s = make<S>();' >sample.cc
  gnu_cc -g -O1 -fcommon -fPIC -c sample.c -o c.o
  gnu_cxx -fPIC -c sample.cc -o cxx.o
  rm -f lib.a thin.a
  gnu ar rc lib.a c.o cxx.o
  gnu ar rcT thin.a c.o lib.a
  gnu_cc c.o -lm -o dynamic
  gnu_cc -static c.o -lm -o static
  echo 'ONE { global: data; }; TWO { global: main; } ONE;' >versions
  gnu_cxx -shared c.o cxx.o -lm -Wl,--version-script=versions,-soname,lib.so -o lib.so
  FILES=(c.o cxx.o lib.a thin.a dynamic static lib.so)
}
