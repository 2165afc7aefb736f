/* Uses the C library's constructors, mathematics, threads and thread-local storage. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>

static __thread int own = 7;
static volatile double two;

__attribute__((constructor)) static void prepare(void) { two = 2; }

static void *other(void *result) {
  *(int *)result = ++own;
  return NULL;
}

int main(void) {
  pthread_t thread;
  int theirs = 0;
  if (pthread_create(&thread, NULL, other, &theirs) || pthread_join(thread, NULL)) return 1;
  printf("musl: %.3f %d %d\n", pow(two, 0.5), own, theirs);
}
