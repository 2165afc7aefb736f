# Input past a limit is refused at once, by name and line; huge padding below it takes no memory.
capped() { (ulimit -v $((4 << 20)) -t 10; rcc as "$@"); }
refused() { fails "^big.s:[0-9]+: Error: .*$1" capped big.s -o big.o; }
printf '.rept 1000000000\n.rept 1000000000\nnop\n.endr\n.endr\n' >big.s
refused 'limit of 1024 MiB'
printf '.macro m\nm\n.endm\nm\n' >big.s
refused 'nested too deeply: the limit is 256'
echo '.include "big.s"' >big.s
refused 'nested too deeply'
for prelude in '.long' '.intel_syntax noprefix; mov eax,'; do
  { echo -n "$prelude "; printf '(%.0s' {1..100000}; } >big.s
  refused 'deeper than the limit of 1000'
done
echo '.skip 1 << 40' >big.s
refused 'limit of 4 GiB'
echo '.p2align 32' >big.s
refused 'the limit is 2\^31'
printf 'nop\n.p2align 31\n.data\n.fill 1 << 28, 4, 7\n' >big.s
(ulimit -v $((200 << 10)); rcc as big.s -o /dev/stdout) | wc -c >size
(($(<size) > 3 << 30)) || die "the object has $(<size) bytes"

# No one count is too large here, and each line takes memory.
for line in '1:' '.long x' 'jmp x' 'x = x + 1'; do
  printf '.rept 100000\n.rept 100000\n%s\n.endr\n.endr\n' "$line" >big.s
  refused 'the limit of'
done
for line in '1:' '.long x' 'jmp x'; do
  printf '.rept 50000000\n%s\n.endr\n' "$line" >big.s
  refused 'limit of 8388608 symbols'
done
for line in '.skip 256' '.dcb.x 1000000, 1' '.pushsection a' '.cfi_startproc; .cfi_endproc' '.data; .long x, x, x; .text'; do
  printf '.rept 20000000\n%s\n.endr\n' "$line" >big.s
  refused 'limit of 8388608 symbols'
done
printf '.macro m a\nm \\a\\a\n.endm\nm x\n' >big.s
refused 'limit of 1024 MiB'
echo '.include "/dev/zero"' >big.s
fails 'a line is past the limit of 1024 MiB' capped big.s -o big.o

# Work that doubles at each step.
{ echo '.eqv a0, 1'; for n in {1..60}; do echo ".eqv a$n, a$((n - 1)) + a$((n - 1))"; done; } >big.s
refused 'limit of 100000 uses of .eqv'
printf '%s\n' '.if depth < 60' 'depth = depth + 1' '.include "big.s"' '.include "big.s"' 'depth = depth - 1' .endif >big.s
fails 'limit of 100000 files' capped --defsym depth=0 big.s -o big.o

for directive in .long .skip; do
  { echo -n "$directive x"; printf '+y%.0s' {1..100000}; echo '; x = 1; y = 0'; } >big.s
  refused 'limit of 1000 operations'
done
printf 'x = 0\n.rept 5000\nx = x + y\n.endr\n.skip x\ny = 1\n' >big.s
refused 'limit of 1000 operations'
echo ".macro m $(echo p{1..1001}); .endm" >big.s
refused 'limit of 1000 parameters'
seq -f '.text %.0f' 70000 -1 1 >big.s
refused 'limit of 65536 subsections'
printf '.rept 200000\n.byte x\n.endr\nx = 300\n' >big.s
exits 1 capped big.s -o big.o 2>errors
has "$(tail -1 errors)" 'limit of 100000 errors'

# Below the limits, time grows with the input and not with its square.
printf '%s\n' start: '.rept 300000' '.skip 300' '.long . - start' '.reloc 300000 - n, R_X86_64_NONE' 'n = n + 1' .endr >big.s
capped --defsym n=0 big.s -o /dev/null
printf '%s\n' .altmacro '.macro m' "LOCAL $(seq -s, -f 'l%.0f' 100000)" "$(seq -f 'l%.0f:' 100000)" .endm m >big.s
capped big.s -o /dev/null

# A section may hold exactly 4 GiB.
echo '.skip 1 << 32' >big.s
(ulimit -v $((200 << 10)); rcc as big.s -o /dev/null)
echo '.byte 1' >>big.s
refused 'limit of 4 GiB'

# Each jump pushes the one before it out of range, so it takes a pass for each.
cascade() { awk -v count="$1" 'BEGIN { for (i = 1; i <= count; i++) print "jmp l" i "\nl" i - 1 ": .skip 125"; print ".skip 3\nl" count ":" }'; }
cascade 1000 >big.s
as big.s -o theirs.o
capped big.s -o big.o
compare-objects theirs.o big.o
cascade 20000 >big.s
fails 'items of section .text have not settled in [0-9]+ passes, the limit' capped big.s -o big.o
