# A linked file keeps all that is not edited, and an edit that would lose something is refused.
echo 'int zeros[100]; int main(void) { return 4 + zeros[9]; }' >main.c
check() {
  gnu_cc main.c -o program
  rcc objcopy program copy
  eq "$(readelf -lW copy)" "$(readelf -lW program)"

  rcc objcopy --add-section .extra=main.c --set-section-flags .extra=alloc,readonly program extended
  exits 4 run ./extended
  gnu objcopy --dump-section .extra=extra extended copy 2>/dev/null
  cmp extra main.c

  gnu_cc -static main.c -o static
  rcc objcopy -S static
  lacks "$(readelf -SW static)" 'symtab|\.strtab'
  exits 4 run ./static
}
each_target check

gcc main.c -o program
fails "'.bss' of a linked file can be given contents only" rcc objcopy --set-section-flags .bss=alloc,contents program out
fails "'.bss' has no contents" rcc objcopy --dump-section .bss=bytes program out
fails "'.comment' exists already" rcc objcopy --add-section .comment=main.c program out
rcc objcopy --add-gnu-debuglink=main.c program
fails "'.gnu_debuglink' exists already" rcc objcopy --add-gnu-debuglink=static program
rcc objcopy -R .gnu_debuglink --add-gnu-debuglink=static program
has "$(readelf -p .gnu_debuglink program)" static

# This clears e_shoff, e_shnum and e_shstrndx.
dd if=/dev/zero of=program bs=1 seek=40 count=8 conv=notrunc status=none
dd if=/dev/zero of=program bs=1 seek=60 count=4 conv=notrunc status=none
fails 'has no sections' rcc objcopy program
exits 4 ./program
