//! The code that the linker adds: the PLT, and veneers for branches that are too short or cannot change
//! instruction set. A veneer starts in its caller's instruction set, and may change only `ip`.

use rcc_elf::SectionFlags;

use super::attributes::Features;
use super::{CANNOT_UNWIND, Encoding};
use crate::arch::Base::{Place, Zero};
use crate::arch::Field::{Arm, Word};
use crate::arch::Operand::{GotBase, Target};
use crate::arch::{Branch, Fixup, Stub, Veneer};

/// Little-endian bytes from words (`u32: ...`) and halfwords (`u16: ...`).
macro_rules! code {
    ($unit:ty: $($value:expr),*) => { [$(<$unit>::to_le_bytes($value)),*].as_flattened() };
}

pub fn veneer(branch: &Branch, features: Features, force_pic: bool) -> Option<Veneer> {
    let Arm(encoding) = branch.field else { return None };
    let from_arm = matches!(encoding, Encoding::Branch(_));
    let is_pic = branch.is_position_independent || force_pic;
    let is_unreadable = branch.section_flags.contains(SectionFlags::PURE_CODE);
    let stub = match features {
        _ if from_arm && is_pic => &ARM_RELATIVE,
        Features { has_blx, has_thumb, .. } if from_arm && (has_blx || !has_thumb) => &ARM_LOAD_PC,
        _ if from_arm => &ARM_EXCHANGE,
        Features { has_movw: true, .. } if is_pic => &THUMB_RELATIVE,
        Features { has_thumb2: true, .. } if !is_unreadable => &THUMB_LOAD_PC,
        Features { has_movw: true, .. } => &THUMB_MOVE,
        Features { is_thumb_only: true, .. } if is_pic => &BASELINE_RELATIVE,
        Features { is_thumb_only: true, .. } if is_unreadable => &BASELINE_BYTES,
        Features { is_thumb_only: true, .. } => &BASELINE_LOAD,
        _ if is_pic => &THROUGH_ARM_RELATIVE,
        _ => &THROUGH_ARM,
    };
    // The PC reads two instructions ahead.
    let lead = if from_arm { 8 } else { 4 };
    let lacks_thumb_bit = !branch.to_function && encoding.goes_to_thumb(encoding.fetch(branch.code)?);
    Some(Veneer {
        stub,
        skew: lead,
        addend: -lead,
        mode: (!from_arm).into(),
        target_mode: (lacks_thumb_bit || features.is_thumb_only).into(),
    })
}

/// `ldr pc, [pc, #-4]`
static ARM_LOAD_PC: Stub = Stub {
    code: code!(u32: 0xe51f_f004, 0),
    fixups: &[Fixup(4, Word, Target, 0, Zero)],
    marks: &[(0, "$a"), (4, "$d")],
};

/// `ldr ip, [pc]; bx ip`, for ARMv4T, where a load cannot change instruction set.
static ARM_EXCHANGE: Stub = Stub {
    code: code!(u32: 0xe59f_c000, 0xe12f_ff1c, 0),
    fixups: &[Fixup(8, Word, Target, 0, Zero)],
    marks: &[(0, "$a"), (8, "$d")],
};

/// `ldr ip, [pc, #4]; add ip, pc, ip; bx ip`
static ARM_RELATIVE: Stub = Stub {
    code: code!(u32: 0xe59f_c004, 0xe08f_c00c, 0xe12f_ff1c, 0),
    fixups: &[Fixup(12, Word, Target, 0, Place)],
    marks: &[(0, "$a"), (12, "$d")],
};

/// `ldr.w pc, [pc]`
static THUMB_LOAD_PC: Stub = Stub {
    code: code!(u16: 0xf8df, 0xf000, 0, 0),
    fixups: &[Fixup(4, Word, Target, 0, Zero)],
    marks: &[(0, "$t"), (4, "$d")],
};

const LOW: Encoding = Encoding::ThumbMove { is_top: false };
const HIGH: Encoding = Encoding::ThumbMove { is_top: true };

/// `movw ip; movt ip; bx ip; nop`
static THUMB_MOVE: Stub = Stub {
    code: code!(u16: 0xf240, 0x0c00, 0xf2c0, 0x0c00, 0x4760, 0x46c0),
    fixups: &[Fixup(0, Arm(LOW), Target, 0, Zero), Fixup(4, Arm(HIGH), Target, 0, Zero)],
    marks: &[(0, "$t")],
};

