//! The architectures, processors, extensions and floating-point units that have names.

use super::features::{Features, features};

#[derive(Clone, Copy)]
pub struct Architecture {
    pub features: Features,
    /// `Tag_CPU_arch`.
    pub tag: u8,
    /// `Tag_CPU_arch_profile`.
    pub profile: u8,
    /// The extensions that a processor comes with, and that `+noname` takes away.
    pub included: Features,
    /// What `+name` may add.
    pub extensions: &'static [&'static [(&'static str, Features)]],
}

const fn architecture(tag: u8, features: Features) -> Architecture {
    Architecture { features, tag, profile: 0, included: Features::empty(), extensions: &[] }
}

impl Architecture {
    const fn with(mut self, features: Features) -> Architecture {
        self.features = self.features.union(features);
        self
    }

    const fn including(self, included: Features) -> Architecture {
        Architecture { included, ..self }
    }

    const fn next(self, tag: u8, features: Features) -> Architecture {
        Architecture { tag, ..self.with(features) }
    }

    const fn offering(self, extensions: &'static [&'static [(&'static str, Features)]]) -> Architecture {
        Architecture { extensions, ..self }
    }

    const fn in_profile(self, profile: u8) -> Architecture {
        Architecture { profile, ..self }
    }

    /// All that its extensions add.
    pub fn offered(&self) -> Features {
        self.extensions.iter().copied().flatten().map(|row| row.1).collect()
    }

    pub fn extension(&self, name: &str) -> Option<Features> {
        self.extensions.iter().copied().flatten().find(|row| row.0 == name).map(|row| row.1)
    }
}

const VFP1: Features = features!(VFP VFP_DOUBLE);
const VFP2: Features = features!(VFP2 + VFP1);
const VFP3_SINGLE: Features = features!(VFP VFP2 VFP3);
const VFP3_D16: Features = features!(VFP_DOUBLE + VFP3_SINGLE);
const VFP3: Features = features!(D32 + VFP3_D16);
const VFP4_SINGLE: Features = features!(HALF VFP_FUSED + VFP3_SINGLE);
const VFP4_D16: Features = features!(VFP_DOUBLE + VFP4_SINGLE);
const VFP4: Features = features!(D32 + VFP4_D16);
const FP5_SINGLE: Features = features!(FPV5 + VFP4_SINGLE);
const FP5_D16: Features = features!(VFP_DOUBLE + FP5_SINGLE);
const NEON: Features = features!(NEON + VFP3);
const NEON4: Features = features!(SIMD + VFP4);
const DIVIDE: Features = features!(ARM_DIVIDE THUMB_DIVIDE);

#[rustfmt::skip]
pub const FPUS: &[(&str, Features)] = &[
    ("softvfp softfpa fpa fpa10 fpa11 fpe fpe2 fpe3 arm7500fe", Features::empty()),
    ("vfpxd", Features::VFP), ("vfp10-r0 arm1020t", VFP1),
    ("vfp vfpv2 vfp9 vfp10 softvfp+vfp arm1020e arm1136jfs arm1136jf-s", VFP2),
    ("vfpv3 vfp3", VFP3), ("vfpv3-fp16", features!(HALF + VFP3)),
    ("vfpv3-d16", VFP3_D16), ("vfpv3-d16-fp16", features!(HALF + VFP3_D16)),
    ("vfpv3xd", VFP3_SINGLE), ("vfpv3xd-fp16", features!(HALF + VFP3_SINGLE)),
    ("vfpv4", VFP4), ("vfpv4-d16", VFP4_D16), ("fpv4-sp-d16", VFP4_SINGLE),
    ("fpv5-d16", FP5_D16), ("fpv5-sp-d16", FP5_SINGLE),
    ("neon neon-vfpv3", NEON), ("neon-fp16", features!(HALF + NEON)), ("neon-vfpv4", NEON4),
];

type Extensions = &'static [(&'static str, Features)];

const OLD_FP: Extensions = &[("fp", VFP2), ("vfpv2", VFP2)];
const SECURITY: Extensions = &[("sec", Features::SECURITY)];
const OS: Extensions = &[("os", Features::OS)];
const V7_FP: Extensions = &[("fp", VFP3_D16), ("vfpv3-d16", VFP3_D16)];
#[rustfmt::skip]
const V7_A_OR_R: Extensions = &[("mp", Features::MP), ("idiv", DIVIDE), ("vfpv3-d16-fp16", features!(HALF + VFP3_D16))];
#[rustfmt::skip]
const V7_A: Extensions = &[
    ("virt", features!(VIRTUALIZATION + DIVIDE)), ("vfpv3", VFP3), ("vfpv3-fp16", features!(HALF + VFP3)),
    ("vfpv4", VFP4), ("vfpv4-d16", VFP4_D16), ("simd", NEON), ("neon", NEON), ("neon-vfpv3", NEON),
    ("neon-fp16", features!(HALF + NEON)), ("neon-vfpv4", NEON4),
];
const V7_VE: Extensions = &[("fp", VFP4_D16), ("simd", NEON4)];
#[rustfmt::skip]
const V7_R: Extensions = &[("fp.sp", VFP3_SINGLE), ("vfpv3xd", VFP3_SINGLE), ("vfpv3xd-fp16", features!(HALF + VFP3_SINGLE))];
#[rustfmt::skip]
const V7E_M: Extensions = &[
    ("fp", VFP4_SINGLE), ("vfpv4-sp-d16", VFP4_SINGLE), ("fpv5", FP5_SINGLE), ("fp.dp", FP5_D16), ("fpv5-d16", FP5_D16),
];

const WIDE: Features = features!(THUMB2 HINTS THUMB_STATUS);
const V1: Architecture = architecture(0, Features::ARM);
const V2: Architecture = V1.with(Features::V2);
const V2S: Architecture = V2.with(Features::V2S);
const V3: Architecture = V2S.with(Features::V3);
const V3M: Architecture = V3.with(Features::V3M);
const V4: Architecture = V3M.next(1, Features::V4);
const V4T: Architecture = V4.next(2, features!(V4T OS));
const V5: Architecture = V4.next(3, Features::V5);
const V5T: Architecture = V5.with(features!(V4T OS));
const V5TEXP: Architecture = V5T.next(4, Features::V5_DSP);
const V5TE: Architecture = V5TEXP.with(Features::V5E).offering(&[OLD_FP]);
const V5TEJ: Architecture = V5TE.next(5, Features::JAZELLE);
const V6: Architecture = V5TEJ.next(6, features!(V6 V6_NOT_M));
const V6K: Architecture = V6.next(9, features!(V6K HINTS)).offering(&[OLD_FP, SECURITY]);
pub const V6KZ: Architecture = V6K.next(7, Features::SECURITY);
const V6T2: Architecture = V6.next(8, features!(V6T2 THUMB_DSP + WIDE));
const V6KT2: Architecture = V6T2.with(Features::V6K).offering(&[OLD_FP, SECURITY]);
const V6_M: Architecture = architecture(11, features!(V4T V5 V6 HINTS THUMB_STATUS BARRIERS M_PROFILE))
    .in_profile(b'M')
    .offering(&[OS, SECURITY]);
pub const V6S_M: Architecture = V6_M.next(12, Features::OS);
const V7: Architecture =
    architecture(10, features!(V4T OS V5 V6 V6K V7 BARRIERS + WIDE)).offering(&[V7_FP, SECURITY]);
const V7A: Architecture =
    V7.with(V6KT2.features).in_profile(b'A').offering(&[V7_FP, V7_A_OR_R, V7_A, SECURITY]);
const V7VE: Architecture = V7A
    .with(features!(MP SECURITY VIRTUALIZATION + DIVIDE))
    .offering(&[V7_VE, V7_FP, V7_A_OR_R, V7_A, SECURITY]);
const V7R: Architecture =
    V7A.with(Features::THUMB_DIVIDE).in_profile(b'R').offering(&[V7_FP, V7_A_OR_R, V7_R, SECURITY]);
const V7M: Architecture =
    V7.with(features!(THUMB_DIVIDE M_PROFILE OS)).in_profile(b'M').offering(&[OS, SECURITY]);
const V7EM: Architecture = V7M.next(13, Features::THUMB_DSP).offering(&[V7E_M, OS, SECURITY]);

/// What is allowed while no processor is chosen.
pub const ANY: Architecture = V7VE.with(Features::ANY_STACK_USE);

/// Code for no chosen processor is marked as being for the first of these that can run it.
pub const SIMPLEST_FIRST: &[Architecture] = &[
    V3M,
    V4,
    V4T,
    V5T,
    V5TE,
    V5TEJ,
    V6,
    V6KZ,
    V6KT2,
    V6_M.offering(&[]),
    V6S_M,
    V7.with(Features::THUMB_DIVIDE),
    V7A,
    V7R,
    V7M,
    V7EM,
];

const fn without_long_multiply(architecture: Architecture) -> Architecture {
    Architecture { features: architecture.features.difference(Features::V3M), ..architecture }
}

#[rustfmt::skip]
pub const ARCHITECTURES: &[(&str, Architecture)] = &[
    ("armv1", V1), ("armv2", V2), ("armv2a armv2s", V2S), ("armv3", V3), ("armv3m", V3M),
    ("armv4", V4), ("armv4xm", without_long_multiply(V4)), ("armv4t", V4T), ("armv4txm", without_long_multiply(V4T)),
    ("armv5", V5), ("armv5t", V5T), ("armv5txm", without_long_multiply(V5T)),
    ("armv5texp", V5TEXP), ("armv5te xscale", V5TE), ("armv5tej", V5TEJ),
    ("armv6 armv6j", V6), ("armv6k", V6K), ("armv6kz armv6z armv6zk", V6KZ), ("armv6t2", V6T2), ("armv6kt2", V6KT2),
    ("armv6zt2", V6T2.with(Features::SECURITY)), ("armv6kzt2 armv6zkt2", V6KT2.with(Features::SECURITY)),
    ("armv6-m", V6_M), ("armv6s-m", V6S_M),
    ("armv7", V7), ("armv7-a armv7a", V7A), ("armv7ve", V7VE), ("armv7-r armv7r", V7R),
    ("armv7-m armv7m", V7M), ("armv7e-m", V7EM),
];

/// `Tag_CPU_name` is the name in upper case, unless another follows `=`.
#[rustfmt::skip]
pub const PROCESSORS: &[(&str, Architecture)] = &[
    ("arm1", V1), ("arm2", V2), ("arm250 arm3", V2S),
    ("arm6 arm60 arm600 arm610 arm620 arm7 arm70 arm700 arm700i arm710 arm7100 arm710c arm720 arm7500 arm7500fe arm7d arm7di", V3),
    ("arm7m arm7dm arm7dmi", V3M),
    ("arm8 arm810 fa526 fa626 strongarm strongarm1 strongarm110 strongarm1100 strongarm1110", V4),
    ("arm7t arm7tdmi arm7tdmi-s arm710t arm720t arm740t arm9 arm9tdmi arm920=ARM920T arm920t arm922t arm940t ep9312=ARM920T", V4T),
    ("arm10t arm10tdmi arm1020t", V5T),
    ("arm9e-r0 arm946e-r0 arm966e-r0", V5TEXP),
    ("arm9e arm946e=ARM946E-S arm946e-s arm966e=ARM966E-S arm966e-s arm968e-s arm10e arm1020=ARM1020E arm1020e arm1022e", V5TE),
    ("fa606te fa616te fa626te fa726te fmp626 xscale i80200", V5TE),
    ("arm926ej=ARM926EJ-S arm926ejs=ARM926EJ-S arm926ej-s arm1026ejs=ARM1026EJ-S arm1026ej-s", V5TEJ),
    ("arm1136js=ARM1136J-S arm1136j-s arm1136jfs=ARM1136JF-S arm1136jf-s", V6),
    ("mpcore=MPCore mpcorenovfp=MPCore", V6K), ("arm1176jz-s arm1176jzf-s", V6KZ), ("arm1156t2-s arm1156t2f-s", V6T2),
    ("cortex-a8=Cortex-A8", V7A.including(features!(SECURITY + NEON))),
    ("cortex-a5=Cortex-A5 cortex-a9=Cortex-A9", V7A.including(features!(MP SECURITY + NEON4))),
    ("marvell-pj4", V7A.including(features!(MP SECURITY + VFP3))),
    ("marvell-whitney", V7A.including(features!(MP SECURITY))),
    ("cortex-a7=Cortex-A7 cortex-a12=Cortex-A12 cortex-a15=Cortex-A15 cortex-a17=Cortex-A17", V7VE.including(NEON4)),
    ("cortex-r4=Cortex-R4", V7R), ("cortex-r4f=Cortex-R4F", V7R.including(VFP3_D16)),
    ("cortex-r5=Cortex-R5", V7R.including(DIVIDE.union(VFP3))),
    ("cortex-r7=Cortex-R7 cortex-r8=Cortex-R8", V7R.including(DIVIDE.union(features!(HALF + VFP3_D16)))),
    ("cortex-m0=Cortex-M0 cortex-m0plus=Cortex-M0+ cortex-m1=Cortex-M1", V6S_M),
    ("cortex-m3=Cortex-M3", V7M), ("cortex-m4=Cortex-M4", V7EM.including(VFP4_SINGLE)), ("cortex-m7=Cortex-M7", V7EM.including(FP5_D16)),
];

/// Finds `name` in a table, with any other spelling that its entry gives.
pub fn find<T: Copy>(table: &[(&'static str, T)], name: &str) -> Option<(T, Option<&'static str>)> {
    entries(table).find(|entry| entry.0 == name).map(|(_, spelling, value)| (value, spelling))
}

pub fn entries<T: Copy>(
    table: &[(&'static str, T)],
) -> impl Iterator<Item = (&'static str, Option<&'static str>, T)> {
    table.iter().flat_map(|&(names, value)| {
        names.split(' ').map(move |entry| match entry.split_once('=') {
            Some((name, spelling)) => (name, Some(spelling), value),
            None => (entry, None, value),
        })
    })
}
