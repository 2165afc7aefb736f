# What becomes of a name that both a program and one of its libraries define.
source "$TESTS/cases/ld/_common.sh"
check() {
  # A variable does not replace a versioned function of the same name, but a function does.
  echo 'long times(void *); int tick(void) { long t[8]; return times(t) != 5; }' >tick.c
  library tick tick.c
  echo 'int times = 3, tick(void); int main(void) { return times + tick(); }' >variable.c
  cc variable.c -ltick "${HERE[@]}" -o main
  exits 4 run ./main
  echo 'int tick(void); long times(void *t) { return 5; } int main(void) { return tick(); }' >function.c
  cc function.c -ltick "${HERE[@]}" -o main
  exits 0 run ./main

  # A common symbol gives way to initialized data, and grows to the size and alignment of data that is not.
  echo 'int set[2] = {7, 8}, wide[64] __attribute__((aligned(128))); void fill(void) { for (int i = 0; i < 64; i++) wide[i] = 1; }' >data.c
  library data data.c
  echo 'int set[2], wide[1], after[4]; void fill(void); int main(void) { fill(); return set[1] + wide[0] + after[0]; }' >common.c
  for flags in '-fPIE -pie' '-fno-pie -no-pie'; do
    cc $flags -fcommon common.c -ldata "${HERE[@]}" -o main
    exits 9 run ./main
    has "$(gnu nm -S main)" ' 0*100 B wide$'
    eq $(($(symbol main wide) % 128)) 0
  done

  # A definition of an old version replaces the library's.
  echo 'V1 { get; }; V2 { get; ask; } V1;' >versions
  echo '__attribute__((symver("get@V1"))) int old(void) { return 1; } __attribute__((symver("get@@V2"))) int new(void) { return 2; }' >get.c
  library get get.c -Wl,--version-script=versions
  echo '__attribute__((symver("get@V1"))) int own(void) { return 3; } int main(void) { return 0; }' >own.c
  cc own.c -Wl,--no-as-needed -lget "${HERE[@]}" -o main
  has "$(exports main)" 'get@V1'
  cc own.c -o main
  lacks "$(exports main)" V1

  # A program names the auditors of its libraries.
  library audited tick.c -Wl,--audit=one.so,--audit=two.so
  cc variable.c -laudited -L. -o main
  has "$(readelf -d main)" 'Dependency audit library: \[one.so:two.so\]'
}
each_target check
