# ARM: calls between ARM and Thumb at any distance and on any architecture, the unwind index, and attributes.
source "$TESTS/cases/ld/_common.sh"
use_target arm-none-eabi
cat >far.s <<'END'
	.syntax unified
	.macro	function name, state
	.section .\name, "ax"
	.\state
	.globl	\name
	.type	\name, %function
\name:
	.endm
	function _start, arm
	mov	r0, #1
	bl	to_thumb
	bl	tail
	mov	r7, #1
	svc	0
	function to_thumb, thumb
	push	{lr}
	adds	r0, #2
	bl	to_arm
	bl	last
	pop	{r1}
	bx	r1
	function to_arm, arm
	add	r0, #4
	bx	lr
	function tail, arm
	add	r0, #8
	b	last
	function last, thumb
	adds	r0, #16
	bx	lr
END
# Some builds of QEMU abort on their only ARMv4T model.
rcc as --target=$TARGET -o exit.o <<<'.global _start; _start: mov r0, #0; mov r7, #1; svc 0'
rcc ld exit.o -o exit
if (qemu-arm -cpu ti925t ./exit && true) &>/dev/null; then oldest_cpu=ti925t; else oldest_cpu=arm926; fi
for architecture in armv4t:$oldest_cpu armv5te:arm926 armv7-a:cortex-a8; do
  rcc as --target=$TARGET -march=${architecture%:*} far.s -o far.o
  for options in '' --pic-veneer; do
    for step in 0x2000 0x3000000; do
      starts=() address=0x20000
      for name in _start to_thumb to_arm tail last; do
        address=$((address + step))
        starts+=(--section-start=.$name=$(printf %x $address))
      done
      rcc ld --target=$TARGET $options "${starts[@]}" far.o -o far
      exits 47 qemu-arm -cpu ${architecture#*:} ./far
    done
  done
  has "$(gnu nm far)" __to_arm_veneer
done

# Branches within one section of more than their reach.
for number in $(seq 24); do
  printf '.section .text.%d,"ax"\n.globl f%d\n.thumb_func\nf%d: adds r0, #1\ncmp r0, r0\nbeq.w f%d\n.space 800000\n' $number $number $number $(((number + 11) % 25))
done >long.s
printf '.text\n.globl _start, f0\n.thumb_func\n_start: movs r0, #0\nb.w f11\n.thumb_func\nf0: movs r7, #1\nsvc 0\n' >>long.s
sed -i '1i .syntax unified\n.thumb' long.s
rcc as --target=$TARGET -march=armv7-a long.s -o long.o
rcc ld --target=$TARGET long.o -o long
exits 24 qemu-arm ./long

# The index is sorted by address, has no repeats, and stops where the code without a table starts.
cat >unwind.s <<'END'
	.macro	function name, saves
	.section .text.\name, "ax"
\name:	.fnstart
	.save	{\saves}
	bx	lr
	.fnend
	.endm
	function c, r5
	function a, r4
	function b, r4
	.section .text.d, "ax"
	.globl	__aeabi_unwind_cpp_pr0
__aeabi_unwind_cpp_pr0:
	bx	lr
END
echo 'SECTIONS { .text : { *(SORT(.text.*)) } .ARM.exidx : { *(.ARM.exidx*) } }' >sorted.ld
rcc as --target=$TARGET unwind.s -o unwind.o
rcc ld --target=$TARGET -T sorted.ld unwind.o -o unwind
eq "$(readelf -u unwind | grep -o '^0x[0-9a-f]*' | xargs)" '0x0 0x8 0xc'
has "$(readelf -u unwind)" '^0xc.*cantunwind'

echo 'float half(float x) { return x / 2; }' >half.c
cc -c -mcpu=cortex-m4 -mfloat-abi=hard half.c -o hard.o
cc -c -mcpu=cortex-m3 -Dhalf=other half.c -o soft.o
cc -c -mcpu=cortex-m4 -Dhalf=newer half.c -o newer.o
fails 'hard\.o uses VFP register arguments, soft\.o does not' rcc ld -r hard.o soft.o
rcc ld -r soft.o newer.o -o both.o
has "$(readelf -A both.o)" 'Tag_CPU_arch: v7E-M'

# Code before a section's first unwind entry must not fall under the entry of the section before.
use_target arm-none-eabi
echo '.globl _start, __aeabi_unwind_cpp_pr0; __aeabi_unwind_cpp_pr0: _start: .fnstart; .save {r4, lr}; bx lr; .fnend' | rcc as --target=$TARGET -o covered.o
echo 'bare: bx lr; later: .fnstart; .save {r4, lr}; bx lr; .fnend' | rcc as --target=$TARGET -o partly.o
rcc ld covered.o partly.o -o partly
gnu ld covered.o partly.o -Ttext="$(printf %x "$(symbol partly _start)")" -o theirs
eq "$(readelf -u partly | grep ^0x)" "$(readelf -u theirs | grep ^0x)"

echo '.eabi_attribute 40, 1' | rcc as --target=$TARGET -o strange.o
fails 'strange.o: unknown mandatory EABI object attribute 40' rcc ld covered.o strange.o

# The unwind index has its segment under a PHDRS that leaves it out, as GNU's objcopy expects.
printf '.fnstart\nnop\n.cantunwind\n.fnend\n' | rcc as --target=arm-linux-gnueabihf -o indexed.o
echo 'PHDRS { all PT_LOAD FILEHDR PHDRS; } SECTIONS { . = SIZEOF_HEADERS; .text : { *(.text) } :all }' >segments.ld
rcc ld -shared -T segments.ld indexed.o -o indexed.so
has "$(readelf -lW indexed.so)" '^ +(ARM_)?EXIDX '
arm-linux-gnueabihf-objcopy -S indexed.so
