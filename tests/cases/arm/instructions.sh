# Instructions of each set and syntax are encoded as GNU as encodes them.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

cat >shared.s <<'END'
	.syntax unified
start:	adds r0, r1, #1; add r8, r8, r9; sub sp, #16; add r0, r1, #-4; and r0, r1, #0xffffff00
	mov r0, #0x1234; mvn r1, r2, lsl #3; lsls r0, r1, r2; rsb r3, r4, #0; cmp r0, #-1
	movw r0, #:lower16:far + 4; movt r0, #:upper16:far + 4
	ldr r0, [r1, #4]; ldrsh r0, [r1, r2]; strb r0, [r1], #-1; ldrd r0, r1, [r2, #-8]!; ldrd r0, r1, [pc, #8]
	push {r4-r7, lr}; pop {r8}; ldmia r0!, {r1, r2}; stmdb r0, {r1, r9}; ldrex r0, [r1]; strex r2, r0, [r1]
	mla r0, r1, r2, r3; umull r0, r1, r2, r3; udiv r0, r1, r2; bfi r0, r1, #4, #8; usat r0, #7, r1, asr #2
	ite eq; moveq r0, #1; addne r0, r0, r1
	mrs r0, cpsr; msr cpsr_c, r0; mcr p15, 0, r0, c7, c5, 4; dmb ish; cpsid if; svc 1; wfi
	vmov.f32 s0, #-2.5e-1; vcmp.f64 d17, #.0; vldr d0, [r0, #-8]; vpush {d8-d15}; vmov r0, r1, d2
	vadd.i16 q0, q1, q2; vld2.8 {d0, d2}, [r0:128]!; vmov.i32 q3, #0xff00; vmull.s16 q0, d1, d2[3]
	bl far; b start; bne start; blx r3; adr r0, start; bx lr
END
same_object shared.s -mcpu=cortex-a15 -mfpu=neon-vfpv4
same_object shared.s -mcpu=cortex-a15 -mfpu=neon-vfpv4 -mthumb -g

same -march=armv5te -mfpu=vfp <<'END'
count	.req r4
	swi 0x10; ldmeqfd sp!, {r0, pc}^; ldrneb count, [r0]; subeqs pc, lr, #4  @ divided syntax
	fldd d0, [r0]; fmacs s0, s1, s2; fmstat; adrl r0, . + 0x1234
	.thumb
	add r0, r1, #1; mov r0, r1; movs r0, r1; movs r0, #1; lsl r0, #2; neg r0, r1; push {r0, lr}
END

same -mthumb -march=armv7-m -mimplicit-it=always <<'END'
	.syntax unified
	moveq r0, #1; addne r0, r1; moveq r0, #2
1:	moveq r0, #3; bxeq lr; movne r1, #1; bne 1b; cbz r0, 2f; tbh [r0, r1, lsl #1]
2:	mrs r0, primask; msr basepri_max, r0; .inst.w 0xf3af8000
END
