# Each kind of input at two sizes, ten times apart, to show that time and memory grow in proportion.

# chain COUNT FORMAT: functions f0, f1... that each count themselves and jump to the next. FORMAT starts each one.
chain() {
  awk -v count="$1" -v format="$2" 'BEGIN {
    for (i = 0; i < count; i++) printf format "\n.globl f%d\nf%d: inc %%edi\njmp f%d\n", i, i, i, i + 1
  }'
}
assembled() { rcc as -o "$1"; }

# row NAME COUNT ARGUMENT...: links a program that checks the count.
row() {
  assembled start.o <<<".globl _start, f$2; _start: xor %edi, %edi; jmp f0
    f$2: cmp \$$2, %edi; setne %dil; mov \$60, %eax; syscall"
  WITHOUT="ld ${WITHOUT-}" ld_row "$2 $1" -m elf_x86_64 start.o "${@:3}"
  ./ours
}

for scale in 1 10; do
  count=$((scale * 10000))
  chain $count '.section .text.f%d,"ax"' | assembled sections.o
  row sections $count sections.o --gc-sections
  awk -v count=$count 'BEGIN {
    print "SECTIONS { . = 0x400000; .text : { *(.text)"
    for (i = 0; i < count; i++) printf "before%d = .; *(.text.f%d)\n", i, i
    print "} }"
  }' >rules.ld
  # lld takes over a minute for the larger script.
  WITHOUT="mold wild $( ((scale == 1)) || echo lld)" row 'script rules' $count sections.o -T rules.ld

  awk -v count=$count 'BEGIN {
    for (i = 0; i < count; i++) printf "%s f%d; %s\n", i % 100 ? "" : "V" i " { g" i "_*;", i, i % 100 < 99 ? "" : "};"
  }' >versions
  row 'names in a version script' $count sections.o -pie -E --version-script=versions -dynamic-linker /lib64/ld-linux-x86-64.so.2

  count=$((scale * 100000))
  chain $count '# %d' | assembled symbols.o
  row symbols $count symbols.o

  count=$((scale * 1000))
  mkdir "objects$scale"
  chain $count '# %d' | (cd "objects$scale" && split -l 4 -a 5 -d - '' && for file in *; do rcc as "$file" -o "$file.o"; done)
  row objects $count "objects$scale"/*.o
  # Each member needs the one before it, which is the worst order for a sweep of the index and overflows lld's stack.
  ls -r "objects$scale"/*.o | xargs ar qc "members$scale.a"
  WITHOUT=lld row 'archive members' $count "members$scale.a"
done
