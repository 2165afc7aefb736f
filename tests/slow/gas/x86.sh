# rcc accepts, with an equal object, or rejects the x86 and common sources of GNU as's test suite as GNU as does.
source "$TESTS/slow/gas/_suite.sh"

for path in "$SUITE"/{i386,i386/ilp32,elf,cfi,macros,all}/*.s; do
  name=${path#"$SUITE"/}
  case $name in
    # Intel has not released ACE and AVX10_V2_AUX.
    *ace_v1* | *avx10_v2_aux*) ;;
    *x86-64* | *x86_64* | *64.s | *64-* | */ilp32/*) try "$name" --64 ;;
    i386/* | *i386*) try "$name" --32 ;;
    *) try "$name" --32; try "$name" --64 ;;
  esac
done
expect_shares 97 95
