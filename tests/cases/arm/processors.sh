# Attributes describe the processor, chosen or not, and what it lacks is refused.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

for option in -mcpu={arm7tdmi,arm926ej-s,arm1176jzf-s,cortex-{m0,m3}} -march=armv{4,6-m,7,7e-m+fp,7-a+sec+simd}; do
  same "$option" </dev/null
done
# A processor brings its floating-point unit, which releases of GNU as before 2.47 must be told.
for pair in a8:neon a15:neon-vfpv4 r5:vfpv3 m4:fpv4-sp-d16 m7:fpv5-d16; do
  gnu as -mcpu="cortex-${pair%:*}" -mfpu="${pair#*:}" -o expected.o </dev/null
  rcc as --target="$TARGET" -mcpu="cortex-${pair%:*}" -o actual.o </dev/null
  compare-objects expected.o actual.o
done
for fpu in vfp vfpv3-d16 neon-fp16 neon-vfpv4 fpv4-sp-d16 fpv5-d16; do same <<<".fpu $fpu"; done
for line in nop 'bx lr' 'clz r0, r0' 'sdiv r0, r0' 'smc 0' '.thumb; '{nop,dsb,'dsb; svc 0','sdiv r0, r0','b far',clrex}; do
  same <<<".syntax unified; $line"
done

refuses "does not support .udiv" '.cpu cortex-m0; .syntax unified; .thumb; udiv r0, r1, r2'
refuses "does not support .blx" '.arch armv4t; blx r0'
refuses "does not support .svc" '.arch armv6-m; .thumb; svc 0'
refuses 'ARM instruction on a Thumb-only' '.cpu cortex-m3; mov r0, r1'
refuses 'choose a floating-point unit' 'vadd.f32 s0, s1, s2'
refuses 'D register out of range' '.fpu vfpv3-d16; vadd.f64 d16, d1, d2'
refuses "did you mean .cortex-m3" '.cpu cortx-m3'
