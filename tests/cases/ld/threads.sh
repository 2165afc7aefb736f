# A link that is large enough for every shortcut gives the same bytes for any number of threads, and they run.
for n in {0..79}; do
  awk -v n=$n 'BEGIN {
    for (i = 40 * n; i < 40 * n + 40; i++) {
      printf ".section .rodata.str,\"aMS\",@progbits,1\n.L%d: .string \"%c text %d\"\n", i, 65 + i % 3, i % 700
      printf ".section .data.rel.p%d,\"aw\"\np%d: .quad .L%d\n", i, i, i
      printf ".section .text.f%d,\"ax\"\n.globl f%d\nf%d: .cfi_startproc\n", i, i, i
      printf "mov p%d(%%rip), %%rdx; movzb (%%rdx), %%edx; add %%edx, %%eax; call same%d; jmp f%d; .cfi_endproc\n", i, i, i + 1
      printf ".section .text.same%d,\"ax\"\nsame%d: sub $65, %%eax; ret; .fill 999\n", i, i
      printf ".section .debug_info\n.quad f%d; .long .L%d - .L%d\n", i, i, i
    }
  }' | rcc as -o $n.o
done
echo '.globl main, f3200; main: xor %eax, %eax; jmp f0; f3200: sub $3190, %eax; ret' | rcc as -o main.o
for options in --no-gc-sections --gc-sections --icf=all,--emit-relocs --compress-debug-sections=zlib; do
  rcc main.o {0..79}.o -Wl,$options,--threads=1 -o one
  exits 9 ./one
  for count in 2 5; do
    rcc main.o {0..79}.o -Wl,$options,--threads=$count -o many
    cmp one many
  done
done
for count in 1 3; do rcc ld -r main.o {0..79}.o --threads=$count -o partial$count.o; done
cmp partial1.o partial3.o
rcc partial3.o -o one
exits 9 ./one
