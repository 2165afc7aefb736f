# Folding, --why and version patterns give the right answer on long chains and lists. Quadratic code would time out here.
source "$TESTS/cases/ld/_common.sh"

awk 'BEGIN {
  for (chain = 0; chain < 2; chain++) for (i = 0; i < 30000; i++)
    printf ".section .text.f%d_%d,\"ax\"\n.globl f%d_%d_x\nf%d_%d_x: call %s; ret\n.size f%d_%d_x, 6\n", chain, i, chain, i, chain, i, i < 29999 ? "f" chain "_" i + 1 "_x" : "last", chain, i
  print ".text; .globl _start; _start: call f0_0_x; call f1_0_x; .section .text.last, \"ax\"; last: ret"
}' | rcc as -o chain.o
rcc ld --icf=all chain.o -o program
eq "$(nm program | awk '/ f/ { print $1 }' | sort -u | wc -l)" 30000 'functions after folding'
eq "$(rcc ld --gc-sections --why=f0_29999_x chain.o | grep -c 'is used by')" 30000
{ echo '{ global:'; seq -f '*0_%g_*;' 1 2 29999; echo 'local: *; };'; } >versions.map
rcc ld -shared --version-script versions.map chain.o -o library.so
eq "$(nm -D library.so | wc -l)" 15000 'exports'
