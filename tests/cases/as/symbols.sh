# Aliases, numbers that are defined late, common symbols and versions reach the linker as they do from GNU as.
source "$TESTS/cases/as/_common.sh"

check() {
  # An external number that is used before it is defined keeps its relocation.
  same <<<'.weak size; .globl count; .long size, count + 1, 2 * count; size = 1; count = 2'
  same <<<'.symver old, new@@V1, remove; .globl old; old: .long old'
  same <<<'.comm a, 4, 4; .comm a, 4, 16; .comm b, 0; .comm b, 8; .type c, %tls_object; .comm c, 4'
  same <<<'.globl table; .section table; .byte 1; .weak table; .text; .long table'
  same <<<'here: .reloc 0, BFD_RELOC_32, here; .long 0'
  refuses 'cannot change type of common' '.comm a, 4; .type a, %function'
  refuses "symbol .table' is already defined" '.section table; table: nop'
  refuses "symbol .f' is already defined" 'f: .cfi_startproc; .cfi_label f; .cfi_endproc'
  refuses "definition loop encountered at .[ab]'" 'a = b * 2; b = a * 2; .long a'
  refuses 'reloc not within section' '.reloc 100, BFD_RELOC_32, x; .long 0'
}
each_target check

# A branch to an alias is bound as the alias is, whatever its label is.
aliases() { # BRANCH...
  for declaration in '.weak alias' '.weak label' '.globl alias' '.globl label'; do
    same <<<"$prelude; $declaration; alias = label; $(printf '%s alias; ' "$@") label: nop"
  done
}
x86() { prelude='' aliases jmp je call; }
each_target x86 "${X86_TARGETS[@]}"
use_target arm-none-eabi
prelude='.syntax unified; .thumb' aliases b beq bl
same <<<'.globl size; mov r0, #size; ldr r1, =size; size = 1'

# Another object's definition wins over both kinds of weak default.
use_target x86_64-linux-gnu
cat >main.s <<'S'
	.globl main
	.weak handler, extra
	handler = default
main:	mov $extra, %eax
	jmp handler
default: ret
	extra = 1
S
printf '%s\n' '.globl handler, extra' 'extra = 30' 'handler: add $12, %eax; ret' >strong.s
cc -no-pie main.s strong.s -o main
exits 42 run ./main

echo '.reloc 0, R_386_32, x + 4; .long 0' >addend.s
fails 'have no addend' rcc as --32 addend.s -o addend.o
echo '.comm x, 1 << 32' >size.s
fails 'out of range' rcc as --32 size.s -o size.o
