# Standard input and output, devices and response files work as with gcc.
echo 'int main(void) { return 23; }' | rcc -x c - -o probe
exits 23 ./probe
printf '.globl piped\npiped: ret\n' | rcc -x assembler -c - -o piped.o
has "$(nm piped.o)" 'T piped'
echo "-P \"-DWIDTH=6 40\"" >inner
printf '\xef\xbb\xbf-E\r\n@inner\r\n' >outer
eq "$(echo WIDTH | rcc @outer - -o -)" '6 40'
has "$(echo 'int f;' | rcc -S -xc - -o -)" '^f:'
echo 'int f;' | rcc -c -xc - -o /dev/null
[[ -c /dev/null ]]
eq "$(ls -A | xargs)" 'inner outer piped.o probe'
