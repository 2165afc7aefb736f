# The lines of -v replay to the same bytes, and only a trace writes programs and start files to the cache.
export XDG_CACHE_HOME=$PWD/cache
echo 'int other(void); int main(void) { return other(); }' >'my main.c'
echo 'int other(void) { return N; }' >other.c
check() {
  rm -rf cache
  cc -g "-DN=('a' - 90)" 'my main.c' other.c -o plain
  lacks "$(ls cache/rcc)" '^(bin|lib|scratch)'
  cc -g "-DN=('a' - 90)" 'my main.c' other.c -o replayed -### 2>trace
  grep '^ ' trace | bash -e
  cmp plain replayed
  exits 7 run ./replayed
}
each_target check
trace=$(rcc -v -m32 "$EXAMPLES/manydots.s" 2>&1)
for line in '^Target: ' '^COLLECT_GCC_OPTIONS=' '^LIBRARY_PATH=' '/as --32 ' 'ld.rcc .*-dynamic-linker .*crti.o.* -lc '; do
  has "$trace" "$line"
done
has "$(rcc -v -c other.c -DN=1 2>&1)" 'search starts here'
