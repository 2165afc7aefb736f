# A faulty script or a full region is reported with its name and place.
source "$TESTS/cases/script/_common.sh"
use_target arm-none-eabi
prepare
refuses() { echo "$2" >bad.ld; fails "$1" rcc ld -m armelf -T bad.ld one.o two.o "${@:3}"; [[ ! -e a.out ]] || die 'an output is left'; }
all='*(.text* .rodata .data .fast .list* .vectors .settings .bss .noinit COMMON)'
refuses "region .ROM' overflowed by 4 bytes" 'MEMORY { ROM : o = 0, l = 16 } SECTIONS { .text : { one.o(.text) } >ROM /DISCARD/ : { *(*) } }'
refuses "section .\.data' will not fit in region .ROM'" "MEMORY { ROM : o = 0, l = 64 RAM : o = 1M, l = 1K } SECTIONS { .data : { $all } >RAM AT>ROM }"
refuses "bad\.ld:2: syntax error: expected .\{', found .\*'" $'SECTIONS {\n .text : *(.text) }'
refuses "bad\.ld:1: undefined symbol .absent' referenced in expression" 'x = absent + 1;'
refuses "bad\.ld:1: memory region .FLASH' not declared" 'SECTIONS { .text : { *(.text) } >FLASH }'
refuses 'bad\.ld:1: no room' 'ASSERT(0, "no room")'
refuses 'cannot move location counter backwards' 'SECTIONS { .text : { *(.text) . = 4; } }'
refuses 'section \.data LMA .* overlaps section \.text LMA' 'SECTIONS { .text 0 : { *(.text*) } .data 8 : { *(.data) } }'
refuses 'do not settle' 'SECTIONS { .text : { . += SIZEOF(.text) + 4; } }'
refuses 'by zero' 'x = 1 / 0;'
refuses "unplaced orphan section .\.fast' from .two\.o'" 'SECTIONS { .text : { *(.text*) } }' --orphan-handling=error
echo '.section .fast, "ax"; .word first' | rcc as --target=$TARGET -o user.o
refuses "prohibited cross reference from \.fast to .first' in \.data" 'NOCROSSREFS(.fast .data) SECTIONS { .fast : { *(.fast) } .data : { *(.data) } }' user.o
