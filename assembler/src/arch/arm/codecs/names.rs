//! Operands that are keywords: conditions, system registers and options.

use super::{BAD_OPERAND, Encoder, Fit, Printer, require};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::operands::{Form, Operand};

pub const ALWAYS: u8 = 14;
pub const CONDITIONS: [&str; 15] =
    ["eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];

#[inline]
pub fn condition_named(name: [u8; 2]) -> Option<u8> {
    /// By the numbers of their two letters. A table takes no branches, which conditions would make hard to predict.
    static CODES: [[Option<u8>; 26]; 26] = {
        const fn add(codes: &mut [[Option<u8>; 26]; 26], name: &str, code: usize) {
            codes[(name.as_bytes()[0] - b'a') as usize][(name.as_bytes()[1] - b'a') as usize] =
                Some(code as u8);
        }
        let (mut codes, mut code) = ([[None; 26]; 26], 0);
        while code < CONDITIONS.len() {
            add(&mut codes, CONDITIONS[code], code);
            code += 1;
        }
        add(&mut codes, "hs", 2);
        add(&mut codes, "lo", 3);
        add(&mut codes, "ul", 3);
        codes
    };
    let [first, second] = name.map(|letter| usize::from((letter | 0x20).wrapping_sub(b'a')));
    *CODES.get(first)?.get(second)?
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    /// The field holds all but the lowest bit of the condition.
    EvenCondition,
    OddCondition,
    /// `cpsr` or `spsr`.
    Status,
    /// The same, above a mask of its bytes.
    StatusFields,
    /// An M-profile register.
    Special,
    /// The same, below a mask of its parts.
    SpecialFields,
    Banked,
    FloatingSystem,
    FloatingStatus,
    /// `APSR_nzcv`, in place of `pc`.
    ConditionFlags,
    Interrupts,
    Endianness,
    Barrier,
    FullBarrier,
}

/// Where two names have one value, the first is printed.
type Table = &'static [(&'static str, u32)];

#[rustfmt::skip]
const SPECIAL: Table = &[
    ("APSR", 0), ("IAPSR", 1), ("EAPSR", 2), ("PSR", 3), ("XPSR", 3), ("IPSR", 5), ("EPSR", 6), ("IEPSR", 7),
    ("MSP", 8), ("PSP", 9), ("PRIMASK", 16), ("BASEPRI", 17), ("BASEPRI_MAX", 18), ("FAULTMASK", 19), ("CONTROL", 20),
];

#[rustfmt::skip]
const BANKED: Table = &[
    ("R8_usr", 0), ("R9_usr", 1), ("R10_usr", 2), ("R11_usr", 3), ("R12_usr", 4), ("SP_usr", 5), ("LR_usr", 6),
    ("R8_fiq", 8), ("R9_fiq", 9), ("R10_fiq", 10), ("R11_fiq", 11), ("R12_fiq", 12), ("SP_fiq", 13), ("LR_fiq", 14),
    ("LR_irq", 16), ("SP_irq", 17), ("LR_svc", 18), ("SP_svc", 19), ("LR_abt", 20), ("SP_abt", 21),
    ("LR_und", 22), ("SP_und", 23), ("LR_mon", 28), ("SP_mon", 29), ("ELR_hyp", 30), ("SP_hyp", 31),
    ("SPSR_fiq", 46), ("SPSR_irq", 48), ("SPSR_svc", 50), ("SPSR_abt", 52), ("SPSR_und", 54), ("SPSR_mon", 60),
    ("SPSR_hyp", 62),
];

#[rustfmt::skip]
const FLOATING: Table = &[
    ("fpsid", 0), ("fpscr", 1), ("mvfr2", 5), ("mvfr1", 6), ("mvfr0", 7), ("fpexc", 8), ("fpinst", 9), ("fpinst2", 10),
];

#[rustfmt::skip]
const BARRIERS: Table = &[
    ("sy", 15), ("st", 14), ("ish", 11), ("sh", 11), ("ishst", 10), ("shst", 10), ("un", 7), ("nsh", 7),
    ("unst", 6), ("nshst", 6), ("osh", 3), ("oshst", 2),
];

const STATUS: Table = &[
    ("CPSR", 0),
    ("SPSR", 1),
    ("APSR", 0),
    ("CPSR_all", 0),
    ("SPSR_all", 1),
    ("CPSR_fc", 0),
    ("SPSR_fc", 1),
];
const UNSUPPORTED_REGISTER: &str = "selected processor does not support requested special purpose register";

fn find(table: Table, name: &str) -> Option<u32> {
    table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}

/// A bit for each letter of `text`, by its place in `letters`. None may be repeated.
fn letter_set(text: &str, letters: &str) -> Option<u32> {
    text.chars().try_fold(0, |set, letter| {
        letters.find(letter).map(|place| 1 << place).filter(|bit| set & bit == 0).map(|bit| set | bit)
    })
}

/// Which of the flags (2) and the GE bits (1) a suffix of `APSR` names.
fn application_parts(suffix: Option<&str>) -> Fit {
    match suffix.map(|suffix| letter_set(suffix, "gnzcvq")) {
        None | Some(Some(0b11_1110)) => Ok(2),
        Some(Some(0b1)) => Ok(1),
        Some(Some(0b11_1111)) => Ok(3),
        _ => Err("bad bitmask specified after APSR"),
    }
}

