# Sections that instruct the linker, or are stored in an unusual way.
source "$TESTS/cases/ld/_common.sh"
echo 'int main(void) { return 5; }' >main.c
check() {
  # A partial link still says what the stack needs.
  cc -c main.c
  cc -r main.o -o partial.o
  eq "$(gnu_cc partial.o -o main 2>&1)" ''
  echo '.section .note.GNU-stack,"x",%progbits' | cc -c -xassembler - -o trampoline.o
  cc -r main.o trampoline.o -o partial.o
  cc partial.o -Wl,--no-warn-execstack -o main
  has "$(readelf -lW main)" 'GNU_STACK.* RWE'

  echo '.section .unwanted,"axe",%progbits; .globl main; main: .long 0' | cc -c -xassembler - -o excluded.o
  for order in 'main.o excluded.o' 'excluded.o main.o'; do
    cc $order -o main
    exits 5 run ./main
  done

  echo 'const char text[] __attribute__((section(".gnu.warning.main"))) = "mind the main";' >warning.c
  has "$(cc main.o warning.c -o main 2>&1)" 'warning: mind the main'

  echo 'char room[2] __attribute__((aligned(64)));' >common.c
  echo 'char room[9] = "x";' >defined.c
  said=$(cc -fcommon main.o common.c defined.c -o main 2>&1)
  has "$said" 'alignment [0-9]+ of symbol `room.* is smaller than 64'
  has "$said" 'size of symbol `room.* changed from 2 .* to 9'

  # Debug information reads the same however it was compressed, coming in or going out.
  { echo '#include <stdio.h>'; for n in {1..200}; do echo "FILE *stream_number_$n;"; done; } >streams.c
  gnu_cc -g -c streams.c
  cc streams.o main.o -o plain
  for method in zlib-gnu zlib zstd; do
    gnu objcopy --compress-debug-sections=$method streams.o packed.o
    cc packed.o main.o -o main
    eq "$(readelf -wi main)" "$(readelf -wi plain)" "reading $method"
  done
  for method in zlib zstd; do
    cc streams.o main.o -Wl,--compress-debug-sections=$method -o main
    has "$(readelf -tW main)" "${method^^}, "
    eq "$(readelf -wi main)" "$(readelf -wi plain)" "writing $method"
  done
}
each_target check
