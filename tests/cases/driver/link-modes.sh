# Each option that changes the link line gives a program that works.
printf '#include <stdio.h>\nint main(void) { puts("ran"); }\n' >main.c
cat >throw.cc <<'END'
#include <cstdio>
int main() { try { throw 1; } catch (int) { std::puts("ran"); } }
END
try() { "$@" -o program; eq "$(run ./program)" ran "$*"; }
check() {
  for mode in -no-pie -static -pthread -static-libgcc -Ofast -rdynamic -s; do try cc $mode main.c; done
  for mode in -pie -static -static-libstdc++; do try cxx $mode throw.cc; done
  cc -r main.c -o partial.o
  try cc partial.o
}
each_target check
for mode in -fopenmp -fsanitize=undefined -fsanitize=address --coverage -pg; do
  ASAN_OPTIONS=detect_leaks=0 try rcc $mode main.c
done
[[ -s gmon.out && -s program-main.gcda ]]
fails 'cannot specify' rcc -static -fsanitize=address main.c

# Words for the linker keep their places among the inputs.
for name in red green blue; do
  echo "int puts(const char *); __attribute__((constructor)) static void f(void) { puts(\"$name\"); }" | rcc -c -xc - -o $name.o
  ar rcs lib$name.a $name.o
done
LIBRARY_PATH=$PWD rcc main.c -lred -Wl,--whole-archive -lgreen -Xlinker --no-whole-archive libblue.a
eq "$(./a.out | xargs)" 'green ran'

# An empty argument is its option's value, so the option does not consume the next argument.
printf '.globl main\nmain: xor %%eax, %%eax\nret\n' >main.s
for source in main.c main.s; do
  rcc $source -Wl,-soname, -Wl,-znow -o empty-value
  readelf -d empty-value >dynamic.txt
  eq "$(grep -c 'SONAME\|BIND_NOW' dynamic.txt)" 1 "$source"
  grep -q BIND_NOW dynamic.txt
done
