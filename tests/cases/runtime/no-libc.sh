# With no C library, rcc's own start code runs constructors and main. A program that needs more is told what
# to install, and a start file from -B wins over rcc's.
mkdir empty own
cat >main.c <<'END'
static int total;
__attribute__((constructor)) static void before(void) { total = 40; }
int main(int argc, char **argv, char **envp) { return total + argc + (argv[1][0] == 'm') + (envp == argv + 3); }
END
echo 'int puts(const char *); int main(void) { return puts(""); }' >needy.c
check() {
  cc --sysroot=empty main.c
  exits 44 run ./a.out m
  fails 'not installed.*libc6-dev' cc --sysroot=empty needy.c
}
each_target check

printf '.globl _start\n_start: mov $60, %%eax; mov $8, %%edi; syscall\n' | rcc as -o own/Scrt1.o
rcc -B own main.c
exits 8 ./a.out
