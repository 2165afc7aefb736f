# A script or response file that nests past a limit is refused at once, by name and place.
rcc as -o start.o <<<'.globl _start; _start: nop'
capped() { (ulimit -v $((4 << 20)) -t 10; rcc ld start.o "$@"); }
repeated() { yes "$1" | head -100000 | tr -d '\n' || true; }
for part in '(' '~' '1+' '1?1:'; do
  echo "x = $(repeated "$part")1;" >big.ld
  fails 'big.ld:1: .* more than 1000 deep' capped -T big.ld
done
echo "GROUP($(repeated 'AS_NEEDED(')" >big.ld
fails 'big.ld:1: .* more than 1000 deep' capped big.ld
echo "{ global: $(repeated 'extern "C" {')" >big.ld
fails 'big.ld:1: .* more than 1000 deep' capped -shared --version-script big.ld
echo 'INCLUDE big.ld' >big.ld
fails 'big.ld:1: .* more than 32 deep' capped -T big.ld
echo 'INPUT(big.ld big.ld)' >big.ld
fails 'big.ld: .* more than 32 deep' capped big.ld
echo '@words @words' >words
fails 'more than 2000 response files' capped @words
