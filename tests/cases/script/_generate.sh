# Prints random linker scripts for the objects of _common.sh, from the state of $RANDOM. A subshell would reseed that,
# so every function prints its part in place.

# print_one_of TEXT...
print_one_of() { shift $((RANDOM % $#)); printf '%s ' "$1"; }

# has_chance PERCENT
has_chance() { ((RANDOM % 100 < $1)); }

# print_operand: a number, or the value of something that the script has defined by now.
print_operand() {
  case $((RANDOM % 8)) in
    0 | 1) print_one_of 1 3 8 0x10 0x124 1K 077 0x10000 ;;
    2) print_one_of . . 'ALIGN(8)' 'ABSOLUTE(.)' ;;
    3 | 4) print_one_of "${symbols[@]}" ;;
    5) ((${#sections[@]})) && printf '%s(%s) ' "${QUERIES[RANDOM % 4]}" "${sections[RANDOM % ${#sections[@]}]}" || printf '2 ' ;;
    6) ((has_regions)) && print_one_of 'ORIGIN(RAM)' 'LENGTH(RAM)' 'ORIGIN(ROM)' || printf 'CONSTANT(COMMONPAGESIZE) ' ;;
    7) print_one_of 'DEFINED(base)' 'DEFINED(absent)' 'DEFINED(table)' 'DEFINED(last)' ;;
  esac
}
QUERIES=(ADDR LOADADDR SIZEOF ALIGNOF)
# In older releases of GNU ld, SUBALIGN does not set the output section's alignment.
if is_gnu_ld_at_least 2.44; then SUBALIGN='SUBALIGN(4)'; else SUBALIGN=; fi

# print_expression DEPTH
print_expression() {
  local depth=$(($1 - 1))
  if ((depth < 0)); then print_operand; return; fi
  case $((RANDOM % 10)) in
    0 | 1 | 2 | 3)
      printf '( '; print_expression $depth
      print_one_of + + + - - - '*' '&' '|' '<' '>=' == != '&&' '||'
      print_expression $depth; printf ') '
      ;;
    4) printf '( '; print_expression $depth; print_one_of '/ 4' '% 7' '>> 2' '<< 3' '& ~15'; printf ') ' ;;
    5) print_one_of 'MIN(' 'MAX('; print_expression $depth; printf ', '; print_expression $depth; printf ') ' ;;
    6) print_one_of 'ABSOLUTE(' '-(' '~(' '!(' 'LOG2CEIL('; print_expression $depth; printf ') ' ;;
    7) printf 'ALIGN( '; print_expression $depth; print_one_of ', 4)' ', 64)' ;;
    8) printf '( '; print_expression $depth; printf '? '; print_expression $depth; printf ': '; print_expression $depth; printf ') ' ;;
    9) print_operand ;;
  esac
}

print_assignment() {
  local name=value$((++symbol_count))
  case $((RANDOM % 6)) in
    0) printf 'HIDDEN(%s = ' $name; print_expression 2; printf '); ' ;;
    1) printf 'PROVIDE(%s = ' $name; print_expression 1; printf '); %s_use = %s; ' $name $name ;;
    2) printf '%s = .; ' $name ;;
    3) printf '%s = 0x40; %s ' $name $name; print_one_of += -= '|=' '&='; print_expression 1; printf '; ' ;;
    *) printf '%s = ' $name; print_expression 2; printf '; ' ;;
  esac
  symbols+=("$name")
}

print_section_command() {
  case $((RANDOM % 9)) in
    0 | 1 | 2 | 3) print_assignment ;;
    4 | 5) print_one_of '. = ALIGN(16);' '. = ALIGN(8);' '. += 5;' '. = . + 12;' '. = ALIGN(., 32);' 'ASSERT(. >= 0, "never");' ;;
    6 | 7) ((is_loaded)) || return 0; print_one_of 'BYTE(' 'SHORT(' 'LONG(' 'LONG(' 'QUAD('; print_expression 2; printf ') ' ;;
    8) print_one_of 'FILL(0xa5)' 'FILL(0x12345678)' 'FILL(3 + 4)' ;;
  esac
}

# print_input_description PATTERN...
print_input_description() {
  case $((RANDOM % 9)) in
    0) printf 'KEEP(*(%s)) ' "$*" ;;
    1) printf 'two.o(%s) *(%s) ' "$*" "$*" ;;
    2) printf '*(SORT(%s)) *(%s) ' "$1" "$*" ;;
    3) printf '*(SORT_BY_ALIGNMENT(%s)) *(%s) ' "$1" "$*" ;;
    4) printf '*(EXCLUDE_FILE(one.o) %s) *(%s) ' "$1" "$*" ;;
    5) printf 'INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *(%s) *(%s) ' "$*" "$*" ;;
    *) printf '*(%s) ' "$*" ;;
  esac
}

# print_output_section NAME PATTERN...
print_output_section() {
  local name=$1 is_loaded=1 has_load_address=0
  [[ $name != .[bn]* ]] || is_loaded=0
  printf '%s ' "$name"
  # rcc and GNU ld differ in the addresses that follow an empty section with an address.
  ((has_regions)) || [[ $name == .empty ]] || print_one_of '' '' '' '' 'ALIGN(0x100)' '. + 0x40'
  ((is_loaded)) || print_one_of '' '(NOLOAD)'
  printf ': '
  if [[ $name == .[dr]a* ]] && has_chance 25; then
    has_load_address=1
    printf 'AT(0x%x) ' $((0x11000 + 0x400 * ${#sections[@]}))
  fi
  print_one_of '' '' '' 'ALIGN(32)' "$SUBALIGN" 'ALIGN_WITH_INPUT'
  printf '{ '
  while has_chance 45; do print_section_command; done
  print_input_description "${@:2}"
  while has_chance 45; do print_section_command; done
  printf '} '
  case $has_regions$has_load_address$name in
    0*) ;;
    ??.[ite]* | ??.ro*) print_one_of '>ROM' '>ROM' '>CODE' ;;
    ?0.[dr]*) print_one_of '>RAM AT>ROM' '>RAM AT>ROM' '>RAM' ;;
    *) printf '>RAM ' ;;
  esac
  print_one_of '' '' '' '' '=0xff' '=0xdeadbeef'
  echo
  [[ $name == .empty ]] || sections+=("$name")
}

print_script() {
  local - has_regions=$((RANDOM % 3 != 0)) symbol_count=0 symbols=(base) sections=() row
  set -f
  echo 'base = 0x10000;'
  if ((has_regions)); then
    printf 'MEMORY { ROM (rx) : o = '
    print_one_of 0x10000 base 'DEFINED(base) ? base : 0x100' 'DEFINED(absent) ? absent : 64K'
    echo ', l = 16K  RAM (rw) : o = ORIGIN(ROM) + 64K, l = 8K }'
    echo 'REGION_ALIAS("CODE", ROM);'
  fi
  echo 'SECTIONS { . = 0x10000;'
  for row in '.isr .vectors' '.text .text*' '.rodata .list* .rodata' '.empty .none' '.data .data' '.ram .fast' '.bss .bss COMMON' '.noinit .noinit'; do
    # Without .text, the glue sections of GNU ld decide where orphan ARM code goes.
    has_chance 80 || [[ $TARGET$row == arm*.text\ * ]] || continue
    print_one_of '' '' '' '. = ALIGN(64);' '. += 0x24;'
    while has_chance 35; do print_assignment; done
    print_output_section $row
    case $row in .text*) symbols+=(_start text_a) ;; .data*) symbols+=(second) ;; esac
  done
  echo 'last = .; }'
  while has_chance 50; do print_assignment; done
  echo
}
