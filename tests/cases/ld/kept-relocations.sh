# --emit-relocs describes the finished program: each kept address relocation gives the word that is there.
source "$TESTS/cases/ld/_common.sh"
cat >main.c <<'END'
int puts(const char *);
static int own[4];
int shared[4];
const void *table[] __attribute__((section(".table"))) = {"tail of one", own + 1, shared + 2, "tail of one" + 5, &table[1]};
int main(void) { return puts(table[3]) < 0; }
END
check() {
  local width=4 count=0 start offset value addend
  [[ $TARGET != x86_64-* ]] || width=8
  cc -O2 -fno-pie -no-pie -Wl,--emit-relocs,--gc-sections main.c -o main
  eq "$(run ./main)" 'of one'
  start=$(symbol main table)
  gnu objcopy -O binary -j .table main words
  while read -r offset _ _ value _ _ addend; do
    word=$(od -An -j $((16#$offset - start)) -N $width -t u$width words)
    # The REL format has no room for the addend, so the word need only be at or after its symbol.
    if [[ $addend ]]; then eq $((word)) $((16#$value + 16#$addend)); else ((word >= 16#$value && word < 16#$value + 64)); fi
    count=$((count + 1))
  done < <(readelf -rW main | sed -n "/'\.rela\?\.table'/,/^$/{/ R_/p}")
  eq $count 5
}
each_target check
