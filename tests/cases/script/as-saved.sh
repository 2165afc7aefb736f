# Scripts and response files as editors save them link as clean ones do, and pasted characters are named.
rcc as -o code.o <<<'.globl shown, other; shown: nop; other: nop; .data; .byte 1'
printf '/* Layout. */\nSECTIONS {\n  . = 0x5000;\n  .text : { *(.text) }\n  .data 0x9000 : { *(.data) }\n}\n' >layout
printf '# Exports.\nV1 {\n  global: shown;\n  local: *;\n};\n' >versions
printf -- '--defsym\n"added=1"\n-soname name\n' >words

crlf() { sed 's/$/\r/'; }
returns() { tr '\n' '\r'; }
mark() { printf '\xef\xbb\xbf'; cat; }
no_last_newline() { head -c -1; }
gbk_and_latin_1() { sed 's/\(Layout\|Exports\)/\xc4\xe3\x95\\ caf\xe9/'; }

# same_however_saved FILE OPTION: the option takes the file's name straight after it.
same_however_saved() {
  local saved=$'my caf\xe9' form
  rcc ld -shared code.o "$2$1" -o linked
  mv linked clean
  for form in crlf returns mark no_last_newline gbk_and_latin_1; do
    $form <"$1" >"$saved"
    rcc ld -shared code.o "$2$saved" -o linked
    cmp clean linked || die "$1 with $form"
  done
  for form in UTF-16 UTF-16LE UTF-16BE; do
    iconv -t $form "$1" >"$saved"
    fails UTF-16 rcc ld -shared code.o "$2$saved"
  done
}
same_however_saved layout -T
same_however_saved versions --version-script=
same_however_saved words @

pasted() { printf -- "$3" >pasted; fails "$1" rcc ld -shared code.o "$2pasted"; }
pasted 'pasted:1: .*no-break space' -T 'x\xc2\xa0= 1;'
pasted 'pasted:1: .*no-break space' -T 'SECTIONS { .text : {\xc2\xa0*(.text) } }'
pasted 'pasted:1: .*curly quote' -T 'ENTRY(\xe2\x80\x9cshown\xe2\x80\x9d)'
pasted 'pasted:1: .*no-break space' --version-script= '{ global:\xc2\xa0shown; };'
pasted 'no-break space' @ 'code.o\xc2\xa0-s'
pasted 'curly quote' @ '\xe2\x80\x9ccode.o\xe2\x80\x9d'
fails 'en dash' rcc $'\xe2\x80\x93o' program code.o
