//! The parts of the architecture that a processor may have and an instruction may need.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u64 {
        /// The A32 instruction set.
        const ARM = 1;
        const V2 = 1 << 1;
        const V2S = 1 << 2;
        const V3 = 1 << 3;
        const V3M = 1 << 4;
        const V4 = 1 << 5;
        /// The Thumb instruction set.
        const V4T = 1 << 6;
        const V5 = 1 << 7;
        const V5_DSP = 1 << 8;
        const V5E = 1 << 9;
        const JAZELLE = 1 << 10;
        const V6 = 1 << 11;
        const V6_NOT_M = 1 << 12;
        const V6K = 1 << 13;
        /// What ARMv6T2 added to A32.
        const V6T2 = 1 << 14;
        const THUMB2 = 1 << 15;
        const THUMB_DSP = 1 << 16;
        const HINTS = 1 << 17;
        const THUMB_STATUS = 1 << 18;
        const BARRIERS = 1 << 19;
        const V7 = 1 << 20;
        const THUMB_DIVIDE = 1 << 21;
        const ARM_DIVIDE = 1 << 22;
        const MP = 1 << 23;
        const SECURITY = 1 << 24;
        const VIRTUALIZATION = 1 << 25;
        /// Thumb's `svc`, which is an option in ARMv6-M.
        const OS = 1 << 26;
        const M_PROFILE = 1 << 27;
        /// `sp` may be any operand of a wide Thumb instruction, as it may when no processor is chosen.
        const ANY_STACK_USE = 1 << 28;

        const VFP = 1 << 32;
        const VFP_DOUBLE = 1 << 33;
        const VFP2 = 1 << 34;
        const VFP3 = 1 << 35;
        const D32 = 1 << 36;
        const HALF = 1 << 37;
        const VFP_FUSED = 1 << 38;
        const FPV5 = 1 << 39;
        const NEON = 1 << 40;
        const NEON_FUSED = 1 << 41;

        const SIMD = Self::NEON.bits() | Self::NEON_FUSED.bits();
        const FPU = 0x3ff << 32;
    }
}

/// The union of features and sets of them, in a constant.
macro_rules! features {
    ($($name:ident)* $(+ $set:expr)*) => {
        Features::empty()$(.union(Features::$name))*$(.union($set))*
    };
}

pub(super) use features;
