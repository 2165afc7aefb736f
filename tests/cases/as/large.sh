# A source that is large enough for a second thread gives GNU's object, and its errors keep their lines.
source "$TESTS/cases/as/_common.sh"
# Lines that only add bytes, among lines that change what the same text means.
awk 'BEGIN {
  srand(7)
  split("mov $1, %eax|push $300|mov 8(%ebp), %ecx|.long 5, 6|.uleb128 1000|.string \"a;b\"|add $size, %eax|call f|inc %eax # note", plain, "|")
  split(".code32|.code64|.data|.text|.rept 2\nnop\n.endr|.if 0\nnop\n.endif|.p2align 3|1: jz 1b", rare, "|")
  print ".file 1 \"a.c\""
  for (line = 1; line <= 90000; line++) {
    if (rand() < 0.0005) print ".set size, " line "\n" rare[1 + int(rand() * 8)]
    if (line == 80000) print ".macro inc register\ndec \\register\n.endm"
    print plain[1 + int(rand() * 9)]
  }
}' >large.s
as large.s -o theirs.o
rcc as large.s -o ours.o
compare-objects ours.o theirs.o
sed -i '70000s/.*/mov $1, %eaz/' large.s
fails '^large.s:70000: Error' rcc as large.s -o ours.o

# every_hundredth FIRST USUAL FAULTY PATTERN: a line that is wrong only because of the first is refused wherever it stands.
every_hundredth() {
  awk -v first="$1" -v usual="$2" -v faulty="$3" \
    'BEGIN { print first; for (line = 1; line <= 200000; line++) print line % 100 ? usual : faulty }' >large.s
  exits 1 rcc as large.s -o ours.o 2>errors
  eq "$(grep -Ec "^large.s:[0-9]*01: Error: $4" errors)" 2000
}
every_hundredth .bss '.long 0' '.long 1' 'attempt to store non-zero value'
every_hundredth 'z = %k2' 'push $300' 'vaddps %zmm1, %zmm2, %zmm3{%k1}{z}' 'duplicated vector operation'

# Nothing after `.end` is looked at.
awk 'BEGIN { for (line = 1; line <= 60000; line++) print "nop"; print ".end\n/* open" }' >large.s
rcc as --fatal-warnings large.s -o ours.o
