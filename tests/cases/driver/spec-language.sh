# rcc's own expansion of spec files, which a build from assembly uses, gives the arguments that gcc's does.
echo nop >start.s
mkdir scripts
touch scripts/board.ld
export NAME='two words' VERSION=1.2

# assert_expansion_matches_gcc TEXT OPTION...: TEXT is the `link` spec, between two markers.
assert_expansion_matches_gcc() {
  printf '*inner:\n--inner\n\n*link:\n--first %s --last\n\n' "$1" >test.specs
  local options=(-specs=test.specs -B scripts/ "${@:2}" start.s) actual expected
  actual=$(get_link_arguments env PATH= "$RCC" "${options[@]}" | sed -n '/^--first$/,/^--last$/p')
  expected=$(get_link_arguments gcc "${options[@]}" | sed -n '/^--first$/,/^--last$/p')
  has "$expected" '^--last$'
  eq "$actual" "$expected" "$*"
}
check() { assert_expansion_matches_gcc "$@"; }

check '%(inner) a%%b c\ d x%O'
for options in '' -static '-static -pthread' '-pie -no-pie' '-no-pie -pie' '-fpic -fPIE' '-fcommon -fno-common' '-O2 -Os'; do
  check '%{static:a} %{!static:b} %{static|pthread:c;pie:d;:e} %{fpic|fcommon|O2:f} %{!pie:%{!static:g}}' $options
done
for options in '' '-T a.ld' -Ta.ld -Ttext=0; do check '%{!T:default} %{T*:any} %{T*}' $options; done
check '%{D*&U*} %{DONE:one} %{L*} %W{u*} %@{I*}' -DONE -U TWO -D THREE -L a -Lb -usymbol -I c
check '%{-board=*:--defsym=id=%*} %{-board=*:-L%*/lib -l%*}x %{mmine} %{-flag:flag}' --board=1 --board=2 -mmine --flag
check '-L%{-root=*:%*/lib/%{-crt0=*:crt0-%*;:crt0}; :/usr/lib}' --root=/p --crt0=hosted
check '%{pthread} %<pthread %{pthread} %<march=* %{march=*}' -pthread -march=k8
check '%x{--one} %x{--two} %X'
check '--json={\"name\":\"%:getenv(NAME \",\"version\":\"%:getenv(VERSION \"}))'
check '%:if-exists(/bin/sh) %:if-exists(/absent) %:if-exists-else(/absent b) %:if-exists-then-else(/bin/sh c d)'
check '%:find-file(board.ld) board.ld%s absent.o%s board.ld%T'
for options in '' -g -g1 -g3 -gdwarf-4; do
  check '%{%:debug-level-gt(1):a} %{%:dwarf-version-gt(4):b;:c} %{!%:gt(2 3):d} %{%:sanitize(address):e}' $options
done
for version in 1.9 1.10 2; do
  check '%{mversion=*:} %:version-compare(>= 1.10 mversion= a) %:version-compare(>< 1.0 2.0 mversion= b)' -mversion=$version
done
printf '*included:\n--included\n\n' >scripts/more.specs
check '%:include(more.specs) %(included)'

# A whole dump of gcc's specs is a spec file too.
gcc -dumpspecs >dumped.specs
printf '#include <stdio.h>\nint main(void) { puts("ran"); }\n' >main.c
rcc -specs=dumped.specs -S main.c
for source in main.c main.s; do
  rcc -specs=dumped.specs $source
  eq "$(./a.out)" ran
done

printf '*link:\n+ %%{pthread:%%eno threads here}\n' >error.specs
fails 'no threads here' rcc -specs=error.specs -pthread start.s
fails "unrecognized command-line option '--bored=1'" rcc -specs=test.specs --bored=1 start.s
printf '*post_link:\ntrue\n' >post-link.specs
fails "also run 'true'" rcc -specs=post-link.specs start.s
