# Unloading a library runs its own C++ destructors and no others.
cat >library.cc <<'END'
#include <stdio.h>
static struct Noisy { ~Noisy() { puts("library"); } } noisy;
END
cat >main.cc <<'END'
#include <dlfcn.h>
#include <stdio.h>
static struct Loud { ~Loud() { puts("program"); } } loud;
int main() { dlclose(dlopen("./library.so", RTLD_NOW)); puts("closed"); }
END
check() {
  cxx -shared -fPIC library.cc -o library.so
  cxx main.cc
  eq "$(run ./a.out | xargs)" 'library closed program'
}
each_target check