/// `movw ip; movt ip; add ip, pc; bx ip`
static THUMB_RELATIVE: Stub = Stub {
    code: code!(u16: 0xf240, 0x0c00, 0xf2c0, 0x0c00, 0x44fc, 0x4760),
    fixups: &[Fixup(0, Arm(LOW), Target, -12, Place), Fixup(4, Arm(HIGH), Target, -8, Place)],
    marks: &[(0, "$t")],
};

/// `push {r0}; ldr r0, [pc, #8]; mov ip, r0; pop {r0}; bx ip; nop`, for ARMv6-M, which cannot load `ip`.
static BASELINE_LOAD: Stub = Stub {
    code: code!(u16: 0xb401, 0x4802, 0x4684, 0xbc01, 0x4760, 0x46c0, 0, 0),
    fixups: &[Fixup(12, Word, Target, 0, Zero)],
    marks: &[(0, "$t"), (12, "$d")],
};

/// `push {r0}; ldr r0, [pc, #8]; mov ip, pc; add ip, r0; pop {r0}; bx ip`
static BASELINE_RELATIVE: Stub = Stub {
    code: code!(u16: 0xb401, 0x4802, 0x46fc, 0x4484, 0xbc01, 0x4760, 0, 0),
    fixups: &[Fixup(12, Word, Target, 4, Place)],
    marks: &[(0, "$t"), (12, "$d")],
};

/// `push {r0, r1}; movs r0; (lsls r0, #8; adds r0) three times; str r0, [sp, #4]; pop {r0, pc}`
static BASELINE_BYTES: Stub = Stub {
    code: code!(u16: 0xb403, 0x2000, 0x0200, 0x3000, 0x0200, 0x3000, 0x0200, 0x3000, 0x9001, 0xbd01),
    fixups: &[
        Fixup(2, Arm(Encoding::ThumbByte(3)), Target, 0, Zero),
        Fixup(6, Arm(Encoding::ThumbByte(2)), Target, 0, Zero),
        Fixup(10, Arm(Encoding::ThumbByte(1)), Target, 0, Zero),
        Fixup(14, Arm(Encoding::ThumbByte(0)), Target, 0, Zero),
    ],
    marks: &[(0, "$t")],
};

/// `bx pc; nop`, as one word: it goes on in ARM state.
const TO_ARM: u32 = 0x46c0_4778;

static THROUGH_ARM: Stub = Stub {
    code: code!(u32: TO_ARM, 0xe59f_c000, 0xe12f_ff1c, 0),
    fixups: &[Fixup(12, Word, Target, 0, Zero)],
    marks: &[(0, "$t"), (4, "$a"), (12, "$d")],
};

static THROUGH_ARM_RELATIVE: Stub = Stub {
    code: code!(u32: TO_ARM, 0xe59f_c004, 0xe08f_c00c, 0xe12f_ff1c, 0),
    fixups: &[Fixup(16, Word, Target, 0, Place)],
    marks: &[(0, "$t"), (4, "$a"), (16, "$d")],
};

/// `push {lr}; ldr lr, [pc, #4]; add lr, pc, lr; ldr pc, [lr, #8]!`
pub static PLT_HEADER: Stub = Stub {
    code: code!(u32: 0xe52d_e004, 0xe59f_e004, 0xe08f_e00e, 0xe5be_f008, 0),
    fixups: &[Fixup(16, Word, GotBase, 0, Place)],
    marks: &[(0, "$a"), (16, "$d")],
};

/// `add ip, pc, #; add ip, ip, #; add ip, ip, #; ldr pc, [ip, #]!`, which reaches any slot.
pub static PLT_ENTRY: Stub = Stub {
    code: code!(u32: 0xe28f_c200, 0xe28c_c600, 0xe28c_ca00, 0xe5bc_f000),
    fixups: &[
        Fixup(0, Arm(Encoding::Bits(28, 4)), Target, -8, Place),
        Fixup(4, Arm(Encoding::Bits(20, 8)), Target, -4, Place),
        Fixup(8, Arm(Encoding::Bits(12, 8)), Target, 0, Place),
        Fixup(12, Arm(Encoding::Bits(0, 12)), Target, 4, Place),
    ],
    marks: &[(0, "$a")],
};

/// `add r0, lr, r0; ldr r1, [r0, #4]; bx r1`
pub static DESCRIPTOR_CALL: Stub =
    Stub { code: code!(u32: 0xe08e_0000, 0xe590_1004, 0xe12f_ff11), fixups: &[], marks: &[(0, "$a")] };

pub static CANNOT_UNWIND_ENTRY: Stub = Stub {
    code: code!(u32: 0, CANNOT_UNWIND),
    fixups: &[Fixup(0, Arm(Encoding::Prel31), Target, 0, Place)],
    marks: &[],
};
