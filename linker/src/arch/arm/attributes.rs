//! Merges the build attributes of all objects, after the "Addenda to the ABI for the Arm Architecture".
//! They tell which instructions the linker may add, and which objects cannot work together.

use std::collections::BTreeMap;

use object::elf;
use rcc_elf::read_u32;

use crate::diagnostic::{Error, Log, error, warning};
use crate::input::{FileName, Object};
use crate::options::{Options, OutputKind};

const FILE_SCOPE: u8 = 1;
const CPU_RAW_NAME: u64 = 4;
const CPU_NAME: u64 = 5;
const CPU_ARCH: u64 = 6;
const CPU_ARCH_PROFILE: u64 = 7;
const THUMB_ISA_USE: u64 = 9;
const FP_ARCH: u64 = 10;
const ABI_PCS_RW_DATA: u64 = 15;
const ABI_PCS_RO_DATA: u64 = 16;
const ABI_PCS_WCHAR_T: u64 = 18;
const ABI_FP_NUMBER_MODEL: u64 = 23;
const ABI_ALIGN_PRESERVED: u64 = 25;
const ABI_ENUM_SIZE: u64 = 26;
const ABI_HARDFP_USE: u64 = 27;
const ABI_VFP_ARGS: u64 = 28;
const ABI_OPTIMIZATION_GOALS: u64 = 30;
const ABI_FP_OPTIMIZATION_GOALS: u64 = 31;
const COMPATIBILITY: u64 = 32;
const ABI_FP_16BIT_FORMAT: u64 = 38;
const DIV_USE: u64 = 44;
const CONFORMANCE: u64 = 67;
const VIRTUALIZATION_USE: u64 = 68;

// Values of `CPU_ARCH`.
const V4T: u64 = 2;
const V5T: u64 = 3;
const V6KZ: u64 = 7;
const V6T2: u64 = 8;
const V6K: u64 = 9;
const V7: u64 = 10;
const V6_M: u64 = 11;
const V6S_M: u64 = 12;
const V7E_M: u64 = 13;
const V8_M_BASELINE: u64 = 16;
const V8_M_MAINLINE: u64 = 17;
const V8_1_M: u64 = 21;

const NO_DIVISION: u64 = 1;
const VFP_REGISTERS: u64 = 1;
const ANY_FLOAT_ARGUMENTS: u64 = 3;
const WIDE_ENUMS_AT_INTERFACES: u64 = 3;

/// The version and register count that each value of `FP_ARCH` stands for.
const FP_UNITS: [(u8, u8); 9] =
    [(0, 0), (1, 16), (2, 16), (3, 32), (3, 16), (4, 32), (4, 16), (8, 32), (8, 16)];

#[derive(Clone, Copy)]
pub struct Features {
    pub has_thumb: bool,
    pub has_blx: bool,
    pub has_long_bl: bool,
    pub has_movw: bool,
    pub has_thumb2: bool,
    pub is_thumb_only: bool,
    pub may_run_on_arm1176: bool,
    pub may_run_on_cortex_a8: bool,
}

#[derive(Clone, Default)]
struct Value<'a> {
    number: u64,
    text: &'a [u8],
    /// The object that gave it.
    from: Option<FileName<'a>>,
}

#[derive(Default)]
pub struct Attributes<'a> {
    values: BTreeMap<u64, Value<'a>>,
    eabi_version: u32,
}

/// Whether a tag's value has a number, and whether it has a string.
fn parts(tag: u64) -> (bool, bool) {
    let is_text = matches!(tag, CPU_RAW_NAME | CPU_NAME) || (tag > COMPATIBILITY && tag % 2 == 1);
    (!is_text, is_text || tag == COMPATIBILITY)
}

