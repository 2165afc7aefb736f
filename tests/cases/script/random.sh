# Seeded random firmware scripts, with orphans, give the addresses that GNU ld gives or fail as it does.
source "$TESTS/cases/script/_common.sh"
RANDOM=${SEED:-1}
pick() { shift $((RANDOM % $#)); printf '%s ' "$1"; }
script() {
  local regions=$((RANDOM % 3)) number=0
  ((regions == 0)) || echo 'MEMORY { ROM (rx) : o = 0x10000, l = 8K  RAM (rw) : o = 0x20000, l = 8K }'
  echo 'SECTIONS { . = 0x10000;'
  for section in '.isr .vectors' '.text .text*' '.rodata .rodata .list*' '.empty .none' '.data .data' '.ram .fast' '.bss .bss COMMON' '.noinit .noinit'; do
    number=$((number + 1))
    # Without .text, the glue sections of GNU ld decide where orphan ARM code goes.
    ((RANDOM % 5)) || [[ $TARGET$section == arm*.text\ * ]] || continue
    pick '' '' '' '. = ALIGN(64);' "before$number = .;" '. += 0x24;'
    printf '%s ' "${section%% *}"
    [[ $section != .[bn]* ]] || pick '' '(NOLOAD)'
    pick : : : ': ALIGN(32)' ": SUBALIGN($SUBALIGNMENT)"
    pick '{' '{' "{ start$number = .;" '{ . = ALIGN(16);'
    printf '*(%s) ' "${section#* }"
    pick '}' '}' "end$number = .; }" '. = ALIGN(8); }' '. += 5; }'
    case $regions$section in
      0*) ;;
      ?.[ite]* | ?.ro*) printf '>ROM' ;;
      ?.[dr]*) pick '>RAM AT>ROM' '>RAM AT>ROM' '>RAM' ;;
      *) printf '>RAM' ;;
    esac
    echo
  done
  echo 'last = .; }'
}
check() {
  prepare
  # Before 2.44, GNU ld keeps the members' alignment for the output section.
  if is_gnu_ld_at_least 2.44; then SUBALIGNMENT=4; else SUBALIGNMENT=32; fi
  for _ in $(seq "${ROUNDS:-40}"); do
    script >random.ld
    agrees <random.ld
  done
}
each_target check x86_64-linux-gnu arm-none-eabi
