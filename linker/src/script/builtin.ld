[program]ENTRY(_start)
SECTIONS {
  PROVIDE(__executable_start = %base%);
[bare]  . = %base%;
[!bare]  . = %base% + SIZEOF_HEADERS;
  .interp : { *(.interp) }
  .note.gnu.property : { *(.note.gnu.property) }
  .note.gnu.build-id : { *(.note.gnu.build-id) }
  .hash : { *(.hash) }
  .gnu.hash : { *(.gnu.hash) }
  .dynsym : { *(.dynsym) }
  .dynstr : { *(.dynstr) }
  .gnu.version : { *(.gnu.version) }
  .gnu.version_d : { *(.gnu.version_d) }
  .gnu.version_r : { *(.gnu.version_r) }
  .%rel%.dyn : { *(.%rel%.dyn) }
  .%rel%.plt : {
    *(.%rel%.plt)
    PROVIDE_HIDDEN(__%rel%_iplt_start = .); *(.%rel%.iplt) PROVIDE_HIDDEN(__%rel%_iplt_end = .);
  }
  .relr.dyn : { *(.relr.dyn) }

[rosegment]%read-only%
[segmented]  . = %code-start%;
  .init : { KEEP(*(SORT_NONE(.init))) }
  .plt : { *(.plt) *(.iplt) }
[!arm]  .plt.sec : { *(.plt.sec) }
  .text : {
    *(.text.unlikely .text.*_unlikely .text.unlikely.*)
    *(.text.exit .text.exit.*)
    *(.text.startup .text.startup.*)
    *(.text.hot .text.hot.*)
    *(SORT(.text.sorted.*))
    *(.text .stub .text.* .gnu.linkonce.t.*)
  }
  .fini : { KEEP(*(SORT_NONE(.fini))) }
  PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);

[segmented !rosegment]  . = SEGMENT_START("rodata-segment", %code-end%);
[!rosegment]%read-only%
[segmented rosegment]  . = %code-end%;
[!writable-code]  . = %next-page%;
  .eh_frame : ONLY_IF_RW { KEEP(*(.eh_frame)) }
  .gcc_except_table : ONLY_IF_RW { *(.gcc_except_table .gcc_except_table.*) }
  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.* .gnu.linkonce.td.*) }
  .tbss : { *(.tbss .tbss.* .gnu.linkonce.tb.*) *(.tcommon) }
  .preinit_array : {
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
  }
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
    KEEP(*(.init_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .ctors))
    PROVIDE_HIDDEN(__init_array_end = .);
  }
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
    KEEP(*(.fini_array EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o) .dtors))
    PROVIDE_HIDDEN(__fini_array_end = .);
  }
  .ctors : { KEEP(*(.ctors)) }
  .dtors : { KEEP(*(.dtors)) }
  .data.rel.ro : { *(.data.rel.ro.local*) *(.data.rel.ro .data.rel.ro.* .gnu.linkonce.d.rel.ro.*) }
  .dynamic : { *(.dynamic) }
[now !bare]  .got.plt : { *(.got.plt) }
[!bare]  .got : { *(.got) }
[bare]  .got : { *(.got.plt) *(.got) }
[relro]  /* The loader protects whole pages. The rest of the last one takes no room in the file. */
[relro]  .page_padding : { . = ALIGN(. > ADDR(.tdata) ? CONSTANT(MAXPAGESIZE) : 1); }
[relro]  . = DATA_SEGMENT_RELRO_END(0, .);
[relro]  . = SIZEOF(.page_padding) ? ALIGN(CONSTANT(MAXPAGESIZE)) + (ADDR(.page_padding) & (CONSTANT(MAXPAGESIZE) - 1)) : .;
[!now !bare]  .got.plt : { *(.got.plt) }
  .data : {
[arm]    PROVIDE(__data_start = .);
    *(.data .data.* .gnu.linkonce.d.*)
  }
  PROVIDE(edata = .);
[!export-all]  PROVIDE(_edata = .);
[export-all]  _edata = .;
[bare]  .persistent : {
[bare]    . = ALIGN(. != 0 ? 4 : 1); PROVIDE(__persistent_start = .);
[bare]    *(.persistent .persistent.*)
[bare]    . = ALIGN(. != 0 ? 4 : 1); PROVIDE(__persistent_end = .);
[bare]  }
  . = .;
[!export-all]  PROVIDE(__bss_start = .);
[export-all]  __bss_start = .;
[arm]  PROVIDE(__bss_start__ = .);
  .bss : { *(.dynbss) *(.bss .bss.* .gnu.linkonce.b.*) *(COMMON) . = ALIGN(. != 0 ? %word% : 1); }
[arm]  PROVIDE(_bss_end__ = .); PROVIDE(__bss_end__ = .);
[bare]  .noinit (NOLOAD) : {
[bare]    . = ALIGN(. != 0 ? 4 : 1); PROVIDE(__noinit_start = .);
[bare]    *(.noinit .noinit.*)
[bare]    . = ALIGN(. != 0 ? 4 : 1); PROVIDE(__noinit_end = .);
[bare]  }
[x86-64]  .lbss : { *(.lbss .lbss.* .gnu.linkonce.lb.*) *(LARGE_COMMON) }
[x86-64]  .lrodata %next-page% : { *(.lrodata .lrodata.* .gnu.linkonce.lr.*) }
[x86-64]  .ldata %next-page% : { *(.ldata .ldata.* .gnu.linkonce.l.*) }
  . = ALIGN(%word%);
  PROVIDE(end = .);
[!export-all]  PROVIDE(_end = .);
[export-all]  _end = .;
[arm]  PROVIDE(__end__ = .);
[bare]  .stack 0x80000 : { PROVIDE(_stack = .); *(.stack) }

  .comment 0 : { *(.comment) }
  /DISCARD/ : { *(.gnu_debuglink) *(.gnu.lto_*) }
}
