# Helpers for the assembler's tests.

word_size() { if [[ $TARGET == i686-* ]]; then echo --32; elif [[ $TARGET == x86_64-* ]]; then echo --64; fi; }

# same_object FILE OPTION...: GNU as and rcc both accept it, and their objects are equal.
same_object() {
  gnu as $(word_size) "${@:2}" "$1" -o gnu.o 2>gnu.log || die "GNU as refuses $1: $(cat gnu.log)"
  rcc as --target="$TARGET" "${@:2}" "$1" -o rcc.o 2>rcc.log || die "rcc refuses $1: $(cat rcc.log)"
  compare-objects gnu.o rcc.o
}

# same OPTION...: the same for standard input.
same() {
  cat >input.s
  same_object input.s "$@"
}

# refuses PATTERN SOURCE: both refuse it, and rcc's message matches.
refuses() {
  printf '%s\n' "$2" >bad.s
  if gnu as $(word_size) bad.s -o gnu.o 2>/dev/null; then die "GNU as accepts: $2"; fi
  fails "$1" rcc as --target="$TARGET" bad.s -o bad.o
  [[ ! -e bad.o ]] || die "an object is left after: $2"
}
