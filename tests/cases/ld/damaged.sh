# A damaged object, archive or library gets a message or links, and never crashes the linker.
source "$TESTS/cases/ld/_common.sh"
echo '#include <stdexcept>
__thread int count; inline int once() { return ++count; }
extern "C" int entry(int n) { try { if (n) throw 1; } catch (int) { return once(); } return *"text"; }' >source.cc
RANDOM=7
check() {
  cxx -c -g -O1 -fPIC source.cc
  cxx -shared -s source.o -o source.so
  rm -f source.a
  gnu ar rc source.a source.o
  for round in $(seq 40); do
    file=source.$(cut -d' ' -f$((round % 5 + 1)) <<<'o o o a so')
    cp "$file" damaged
    size=$(wc -c <damaged)
    # Half of the changes go to the end, where the tables are.
    for at in $((RANDOM % size)) $((size - 1 - RANDOM % 1500)) $((size - 1 - RANDOM % 1500)); do
      printf "\\x$(printf %x $((RANDOM % 256)))" | dd of=damaged bs=1 seek=$at conv=notrunc status=none
    done
    for options in '-shared --gc-sections --eh-frame-hdr --icf=all -Map=map' -r; do
      status=0
      timeout 20 "$RCC" ld $options -u entry damaged -o out &>log || status=$?
      ((status <= 1)) || die "status $status in round $round: $(<log)"
    done
  done
}
each_target check
