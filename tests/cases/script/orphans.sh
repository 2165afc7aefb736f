# Sections that a seeded random script leaves out go where GNU ld puts them, whatever the order of the objects.
source "$TESTS/cases/script/_common.sh"
RANDOM=${SEED:-1}
pick() { shift $((RANDOM % $#)); printf '%s' "$1"; }
SORTS=('ax progbits' 'a progbits' 'aw progbits' 'aw nobits' 'awx progbits')
NAMES=(.text .rodata .data .bss .ramcode)

# object NAME: a few sections of random sorts, named after the object and their turn.
object() {
  local turn flags type
  for turn in 1 2 3 4; do
    read -r flags type <<<"${SORTS[RANDOM % 5]}"
    # Releases agree on the order of code and read-only orphans only if the first object starts with one of each.
    [[ $1$turn != one1 ]] || printf '.section .%s, %%progbits\n.long 0\n' 'code, "ax"' 'table, "a"'
    printf '.section .%s%d, "%s", %%%s\n.balign 4\n.space %d\n' "$1" $turn "$flags" "$type" $((4 * turn))
  done >"$1.s"
  rcc as --target="$TARGET" "$1.s" -o "$1.o"
}

script() {
  local turn
  echo 'SECTIONS { . = 0x10000;'
  for turn in 0 1 2 3 4; do
    case $((RANDOM % 4)) in
      0) echo "${NAMES[turn]} : { *(${NAMES[turn]}) }" ;;
      1) echo ".own$turn : { *(.one$((turn % 4 + 1))) }" ;;
    esac
    pick '' '' "mark$turn = .;" '. = ALIGN(64);'
  done
  echo '}'
}

check() {
  prepare
  for _ in $(seq "${ROUNDS:-40}"); do
    object one
    object two
    script >random.ld
    # Where .text or .rodata is absent, rcc places some orphans as the releases before 2.47 do.
    if is_gnu_ld_at_least 2.47; then
      sed -Ei 's/\.(text|rodata) : \{[^}]*\}//; 1a .text : { *(.text .code) } .rodata : { *(.rodata .table) }' random.ld
    fi
    links <random.ld
  done
}
each_target check x86_64-linux-gnu arm-none-eabi
