# A source that is large enough for a second thread gives GNU's object, whatever state its instructions touch.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

# lines USUAL RARE: mostly lines of the first list, parted by `|`. No processor is named, so the object records what is used.
lines() {
  awk -v usual="$1" -v rare="$2" 'BEGIN {
    srand(7)
    usual_count = split(usual, usuals, "|"); rare_count = split(rare, rares, "|")
    print ".syntax unified\n.thumb\nitem .req r1"
    for (line = 1; line <= 90000; line++) {
      if (line > 40000 && rand() < 0.0003) print rares[1 + int(rand() * rare_count)]
      if (line == 30000) print "\tsmmul r0, r1, r2\n.if 0\n\tsdiv r0, r1, r2\n.endif"
      print "\t" usuals[1 + int(rand() * usual_count)]
    }
  }'
}

usual='adds r0, item, #1|ldr r2, [r3, #8]|mov r8, r0|bl f'
same < <(lines "$usual|.word 5|it eq\n\tmoveq r0, r1|ite ne\n\taddne r0, r1, r2\n\tsubeq r0, r1, r2" '.arm|.thumb|.thumb|.unreq item; item .req r2|.data|.text')
same -mimplicit-it=always < <(lines "$usual|moveq r0, r1|movne r0, r1|bxeq lr" '1:|.align 2')

lines "$usual" '' | sed '70000s/.*/\tit eq\n\tmov r0, r1/' >large.s
fails '^large.s:70001: Error: instruction not allowed in IT block' rcc as --target="$TARGET" large.s -o large.o
