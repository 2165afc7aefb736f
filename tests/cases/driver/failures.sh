# A failed build says why, has status 1 and leaves nothing that make would trust.
echo 'int main(void) { return 0; }' >good.c
echo 'int main(void) { return }' >syntax.c
echo 'int absent(void); int main(void) { return absent(); }' >undefined.c
printf 'nop\nno_such_instruction\n' >typo.s
before=$(ls -A)
fails 'syntax.c:1' rcc syntax.c
fails 'typo.s:2' rcc -c typo.s
fails absent rcc undefined.c
fails 'cannot find -lnothing' rcc good.c -lnothing
fails 'no input files' rcc
fails "did you mean '-shared'" rcc -shraed good.c
fails 'no-such-feature' rcc -fno-such-feature -c typo.s -o /dev/null
fails 'multiple files' rcc -c good.c syntax.c -o x.o
fails 'same as output' rcc good.c -o ./good.c
fails "'-x' required" rcc -
fails 'install one' env PATH= "$RCC" good.c
eq "$(ls -A)" "$before"

echo old >x.o
fails error rcc -c syntax.c -o x.o
eq "$(<x.o)" old 'a failed compile leaves the old output'
fails Error rcc -c typo.s -o x.o
[[ ! -e x.o ]]

# Slips that the driver can name.
fails "nor such a tool; did you mean 'objdump'" rcc objdmp -d x.o
fails "'-mcpu=cortex-m3' is for ARM.*--target=arm-none-eabi" rcc -mcpu=cortex-m3 -c typo.s
cp typo.s program.asm
fails "program.asm was taken for a linker input.*-x assembler" rcc program.asm
for option in -Wl-z,now -W1,-z,now -WL,--no-undefined -Wl--gc-sections -Wa-al; do
  fails "unrecognized command-line option '$option'" rcc $option -c typo.s
done
fails "'-fuse-ld=absent'; it takes bfd" rcc -fuse-ld=absent good.c
fails 'int \$0x80.*-m32' rcc "$EXAMPLES/manydots.s"
printf '.globl main\nmain: mov $main, %%eax; xor $0x80cd, %%eax; ret\n' >absolute.s
rcc absolute.s
for option in -pie -Wl,-pie -Wl,--pic-executable; do fails 'R_X86_64_32' rcc $option absolute.s; done
