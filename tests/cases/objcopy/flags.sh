# objcopy changes bindings and section flags as GNU's does, where ELF cannot say all that is asked.
cat >sample.c <<'END'
int common, data = 3;
__attribute__((visibility("hidden"))) int hidden;
int main(void) { return ++common + ++hidden + data; }
END
check() {
  gnu_cc -fcommon -c sample.c
  for options in --localize-hidden '-G main' '-L common' '-W common' --weaken; do
    gnu objcopy $options sample.o theirs.o
    rcc objcopy $options sample.o ours.o
    eq "$(readelf -sW ours.o | awk '$7 == "COM" { print $5, $8 }' | sort | xargs)" 'GLOBAL common GLOBAL hidden'
    eq "$(gnu nm ours.o)" "$(gnu nm theirs.o)" "$options"
    gnu_cc ours.o -o program
    exits 5 run ./program
  done

  kind() { readelf -SW "$1" | sed -n 's/.* \.new  *\([A-Z]*\) .*/\1/p'; }
  for flags in alloc:NOBITS alloc,readonly:NOBITS alloc,load,contents:PROGBITS alloc,contents:PROGBITS; do
    gnu objcopy --rename-section ".data=.new,${flags%:*}" sample.o theirs.o
    rcc objcopy --rename-section ".data=.new,${flags%:*}" sample.o ours.o
    eq "$(kind ours.o) $(kind theirs.o)" "${flags#*:} ${flags#*:}" "$flags"
  done

  for flags in alloc alloc,noload; do
    gnu objcopy -O binary --set-section-flags .data=$flags program theirs.bin
    rcc objcopy -O binary --set-section-flags .data=$flags program ours.bin
    cmp theirs.bin ours.bin
  done
}
each_target check
