#include <stdio.h>
#include <unistd.h>

int main(void) {
  dprintf(STDOUT_FILENO, "init: process %d\n", getpid());
  return execl("/busybox", "ash", "/script", (char *)NULL);
}