/// A tool that does not know one of the lower tags cannot tell whether the object is safe to link.
fn is_mandatory_and_unknown(tag: u64) -> bool {
    tag % 128 < 64
        && !matches!(
            tag,
            0..=COMPATIBILITY | 34 | 36 | ABI_FP_16BIT_FORMAT | 42 | DIV_USE | 46 | 48 | 50 | 52
        )
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let mut reader = gimli::EndianSlice::new(bytes, gimli::LittleEndian);
    let number = gimli::leb128::read::unsigned(&mut reader).ok()?;
    *bytes = reader.slice();
    Some(number)
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (text, rest) = bytes.split_at(memchr::memchr(0, bytes)?);
    *bytes = &rest[1..];
    Some(text)
}

/// Takes a block that has its whole size `skip` bytes in, and returns what follows the size.
fn take_block<'a>(bytes: &mut &'a [u8], skip: usize) -> Option<&'a [u8]> {
    let (block, rest) = bytes.split_at_checked(read_u32(bytes, skip)? as usize)?;
    *bytes = rest;
    block.get(skip + 4..)
}

/// The first architecture that runs the code of both.
fn common_architecture(a: u64, b: u64) -> u64 {
    match (a.min(b), a.max(b)) {
        (V6KZ, V6T2) | (V6T2, V6K) | (V6T2 | V7, V6_M | V6S_M) => V7,
        (V6KZ, V6K) => V6KZ,
        (V7 | V7E_M, V8_M_BASELINE) => V8_M_MAINLINE,
        (_, later) => later,
    }
}

impl<'a> Attributes<'a> {
    fn parse(section: &'a [u8], from: FileName<'a>) -> Option<Self> {
        let (mut result, mut vendors) = (Self::default(), section.strip_prefix(b"A")?);
        while !vendors.is_empty() {
            let mut scopes = take_block(&mut vendors, 0)?;
            let is_public = take_text(&mut scopes)? == b"aeabi";
            while let Some(&scope) = scopes.first().filter(|_| is_public) {
                let mut bytes = take_block(&mut scopes, 1)?;
                while scope == FILE_SCOPE && !bytes.is_empty() {
                    let tag = take_number(&mut bytes)?;
                    let (has_number, has_text) = parts(tag);
                    let number = if has_number { take_number(&mut bytes)? } else { 0 };
                    let text = if has_text { take_text(&mut bytes)? } else { &[] };
                    result.values.insert(tag, Value { number, text, from: Some(from) });
                }
            }
        }
        Some(result)
    }

    pub fn merge(objects: impl Iterator<Item = &'a Object<'a>>, options: &Options, log: &Log) -> Self {
        let (mut merged, mut eabi_version, mut previous) = (None::<Self>, 0, &[][..]);
        for object in objects {
            eabi_version = eabi_version.max(object.elf.flags & elf::EF_ARM_EABIMASK);
            let section = object.elf.contents_of(elf::SHT_ARM_ATTRIBUTES).unwrap_or_default();
            if section.is_empty() || section == std::mem::replace(&mut previous, section) {
                continue;
            }
            let own = Self::parse(section, object.name);
            let unknown =
                own.iter().flat_map(|own| own.values.keys()).find(|&&tag| is_mandatory_and_unknown(tag));
            if let Some(tag) = unknown.filter(|_| !options.checks.allow_mismatch) {
                log.add(error!("unknown mandatory EABI object attribute {tag}").at(object.name));
            }
            match (own, &mut merged) {
                (None, _) => log.add(error!("malformed .ARM.attributes section").at(object.name)),
                (first, None) => merged = first,
                (Some(next), Some(merged)) => {
                    let faults = merged.conflicts(&next, object.name, options);
                    faults
                        .into_iter()
                        .filter(|_| !options.checks.allow_mismatch)
                        .for_each(|fault| log.add(fault));
                    merged.absorb(&next, object.name);
                }
            }
        }
        Self { eabi_version, ..merged.unwrap_or_default() }
    }

    fn get(&self, tag: u64) -> u64 {
        self.values.get(&tag).map_or(0, |value| value.number)
    }

