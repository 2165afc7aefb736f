# The workarounds that GNU ld applies by default are applied, and A32 code stays out of firmware for a Cortex-M.
source "$TESTS/cases/ld/_common.sh"
use_target arm-linux-gnueabihf

# Each branch spans two pages after a 32-bit instruction, and targets the first page. The status counts the steps taken.
for branch in 'b.w back' 'bne.w back' 'beq.w back' 'bl back' 'bl global_back' 'blx arm_back'; do
  rcc as --target="$TARGET" -o branch.o <<END
.syntax unified; .arch armv7-a; .thumb; .balign 4096
.globl _start, global_back; .type _start, %function; .type global_back, %function; .type arm_back, %function
_start: movs r7, #1; movs r0, #1; b.w 1f
global_back: back: adds r0, #2; svc 0
.arm; arm_back: add r0, #4; svc 0
.thumb; .org 4090
1: adds.w r0, r0, #8
$branch
svc 0
END
  gnu ld branch.o -o expected
  rcc ld branch.o -o actual
  expected_status=0
  run ./expected || expected_status=$?
  exits $expected_status run ./actual
  start=$(($(symbol actual _start) & ~1))
  get_target() { gnu objdump -d --start-address=$((start + 4094)) --stop-address=$((start + 4098)) "$1" | awk -F'\t' 'END { split($4, words, " "); print words[1] }'; }
  ((0x$(get_target actual) >= start + 4096)) || die "$branch still targets the first page"
  rcc ld branch.o --no-fix-cortex-a8 -o actual
  ((0x$(get_target actual) < start + 4096)) || die "$branch is redirected despite --no-fix-cortex-a8"
done

rcc as --target="$TARGET" -o v6.o <<<'.arch armv6k; .globl _start, callee; _start: bl callee; .thumb; .thumb_func; callee: bx lr'
rcc ld v6.o -o program
lacks "$(gnu objdump -d program)" blx
rcc ld v6.o --no-fix-arm1176 -o program
has "$(gnu objdump -d program)" blx

use_target arm-none-eabi
rcc as --target="$TARGET" -o start.o <<<'.cpu cortex-m3; .thumb; .globl _start; .thumb_func; _start: bl helper'
rcc as --target="$TARGET" -o a32.o <<<'.arch armv4t; .globl helper; helper: bx lr'
rcc as --target="$TARGET" -o thumb.o <<<'.arch armv4t; .thumb; .globl helper; .thumb_func; helper: bx lr'
fails "a32.o: .helper' is ARM code" rcc ld -m armelf start.o a32.o
rcc ld -m armelf start.o thumb.o
