# Each kind of side file gets gcc's name, and dependency files get gcc's text.
mkdir -p tree/{src,obj}
echo '#define N 0' >tree/src/n.h
printf '#include "n.h"\nint main(void) { return N; }\n' >tree/src/a.c
echo 'int b;' >tree/src/b.c
printf '#include "n.h"\n.long N\n' >tree/src/t.S
outcome() {
  rm -rf work
  cp -r tree work
  (cd work; "$@"; find . -type f | sort; find . -name '*.d' | sort | xargs -r cat)
}
while read -ra line; do
  eq "$(outcome rcc "${line[@]}")" "$(outcome gcc "${line[@]}")" "${line[*]}"
done <<'END'
-c src/a.c src/b.c src/t.S -MMD
-c src/a.c -o obj/x.o -MMD -MP --coverage -fstack-usage
-c src/t.S -o obj/x.o -MMD -save-temps
-c src/a.c -o obj/x.o -MMD -MF obj/deps.d -MT stamp
-c src/a.c -o obj/x.o -Wp,-MMD,obj/.x.d
-c src/a.c -o obj/x.o -save-temps
-c src/a.c -o obj/x.o -save-temps=cwd
-c src/a.c -o obj/x.o -g -gsplit-dwarf
-c src/n.h -o obj/n.gch
src/n.h
-S src/a.c src/b.c -MMD
-MM src/a.c src/b.c
-fsyntax-only -c src/a.c
src/a.c src/b.c -o obj/prog -MMD --coverage
src/a.c src/b.c -MMD -save-temps
src/a.c -o obj/a -fstack-usage
src/a.c -MMD -fstack-usage
END
