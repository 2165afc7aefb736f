# --why prints the chain that brought in a symbol or an archive member.
source "$TESTS/cases/ld/_common.sh"
echo 'int middle(void); int main(void) { return middle(); }' >main.c
echo 'int leaf(void); int middle(void) { return leaf(); }' >middle.c
echo 'int leaf(void) { return 0; } int spare(void) { return 1; }' >leaf.c
rcc -c -ffunction-sections main.c middle.c leaf.c
ar rc lib.a leaf.o middle.o
chain='  lib.a(leaf.o) was taken for leaf, which lib.a(middle.o) refers to
  lib.a(middle.o) was taken for middle, which main.o refers to
  main.o is on the command line'
eq "$(rcc main.o lib.a -Wl,--why=leaf.o)" "$chain"
eq "$(rcc main.o lib.a -Wl,--why=spare,--gc-sections)" "spare is defined in lib.a(leaf.o)
$chain
  its section .text.spare is discarded"
eq "$(rcc ld -e main main.o lib.a --why=leaf --gc-sections)" "leaf is defined in lib.a(leaf.o)
$chain
  leaf is used by middle in lib.a(middle.o)
  middle is used by main in main.o
  section .text.main of main.o holds the entry point, or a symbol that an option or the script names"
has "$(rcc main.o lib.a -Wl,--why=__libc_start_main)" 'comes from .*libc\.so\.6'
has "$(rcc main.o lib.a -Wl,--why=absent)" 'absent is not in the link'
