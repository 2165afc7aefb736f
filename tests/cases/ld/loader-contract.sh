# What the dynamic loader is told agrees with GNU ld's output, and with what the C library offers.
source "$TESTS/cases/ld/_common.sh"

cat >main.c <<'END'
#include <dlfcn.h>
#include <math.h>
int main(int count, char **words) { return cbrt(count * 27) > 2 && dlsym(0, "_end") && dlsym(0, "_edata") && dlsym(0, "__bss_start") ? 7 : 1; }
END
echo '__attribute__((visibility("protected"))) void callback(void) {}' >protected.c
echo 'void callback(void); void *get_address(void); int main(void) { __asm__("" :: "r"(callback)); }' >user.c
check() {
  cc main.c -rdynamic -lm -Wl,-z,pack-relative-relocs -o main
  exits 7 run ./main
  eq "$(readelf -VW main | awk '/File:/ { file = $5 } /GLIBC_ABI_DT_RELR/ { print file }')" libc.so.6
  library protected protected.c
  fails 'non-canonical reference to canonical protected function' cc -O1 -fno-pic -no-pie user.c ./libprotected.so
  echo '#include <stdio.h>
    __thread int count; void print_count(void) { printf("%d", count); }' >print.c
  cc -c -fPIC print.c
  mkdir -p tools
  ln -sf "$RCC" tools/ld
  gnu_cc -shared print.o -Wl,-soname,libprint.so -o expected.so
  untagged=$([[ $(gnu ld --help) == *--gnu-tls-tag* ]] || echo -Wl,--no-gnu-tls-tag)
  gnu_cc -B tools/ $untagged -shared print.o -Wl,-soname,libprint.so -o actual.so
  has "$(readelf -p .comment actual.so)" 'Linker: rcc'
  "$COMPARE_IMAGES" --interface expected.so actual.so
}
each_target check

# build_libc VERSION...: a library that looks like glibc, and defines these versions.
build_libc() {
  printf '%s { };\n' "$@" >versions.map
  echo '.globl puts; .type puts, @function; puts: ret' | rcc as -o libc.o
  rcc ld -shared -soname libc.so.6 --version-script versions.map libc.o -o libc.so
}
list_needed_versions() { rcc ld -shared code.o libc.so "$@" -o user.so && readelf -VW user.so | awk '$2 == "Name:" { print $3 }' | xargs; }
echo 'here: lea count@tlsdesc(%rip), %rax; call *count@tlscall(%rax); call puts@PLT; .data; .balign 8; .quad here' | rcc as -o code.o
build_libc GLIBC_2.2.5 GLIBC_ABI_DT_RELR GLIBC_ABI_DT_X86_64_PLT GLIBC_ABI_GNU2_TLS
eq "$(list_needed_versions)" GLIBC_ABI_GNU2_TLS
eq "$(list_needed_versions --no-gnu2-tls-tag -z mark-plt)" GLIBC_ABI_DT_X86_64_PLT
plt_address=$(objdump -hw user.so | awk '$2 == ".plt" { print $4 }')
has "$(readelf -dW user.so)" "0x0000000070000000 .*0x$(printf %x $((0x$plt_address)))"
has "$(readelf -rW user.so)" "JUMP_SLOT .* puts \+ $(printf %x $((0x$plt_address + 16)))"
build_libc GLIBC_2.2.5
eq "$(list_needed_versions)" ''
eq "$(list_needed_versions --gnu2-tls-tag)" GLIBC_ABI_GNU2_TLS
has "$(list_needed_versions -z pack-relative-relocs 2>&1)" 'warning: -z pack-relative-relocs has no effect'
lacks "$(readelf -dW user.so)" RELR

# Without a base register, x@GOT is the address of the slot, which position-independent output cannot hold.
use_target i686-linux-gnu
echo 'extern int hook(void) __attribute__((weak)); int main(void) { return hook ? hook() : 3; }' >weak.c
cc -O1 -fno-pic -fno-plt -no-pie weak.c -o weak
exits 3 ./weak
for symbol in external local; do
  echo "mov $symbol@GOT, %eax; local:" | rcc as --32 -o absolute.o
  fails 'R_386_GOT32X .*can not be used when making a shared object' rcc ld -shared absolute.o
done
