# The ARM options select the same bare-metal libraries as in gcc.
use_target arm-none-eabi
echo nop >start.s
# rcc's own table serves a build from assembly.
check() {
  local expected
  expected=$(dirname "$(gnu_cc "$@" -print-libgcc-file-name)")
  eq "$(get_link_arguments cc "$@" start.s | grep -m1 '^-L')" "-L$expected" "$*"
  eq "$(cc "$@" -print-multi-directory)" "$(gnu_cc "$@" -print-multi-directory)" "$*"
}
check -mcpu=cortex-m3 -Os
for core in cortex-m{0,3,23}; do check -mcpu=$core -mthumb -mfloat-abi=softfp -mfpu=fpv4-sp-d16; done
for core in arm7tdmi arm926ej-s cortex-{m0plus,m3,m4,m7,m23,m33,r4,r5,a7,a9,a53}; do
  check -mcpu=$core
  check -mcpu=$core -mthumb
done
for abi in softfp hard; do
  for core in arm926ej-s cortex-{m4,m7,m7+nofp.dp,m33,r5,a7,a8,a9,a53}; do check -mcpu=$core -mfloat-abi=$abi; done
  for unit in fpv4-sp-d16 fpv5-sp-d16 fpv5-d16; do check -mcpu=cortex-m7 -mthumb -mfpu=$unit -mfloat-abi=$abi; done
  for unit in vfpv3-d16 neon neon-vfpv4; do check -march=armv7ve -mfpu=$unit -mfloat-abi=$abi; done
done
