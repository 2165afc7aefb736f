# A file as editors save it gives the same object as a clean one.
printf '.macro m a\n.byte \\a\n.endm\nmain: m 1\nnop\n.ascii "x"\n.rept 2\nnop\n.endr\n' >clean.s
sed 's/$/\r/' clean.s >crlf.s
{ printf '\xef\xbb\xbf'; cat clean.s; } >mark.s
head -c -1 clean.s >'no newline.s'
sed 's|$| /* \xc4\xe3\x95\\ caf\xe9 */|' clean.s >$'caf\xe9.s'
sed 's/nop/NOP/; s/\.byte/.BYTE/; s/\.endr/.ENDR/' clean.s >upper.s
check() {
  rcc as --target="$TARGET" clean.s -o clean.o
  for source in *.s; do
    rcc as --target="$TARGET" "$source" -o saved.o
    cmp clean.o saved.o
  done
}
each_target check

# A no-break space may be part of a name, so where one would pass in silence it gets a warning.
for line in $'\xc2\xa0main: nop' $'.section .text\xc2\xa0' $'\xc2\xa0size = 1' $'call f\xc2\xa0'; do
  has "$(rcc as -o pasted.o <<<"$line" 2>&1)" 'no-break space'
done

# A line's end as a character constant is a newline however it is saved.
rcc as -o lf.o <<<".byte '"
rcc as -o crlf.o <<<$'.byte \'\r'
cmp lf.o crlf.o
