//! The instructions allowed at a line, as `-march` and `.arch` choose them.

use super::padding::Tuning;
use super::table::features::{FEATURES, Feature};
use crate::error::{Result, bail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FeatureSet([u64; 3]);

pub const MPX_HINT: &str = "Intel has withdrawn MPX: enable it with `.arch .mpx' or -march=+mpx";

const APX_SUBSETS: [Feature; 3] =
    [Feature::named("apx_nci"), Feature::named("apx_ndd"), Feature::named("apx_nf")];

impl FeatureSet {
    pub const EMPTY: FeatureSet = FeatureSet([0; 3]);

    /// The features when no processor is named: all but those that Intel has withdrawn.
    pub fn create_default() -> FeatureSet {
        let mut features = FeatureSet([u64::MAX; 3]);
        features.set(const { Feature::named("amx_transpose") }, false);
        features.set(const { Feature::named("amx_tf32") }, false);
        features.set(const { Feature::named("mpx") }, false);
        features.set(const { Feature::named("AmxTransposeMovrs") }, false);
        features
    }

    #[inline]
    pub fn has(&self, feature: Feature) -> bool {
        self.0[usize::from(feature.0 / 64)] >> (feature.0 % 64) & 1 != 0
    }

    pub fn set(&mut self, feature: Feature, is_on: bool) {
        let word = &mut self.0[usize::from(feature.0 / 64)];
        *word = *word & !(1 << (feature.0 % 64)) | u64::from(is_on) << (feature.0 % 64);
    }

    /// Adds a feature and all that it builds on.
    fn enable(&mut self, feature: Feature) {
        self.set(feature, true);
        foundations(feature).for_each(|foundation| self.enable(foundation));
    }

    /// Removes a feature and all that builds on it.
    fn disable(&mut self, feature: Feature) {
        self.set(feature, false);
        // AVX has encodings of its own for SSE's instructions, and outlives them, as SSE does MMX
        // and AVX-512 does FMA and F16C.
        let is_spared = |other| {
            (other == Feature::named("avx") && feature != Feature::named("xsave"))
                || (other, feature) == (Feature::named("sse"), Feature::named("mmx"))
                || (other == Feature::named("avx512f") && feature != Feature::named("avx2"))
        };
        for other in (0..FEATURES.len() as u8).map(Feature).filter(|&other| !is_spared(other)) {
            if foundations(other).any(|foundation| foundation == feature) {
                self.disable(other);
            }
        }
    }

    /// Obeys an extension's name, or `no` and its name.
    pub fn switch(&mut self, name: &str) -> Option<()> {
        let find = |name: &str| {
            let feature = Feature::find(name)?;
            (FEATURES[usize::from(feature.0)].0 == name).then_some(feature)
        };
        match name {
            "sse4" => self.enable(Feature::named("sse4.2")),
            "nosse4" => self.disable(Feature::named("sse4.1")),
            "avx10.1aux" => self.enable(Feature::named("avx10v1aux")),
            "noavx10.1aux" => self.disable(Feature::named("avx10v1aux")),
            "noavx10.1" => self.disable(Feature::named("avx512f")),
            "apx_nci_ndd_nf" => APX_SUBSETS.into_iter().for_each(|subset| self.enable(subset)),
            "noapx_nci_ndd_nf" => APX_SUBSETS.into_iter().for_each(|subset| self.disable(subset)),
            "no87" => self.disable(Feature::named("8087")),
            "sep" | "nosep" => self.set(Feature::named("I686"), name == "sep"),
            _ if let Some(feature) = find(name) => self.enable(feature),
            _ => self.disable(find(name.strip_prefix("no")?)?),
        }
        match name {
            "8087" => self.set(Feature::named("Only8087"), true),
            "287" => self.set(Feature::named("Only287"), true),
            _ => {}
        }
        self.add_shared_features();
        Some(())
    }

    /// These follow from others.
    fn add_shared_features(&mut self) {
        let has = |name| self.has(Feature::named(name));
        let shared = [
            ("MmxExtensions", has("sse") || has("3dnowa")),
            ("Fisttp", has("sse3") && has("687")),
            // Later coprocessors ignore these instructions, so they need the one that has them to be named.
            ("Only8087", has("Only8087") && has("8087")),
            ("Only287", has("Only287") && has("287")),
            ("ApxPromoted", has("apx_ndd") || has("apx_nf")),
            ("AmxTransposeMovrs", has("amx_transpose") && has("amx_movrs")),
            ("prfchw", has("prfchw") || has("3dnow")),
        ];
        shared.into_iter().for_each(|(name, is_on)| self.set(Feature::named(name), is_on));
    }
}

fn foundations(feature: Feature) -> impl Iterator<Item = Feature> {
    FEATURES[usize::from(feature.0)].1.split_whitespace().filter_map(Feature::find)
}

/// Each processor's names, the one it extends, what it adds, and the no-ops it runs best.
#[rustfmt::skip]
const PROCESSORS: &[(&str, &str, &str, Tuning)] = &[
    ("i8086", "", "I8086", Tuning::Old), ("i186", "i8086", "I186", Tuning::Old), ("i286", "i186", "I286", Tuning::Old),
    ("i386 generic32", "i286", "I386", Tuning::Old), ("i486", "i386", "I486", Tuning::Old),
    ("i586 pentium", "i486", "I586 387", Tuning::Old), 
    ("i686", "i586", "I686 687 cmov fxsr", Tuning::Old), ("pentiumpro", "i686", "nop", Tuning::Old),
    ("pentiumii", "pentiumpro", "mmx", Tuning::Old), ("pentiumiii", "pentiumii", "sse", Tuning::Old),
    ("pentium4", "pentiumiii", "sse2 clflush", Tuning::LongNops), ("prescott", "pentium4", "sse3 monitor", Tuning::LongNops),
    ("core yonah", "prescott", "", Tuning::Core),
    ("generic64", "pentium4", "Long syscall", Tuning::LongNops), ("nocona", "generic64", "sse3 monitor cx16 lahf_sahf", Tuning::LongNops),
    ("core2 merom", "nocona", "ssse3", Tuning::Core), ("corei7", "core2", "sse4.2 rdtscp", Tuning::Core),
    ("k6", "i586", "syscall mmx", Tuning::LongNops), ("k6_2", "k6", "3dnow", Tuning::LongNops),
    ("athlon", "k6_2", "I686 687 cmov nop 3dnowa", Tuning::LongNops),
    ("k8 opteron sledgehammer", "athlon", "sse2 clflush rdtscp Long", Tuning::LongNops),
    ("amdfam10", "k8", "sse4a abm monitor lahf_sahf altmovcr8 cx16", Tuning::LongNops),
    ("btver1", "nocona", "rdtscp ssse3 sse4a abm prfchw svme altmovcr8", Tuning::LongNops),
    ("btver2", "btver1", "bmi f16c aes pclmul avx movbe xsaveopt", Tuning::LongNops),
    ("bdver1", "btver1", "xop lwp aes pclmul", Tuning::LongNops), ("bdver2", "bdver1", "fma bmi tbm f16c", Tuning::LongNops),
    ("bdver3", "bdver2", "xsaveopt fsgsbase", Tuning::LongNops),
    ("bdver4", "bdver3", "avx2 movbe bmi2 rdrnd mwaitx", Tuning::LongNops),
    ("znver1", "btver2", "avx2 fma bmi2 fsgsbase rdrnd adx rdseed smap sha xsavec xsaves clflushopt clzero mwaitx", Tuning::LongNops),
    ("znver2", "znver1", "rdpid wbnoinvd clwb rdpru mcommit", Tuning::LongNops),
    ("znver3", "znver2", "invlpgb tlbsync vaes vpclmulqdq invpcid snp ospke", Tuning::LongNops),
    ("znver4", "znver3", "avx512dq avx512ifma avx512cd avx512vl avx512_bf16 avx512vbmi avx512_vbmi2 avx512_vnni \
        avx512_bitalg avx512_vpopcntdq gfni rmpquery", Tuning::LongNops),
    ("znver5", "znver4", "avx_vnni movdiri movdir64b avx512_vp2intersect prefetchi", Tuning::LongNops),
    ("znver6", "znver5", "avx512_bmm avx_ne_convert avx_ifma avx_vnni_int8 avx512_fp16 fred rmpdirty rmpopt", Tuning::LongNops),
];

pub fn processor(name: &str) -> Result<(FeatureSet, Tuning)> {
    let Some(&(_, parent, added, tuning)) =
        PROCESSORS.iter().find(|row| row.0.split(' ').any(|known| known == name))
    else {
        bail!("no such architecture: `{name}'");
    };
    let mut features = if parent.is_empty() { FeatureSet::EMPTY } else { processor(parent)?.0 };
    added.split_whitespace().filter_map(Feature::find).for_each(|feature| features.enable(feature));
    features.add_shared_features();
    Ok((features, tuning))
}
