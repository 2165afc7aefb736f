# Data stays out of executable pages, RELRO covers whole pages of the largest size, and requested checks take place.
source "$TESTS/cases/ld/_common.sh"

# list_executable_pages FILE: the pages of the file that an executable segment maps.
list_executable_pages() {
  local offset size
  read -r offset size < <(readelf -lW "$1" | awk '$1 == "LOAD" && / R E / { print $2, $5 }')
  head -c $(((offset + size + 4095) / 4096 * 4096)) "$1" | tail -c +$((offset / 4096 * 4096 + 1))
}
check_pages() {
  echo 'const char table[8192] = "read-only marker"; char text[] = "writable marker"; char zeros[3000]; int main(void) { return 0; }' >large.c
  for options in -O1 -Wl,--rosegment -static; do
    cc large.c $options -o large
    ./large
    list_executable_pages large >pages.bin
    eq "$(grep -acE '(read-only|writable) marker|^.ELF' pages.bin || true)" 0 "markers in executable pages with $options"
  done
  cc large.c -Wl,--rosegment -o large
  eq "$(readelf -lW large | grep -c 'LOAD.* R   ')" 1 'read-only segments with --rosegment'
  echo 'int main(void) { return 0; }' >small.c
  cc small.c -s -o small
  (($(wc -c <small) < 8192)) || die 'a program that fits in one page is padded'
  cc small.c -s -Wl,-z,separate-code -o small
  (($(wc -c <small) > 8192)) || die '-z separate-code adds no padding'
}
each_target check_pages "${X86_TARGETS[@]}"

check_relro() {
  echo 'static char zeros[4096]; char *get_zeros(void) { return zeros; }' >zeros.c
  library zeros zeros.c
  lint libzeros.so
  library zeros zeros.c -Wl,-z,max-page-size=0x20000
  read -r address size < <(readelf -lW libzeros.so | awk '$1 == "GNU_RELRO" { print $3, $6 }')
  eq $(((address + size) % 0x20000)) 0 'end of PT_GNU_RELRO modulo max-page-size'
}
each_target check_relro

echo '.globl _start; _start: nop; .balign 8' | rcc as -o start.o
echo '.section .note.GNU-stack, "x", @progbits' | rcc as -o stack.o
fails 'stack.o: is triggering the generation of an executable stack' rcc ld --error-execstack start.o stack.o
fails 'error: creating an executable stack' rcc ld --warn-execstack --error-execstack -z execstack start.o
has "$(rcc ld --warn-execstack -z execstack start.o 2>&1)" 'warning: enabling an executable stack'
eq "$(rcc ld --warn-execstack-objects -z execstack start.o 2>&1)" ''
has "$(rcc ld -N --warn-rwx-segments start.o 2>&1)" 'warning: .* RWX permissions'
fails 'error: .* RWX permissions' rcc ld -N --error-rwx-segments start.o
echo 'SECTIONS { . = 1; .text : { *(.text) } }' >odd.ld
has "$(rcc ld -T odd.ld --warn-section-align start.o 2>&1)" 'start of section .text changed by 7'
echo 'call absent; call absent' | rcc as -o calls.o
eq "$(rcc ld --warn-once start.o calls.o 2>&1 | grep -c 'undefined reference' || true)" 1
rcc ld --ignore-unresolved-symbol=absent start.o calls.o
fails 'start.o: error: missing LAM_U57 property' rcc ld -z lam-u57-report=error start.o
rcc ld -z memory-seal start.o -o sealed
has "$(readelf -x .note.gnu.property sealed)" ' 03000000 00000000'
