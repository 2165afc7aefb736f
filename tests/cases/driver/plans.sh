# The link line is the one that the installed gcc or clang would use.
source "$TESTS/cases/driver/_plans.sh"
assert_plans_match gcc g++
assert_plans_match gcc g++ -m32
assert_plans_match clang-19 clang++-19
assert_programs_run gcc g++
assert_programs_run clang-19 clang++-19

for options in '' -static -shared -mfloat-abi=softfp; do
  assert_plan_matches 'rcc --target=arm-linux-gnueabihf' arm-linux-gnueabihf-gcc main.o $options
done
for options in '' -mcpu=cortex-m0 '-mcpu=cortex-m3 -Os' '-mcpu=cortex-m55 -mfloat-abi=hard' '-mcpu=cortex-m4 -T board.ld'; do
  assert_plan_matches 'rcc --target=arm-none-eabi' arm-none-eabi-gcc main.o $options
done

# With RCC_CC alone, C++ links by the same installation's C++ driver.
for compiler in gcc clang-19; do
  RCC_CC=$compiler rcc c++ -pthread threads.cc -o threads
  eq "$(./threads)" thrown1.5
done

# clang's own run-time libraries.
echo 'int main(int count, char **arguments) { return (1 << (count + 40)) & 0; }' >shift.c
RCC_CC=clang-19 rcc -fsanitize=undefined -fprofile-instr-generate shift.c
has "$(./a.out 2>&1)" 'shift exponent 41'
[[ -s default.profraw ]]

# A vendor's triple names the same target, and finds that vendor's compiler.
mkdir vendor
printf '#!/bin/sh\nexec gcc -DVENDOR=6 "$@"\n' | install /dev/stdin vendor/x86_64-redhat-linux-gcc
echo 'int main(void) { return VENDOR; }' >vendor.c
PATH=$PATH:$PWD/vendor rcc --target=x86_64-redhat-linux vendor.c
exits 6 ./a.out
has "$(get_link_arguments rcc --target=x86_64-alpine-linux-musl vendor.c)" ld-musl-x86_64
fails 'builds for arm-linux-gnueabihf, but the target is x86_64' env RCC_CC=arm-linux-gnueabihf-gcc "$RCC" main.o

# rcc's own rules, which serve musl, follow gcc 16 in when denormals are flushed to zero.
list_musl_arguments() { get_link_arguments rcc --target=x86_64-linux-musl main.o "$@"; }
for options in -ffast-math -mdaz-ftz '-shared -mdaz-ftz'; do has "$(list_musl_arguments $options)" crtfastmath; done
for options in '-shared -ffast-math' '-ffast-math -mno-daz-ftz'; do
  arguments=$(list_musl_arguments $options)
  lacks "$arguments" crtfastmath
done
