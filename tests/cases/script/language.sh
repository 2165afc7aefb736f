# Each feature of the script language gives the addresses and bytes that GNU ld gives.
source "$TESTS/cases/script/_common.sh"
echo 'MEMORY { ROM (rx) : ORIGIN = 0x8000, LENGTH = 4K  RAM (w!x) : org = ORIGIN(ROM) + 64K, len = 1K } REGION_ALIAS("CODE", ROM);' >memory.ld
check() {
  prepare
  links <<'END'
INCLUDE memory.ld
ENTRY(_start)
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text) *(SORT(.text.*)) . = ALIGN(8); text_end = .; } >CODE =0xff
  .data : ALIGN(8) { data_start = .; *(.data) *(.fast) data_end = .; } >RAM AT>ROM
  data_load = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss) *(COMMON) } >RAM
  .heap (COPY) : { heap = .; . += 0x40; } >RAM
  stack = ORIGIN(RAM) + LENGTH(RAM);
  PROVIDE(unused = 1); PROVIDE(first = 2); PROVIDE_HIDDEN(wanted = 3); uses = wanted;
  ASSERT(SIZEOF(.text) < 1K, "too large")
}
END
  links <<'END'
SECTIONS {
  ahead = later + SIZEOF(.data);
  . = 0x1000;
  .text : SUBALIGN(32) { *(EXCLUDE_FILE(two.o) .text*) two.o(.text*) inside = 4; absolute = ABSOLUTE(.) - _start; }
  .lists : { *(SORT_BY_ALIGNMENT(.list.*)) BYTE(1) SHORT(0x203) FILL(0x11223344) . += 7; LONG(later) QUAD(-2) }
  .data 0x3000 : AT(ADDR(.lists) + SIZEOF(.lists)) { *(.data) }
  .more : { INPUT_SECTION_FLAGS(SHF_WRITE) *(.settings .rodata) }
  later = .;
  a = MAX(3, 4) + MIN(3, 4) + LOG2CEIL(1000) + ALIGNOF(.data) + ALIGN(13, 8) + (DEFINED(later) ? 100 : 200) + (DEFINED(b) ? 1 : 2);
  b = (1 << 4 | 3) * 7 % 5 - -2 + (~0 & 0xf) + (3 < 4) + !0 + 2K + 010; b += 2; b <<= 1;
  /DISCARD/ : { *(.vectors .fast .rodata) }
}
END
  links <<'END'
SECTIONS {
  .text 0x1000 : { *(.text*) }
  OVERLAY 0x4000 : AT(0x2000) { .one { *(.fast) } .two { *(.vectors) *(.list.*) } }
  after = .; starts = __load_start_two; stops = __load_stop_two;
  .data 0x5000 : AT(0x2100) { *(.data .settings .rodata) }
}
END
  links <<'END'
PHDRS { headers PT_PHDR PHDRS; code PT_LOAD FILEHDR PHDRS; data PT_LOAD FLAGS(6); }
SECTIONS { . = 0x10000 + SIZEOF_HEADERS; .text : { *(.text*) } :code . = ALIGN(4K); .data : { *(.data) } :data }
END
  eq "$(readelf -lW rcc.elf | grep -E 'LOAD|PHDR')" "$(readelf -lW gnu.elf | grep -E 'LOAD|PHDR')"
  links -z norelro <<'END'
SECTIONS {
  . = SEGMENT_START("text-segment", 0x10000); .text : { *(.text*) }
  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));
  .data : { *(.data) } .bss : { *(.bss) } . = DATA_SEGMENT_END(.);
}
END
  links -Ttext=0x2000 -Tdata=0x4000 --section-start=.fast=0x3000 --defsym=given=first+1 <<<'SECTIONS { .text : { *(.text*) } .data : { *(.data) } .fast : { *(.fast) } }'
  links <<<'SECTIONS { . = 0x1000; begin = .; }'
  links <<<'INCLUDE memory.ld'
  links <<<'MEMORY { A (!w!x) : o = 0x1000, l = 1K  B (a) : o = 0x2000, l = 1K } SECTIONS { }'
  # A section with no members moves no later one; one with members that is not loaded still leaves room for them.
  links <<<'SECTIONS { .text : { *(.text*) } .mark 0x6000 : { mark = .; } .data : { *(.data) } }'
  links <<<'INCLUDE memory.ld SECTIONS { .heap (COPY) : { *(.settings) } >RAM .data : { *(.data) } >RAM }'
  links <<<'SECTIONS { .data : { *(.data) } .a : { BYTE(1) FILL((0x90)) . += 5; FILL(+0x91) . += 5; FILL((0x92) + 0) . += 5; FILL(0x123) . += 5; } =(0xff) }'
  # Orphans go before what follows /DISCARD/, so the heap starts after them.
  links <<<'SECTIONS { .text : { *(.text*) } .bss : { *(.bss COMMON) } /DISCARD/ : { *(.fast) } . = ALIGN(4); end = .; }'
  # Members keep their type, and so their bytes.
  links <<<'SECTIONS { .text : { *(.text*) } .data (TYPE = SHT_NOBITS) : { *(.data) } .own (TYPE = SHT_NOTE) : { LONG(0) } }'
  has "$(readelf -SW rcc.elf)" '\.own +NOTE'
}
each_target check "${SCRIPT_TARGETS[@]}"
