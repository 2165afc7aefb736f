# rcc serves as the linker of gcc and clang, and links large-model code and against musl.
source "$TESTS/cases/ld/_common.sh"
mkdir bin
ln -s "$RCC" bin/ld
echo '#include <stdio.h>
int main(void) { puts("hello"); }' >main.c
check() {
  for mode in $(modes); do
    gnu_cc -Bbin "$mode" main.c -Wl,-v -o main >banner 2>&1
    has "$(<banner)" '^GNU ld \(rcc'
    eq "$(run ./main)" hello "$mode"
  done
}
each_target check
clang-19 --ld-path=bin/ld -g main.c -o main
eq "$(./main)" hello
# gcc 16 asks for a libatomic that is not in musl's search path.
no_libatomic=$(musl-gcc -fno-link-libatomic -fsyntax-only main.c 2>/dev/null && echo -fno-link-libatomic || true)
for mode in -pie -static; do
  musl-gcc $no_libatomic -Bbin $mode main.c -o main
  eq "$(./main)" hello "musl $mode"
done

echo 'char huge[3L << 30], after[1 << 20] = {1}; const char fixed[1 << 20] = {2}; int small = 4;
int main(void) { huge[sizeof huge - 1] = 8; return huge[sizeof huge - 1] + after[0] + *(volatile char *)fixed + small; }' >large.c
for flags in '-mcmodel=medium -pie' '-mcmodel=medium -fno-pie -no-pie -fcommon' '-mcmodel=large -fPIC'; do
  cc $flags large.c -o large
  exits 15 ./large
done
