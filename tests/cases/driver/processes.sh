# The only outside program is the compiler, and a build from assembly starts none.
programs() {
  strace -fqq -e trace=execve -e status=successful -e signal=none -o log "$RCC" "$@"
  sed -E 's|.*execve\("([^"]*/)?([^"]*)".*|\2|' log | tail -n +2 | xargs
}
echo 'int main(void) { return 0; }' >main.c
eq "$(programs -m32 -fPIC -g -gdwarf-4 -std=gnu11 -fvisibility=hidden -O2 "$EXAMPLES/manydots.s")" ''
eq "$(programs main.c -fuse-ld=gold -flto | tr ' ' '\n' | sort -u | xargs)" 'cc1 gcc'
./a.out

# Checking that no output is an input takes one look at each input, however many outputs there are.
for name in {1..50}; do echo nop >$name.s; done
rcc -c {1..50}.s
strace -fqq -e trace=%file -o log "$RCC" -c {1..50}.s
(($(grep -c '"1\.s"' log) < 10)) || die 'an input was looked up for each output'