    /// How floating-point arguments are passed, if that matters to the code.
    fn float_arguments(&self) -> Option<u64> {
        Some(self.get(ABI_VFP_ARGS))
            .filter(|&how| how != ANY_FLOAT_ARGUMENTS && self.get(ABI_FP_NUMBER_MODEL) != 0)
    }

    fn conflicts(&self, next: &Self, name: FileName, options: &Options) -> Vec<Error> {
        let mut faults = Vec::new();
        let giver = |tag| {
            self.values
                .get(&tag)
                .and_then(|value| value.from)
                .map_or("the output".into(), |name| name.to_string())
        };
        let differing = |tag| {
            Some((self.get(tag), next.get(tag))).filter(|&(old, new)| old != 0 && new != 0 && old != new)
        };
        if let (Some(old), Some(new)) = (self.float_arguments(), next.float_arguments())
            && old != new
        {
            let names = [name.to_string(), giver(ABI_FP_NUMBER_MODEL)];
            let (hard, soft) =
                if new == VFP_REGISTERS { (&names[0], &names[1]) } else { (&names[1], &names[0]) };
            let fault = error!("{hard} uses VFP register arguments, {soft} does not");
            faults.push(fault.with_hint("build all objects, and link, with the same -mfloat-abi"));
        }
        if let Some((old, new)) =
            differing(CPU_ARCH_PROFILE).map(|(old, new)| (old as u8 as char, new as u8 as char))
            && !matches!((old, new), ('S', 'A' | 'R') | ('A' | 'R', 'S'))
        {
            faults.push(
                error!("conflicting architecture profiles {new}/{old} with {}", giver(CPU_ARCH_PROFILE))
                    .at(name),
            );
        }
        if differing(ABI_FP_16BIT_FORMAT).is_some() {
            faults.push(error!("fp16 format mismatch between {name} and {}", giver(ABI_FP_16BIT_FORMAT)));
        }
        if let Some((old, new)) = differing(ABI_PCS_WCHAR_T).filter(|_| !options.arm.no_wchar_size_warning) {
            faults.push(warning!(
                "{name} uses {new}-byte wchar_t yet the output is to use {old}-byte wchar_t; use of wchar_t values across objects may fail"
            ));
        }
        if let Some((old @ (1 | 2), new @ (1 | 2))) =
            differing(ABI_ENUM_SIZE).filter(|_| !options.arm.no_enum_size_warning)
        {
            let [old, new] = [old, new].map(|size| if size == 1 { "variable-size" } else { "32-bit" });
            faults.push(warning!(
                "{name} uses {new} enums yet the output is to use {old} enums; use of enum values across objects may fail"
            ));
        }
        faults
    }

