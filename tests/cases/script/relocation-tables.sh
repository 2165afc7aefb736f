# A script that gathers dynamic relocations under GNU ld's names, gets those of each section where it asks.
echo '.data; .globl table; table: .dc.a table, 1f; 1: .dc.a 0; .section .data.special, "aw"; .dc.a table' >table.s
check() {
  local rel=.rel emulation=()
  [[ $TARGET != x86_64-* ]] || rel=.rela
  [[ $TARGET != i686-* ]] || emulation=(-m elf_i386)
  rcc as --target="$TARGET" table.s -o table.o
  for rest in '' '/DISCARD/ : { *(*) }'; do
    cat >image.ld <<END
SECTIONS {
  .dynsym : { *(.dynsym) } .dynstr : { *(.dynstr) } .hash : { *(.hash) } .gnu.hash : { *(.gnu.hash) } .dynamic : { *(.dynamic) }
  .special : { special = .; *(.rel*.special) }
  .fixes : { first = .; *($rel.text) *($rel.data $rel.data.*) *($rel.got) last = .; }
  .data : { *(.data*) *(.got.plt) *(.got) }
  size = last - first; special_size = first - special;
  $rest
}
END
    gnu ld "${emulation[@]}" -shared -Bsymbolic -T image.ld table.o -o theirs
    rcc ld -shared -Bsymbolic -T image.ld table.o -o ours
    eq "$(readelf -DrW ours | grep -c RELATIVE)" 3
    eq "$(gnu nm ours | grep 'size$')" "$(gnu nm theirs | grep 'size$')"
  done
}
each_target check
