  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }
[arm]  .ARM.extab : { *(.ARM.extab* .gnu.linkonce.armextab.*) }
[arm]  .ARM.exidx : {
[arm]    PROVIDE_HIDDEN(__exidx_start = .);
[arm]    *(.ARM.exidx* .gnu.linkonce.armexidx.*)
[arm]    PROVIDE_HIDDEN(__exidx_end = .);
[arm]  }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : ONLY_IF_RO { KEEP(*(.eh_frame)) }
[x86-64]  .sframe : { KEEP(*(.sframe)) }
  .gcc_except_table : ONLY_IF_RO { *(.gcc_except_table .gcc_except_table.*) }
