# Every error is reported with its line, a caret and, where rcc can tell, the remedy.
check() { # OPTION... with the source, a line of dashes and the whole message on standard input
  local text
  text=$(cat)
  printf '%s\n' "${text%%$'\n---\n'*}" >bad.s
  eq "$(exits 1 rcc as "$@" bad.s -o bad.o 2>&1)" "${text#*$'\n---\n'}"
}
check <<'S'
 pushl %ebp
 mvo %eax, %ebx
 mov %eaz, %ebx
 .glbl main
 ldr r0, =1
---
bad.s:1: Error: invalid instruction suffix for `push'
    1 |  pushl %ebp
      |  ^~~~
  hint: this is 32-bit code: build it with -m32, or --32 for `as'
bad.s:2: Error: no such instruction: `mvo %eax, %ebx'
    2 |  mvo %eax, %ebx
      |  ^~~~~~~~~~~~~~
  hint: did you mean `mov'?
bad.s:3: Error: bad register name `%eaz'
    3 |  mov %eaz, %ebx
      |      ^~~~
  hint: did you mean `%eax'?
bad.s:4: Error: unknown pseudo-op: `.glbl'
    4 |  .glbl main
      |  ^~~~~
  hint: did you mean `.globl'?
bad.s:5: Error: no such instruction: `ldr r0, =1'
    5 |  ldr r0, =1
      |  ^~~~~~~~~~
  hint: this looks like ARM code: add --target=arm-linux-gnueabihf or --target=arm-none-eabi
S
printf '.macro inner\n.byte 1 2\n.endm\n' >macros.s
printf 'inner\n' >uses.s
check <<'S'
.include "macros.s"
.include "uses.s"
---
macros.s:2: Error: junk at end of line, first unrecognized character is `2'
    2 | .byte 1 2
      |         ^
uses.s:1:  Info: macro invoked from here
bad.s:2:  Info: included from here
S
fails 'main.c:40: Error' rcc as -o bad.o <<<$'# 40 "main.c"\nbogus'
fails 'no-break space \(U\+00A0\)' rcc as -o bad.o <<<$'movl\xc2\xa0$1, %eax'
fails 'curly quote' rcc as -o bad.o <<<$'.ascii \xe2\x80\x9chi\xe2\x80\x9d'
fails 'no-break space' rcc as --fatal-warnings -o bad.o <<<$'call f\xc2\xa0'
fails 'UTF-16' rcc as -o bad.o < <(iconv -t UTF-16 <<<nop)
eq "$(exits 1 rcc as --noexecstak 2>&1)" "rcc as: error: unrecognized option '--noexecstak'; did you mean '--noexecstack'?"
eq "$(exits 1 rcc ld --gc-section1 2>&1)" "rcc ld: error: unrecognized option '--gc-section1'; did you mean '--gc-sections'?"
eq "$(exits 1 rcc -nostdlb bad.s 2>&1)" "rcc: error: unrecognized command-line option '-nostdlb'; did you mean '-nostdlib'?"
hints() { fails "hint: $1" rcc as -o bad.o "${@:3}" <<<"$2"; }
hints '.;. separates statements here; a comment starts with .#.' 'nop ; this waits'
hints '.;. separates statements here; a comment starts with .@.' 'nop ; this waits' --target=arm-none-eabi
hints 'this looks like NASM' 'section .text'
hints 'this looks like NASM' 'text: db "hi"'
hints 'registers need a .%.; for Intel syntax' 'mov eax, ebx'
hints 'this looks like ARM code' 'mov r0, #1'
fails 'end in CR alone' rcc as -o bad.o < <(printf '# comment\rnop\r')
fails 'is an object or a program' rcc as -o bad.o "$RCC"
for line in '.long 1' '.asciz "a"'; do fails ':3: Error: attempt to store non-zero value' rcc as -o bad.o <<<$'.bss\n.long 0\n'"$line"; done
arm=(--target=arm-none-eabi -mcpu=cortex-m0)
hints '.@. starts a comment on ARM' '.section .x, "a", @progbits' "${arm[@]}"
hints "on this processor most forms set the flags: try .adds'" '.syntax unified; .thumb; add r0, r0, #1' "${arm[@]}"
hints 'put .it. and the condition' '.syntax unified; .thumb; moveq r0, r1' "${arm[0]}" -mcpu=cortex-m3
fails 'invalid offset' rcc as -o bad.o "${arm[@]}" <<<'.syntax unified; .thumb; ldr r0, [r1, #3]'
fails "expecting operand after '\*'" rcc as -o bad.o <<<'jmp *'
fails "expecting operand after ','" rcc as -o bad.o <<<'mov %eax,'
