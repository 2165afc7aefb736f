# Archive members are taken on demand, from any kind of archive and wherever it is named.
source "$TESTS/cases/ld/_common.sh"
echo 'int b(void); int a(void) { return b() + 1; }' >a.c
echo 'int c(void); int b(void) { return c() + 1; }' >b.c
echo 'int c(void) { return 1; }' >c.c
echo 'int puts(const char *); __attribute__((constructor)) void extra(void) { puts("extra"); }' >extra.c
echo 'int a(void); int main(void) { return a(); }' >main.c
check() {
  rm -rf ./*.a sub
  cc -c -fPIC a.c b.c c.c extra.c main.c
  mkdir sub
  gnu ar rc libac.a a.o c.o extra.o
  gnu ar rcT sub/libthin.a b.o
  gnu ar rcS libbare.a b.o
  gnu ar rc libempty.a
  for inputs in 'main.o -Wl,-( -lac -lthin -lempty -Wl,-)' '-lac -lthin main.o' 'main.o -l:libac.a -lbare -lac'; do
    cc $inputs -L. -Lsub -o main
    eq "$(exits 3 run ./main)" '' "$inputs"
  done
  for inputs in '-Wl,--push-state,--whole-archive -lac -Wl,--pop-state' '-u extra -lac'; do
    cc main.o $inputs b.o -L. -o main
    eq "$(exits 3 run ./main)" extra "$inputs"
  done
  library some a.o b.o libac.a -Wl,--exclude-libs,ALL
  eq "$(exports libsome.so)" 'a b'
  has "$(cc main.o b.o libac.a -Wl,-t,-t)" '^\(libac\.a\)c\.o$'
  has "$(cc main.o b.o libac.a -Wl,-y,c 2>&1)" 'libac\.a\(c\.o\): definition of c'
}
each_target check

# A thin archive's first member tells the processor.
echo nop | rcc as --32 -o narrow.o
ar rcT narrow.a narrow.o
rcc ld -r --whole-archive narrow.a -o joined.o
has "$(readelf -h joined.o)" 'Intel 80386'

# A thin archive may take its members from other archives.
use_target x86_64-linux-gnu
cc -c a.c b.c c.c extra.c main.c
ar rc sub/outer.a a.o extra.o
ar rc inner.a c.o
ar rcT sub/nested.a sub/outer.a b.o inner.a
ar rcST unlisted.a b.o sub/outer.a inner.a
for archive in sub/nested.a unlisted.a; do
  cc main.o $archive -o main
  eq "$(exits 3 ./main)" '' $archive
  cc main.o -Wl,--whole-archive $archive -Wl,--no-whole-archive -o main
  eq "$(exits 3 ./main)" extra $archive
done
ar d sub/outer.a a.o extra.o
fails 'outer\.a: malformed archive' cc main.o sub/nested.a
