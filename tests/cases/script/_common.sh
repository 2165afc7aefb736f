# Links the same objects by the same script with rcc and with GNU ld, and compares the results.

cat >one.s <<'END'
	.macro	piece name, flags, type, align, size, label
	.section \name, "\flags", %\type
	.balign	\align
	.globl	\label
\label:	.ifc \type, nobits
	.space	\size
	.else
	.fill	\size, 1, \size
	.endif
	.endm
END
cp one.s two.s
cat >>one.s <<'END'
	piece	.text, ax, progbits, 4, 20, _start
	piece	.text.b, ax, progbits, 16, 32, text_b
	piece	.rodata, a, progbits, 8, 13, table
	piece	.data, aw, progbits, 4, 6, first
	piece	.bss, aw, nobits, 32, 50, zeros
	piece	.vectors, a, progbits, 4, 16, vectors
	piece	.list.20, a, progbits, 2, 2, twenty
END
cat >>two.s <<'END'
	piece	.text.a, ax, progbits, 4, 8, text_a
	piece	.data, aw, progbits, 16, 3, second
	piece	.fast, ax, progbits, 8, 24, fast
	piece	.noinit, aw, nobits, 4, 9, kept
	piece	.list.3, a, progbits, 8, 5, three
	piece	.settings, aw, progbits, 4, 7, settings
	.comm	common, 12, 4
END

# prepare: assembles the objects for $TARGET.
prepare() {
  # Older releases put orphan code before the read-only orphans that came earlier, so for them the code comes first.
  { is_gnu_ld_at_least 2.47 || echo '.section .fast, "ax", %progbits'; cat one.s; } | rcc as --target="$TARGET" -o one.o
  rcc as --target="$TARGET" two.s -o two.o
  case $TARGET in
    x86_64-*) EMULATION=elf_x86_64 ;;
    i686-*) EMULATION=elf_i386 ;;
    *) EMULATION=armelf ;;
  esac
}
SCRIPT_TARGETS=("${X86_TARGETS[@]}" arm-none-eabi)

# is_gnu_ld_at_least VERSION
is_gnu_ld_at_least() { printf '%s\n' "$1" "$(gnu ld --version | awk 'NR == 1 { print $NF }')" | sort -C -V; }

# agrees [OPTION...] <SCRIPT: both linkers fail, or both give the same addresses and the same memory image.
agrees() {
  cat >script.ld
  local ours=0 theirs=0 page_size=()
  # That is the default from GNU ld 2.41 on.
  [[ $TARGET != arm-* ]] || page_size=(-z max-page-size=0x10000)
  gnu ld -m $EMULATION "${page_size[@]}" -T script.ld one.o two.o "$@" -o gnu.elf &>gnu.log || theirs=1
  rm -f rcc.elf
  rcc ld -m $EMULATION -T script.ld one.o two.o "$@" -o rcc.elf &>rcc.log || ours=$?
  eq $ours $theirs "status for:"$'\n'"$(cat script.ld gnu.log rcc.log)"
  ((ours == 0)) || return 0
  "$COMPARE_IMAGES" gnu.elf rcc.elf || die "the images differ for:"$'\n'"$(<script.ld)"
}

# links: as `agrees`, for a script that must be accepted.
links() { agrees "$@"; [[ -e rcc.elf ]] || die "refused: $(<rcc.log)"; }
