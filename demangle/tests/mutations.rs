//! Names come from files, so any bytes must give an answer, without a panic or an overflow of the stack.

use fastrand::Rng;
use rcc_demangle::demangle;

const NAMES: &[&str] = &[
    "_Z1hIiEDTqusclfp_nw_T_pifp_Eadfp_ES0_",
    "_Z1tB2v1Dv4_fPDoFvvE",
    "_ZGVZ1wILi3EEPFilERAT__iM1AKFvvEPAplT_Li1E_cE1x",
    "_ZN1n1TIJicEE1fIdEEDTplfp_Lm2EET_OiOc",
    "_ZNKR1n1TIJicEEcviEv",
    "_ZTv0_n24_N1CD1Ev",
    "_ZZ1hIiEDTqusclfp_nw_T_pifp_Eadfp_ES0_ENKUlS0_E_clIiEEDaS0_",
    "_ZNSt6vectorIiSaIiEE12emplace_backIJRKiEEEvDpOT_.cold.1@@LIB_1",
    "_ZNK1lMUlTyTniTtTyTnbETpTyT_T1_IiEDpT2_T3_E_clIiEEDav",
    "_ZN1nW3modW3sub1AC1ENS_S1_1BE",
    "_Z2diIiEDTtl1Pdi1adi1bfp_dxLi1ELi2EdXLi1ELi3Efp_EET_",
    "_ZN4core3fmt5write17h0123456789abcdefE",
    "_RNvCs1234_7mycrate3foo",
];

/// Pieces that refer back, nest, count, or are more than one byte.
const PIECES: &[&str] = &[
    "S_",
    "S9_",
    "T_",
    "T1_",
    "Dp",
    "I",
    "J",
    "E",
    "N",
    "Z",
    "L",
    "X",
    "cv",
    "sp",
    "sZ",
    "0",
    "18446744073709551615",
    "é",
];

fn mutate(name: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(2..=name.len());
    let end = name.len().min(start + random.usize(..4));
    let other = NAMES[random.usize(..NAMES.len())].as_bytes();
    let replacement = match random.u8(..4) {
        0 => &[random.alphanumeric() as u8],
        1 => PIECES[random.usize(..PIECES.len())].as_bytes(),
        2 => other[random.usize(2..other.len())..].chunks(random.usize(1..12)).next().unwrap(),
        _ => &[],
    };
    name.splice(start..end, replacement.iter().copied());
}

#[test]
fn mutated_names_never_panic() {
    let mut random = Rng::with_seed(1);
    let mut demangled = 0;
    for name in NAMES {
        assert!(demangle(name.as_bytes()).is_some(), "{name}");
        for _ in 0..20_000 {
            let mut name = name.as_bytes().to_vec();
            (0..random.u8(1..4)).for_each(|_| mutate(&mut name, &mut random));
            let answer = std::panic::catch_unwind(|| demangle(&name));
            demangled += answer.unwrap_or_else(|_| panic!("on {}", name.escape_ascii())).iter().count();
        }
    }
    assert!(demangled > 10_000, "only {demangled} names reached the printer");
}

#[test]
fn deep_names_are_refused() {
    for (start, step) in [
        ("1f", "P"),
        ("1f", "1aI"),
        ("1f", "F"),
        ("1f", "A1_"),
        ("1fIX", "ng"),
        ("1fI", "J"),
        ("", "Z"),
        ("Ul", "Tp"),
        ("1fIX", "di1a"),
        ("", "Th1_"),
    ] {
        assert_eq!(demangle(format!("_Z{start}{}i", step.repeat(100_000)).as_bytes()), None, "{step}");
    }
    // These parse in a loop, and nest only in the tree.
    for step in ["1a", "B1a", "IiE", "W1a"] {
        _ = demangle(format!("_ZN1a{}Ev", step.repeat(100_000)).as_bytes());
    }
}
