# Constructors, main with its arguments, exit handlers and destructors each run once, in every mode.
check() {
  local modes=(-pie -no-pie -static)
  [[ $TARGET == arm-* ]] || modes+=(-static-pie '-static-pie -Wl,-z,pack-relative-relocs')
  for mode in "${modes[@]}"; do
    cc $mode "$TESTS/cases/runtime/_order.c"
    exits 3 run ./a.out m >output
    eq "$(xargs <output)" 'c m x d' "$mode"
  done
}
each_target check "${LINUX_TARGETS[@]}" x86_64-linux-musl

# musl leaves it to the start file to relocate a static PIE, whose first address need not be 0.
rcc --target=x86_64-linux-musl -static-pie -Wl,-Ttext-segment=0x100000 "$TESTS/cases/runtime/_order.c"
exits 3 ./a.out m >/dev/null

# The same code for each processor, with a stand-in for musl.
mkdir -p root/lib
cat >libc.c <<'END'
int __libc_start_main(int (*main)(void)) {
#if defined __arm__
  register int status __asm__("r0") = main();
  __asm__ volatile("mov r7, #1; svc 0" ::"r"(status));
#elif defined __i386__
  __asm__ volatile("int $0x80" ::"a"(1), "b"(main()));
#else
  __asm__ volatile("syscall" ::"a"(60), "D"(main()));
#endif
}
END
echo 'static int n = 9, *volatile p[70] = {[0 ... 69] = &n}; int main(void) { return *p[0] + *p[69]; }' >pointers.c
relocates() {
  cc -nostdinc -c libc.c pointers.c
  rm -f root/lib/libc.a
  ar rcs root/lib/libc.a libc.o
  for option in -pie -Ttext-segment=0x100000 -zpack-relative-relocs; do
    cc --sysroot=root -static-pie -Wl,$option pointers.o
    exits 18 run ./a.out
  done
}
each_target relocates x86_64-linux-musl i686-linux-musl arm-linux-musleabihf
