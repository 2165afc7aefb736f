# Thread-local variables work under every model and dialect, in programs and libraries, relaxed or not.
source "$TESTS/cases/ld/_common.sh"
cat >lib.c <<'END'
__thread int shared = 5;
static __thread int first = 7, second __attribute__((aligned(64)));
__attribute__((visibility("hidden"))) __thread long hidden = 100;
int bump(void) { return ++first + (second += 2) + shared++ + hidden + (long)&second % 64; }
END
cat >main.c <<'END'
#include <pthread.h>
#include <stdio.h>
extern __thread int shared;
__thread char own = 1, zeros[300];
static __thread int left = 2, right = 3;
int bump(void);
static void *work(void *unused) {
  int got = bump();
  printf("%d %d %d;", got, shared, own++ + zeros[299]++ + left++ + right++);
  return unused;
}
int main(void) { pthread_t thread; work(0); work(0); pthread_create(&thread, 0, work, 0); return pthread_join(thread, 0); }
END
wanted='115 6 6;119 7 10;115 6 6;'
check() {
  for flags in -ftls-model={global-dynamic,local-dynamic,initial-exec} -mtls-dialect=gnu2 '-fno-plt -O2' $([[ $TARGET == x86_64-* ]] && echo -mcmodel=large); do
    cc -c -O1 -fPIC $flags lib.c
    cc -c -O1 -fPIC ${flags/local-dynamic/global-dynamic} main.c
    library tls lib.o
    for inputs in '-pie -ltls' '-no-pie -ltls' '-pie lib.o' '-static lib.o'; do
      cc main.o $inputs "${HERE[@]}" -o main
      eq "$(run ./main)" "$wanted" "$flags $inputs"
    done
    # elfutils does not know that a library may hold descriptors.
    [[ $flags == *gnu2 ]] || lint libtls.so
  done
  cc -fno-pie -no-pie -O2 main.c lib.c -o main
  eq "$(run ./main)" "$wanted" 'local exec'
  echo 'extern int shared; int main(void) { return shared; }' >wrong.c
  fails 'TLS definition mismatches non-TLS reference' cc wrong.c -L. -ltls
}
each_target check
