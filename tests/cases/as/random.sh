# Seeded random expressions, and random mixes of jumps, gaps and alignments, give GNU's objects.
source "$TESTS/cases/as/_common.sh"
expressions() {
  awk -v seed="$1" 'function pick(list, words) { return words[1 + int(rand() * split(list, words, " "))] }
    function term(depth) {
      if (depth == 0) return pick("0 1 2 7 63 255 0x1234 -5 k later")
      if (rand() < 0.2) return pick("- ~ +") "(" term(depth - 1) ")"
      if (rand() < 0.2) return "(" term(depth - 1) " " pick("/ % << >>") " " pick("1 3 8") ")"
      return term(depth - 1) " " pick("+ - * & | ^ == != < >= && ||") " " term(depth - 1)
    }
    BEGIN { srand(seed); print "k = 12"; for (i = 0; i < 300; i++) print ".quad " term(int(rand() * 4)); print "later = 99" }'
}
jumps() {
  awk -v seed="$1" 'BEGIN {
    srand(seed)
    for (i = 0; i < 400; i++) {
      target = i + int(rand() * 30) - 15
      print ".L" i ": " (rand() < 0.5 ? "jne" : "jmp") " .L" (target < 0 ? 0 : target > 399 ? 399 : target)
      choice = rand()
      if (choice < 0.15) print ".p2align " int(rand() * 6) (rand() < 0.5 ? ",,10" : "")
      else if (choice < 0.7) print ".skip " 1 + int(rand() * 24)
      if (i > 9 && choice > 0.9) print ".pushsection .data; .uleb128 .L" i " - .L" i - 9 "; .popsection"
    } }'
}
check() {
  for seed in {1..20}; do jumps "$seed" | same; done
}
each_target check "${X86_TARGETS[@]}"
for seed in {1..20}; do expressions "$seed" | same; done
