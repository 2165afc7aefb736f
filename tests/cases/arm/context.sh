# What a line means follows the symbols, aliases, settings and IT blocks before it.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

# twice LINE CHANGE: the line before and after the change.
twice() { printf '\t%s\n' nop "$1" "$1" "$2" nop "$1" "$1" '@ a comment'; }

same < <(echo 'size = 4'; twice 'ldr r0, [r1, #size]' 'size = 8')
same < <(echo 'mask = 3'; twice 'push mask' 'mask = 5')
same < <(echo '.fpu neon; lane = 0'; twice 'vdup.8 d0, d1[lane]' 'lane = 1')
same < <(echo 'item .req r1'; twice 'mov r0, item' '.unreq item; item .req r2')
same < <(twice 'blx callee' 'callee .req r2')
same < <(twice 'add r0, r1' .thumb)
same < <(echo .thumb; twice 'mov r0, r1' '.syntax unified')
same < <(echo '.arch armv5t'; twice 'bx lr' '.arch armv4t')
same < <(twice 'mov r0, r1' '.macro mov a, b; mvn \a, \b; .endm')
same -g < <(twice 'mov r0, r1 @ a comment' 'mov r0, r1; mov r2, r3')
same -mthumb < <(echo '.syntax unified'; twice 'beq 1f' 'it eq; beq 1f; 1: b 1f; b far(PLT); b 1f; b 64'; echo 1:)
same -mthumb -mimplicit-it=always < <(echo '.syntax unified; 1:'; twice 'beq 1b' $'moveq r0, r1\n\tbeq 1b')
for aside in 'label: .word 1' nop; do
  same -mthumb -mimplicit-it=always <<<".syntax unified; moveq r0, r1; .pushsection .other, \"ax\"; $aside; .popsection; movne r0, r1"
done

refuses 'bad.s:7: Error: .*does not support' "$(echo '.arch armv5t'; twice 'clz r0, r0' '.arch armv4t')"
refuses 'bad.s:6: Error: incorrect condition in IT block -- .moveq r0, r1' \
  "$(echo '.syntax unified; .thumb'; printf '\t%s\n' 'it eq' 'moveq r0, r1' 'ite eq' 'moveq r0, r1' 'moveq r0, r1' nop{,,,,,,})"
