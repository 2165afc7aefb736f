# An object may have more sections than a 16-bit number counts, and a table of symbol numbers is never left stale.
awk 'BEGIN { for (i = 0; i < 66000; i++) printf ".section s%d, \"a\"; .globl g%d; g%d: .byte %d\n", i, i, i, i % 256
  print ".long g65999" }' | rcc as -o many.o
rcc objcopy -R s7 many.o fewer.o
eq "$(readelf -sW fewer.o | awk '$8 == "g65999" { print $7 }')" "$(readelf -SW fewer.o | sed -n 's/^ *\[\([0-9]*\)\] s65999 .*/\1/p')"
has "$(readelf -rW fewer.o)" 'R_X86_64_32 .* g65999'
eq "$(readelf -SW fewer.o | grep -cE '\] s[0-9]+ ')" 65999

echo 'void f(void) {} void (*p)(void) = f;' | clang-19 -xc -c -faddrsig - -o marked.o
link_of() { readelf -SW "$1" | awk '/llvm_addrsig/ { print $(NF - 2) }'; }
rcc objcopy -g marked.o ours.o
objcopy -g marked.o theirs.o
eq "$(link_of ours.o)" "$(link_of theirs.o)"