    fn absorb(&mut self, next: &Self, name: FileName<'a>) {
        let architecture = common_architecture(self.get(CPU_ARCH), next.get(CPU_ARCH));
        if architecture != self.get(CPU_ARCH) {
            for tag in [CPU_RAW_NAME, CPU_NAME] {
                self.values.remove(&tag);
                let name = next.values.get(&tag).filter(|_| architecture == next.get(CPU_ARCH));
                self.values.extend(name.map(|value| (tag, value.clone())));
            }
        }
        let float_arguments = self.float_arguments().or(next.float_arguments());
        let has_unit = [self.get(FP_ARCH) != 0, next.get(FP_ARCH) != 0];
        let tags: Vec<u64> =
            self.values.keys().chain(next.values.keys()).copied().filter(|&tag| parts(tag).0).collect();
        for tag in tags {
            let (old, new) = (self.get(tag), next.get(tag));
            let number = match tag {
                CPU_ARCH => architecture,
                CPU_ARCH_PROFILE if old == b'S'.into() && new != 0 => new,
                ABI_ENUM_SIZE if old == WIDE_ENUMS_AT_INTERFACES && new != 0 => new,
                CPU_ARCH_PROFILE | ABI_ENUM_SIZE | ABI_PCS_WCHAR_T | COMPATIBILITY if old != 0 => old,
                FP_ARCH
                    if let (Some(a), Some(b)) = (FP_UNITS.get(old as usize), FP_UNITS.get(new as usize)) =>
                {
                    let unit = (a.0.max(b.0), a.1.max(b.1));
                    FP_UNITS
                        .iter()
                        .position(|&known| known == unit)
                        .map_or(old.max(new), |position| position as u64)
                }
                ABI_VFP_ARGS => float_arguments.unwrap_or(new),
                ABI_HARDFP_USE if has_unit == [true; 2] && old != new => 0,
                ABI_PCS_RW_DATA | ABI_PCS_RO_DATA | ABI_ALIGN_PRESERVED => old.min(new),
                ABI_OPTIMIZATION_GOALS | ABI_FP_OPTIMIZATION_GOALS => old,
                DIV_USE if old.max(new) == NO_DIVISION && old != new => 0,
                VIRTUALIZATION_USE => old | new,
                _ => old.max(new),
            };
            if number != old {
                let text = next.values.get(&tag).map_or(&[][..], |value| value.text);
                self.values.insert(tag, Value { number, text, from: Some(name) });
            }
        }
    }

    pub fn features(&self) -> Features {
        let architecture = self.get(CPU_ARCH);
        let is_microcontroller =
            matches!(architecture, V6_M | V6S_M | V7E_M | V8_M_BASELINE | V8_M_MAINLINE | V8_1_M);
        let has_long_bl = architecture == V6T2 || architecture >= V7;
        let has_movw = has_long_bl && !matches!(architecture, V6_M | V6S_M);
        Features {
            has_thumb: architecture >= V4T || self.get(THUMB_ISA_USE) != 0,
            has_blx: architecture >= V5T,
            may_run_on_arm1176: architecture <= V6K && architecture != V6T2,
            may_run_on_cortex_a8: architecture == V7
                && [0, b'A'.into()].contains(&self.get(CPU_ARCH_PROFILE)),
            has_long_bl,
            has_movw,
            has_thumb2: has_movw && architecture != V8_M_BASELINE,
            is_thumb_only: is_microcontroller || self.get(CPU_ARCH_PROFILE) == b'M'.into(),
        }
    }

    pub fn header_flags(&self, options: &Options) -> u32 {
        let version = if self.eabi_version == 0 { elf::EF_ARM_EABI_VER5.0 } else { self.eabi_version };
        match self.get(ABI_VFP_ARGS) {
            _ if options.kind == OutputKind::Relocatable || version != elf::EF_ARM_EABI_VER5.0 => version,
            VFP_REGISTERS => version | elf::EF_ARM_ABI_FLOAT_HARD,
            _ => version | elf::EF_ARM_ABI_FLOAT_SOFT,
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        fn put_number(out: &mut Vec<u8>, number: u64) {
            // Writing to a vector cannot fail.
            let _ = gimli::leb128::write::unsigned(out, number);
        }
        let mut values: Vec<_> =
            self.values.iter().filter(|(_, value)| value.number != 0 || !value.text.is_empty()).collect();
        values.sort_by_key(|&(&tag, _)| tag != CONFORMANCE);
        let mut body = Vec::new();
        for (&tag, value) in values {
            let (has_number, has_text) = parts(tag);
            put_number(&mut body, tag);
            if has_number {
                put_number(&mut body, value.number);
            }
            if has_text {
                body.extend(value.text.iter().chain(&[0]));
            }
        }
        if body.is_empty() {
            return body;
        }
        let size = |header: usize| ((header + body.len()) as u32).to_le_bytes();
        [&b"A"[..], &size(15), b"aeabi\0", &[FILE_SCOPE], &size(5), &body].concat()
    }
}
