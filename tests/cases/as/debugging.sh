# Line tables, frames and listings of hand-written source are GNU's, and gdb steps through it.
source "$TESTS/cases/as/_common.sh"
cat >steps.s <<'S'
	.macro twice
	nop
	nop
	.endm
	.globl main
	.type main, @function
main:	.cfi_startproc
	push %rbx
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset rbx, 0
	twice
	mov $0, %eax
	.cfi_remember_state
	pop %rbx
	.cfi_def_cfa 7, 8
	.cfi_restore rbx
	.cfi_escape 0x2e, 0
	ret
	.cfi_restore_state
	.cfi_endproc
	.size main, . - main
	.data
text:	.ascii "longer than the five rows that a listing shows"
	.long elsewhere
S
for flags in -g --gdwarf-3 --gdwarf-4 --gdwarf-5 '-g -L'; do same_object steps.s $flags; done
# GNU as 2.47 gives this section the type SHT_NOTE, and earlier releases SHT_PROGBITS.
rcc as --noexecstack -o stack.o <<<nop
has "$(readelf -SW stack.o)" 'note\.GNU-stack +PROGBITS( +0+| +[0-9a-f]{6}){4} +0 '
{ echo '.cfi_sections .debug_frame'; cat steps.s; } | same
# GNU as 2.47 also lists the bytes of .eh_frame beside the CFI directives.
sed 's/\.cfi_.*//' steps.s >listed.s
for letters in ls ln; do eq "$(rcc as -a$letters listed.s -o rcc.o)" "$(as -a$letters listed.s -o gnu.o)" "-a$letters"; done

cc -g steps.s -Wl,--defsym=elsewhere=0 -no-pie -o steps
has "$(gdb -batch -ex 'break steps.s:11' -ex run -ex next ./steps 2>&1)" '^12[[:space:]]+mov \$0, %eax'

rcc as -g --compress-debug-sections=zstd <(for i in {1..300}; do echo nop; done) -o packed.o
has "$(readelf -WS packed.o)" '\.debug_line .* C '
awk 'BEGIN { for (i = 0; i < 66000; i++) print ".section .text." i ", \"ax\"; f" i ": jmp f" (i ? i - 1 : 0) }' | same

# Only global functions are called external.
for binding in local weak globl; do
  echo ".$binding f; .type f, @function; f: nop; .size f, 1" >bound.s
  as --gdwarf-5 bound.s -o theirs.o
  rcc as --gdwarf-5 bound.s -o ours.o
  compare-objects theirs.o ours.o
done
