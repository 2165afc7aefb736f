# The help is short, and the man pages and each shell's completion know every tool's options.
(($(rcc --help | wc -l) <= 40))
eq "$(rcc -h)" "$(rcc --help)"
lacks "$(rcc --help)" -static-pie
has "$(rcc --help -v)" -static-pie

rcc man-pages man1
eq "$(cat man1/* | groff -man -ww -z 2>&1)" ''
page() { groff -man -Tascii -P-cbou -rLL=300n "man1/$1.1"; }
for tool in as ld nm size objdump objcopy; do
  text=$(page "rcc-$tool")
  for option in $(rcc $tool --help | grep -oE '^ +(-., )?--?[a-zA-Z][-a-z0-9]*' | grep -oE -- '-[^ ]*$'); do
    has "$text" "$option"
  done
done
has "$(page rcc)" '^ +-Wl,OPTIONS$'
has "$(page rcc-objcopy)" '^ +-O FORMAT, --output-target=FORMAT$'

# Each shell runs on a terminal, where a line is typed with a tab in it. A stand-in for rcc records the result.
mkdir bin functions
ln -s "$RCC" bin/rcc
touch source-file.s
rcc completions bash >rcc.bash
rcc completions fish >rcc.fish
rcc completions zsh >functions/_rcc
printf '%b\n' 'rcc objdu\t' 'rcc -nostartf\t' 'rcc --targ\tarm-n\t' 'rcc ld --gc-s\t' 'rcc nm --size-s\tsou\t' 'rcc sou\t' >keys
completes() {
  rm -f typed
  { echo "rcc() { echo \"\$*\" >>typed; }; $1"; cat keys; echo exit; } |
    PATH=$PWD/bin:$PATH HOME=$PWD TERM=vt100 timeout 30 python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "${@:2}" >screen
  eq "$(paste -sd'|' typed)" 'objdump|-nostartfiles|--target=arm-none-eabi|ld --gc-sections|nm --size-sort source-file.s|source-file.s' "$2"
}
completes 'source rcc.bash' bash --norc -i
completes 'fpath+=($PWD/functions); autoload compinit; compinit -uD' zsh -f -i

fish_offers() { PATH=$PWD/bin:$PATH HOME=$PWD fish --no-config -c 'source rcc.fish; complete -C $argv[1]' -- "$1"; }
has "$(fish_offers 'rcc objdu')" $'^objdump\tDisassemble'
has "$(fish_offers 'rcc ld --gc-s')" '^--gc-sections'
has "$(fish_offers 'rcc --target=arm-n')" '^--target=arm-none-eabi'
has "$(fish_offers 'rcc nm sou')" '^source-file.s'
