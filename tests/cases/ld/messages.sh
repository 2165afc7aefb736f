# Each failure names its symbol, objects and source line, says what to do, and leaves no output.
source "$TESTS/cases/ld/_common.sh"
# says WANTED COMMAND...: the command fails with exactly this text.
says() {
  local wanted=$1 got
  shift
  touch out
  got=$(exits 1 "$@" -o out 2>&1 | sed "s|$PWD/||g")
  eq "$got" "$wanted" "message of: $*"
  [[ ! -e out ]] || die 'an output is left'
}
object() { rcc -c -g -o "${1%.*}.o" -x "${2}" - <<<"#line 1 \"$1\"
$3" "${@:4}"; }

object main.c c 'int helper(int);
int main(void) { return helper(1); }'
object local.c c '__attribute__((used)) static int helper(int x) { return x; }'
object cxx.cc c++ 'int helper(int x) { return x; }'
object typo.c c 'int helpr(int x) { return x; }'
undefined="rcc ld: main.o: in function \`main':
main.c:2: undefined reference to \`helper'"
says "$undefined" rcc main.o
says "$undefined
rcc ld: note: local.o defines \`helper', but not globally: add \`.global helper' there, or in C remove \`static'" rcc main.o local.o
says "$undefined
rcc ld: note: cxx.o defines \`helper(int)' in C++: declare it extern \"C\" there" rcc main.o cxx.o
says "$undefined
rcc ld: note: did you mean \`helpr'?" rcc main.o typo.o

object user.cc c++ 'int helpr(int); int main() { return helpr(1); }'
says "rcc ld: user.o: in function \`main':
user.cc:1: undefined reference to \`helpr(int)'
rcc ld: note: typo.o defines \`helpr' in C: declare it extern \"C\" where C++ uses it" rcc user.o typo.o

object maths.c c 'double cos(double); int main(int n) { return cos(n); }'
says "rcc ld: maths.o: in function \`main':
maths.c:1: undefined reference to \`cos'
rcc ld: note: libm defines it: add -lm" rcc maths.o
object new.cc c++ 'int main() { return *new int; }'
says "rcc ld: new.o: in function \`main':
new.cc:1: undefined reference to \`operator new(unsigned long)'
rcc ld: note: the C++ library defines it: link with \`rcc c++', or add -lstdc++" rcc new.o
fails "note: a program starts in .main'" rcc typo.o

object again.cc c++ '
int helper(int x) { return -x; }'
says "rcc ld: again.o: in function \`helper(int)':
again.cc:2: multiple definition of \`helper(int)'; cxx.o:cxx.cc:1: first defined here" rcc -shared cxx.o again.o
object start.c c 'void _start(void) {} int main(void) {}'
fails "note: the start files define ._start' and call .main': rename yours" rcc start.o
echo '_start: nop' | rcc as -o hidden.o
has "$(rcc ld hidden.o 2>&1)" "note: hidden.o defines ._start', but not globally"

object narrow.c c 'int x;' -m32
says "rcc ld: narrow.o: i386 architecture of input file is incompatible with i386:x86-64 output
rcc ld: note: link 32-bit objects with -m32 (for ld, -m elf_i386), or rebuild this one without it" rcc main.o narrow.o
object fixed.c c 'int x; int *f(void) { return &x; }' -fno-pic
says "rcc ld: fixed.o: in function \`f':
fixed.c:1: relocation R_X86_64_32 against symbol \`x' can not be used when making a shared object; recompile with -fPIC
rcc ld: note: the code in fixed.o is not position-independent: rebuild it with -fPIC" rcc -shared fixed.o
says "rcc ld: fixed.o: in function \`f':
fixed.c:1: relocation truncated to fit: R_X86_64_32 against symbol \`x' defined in .bss section in fixed.o" rcc ld -e f -Tbss=0x100000000 fixed.o

object risky.c c 'char *mktemp(char *); int main(int n, char **v) { return !mktemp(*v); }'
has "$(rcc risky.o 2>&1)" "risky\.c:1: warning: the use of .mktemp' is dangerous"
fails 'warnings are treated as errors' rcc risky.o -Wl,--fatal-warnings

# The source line is found on every target.
check() { fails 'on-line\.c:3: undefined reference' cc -g on-line.c; }
printf 'void absent(void);\nint main(void) {\n  absent();\n}\n' >on-line.c
each_target check
