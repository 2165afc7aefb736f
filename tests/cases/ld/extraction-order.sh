# On seeded random archives, the same members are taken in the same order as by GNU ld.
members() { sed -n '/^Archive member/,/^\(Discarded\|Memory\|Allocating\)/s/^\(lib[^ ]*\).*/\1/p' "$1"; }
for seed in {1..12}; do
  RANDOM=$seed
  rm -f lib?.a
  for n in {0..29}; do
    {
      echo ".data; .globl s$n; .weak twin$((n % 7)); s$n: twin$((n % 7)):"
      echo ".long s$((RANDOM % 30))"
      ((RANDOM % 2)) || echo ".long s$((RANDOM % 30)), twin$((RANDOM % 7))"
      ((RANDOM % 6)) || echo ".comm s$(((n + 1 + RANDOM % 29) % 30)), 4, 1"
    } >$n.s
    rcc as $n.s -o $n.o
    ar qc "lib$((RANDOM % 3)).a" $n.o
  done
  echo ".globl _start; _start: .long s$((RANDOM % 30)), s$((RANDOM % 30))" >start.s
  rcc as start.s -o start.o
  ld start.o -\( lib?.a -\) -z muldefs -Map=theirs 2>/dev/null
  rcc ld start.o -\( lib?.a -\) -z muldefs -Map=ours 2>/dev/null
  has "$(members ours)" '\.o'
  eq "$(members ours)" "$(members theirs)" "seed $seed"
done
