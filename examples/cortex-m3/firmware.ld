/* The memory of the Stellaris LM3S6965. */
MEMORY
{
  FLASH (rx)  : ORIGIN = 0x00000000, LENGTH = 256K
  RAM   (rwx) : ORIGIN = 0x20000000, LENGTH = 64K
}

ENTRY(reset)

SECTIONS
{
  .text : {
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
  } > FLASH

  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  /* Runs from RAM and is stored in flash; startup.s copies it. */
  .data : ALIGN(4) {
    data_start = .;
    *(.ramfunc .data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT> FLASH
  data_image = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM

  end = .;  /* newlib's heap starts here */
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  ASSERT(stack_top - end >= 4K, "less than 4 KiB is left for the heap and the stack")
}
