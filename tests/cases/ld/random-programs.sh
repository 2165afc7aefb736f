# Seeded random programs, spread over objects, an archive and a shared library, print what GNU's build of them prints.
source "$TESTS/cases/ld/_common.sh"
pick() { shift $((RANDOM % $#)); printf '%s ' "$1"; }

# Unit N defines three functions and their data. Each function calls two others, in any unit.
unit() {
  local n
  for n in {0..17}; do echo "unsigned f$n(int); extern unsigned v$n; extern __thread unsigned t$n;"; done
  echo 'extern unsigned order; extern int absent __attribute__((weak)); int puts(const char *);'
  echo "__attribute__((weak)) unsigned twin = $RANDOM; unsigned common[$((1 + RANDOM % 9))];"
  echo "__attribute__((constructor($((101 + RANDOM % 3))))) static void start(void) { order = order * 7 + $1; }"
  for n in $(($1 * 3)) $(($1 * 3 + 1)) $(($1 * 3 + 2)); do
    pick '' '' "__attribute__((aligned($((4 << RANDOM % 8)))))" '__attribute__((section("mine")))'
    echo "unsigned v$n = $((RANDOM % 3 * RANDOM)); __thread unsigned t$n = $((RANDOM % 2 * RANDOM));"
    echo "static unsigned (*volatile p$n)(int) = f$((RANDOM % 18));"
    pick '' '' '__attribute__((weak))' '__attribute__((cold))' '__attribute__((aligned(64)))'
    echo "unsigned f$n(int depth) {
      if (!depth) return twin + common[0]++ + !&absent + (p$n == f$((RANDOM % 18))) + \"text $((RANDOM % 4))\"[5];
      unsigned first = f$((RANDOM % 18))(depth - 1), second = p$n(depth - 1);
      switch (first % 5) { case 0: v$((RANDOM % 18)) += second; break; case 1: t$((RANDOM % 18)) ^= first; break;
        case 2: second *= v$((RANDOM % 18)); break; case 3: puts(\"text $((RANDOM % 9))\"); break; case 4: second -= 9; }
      return first * 31 + second + t$((RANDOM % 18)); }"
  done
}
echo '#include <stdio.h>
unsigned order, f0(int), f17(int);
int main(void) { printf("%u\n", f0(7)); printf("%u\n", f17(7)); printf("%u\n", order); }' >main.c

# build COMPILER: everything from the same assembly.
build() {
  "$1" -c main.s u?.s
  "$1" -shared u5.o -o libpart.so
  rm -f libunits.a
  gnu ar rc libunits.a u{2,3,4}.o
  "$1" $mode main.o u0.o u1.o "${HERE[@]}" -Wl,--no-as-needed,$options $shared -lunits -o program
  run ./program
}
check() {
  gnu_cc -fPIE -S main.c
  for seed in {1..4}; do
    RANDOM=$seed
    for n in {0..5}; do
      unit $n >u$n.c
      { pick -O0 -O2 -Os; pick -g '' '-ffunction-sections -fdata-sections'; ((n == 5)) && pick -fPIC || pick -fPIC -fPIE; } >flags
      gnu_cc -S -fcommon @flags u$n.c
    done
    { pick -pie -no-pie -static; pick --gc-sections -znow --sort-common --no-relax; echo; } >flags
    read -r mode options <flags
    if [[ $mode == -static ]]; then shared=u5.o; else shared=-lpart; fi
    build gnu_cc >theirs
    build cc >ours
    eq "$(<ours)" "$(<theirs)" "seed $seed, $mode $options"
  done
}
each_target check
