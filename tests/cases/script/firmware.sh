# The parts of vendors' scripts whose values start-up code and flash programmers rely on.
source "$TESTS/cases/script/_common.sh"

check() {
  prepare
  # DEFINED in MEMORY sees --defsym and the script's own assignments.
  links --defsym rom_size=0x2000 <<'END'
rom_base = 0x48000;
MEMORY { ROM (rwx) : o = DEFINED(rom_base) ? rom_base : 0x1000, l = DEFINED(rom_size) ? rom_size : 0x10 }
SECTIONS { .text : { *(.text*) } >ROM  rom_limit = ORIGIN(ROM) + LENGTH(ROM); }
END
  # The operands of data commands are absolute.
  links <<'END'
SECTIONS {
  .text 0x1000 : { *(.text*) LONG((data_limit - data_base) / 4) LONG(data_base >> 16) }
  .data 0x20004000 : { data_base = .; *(.data) }
  data_limit = data_base + SIZEOF(.data);
}
END
  links --gc-sections -e _start <<<'SECTIONS { .text 0x1000 : { *(.text) } .rodata : { *(.list*) KEEP(*(.list.3)) } }'
  has "$(gnu nm rcc.elf)" three
  # A load address that follows from the previous section's is aligned as the section is.
  links <<<'SECTIONS { .text 0x1000 : AT(0x8001) { *(.text* .fast) } .rodata : { *(.rodata) } .data 0x3000 : { *(.data) } }'
  # A condition tests the offset of a relative value.
  links <<<'SECTIONS { .text 0x1000 : { at_start = . ? 1 : 2; *(.text*) at_end = . ? 1 : 2; } outside = ADDR(.text) ? 1 : 2; }'
  # Constructors are collected unless the script keeps them.
  rcc as --target="$TARGET" -o array.o <<<'.section .init_array, "aw"; .dc.a text_a'
  links --gc-sections -e _start array.o <<<'SECTIONS { .text 0x1000 : { *(.text*) } .init_array : { *(.init_array) } }'
  # A section that starts with FILL is writable, and one that starts with data is not.
  links <<<'SECTIONS { .text 0x1000 : { *(.text* .fast) } .a 0x20000 : { FILL(1) LONG(2) } .b 0x40000 : { LONG(2) } .data 0x60000 : { *(.data) } }'
  links <<'END'
MEMORY { VECTORS : o = 0, l = 0x100  CODE (rwx) : o = 0x500, l = 0x1000 }
SECTIONS { .vectors : { *(.vectors) } >VECTORS  .text : { *(.text*) } >CODE }
END
  # .text is read-only, whatever it holds.
  links --fatal-warnings <<<'SECTIONS { .text 0x1000 : { *(.text* .fast) *(.settings) } .rodata : { *(.rodata) } . = 0x100000; .data : { *(.data) } }'
  links <<<'SECTIONS { .text 0x1004 : SUBALIGN(32) { *(.text*) LONG(1) offset = ALIGN(., 8); least = MIN(., 4); bits = LOG2CEIL(.); } }'

  # These keywords are newer than some releases of GNU ld, so each script is compared with an equivalent.
  assert_equivalent() {
    rcc ld -m $EMULATION -T <(echo "SECTIONS { $1 }") one.o two.o "${@:3}" -o new.elf
    links <<<"SECTIONS { $2 }"
    "$COMPARE_IMAGES" gnu.elf new.elf
  }
  assert_equivalent '.text : { *(.text*) ASCIZ "a\n\102" LINKER_VERSION }' '.text : { *(.text*) LONG(0x420a61) }'
  assert_equivalent '.text : { *(REVERSE(.text.*)) *(.text) }' '.text : { *(.text.b) *(.text.a) *(.text) }'
  assert_equivalent '.text : { REVERSE(*)(.text*) }' '.text : { *two.o(.text*) *one.o(.text*) }'
  assert_equivalent '.text : { *(.text*) } .list : { *(REVERSE(SORT_BY_INIT_PRIORITY(.list.*))) }' '.text : { *(.text*) } .list : { *(.list.20) *(.list.3) }'
  assert_equivalent '.text : { *(.text*) } a = ALIGNOF(NEXT_SECTION); .none : { *(.none) } .rest : ALIGN(64) { *(.data .rodata .list* .vectors .fast .settings) }' '.text : { *(.text*) } a = 64; .rest : ALIGN(64) { *(.data .rodata .list* .vectors .fast .settings) }'
  echo 'SECTIONS { .text : { LINKER_VERSION } }' >version.ld
  rcc ld -m $EMULATION --enable-linker-version -T version.ld one.o -o version.elf
  has "$(readelf -p .text version.elf)" 'Linker: rcc'
}
each_target check "${SCRIPT_TARGETS[@]}"

use_target arm-none-eabi
links <<<'OUTPUT_ARCH(ARM) SECTIONS { .text : { *(.text*) } }'
rcc as --target="$TARGET" -o indexed.o <<<'.fnstart; nop; .cantunwind; .fnend'
for name in .ARM .ARM.exidx; do
  links indexed.o <<<"SECTIONS { .text : { *(.text* .fast) } $name : { *(.ARM.exidx*) } }"
done
# Code that keeps the GOT's address in a register counts from the start of the output section.
rcc as --target="$TARGET" -o got.o <<<'.word first(GOT), second(GOTOFF), _GLOBAL_OFFSET_TABLE_ - .'
links got.o <<<'SECTIONS { .text 0x1000 : { *(.text*) } .got 0x2000 : { *(.got) *(.got.plt) } .data 0x3000 : { *(.data) } }'
rcc ld -m armelf -pie one.o -o module.elf
lacks "$(readelf -SW module.elf)" 'gnu\.hash'
