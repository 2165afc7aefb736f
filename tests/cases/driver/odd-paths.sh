# Any file name goes through every tool, a replayed trace and make as itself.
export XDG_CACHE_HOME=$PWD/cache
for name in 'a b' $'caf\xe9' "it's \"so\"" '$(touch run)' '`touch run`' 'n#1' 'c:d' 'a;touch run' 'a=b' '5%|[x]*' $'tab\t'; do
  rm -rf work
  mkdir work
  cd work
  echo '.globl main; main: mov $7, %eax; ret' >"$name.s"
  rcc "$name.s" -o "$name"
  exits 7 "./$name"
  rcc "$name.s" -o replayed -### 2>&1 | grep -a '^ ' | bash -e
  cmp "$name" replayed
  rcc objcopy -S "$name" "$name.stripped"
  for tool in nm size 'objdump -h'; do rcc $tool "$name" >/dev/null; done

  # make finds each prerequisite, and sees when it is newer.
  rcc as "$name.s" -o "$name.o"
  rcc as "$name.s" -o out.o --MD as.d
  rcc ld -r "$name.o" -o out.r --dependency-file=ld.d
  printf 'out.o out.r: ; :\ninclude as.d ld.d\n' >Makefile
  make -rq out.o out.r
  touch -d tomorrow "$name.s" "$name.o"
  for target in out.o out.r; do exits 1 make -rq $target 2>/dev/null; done
  [[ ! -e run ]]
  cd ..
done

# The source can name such a file too.
echo '.byte 1' >$'caf\xe9.inc'
printf '.include "caf\xe9.inc"\n.incbin "caf\xe9.inc"\n' | rcc as -o included.o
has "$(rcc size included.o)" '^ +9\s'
