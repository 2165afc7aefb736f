# Sections without the "a" flag take no memory, unless the script reserves some in them.
source "$TESTS/cases/script/_common.sh"
printf '\t.section .stack\n\t.space 16\n' >>two.s
REST='.text : { *(.text* .rodata .vectors .list* .fast) }'
DATA='.data : { *(.data .settings .bss .noinit COMMON) }'
check() {
  prepare
  for stack in '.stack : { *(.stack) }' '.stack 0 : { *(.stack) }' '.stack : { *(.stack) } . = ALIGN(8);' \
    '.stack (COPY) : { *(.stack) . += 64; }' '.stack (INFO) : { *(.stack) LONG(1) }' '.stack : { *(.stack) LONG(1) }' \
    '.stack : { *(.stack) . = 64; }' '.stack : { *(.stack) . = ALIGN(1); }' '.stack : { *(.stack) . = ALIGN(1K); }'; do
    links <<<"SECTIONS { . = 0x1000; $REST $stack $DATA }"
  done
  for kind in '' '(NOLOAD)' '(COPY)'; do
    links <<<"MEMORY { RAM : o = 0x1000, l = 64K }
      SECTIONS { $REST >RAM .stack $kind : { *(.stack) . += 0x400; top = .; } >RAM $DATA >RAM }"
  done
  links <<<"SECTIONS { . = 0x1000; $REST .stack (COPY) : { *(.stack) } top = .; $DATA }"
}
each_target check "${SCRIPT_TARGETS[@]}"

# Unwind tables that a script does not KEEP are garbage too.
printf '.globl _start\n_start: .cfi_startproc\nnop\n.cfi_endproc\n' | rcc as -o frames.o
for rule in '' '*(.eh_frame)' 'KEEP(*(.eh_frame))'; do
  echo "SECTIONS { .text : { *(.text) } .frames : { $rule } }" >frames.ld
  ld --gc-sections -e _start -T frames.ld frames.o -o theirs
  rcc ld --gc-sections -e _start -T frames.ld frames.o -o ours
  eq "$(readelf -SW ours | grep -c frame)" "$(readelf -SW theirs | grep -c frame)" "$rule"
done
