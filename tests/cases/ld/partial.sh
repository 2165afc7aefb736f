# An object from -r links as its parts would, under GNU ld too, and may have any number of sections.
source "$TESTS/cases/ld/_common.sh"
echo 'static int own = 1; int common; __thread int tls = 4; const char *name(void) { return "first" + own; }' >one.c
echo 'static int own = 2, zero; extern __thread int tls; int common; int sum(void) { return own++ + zero++ + tls + common; }' >two.c
echo 'int printf(const char *, ...), sum(void); char *name(void); int main(void) { printf("%s %d\n", name(), sum()); }' >main.c
check() {
  cc -c -g -O1 -fcommon one.c two.c main.c
  cc -r one.o two.o -o both.o
  has "$(gnu nm both.o)" ' C common'
  cc -r main.o both.o -Wl,-d,-x -o all.o
  has "$(gnu nm all.o)" ' B common'
  lint both.o all.o
  for link in cc gnu_cc; do
    $link all.o -o main
    eq "$(run ./main)" 'irst 6' $link
    has "$(gnu addr2line -e main "$(printf %x "$(symbol main sum)")")" 'two\.c:1'
  done
}
each_target check

seq 66000 | awk '{ printf ".section .s%d,\"a\"\n.globl s%d\ns%d: .long s%d - .\n", $1, $1, $1, $1 % 66000 + 1 }' | rcc as -o many.o
rcc ld -r many.o -o again.o
rcc ld -e s1 again.o -o many
eq $(($(symbol many s66000) - $(symbol many s1))) $((65999 * 4))
