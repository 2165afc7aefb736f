# What GNU as has gained since 2.40. Each source is compared with an equivalent one that every release accepts.
source "$TESTS/cases/as/_common.sh"

# assert_equivalent SOURCE PLAIN_SOURCE OPTION...
assert_equivalent() {
  rcc as --target="$TARGET" "${@:3}" -o actual.o <<<"$1"
  gnu as -o expected.o <<<"$2"
  compare-objects expected.o actual.o
}

assert_equivalent '.data; .base64 "QUJD", "RA==", "RUY="' '.data; .ascii "ABCDEF"'
# GNU as only warns.
fails 'invalid .base64 string' rcc as -o bad.o <<<'.base64 "QUJ"'
assert_equivalent 'f: nop; .addrsig; .addrsig_sym f' 'f: nop'
assert_equivalent '.file 1 "/source" "a.c"; .loc 1 2; nop' '.file 1 "/source/a.c"; .loc 1 2; nop'
assert_equivalent '.data; .ascii <0x41><0102>; .long "GAS(version)"' '.data; .ascii "AB"; .long 247000000'

assert_equivalent '.data; .macro a; .byte \+; .endm; .macro b; .byte 10+\+; .endm; a; b; a; b' '.data; .byte 0, 10, 1, 11'
assert_equivalent '.data; .irp x, 5, 6; .byte \x, \+; .endr; .rept 3; .byte \+; .endr' '.data; .byte 5, 0, 6, 1, 0, 1, 2'
same <<<$'.data\npair: .macro first, second\n.byte \\first, \\second\n.endm\npair 1, 2'

assert_equivalent '.errif end - start - 1; start: nop; end:' 'start: nop; end:'
refuses 'bad.s:1: Error: .errif expression evaluates to true' '.errif end - start; start: nop; end:'
has "$(rcc as -o warned.o <<<'.warnif late; late = 1' 2>&1)" 'Warning: .warnif expression evaluates to true'

assert_equivalent '.section %S.cold, "+"; nop; .section .table, "-x"; .byte 1' \
  '.section .text.cold, "ax"; nop; .section .table, "a"; .byte 1' --sectname-subst
rcc as -o sizes.o <<<'.section .rows, "aE", 6; .section .wide, "S", @progbits, 2; .section .narrow, "S"'
eq "$(readelf -SW sizes.o | awk '/ \.(rows|wide|narrow) / { print $8 }' | xargs)" '06 02 01' 'entry sizes'
assert_equivalent '.globl f; .hidden f; .protected f; f:' '.globl f; .hidden f; f:' -W

for row in 'all .data .data' 'internal named .data' 'none named .Lunnamed'; do
  rcc as --reloc-section-sym="${row%% *}" -o symbols.o <<<'.data; named: .quad named; .Lunnamed: .quad .Lunnamed'
  eq "$(readelf -rW symbols.o | awk '/R_X86/ { print $5 }' | xargs)" "${row#* }" "--reloc-section-sym=${row%% *}"
done

assert_equivalent '.cfi_startproc; .cfi_escape 0x16, uleb128(250), uleb128(.Lend - .Lstart); .cfi_label .Lstart
  .cfi_escape 0x73, sleb128(-1024); .cfi_label .Lend; .cfi_escape 3, data2(0); .cfi_endproc' \
  '.cfi_startproc; .cfi_escape 0x16, 0xfa, 1, 3, 0x73, 0x80, 0x78, 3, 0, 0; .cfi_endproc'

# The second function realigns its stack, which needs the flexible type; the third cannot be described.
cat >frames.s <<'EOF'
.cfi_startproc
push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
mov %rsp, %rbp; .cfi_def_cfa_register %rbp
pop %rbp; .cfi_def_cfa %rsp, 8
ret; .cfi_endproc
.cfi_startproc
nop; .cfi_escape 0xf, 3, 0x76, 0x78, 6
ret; .cfi_endproc
.cfi_startproc
nop; .cfi_undefined %rsp
.cfi_endproc
EOF
has "$(rcc as --gsframe frames.s -o frames.o 2>&1)" 'frames.s:9: Warning: no SFrame FDE emitted'
rcc objcopy -O binary -j .sframe frames.o sframe.bin
header=e2de03040300f8000200000006000000210000000000000020000000
index=0000000000000000060000000000000000000000000000000200000014000000
records=0400000000000308010510f0040410f0050508f0020000010000043908010433f8
eq "$(od -An -v -tx1 sframe.bin | tr -d ' \n')" "$header$index$records" 'contents of .sframe'
if as --gsframe-3 -o /dev/null </dev/null 2>/dev/null; then same_object frames.s --gsframe; fi
fails 'sframe not supported for target' rcc as --32 --gsframe -o frames.o <<<'.cfi_startproc; .cfi_endproc'

use_target arm-none-eabi
same <<<'push {%r4, %lr}; add %r4, %r0, %r1, lsl #2; ldr %r0, [%sp, #8]; ldr %r1, [%r2, -%r3]'
same <<<'first: b 1$; 1$: nop; b 1$; second: nop; 1$: b 1$'
refuses 'local label .1\$. is not defined' 'first: 1$: nop; second: b 1$'
same -no-pad-sections <<<'.thumb; .p2align 2; nop'
