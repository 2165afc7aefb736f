# The compiler's options that also reach the assembler or the linker do there what they do in gcc.
echo nop >a.s
# The words of the stages' lines that options choose, without their order.
chosen() {
  "$@" -### a.s 2>&1 | grep -E '^ [^ ]*(as|collect2|ld\.rcc) ' | tr -d '"' | tr ' ' '\n' | sed 's|^/.*/||; s/_asneeded$//; s/^--export/-export/' |
    grep -E '^(-l|--g[ds]|--fix-v4bx|-meabi|-msse2avx|-mthumb-i|--wrap|-export|-pie|ld-|crtprec|crtfast)' | sort -u | xargs
}
same() { for options; do eq "$(chosen cc $options)" "$(chosen gnu_cc $options)" "$options"; done; }
linux() {
  same -gtoggle '-g -gtoggle' -ggdb0 -gctf -gctf0 -gbtf '-gdwarf-3 -g0 -g' -gcolumn-info
  same '-nostdlib --coverage' '-nodefaultlibs -fopenmp' '-fprofile-generate -fno-profile-generate' -fprofile-generate=x
  same -fsanitize={undefined,address,kernel-address,address\,leak} -fsanitize={shift-base,bounds-strict}' -fno-sanitize='{undefined,shift}
  same '-Ofast -O2' -ffast-math -rdynamic
}
each_target linux
x86() { same '-static-pie -rdynamic' '-mpc64 -mpc32' -msse2avx '-msse2avx -mavx' '-nostdlib -fsplit-stack'; }
each_target x86 "${X86_TARGETS[@]}"
arm() {
  same -msoft-float -mfloat-abi=softfp '-march=armv4 -marm -msoft-float' '-mcpu=strongarm -marm -msoft-float' -mabi=atpcs
  same -mthumb-interwork '-mthumb-interwork -mno-thumb-interwork' -shared
}
each_target arm arm-linux-gnueabihf arm-none-eabi
use_target arm-none-eabi
same -pg -static-pie

# What rcc cannot do as gcc does, it refuses.
fails "'-mmusl' does not suit x86_64-linux-gnu" rcc -mmusl a.s
fails "'-mandroid' is not supported" rcc -mandroid a.s
fails 'gnu.* for -meabi' cc -mabi=atpcs -c a.s
echo end >a.f90
fails 'a.f90: rcc builds only' rcc -c a.f90

# An unknown option fails though nothing is compiled.
for option in -gfoo -g7 -std=foo --std=foo --param=foo=1 -fsanitize=address,foo -fvisibility=foo; do
  fails 'foo|too high' rcc $option -c a.s
done
rcc -gcolumn-info -std=iso9899:1999 --param max-unroll-times=2 -fsanitize=null -c a.s

# g++ moves -lm and -lc behind libstdc++, which decides the order in which the loader searches them.
use_target x86_64-linux-gnu
libraries() { "$@" a.s -### 2>&1 | grep -E 'collect2|ld\.rcc' | tr -d '"' | tr ' ' '\n' | grep '^-l' | xargs; }
for options in '-lm -lz' '-lc -lm -lm' '-Wl,-lm'; do
  eq "$(libraries cxx $options)" "$(libraries gnu_cxx $options)" "$options"
done
