# A real program is the same with the fast paths off, and with or without helper threads.
source "$TESTS/cases/ld/_common.sh"

cat >main.cc <<'END'
#include <iostream>
#include <stdexcept>
thread_local int count = 2;
extern const char bulk[1 << 20] = {1};
int main() { try { throw std::runtime_error("text"); } catch (std::exception &error) { std::cout << error.what() << count; } }
END
check() {
  cxx -g -c main.cc
  for options in -pie '-no-pie -Wl,--emit-relocs' '-static -Wl,--gc-sections,--icf=safe' '-r -nostdlib'; do
    # The build ID is a hash of the batches' hashes, and one fast path makes its own batches.
    options+=' -Wl,--build-id=none'
    cxx main.o $options -Wl,--no-fast-paths,--threads=1 -o expected
    for threads in 1 3; do
      cxx main.o $options -Wl,--threads=$threads -o actual
      cmp expected actual
    done
    [[ $options == -r* ]] || eq "$(run ./actual)" text2
  done
}
each_target check
