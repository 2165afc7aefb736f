# Seeded random firmware scripts, with expressions in every context, give the image that GNU ld gives or
# fail as it does. SEED and ROUNDS choose others.
source "$TESTS/cases/script/_common.sh"
source "$TESTS/cases/script/_generate.sh"
RANDOM=${SEED:-1}

check() {
  prepare
  for _ in $(seq "${ROUNDS:-40}"); do
    print_script >random.ld
    # The position of orphans among such sections depends on the release, and orphans.sh and random.sh cover orphans.
    echo 'SECTIONS { .rest 0x80000 : AT(0x80000) { *(.text* .vectors .rodata .list* .data .fast .settings .bss .noinit COMMON) } }' >>random.ld
    agrees <random.ld
  done
}
each_target check x86_64-linux-gnu arm-none-eabi
