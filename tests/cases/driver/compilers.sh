# The outside compiler may be clang, and is never rcc itself under another name.
echo 'int main(void) { return __clang_major__; }' >clang.c
echo 'int main(void) { return 5; }' >main.c
check() { RCC_CC=clang-19 cc -O2 clang.c; exits 19 run ./a.out; }
each_target check
fails 'back to rcc' env RCC_CC="$RCC" "$RCC" main.c

rcc links bin
rcc links bin --target=i686-linux-gnu
mkdir copy
cp "$RCC" copy/gcc
PATH=$PWD/bin:$PWD/copy:$PATH bin/cc main.c
exits 5 ./a.out
bin/i686-linux-gnu-gcc -c main.c
has "$(readelf -h main.o)" 80386
fails 'not a link to rcc' rcc links copy
eq "$(ls copy)" gcc

export CCACHE_DIR=$PWD/ccache
for _ in 1 2; do ccache "$RCC" -c main.c; done
has "$(ccache --print-stats)" $'^direct_cache_hit\t1|^preprocessed_cache_hit\t1'
