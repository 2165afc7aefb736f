# What build systems ask to identify a toolchain.
has "$(rcc --version)" 'Free Software Foundation'
has "$(rcc -v 2>&1)" 'gcc version'
has "$(rcc -Wl,--version)" '^GNU ld '
has "$(rcc -Wa,--version -c -x assembler /dev/null -o /dev/null)" '^GNU assembler .* 2.47$'
has "$("$(rcc -print-prog-name=ld)" --help)" ': supported targets:.* elf'
has "$(nm "$(rcc -m32 -print-file-name=crt1.o)")" 'T _start'
has "$(rcc x.c -c -o x --print-search-dirs)" '^libraries: =/'
for word_size in -m32 -m64; do
  for query in -dump{machine,version,fullversion} -print-{multiarch,sysroot,multi-{,os-}directory,libgcc-file-name} \
    -print-file-name={include,absent.a}; do
    eq "$(rcc $word_size "$query")" "$(gcc $word_size "$query")" "$word_size $query"
  done
done
eq "$(ls -A)" ''