impl Names {
    fn table(self) -> Table {
        match self {
            Names::Status => STATUS,
            Names::Special | Names::SpecialFields => SPECIAL,
            Names::Banked => BANKED,
            Names::FloatingSystem => FLOATING,
            Names::FloatingStatus => &[("fpscr", 0)],
            Names::ConditionFlags => &[("APSR_nzcv", 0)],
            Names::Endianness => &[("le", 0), ("be", 1)],
            Names::Barrier => BARRIERS,
            Names::FullBarrier => &BARRIERS[..1],
            Names::EvenCondition | Names::OddCondition | Names::StatusFields | Names::Interrupts => &[],
        }
    }

    #[inline(never)]
    pub fn encode(self, encoder: &mut Encoder, operand: &Operand) -> Fit {
        let Form::Word(word) = &operand.form else { return Err(BAD_OPERAND) };
        let name = word.as_str();
        let (register, suffix) =
            name.split_once('_').map_or((name, None), |(register, suffix)| (register, Some(suffix)));
        let is_microcontroller = encoder.features.contains(Features::M_PROFILE);
        match self {
            Names::EvenCondition | Names::OddCondition => {
                let condition =
                    name.as_bytes().try_into().ok().and_then(condition_named).ok_or("condition required")?;
                require((condition % 2 == 1) == (self == Names::OddCondition), BAD_OPERAND)?;
                Ok(u32::from(condition) / 2)
            }
            Names::Status | Names::StatusFields if is_microcontroller => Err(UNSUPPORTED_REGISTER),
            Names::Special | Names::SpecialFields if !is_microcontroller => Err(UNSUPPORTED_REGISTER),
            Names::StatusFields => {
                let fields = match (register, suffix) {
                    ("apsr", _) => application_parts(suffix)? << 2,
                    ("cpsr" | "spsr", None | Some("all")) => 0b1001,
                    ("cpsr" | "spsr", Some("flg")) => 0b1000,
                    ("cpsr" | "spsr", Some("ctl")) => 0b0001,
                    ("cpsr" | "spsr", Some(letters))
                        if let Some(fields @ 1..) = letter_set(letters, "cxsf") =>
                    {
                        fields
                    }
                    _ => return Err("flag for {c}psr instruction expected"),
                };
                if register == "apsr" && fields & 0b0100 != 0 {
                    encoder.need(Features::THUMB_DSP, "selected processor does not support DSP extension")?;
                }
                Ok(u32::from(register == "spsr") << 4 | fields)
            }
            Names::SpecialFields => match (find(SPECIAL, name), find(SPECIAL, register)) {
                (Some(number), _) => Ok(2 << 8 | number),
                (_, Some(number @ ..=3)) => {
                    let parts = application_parts(suffix)?;
                    if parts & 1 != 0 {
                        encoder
                            .need(Features::THUMB_DSP, "selected processor does not support DSP extension")?;
                    }
                    Ok(parts << 8 | number)
                }
                _ => Err(UNSUPPORTED_REGISTER),
            },
            Names::Interrupts => {
                require(
                    !(is_microcontroller && name.contains('a')),
                    "selected processor does not support 'A' form of this instruction",
                )?;
                letter_set(name, "fia").filter(|&set| set != 0).ok_or("unrecognized CPS flag")
            }
            Names::FloatingSystem if name == "mvfr2" => {
                encoder.need(Features::FPV5, UNSUPPORTED_REGISTER).map(|()| 5)
            }
            // Those that the architecture leaves to an implementation go by their numbers.
            Names::FloatingSystem if let Some(Ok(number)) = name.strip_prefix('c').map(str::parse) => {
                Ok(number)
            }
            Names::Barrier | Names::FullBarrier => find(self.table(), name).ok_or("invalid barrier type"),
            Names::Endianness => find(self.table(), name).ok_or("valid endian specifiers are be or le"),
            _ => find(self.table(), name).ok_or(UNSUPPORTED_REGISTER),
        }
    }

    pub fn print(self, printer: &mut Printer, value: u32) -> Option<()> {
        let letters = |printer: &mut Printer, set: u32, letters: &[(char, u32)]| {
            printer.text.extend(letters.iter().filter(|(_, bit)| set & bit != 0).map(|(letter, _)| letter));
            Some(())
        };
        let name_of = |value| self.table().iter().find(|&&(_, known)| known == value).map(|&(name, _)| name);
        match self {
            Names::EvenCondition => printer.put(CONDITIONS[2 * value as usize]).done(),
            Names::OddCondition => printer.put(CONDITIONS.get(2 * value as usize + 1)?).done(),
            Names::StatusFields if value & 15 == 0 => None,
            Names::StatusFields => {
                printer.put(if value < 16 { "CPSR_" } else { "SPSR_" });
                letters(printer, value, &[('f', 8), ('s', 4), ('x', 2), ('c', 1)])
            }
            Names::Interrupts => letters(printer, value, &[('a', 4), ('i', 2), ('f', 1)]),
            Names::Special | Names::SpecialFields if value & 0xff == 0 => None,
            Names::SpecialFields => printer.put(name_of(value & 0xff)?).done(),
            _ => printer.put(name_of(value)?).done(),
        }
    }
}
