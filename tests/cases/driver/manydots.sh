# The 32-bit example builds quietly and runs: with the C library, with nothing installed, and by as and ld.
wanted='How many dots do you want to see? ..........'
eq "$(rcc -m32 "$EXAMPLES/manydots.s" -o driven 2>&1)" '' messages
eq "$(./driven <<<10)" "$wanted"
headers=$(readelf -Wld driven)
has "$headers" 'interpreter: /lib/ld-linux.so.2'
lacks "$headers" 'TEXTREL|RWE'

mkdir empty
PATH='' "$RCC" -m32 --sysroot=empty "$EXAMPLES/manydots.s" -o alone
eq "$(./alone <<<10)" "$wanted"

sed s/main/_start/g "$EXAMPLES/manydots.s" >direct.s
rcc as --32 direct.s -o direct.o
rcc ld -m elf_i386 direct.o -o direct
eq "$(./direct <<<10)" "$wanted"
rcc -m32 -c direct.s -o again.o
cmp direct.o again.o
