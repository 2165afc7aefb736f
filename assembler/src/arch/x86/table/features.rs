//! Instruction-set extensions, by the names that `.arch` and `-march` give them. The build script shares this.

/// An index into [`FEATURES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature(pub u8);

/// Each feature's name, those it builds on, and iced-x86's names for it. Capitalised ones have no switch
/// of their own, and come with a processor.
#[rustfmt::skip]
pub const FEATURES: &[(&str, &str, &str)] = &[
    ("I8086", "", "INTEL8086"), ("I186", "", "INTEL186"), ("I286", "", "INTEL286"),
    ("I386", "", "INTEL386 MOV_TR SMM"), ("I486", "", "INTEL486 CPUID"), ("I586", "", "CX8 MSR TSC"),
    ("I686", "", "RDPMC SEP"), ("Long", "", "X64"),
    ("8087", "", "FPU"), ("287", "8087", "FPU287 FPU287XL_ONLY"), ("387", "287", "FPU387"), ("687", "387", ""),
    ("Fisttp", "687", ""), ("Only8087", "", ""), ("Only287", "", ""), ("cmov", "", "CMOV"), ("fxsr", "", "FXSR"), ("mmx", "", "MMX"),
    ("3dnow", "mmx", "D3NOW"), ("3dnowa", "3dnow", "D3NOWEXT"), ("MmxExtensions", "", ""),
    ("sse", "fxsr mmx", "SSE"), ("sse2", "sse", "SSE2"), ("sse3", "sse2", "SSE3"), ("sse4a", "sse3", "SSE4A"),
    ("ssse3", "sse3", "SSSE3"), ("sse4.1", "ssse3", "SSE4_1"), ("sse4.2", "sse4.1 popcnt", "SSE4_2"),
    ("xsave", "fxsr", "XSAVE"), ("xsaveopt", "xsave", "XSAVEOPT"), ("xsavec", "xsave", "XSAVEC"),
    ("xsaves", "xsave", "XSAVES"), ("avx", "sse4.2 xsave", "AVX"), ("avx2", "avx", "AVX2"),
    ("avx512f", "avx2 f16c fma", "AVX512F"), ("avx512cd", "avx512f", "AVX512CD"), ("avx512er", "avx512f", "AVX512ER"),
    ("avx512pf", "avx512f", "AVX512PF"), ("avx512dq", "avx512f", "AVX512DQ"), ("avx512bw", "avx512f", "AVX512BW"),
    ("avx512vl", "avx512f", "AVX512VL"), ("avx512ifma", "avx512f", "AVX512_IFMA"),
    ("avx512vbmi", "avx512bw", "AVX512_VBMI"), ("avx512_4fmaps", "avx512f", "AVX512_4FMAPS"),
    ("avx512_4vnniw", "avx512f", "AVX512_4VNNIW"), ("avx512_vpopcntdq", "avx512f", "AVX512_VPOPCNTDQ"),
    ("avx512_vbmi2", "avx512bw", "AVX512_VBMI2"), ("avx512_vnni", "avx512f", "AVX512_VNNI"),
    ("avx512_bitalg", "avx512bw", "AVX512_BITALG"), ("avx512_bf16", "avx512bw", "AVX512_BF16"),
    ("avx512_vp2intersect", "avx512f", "AVX512_VP2INTERSECT"), ("avx512_fp16", "avx512bw", "AVX512_FP16"),
    ("avx_vnni", "avx2", "AVX_VNNI"), ("avx_ifma", "avx2", "AVX_IFMA"), ("avx_vnni_int8", "avx2", "AVX_VNNI_INT8"),
    ("avx_ne_convert", "avx2", "AVX_NE_CONVERT"), ("f16c", "avx", "F16C"), ("fma", "avx", "FMA"),
    ("fma4", "avx sse4a", "FMA4"), ("xop", "fma4", "XOP"), ("lwp", "xsave", "LWP"),
    ("aes", "sse2", "AES"), ("pclmul", "sse2", "PCLMULQDQ"), ("sha", "sse2", "SHA"), ("gfni", "sse2", "GFNI"),
    ("vaes", "avx2 aes", "VAES"), ("vpclmulqdq", "avx2 pclmul", "VPCLMULQDQ"), ("kl", "sse2", "KL AESKLE"), ("widekl", "kl", "WIDE_KL"),
    ("amx_tile", "", "AMX_TILE"), ("amx_int8", "amx_tile", "AMX_INT8"), ("amx_bf16", "amx_tile", "AMX_BF16"),
    ("amx_fp16", "amx_tile", "AMX_FP16"),
    ("vmx", "", "VMX"), ("vmfunc", "", ""), ("ept", "", "INVEPT INVVPID"), ("smx", "", "SMX"),
    ("svme", "", "SVM SKINIT_or_SVM"), ("sev_es", "svme", "SEV_ES"), ("snp", "sev_es", "SEV_SNP"), ("rmpquery", "snp", "RMPQUERY"),
    ("invlpgb", "", "INVLPGB"), ("tdx", "", "TDX"), ("se1", "", "SGX1 OSS"), ("pconfig", "", "PCONFIG"),
    ("bmi", "", "BMI1"), ("bmi2", "", "BMI2"), ("tbm", "", "TBM"), ("adx", "", "ADX"), ("lzcnt", "", "LZCNT"),
    ("popcnt", "", "POPCNT"), ("abm", "lzcnt popcnt", ""), ("movbe", "", "MOVBE"), ("cx16", "", "CMPXCHG16B"),
    ("hle", "", ""), ("rtm", "", "RTM HLE_or_RTM"), ("tsx", "hle rtm", ""), ("tsxldtrk", "", "TSXLDTRK"),
    ("fsgsbase", "", "FSGSBASE"), ("rdrnd", "", "RDRAND"), ("rdseed", "", "RDSEED"), ("rdtscp", "", "RDTSCP"),
    ("rdpid", "", "RDPID"), ("rdpru", "", "RDPRU"), ("invpcid", "", "INVPCID"), ("syscall", "", "SYSCALL"),
    ("nop", "", "MULTIBYTENOP"), ("smap", "", "SMAP"), ("mpx", "xsave", "MPX"), ("ospke", "xsave", "PKU"),
    ("padlock", "", "PADLOCK_ACE PADLOCK_PHE PADLOCK_PMM PADLOCK_RNG"),
    ("clflush", "", "CLFSH"), ("clflushopt", "", "CLFLUSHOPT"), ("clwb", "", "CLWB"), ("clzero", "", "CLZERO"),
    ("cldemote", "", "CLDEMOTE"), ("prfchw", "", "PREFETCHW"), ("prefetchwt1", "", "PREFETCHWT1"),
    ("prefetchi", "", "PREFETCHITI"), ("wbnoinvd", "", "WBNOINVD"), ("mcommit", "", "MCOMMIT"),
    ("mwaitx", "", "MONITORX"), ("waitpkg", "", "WAITPKG"), ("ptwrite", "", "PTWRITE"), ("ibt", "", "CET_IBT"),
    ("shstk", "", "CET_SS"), ("movdiri", "", "MOVDIRI"), ("movdir64b", "", "MOVDIR64B"), ("enqcmd", "", "ENQCMD"),
    ("serialize", "", "SERIALIZE"), ("uintr", "", "UINTR"), ("hreset", "", "HRESET"), ("cmpccxadd", "", "CMPCCXADD"),
    ("wrmsrns", "", "WRMSRNS"), ("msrlist", "", "MSRLIST"), ("rao_int", "", "RAO_INT"),
    ("monitor", "", "MONITOR"), ("altmovcr8", "", ""), ("lahf_sahf", "", ""), ("LahfInMode", "", ""), ("tlbsync", "", ""),
    ("rmpread", "snp", ""), ("rmpdirty", "snp", ""), ("rmpopt", "snp", ""),
    ("lkgs", "", "LKGS"), ("fred", "lkgs", "FRED"), ("pbndkb", "", "TSE"), ("user_msr", "", ""), ("msr_imm", "", ""),
    ("avx_vnni_int16", "avx2", "AVX_VNNI_INT16"), ("sha512", "avx2", "SHA512"), ("sm3", "avx", "SM3"), ("sm4", "avx", "SM4"),
    ("movrs", "", ""), ("avx512_bmm", "avx512bw", ""),
    ("avx10.1", "avx512vl avx512dq avx512cd avx512vbmi avx512ifma avx512_vbmi2 avx512_vnni avx512_bf16 avx512_fp16 \
        avx512_vpopcntdq avx512_bitalg", ""),
    ("avx10v1aux", "avx10.1", ""), ("avx10.2", "avx10v1aux", ""),
    ("amx_complex", "amx_tile", "AMX_COMPLEX"), ("amx_transpose", "amx_tile", ""), ("amx_tf32", "amx_tile", ""),
    ("amx_fp8", "amx_tile", ""), ("amx_movrs", "amx_tile", ""), ("amx_avx512", "amx_tile avx10.1", ""),
    ("AmxTransposeMovrs", "", ""),
    ("apx_f", "xsave", ""), ("apx_nci", "apx_f", ""), ("apx_ndd", "apx_f", ""), ("apx_nf", "apx_f", ""), ("ApxPromoted", "", ""),
    ("gmism2", "", ""), ("gmiccs", "", ""), ("padlockrng2", "", ""), ("padlockphe2", "", ""), ("padlockxmodx", "", ""),
];

impl Feature {
    /// What every processor has.
    pub const BASE: Feature = Feature(0);

    pub const fn find(name: &str) -> Option<Feature> {
        let mut index = 0;
        while index < FEATURES.len() {
            if FEATURES[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
                return Some(Feature(index as u8));
            }
            index += 1;
        }
        None
    }

    /// For names written in this crate, in constants.
    pub const fn named(name: &str) -> Feature {
        Feature::find(name).expect("a name from the table")
    }
}
