/* Prints a letter from each place that runs around main. */
#include <stdio.h>
#include <stdlib.h>

static void at_exit(void) { puts("x"); }
static void (*volatile relocated[70])(void) = {[0 ... 69] = at_exit};
__attribute__((constructor)) static void before(void) { puts("c"); }
__attribute__((destructor)) static void after(void) { puts("d"); }

int main(int argc, char **argv, char **envp) {
  for (int i = 0; i < 70; i++)
    if (relocated[i] != at_exit) return 1;
  atexit(at_exit);
  puts(argv[1]);
  return envp == argv + argc + 1 ? 3 : 2;
}
