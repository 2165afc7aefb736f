# Macros, conditionals, symbols, sections and data mean what they mean to GNU as, on every processor.
source "$TESTS/cases/as/_common.sh"
mkdir inc
echo '.byte 0x11, FROM_OUTSIDE' >inc/part.s
printf 'binary' >inc/blob
check() {
  same -I inc --defsym FROM_OUTSIDE=9 <<'S'
	.data
	.macro pair first:req, second=7, rest:vararg
	.byte \first, \second
	.ifnb \rest
	pair \rest
	.endif
label\@:
	.endm
	pair 1 2 3
	pair second=4, first=5
	PAIR (1 + 2), , 6
	.macro early n
	.if \n > 2
	.exitm
	.elseif \n == 2
	.byte 2
	.else
	.byte 0
	.endif
	.endm
	.irp n, 1, 2, 3
	early \n
	.endr
	.purgem early
	.irpc letter, abc
	.ascii "\letter\()z"
	.endr
	.altmacro
	.macro numbered n
	LOCAL here
here:	.long \n
	.endm
	.set i, 0
	.rept 3
	numbered %i*2
	.set i, i + 1
	.endr
	.noaltmacro
	.ifc a,a
	.ifdef i
	.ifeqs "x", "x"
	.short 'a, 'b', '\n', 010, 0b11, 0x1f, -1 >> 60, 2 + 3 & 1, 1 < 2, !0, ~0
	.endif
	.endif
	.endif
	.include "part.s"
	.incbin "blob", 1, 3
1:	.long 1f - 1b, 2f - .
	.skip 2f - 1f, 0xaa
1:	.uleb128 2f - 1b, 300
	.sleb128 -300
	.fill 3, 2, 0x1234
2:	.balign 2
	.balignw 16, 0xbeef
	.org . + 3, 1
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.float 1.5, -0.1
	.double 1e-310
	.subsection 2
	.byte 2
	.subsection 1
	.string16 "hi"
	.pushsection .rodata.str, "aMS", %progbits, 1
	.asciz "text"
	.section .text.f, "axG", %progbits, f, comdat
	.weak f
	.hidden f
	.type f, %function
f:	nop
	.size f, . - f
	.previous
	.popsection
	.struct 8
field1:	.skip 4
field2:
	.data
	.long field2, forward, alias
	.reloc ., BFD_RELOC_NONE, f
	.set forward, field1 * 2
	.weakref alias, target
	.symver f, f@VERSION_1
	.comm shared, 10, 4
	.lcomm private, 3
S
}
each_target check
