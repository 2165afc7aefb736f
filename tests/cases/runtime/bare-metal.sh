# Without newlib, rcc's crt0 clears .bss and runs constructors, main and _exit, on each profile.
mkdir empty
cat >main.c <<'END'
static int total;
__attribute__((constructor)) static void before(void) { total += 40; }
int main(int argc, char **argv) { return total + argc + !argv[0]; }
__asm__(".text; .global _exit; .type _exit, %function; _exit: movs r7, #1; svc 0\n"
        ".data; .balign 8; .space 1024; .global __stack; __stack: .text");
END
use_target arm-none-eabi
for core in arm7tdmi cortex-m0 cortex-m4; do
  cc --sysroot=empty -O1 -mcpu=$core main.c
  exits 41 run ./a.out
done

# With a C library and no system calls, the advice names the remedy and not a likely spelling.
printf '#include <stdio.h>\nint main(void) { return puts("text"); }\n' >plain.c
case $(get_bare_metal_libc) in
  newlib) fails "system calls such as '_.*add --specs=nosys.specs" cc plain.c ;;
  picolibc) fails "leaves 'stdout' to the program.*--oslib=semihost" cc plain.c ;;
esac
lacks "$(cc plain.c 2>&1)" 'did you mean'
