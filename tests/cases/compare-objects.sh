# The object comparer ignores the order of tables, and notices each kind of difference.
object() { printf '%b\n' "$2" | as -o "$1.o"; }
differ() {
  object a "$2"
  object b "$3"
  fails "$1" compare-objects a.o b.o
}
object a '.globl x, y\n.section .p\nx: .long u\n.section .q\ny: .long v'
object b '.globl y, x\n.section .q\ny: .long v\n.section .p\nx: .long u'
compare-objects a.o b.o

differ 'section .text: bytes at 0x1' 'nop; nop' 'nop; ret'
differ 'section .p' '.section .p,"a"' '.section .p,"aw"'
differ 'section .data' '.data; .balign 4' '.data; .balign 8'
differ 'section .bss' '.bss; .zero 4' '.bss; .zero 8'
differ 'comdat one' '.section .p,"aG",@progbits,one,comdat' '.section .p,"aG",@progbits,two,comdat'
differ 'relocations' '.long x + 1' '.long x + 2'
differ 'symbols' 'x: nop' '.globl x; x: nop'
differ 'line table' '.file 1 "a.c"\n.loc 1 5\nnop' '.file 1 "a.c"\n.loc 1 6\nnop'
differ 'line table' '.file 0 "/d" "a.c"\n.file 1 "a.c"\n.loc 1 5\nnop' '.file 0 "/d" "a.c"\n.file 1 "b.c"\n.loc 1 5\nnop'
