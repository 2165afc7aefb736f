# Calls and pointers between ARM and Thumb code get the instruction or relocation that GNU as gives them.
source "$TESTS/cases/as/_common.sh"
use_target arm-none-eabi

cat >calls.s <<'END'
	.syntax unified
	.thumb
	.type typed, %function
typed:	bl arm; b.w arm; blx marked; adr r0, typed; adr.w r0, typed; adr r0, marked; adr.w r0, marked
	.thumb_func
marked:	bx lr
	.thumb_set alias, typed
	.arm
	.type arm, %function
arm:	bl typed; bleq typed; b marked; adr r0, marked; bl far(PLT); bx lr
1:	.word typed, typed - 1b, typed - (1b + 4), marked - 1b, arm - 1b, alias, far(GOT), local(tpoff) + 4
END
same_object calls.s -march=armv7-a
same_object calls.s -march=armv7-a -mthumb-interwork

same <<'END'
	.fnstart; .save {r4-r7, lr}; .vsave {d8-d9}; .pad #520; .setfp fp, sp, #4; bx lr; .fnend
	.fnstart; .personality routine; .save {r0, r4}; nop; .handlerdata; .word 1; .text; .fnend
	.section .text.other, "ax"; .fnstart; .cantunwind; nop; .fnend
END
