//! i386 and x86-64, and the little that they share.

mod i386;
mod x86_64;

pub use i386::I386;
use object::elf;
pub use x86_64::X86_64;

use super::{Glue, Howto, PltUnwind, Rewrite, Site};
use crate::diagnostic::{Log, error, note};
use crate::input::FileName;
use crate::options::{Options, Reaction, X86Options};
use crate::synthetic::properties::{Merging, Properties};

const NOP: u8 = 0x90;
const MOV_LOAD: u8 = 0x8b;
const ADD_LOAD: u8 = 0x03;
const LEA: u8 = 0x8d;
const CALL: u8 = 0xe8;
const JUMP: u8 = 0xe9;
/// `call *` and `jmp *`, told apart by the register field.
const INDIRECT: u8 = 0xff;
const ADDRESS_SIZE: u8 = 0x67;
const FIELD: &[u8] = &[0; 4];
/// The multi-byte no-ops that Intel's manual recommends, and one with a further prefix.
const NO_OPS: &[&[u8]] = &[
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x0f\x1f\x84\0\0\0\0\0",
    b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
];

const fn glue(relocations: &'static str) -> [Glue; 2] {
    [
        Glue { name: ".iplt", is_code: true, kind: object::elf::SHT_PROGBITS, objects_before: 1 },
        Glue { name: relocations, is_code: false, kind: object::elf::SHT_REL, objects_before: 1 },
    ]
}

pub fn has_ibt(properties: &Properties) -> bool {
    properties.get(elf::GNU_PROPERTY_X86_FEATURE_1_AND) as u32 & elf::GNU_PROPERTY_X86_FEATURE_1_IBT != 0
}

/// Says what `-z cet-report`, `-z lam-report` and `-z isa-level-report` ask about an object.
pub fn report_properties(properties: &Properties, file: FileName, options: &X86Options, log: &Log) {
    let features = properties.get(elf::GNU_PROPERTY_X86_FEATURE_1_AND) as u32 | options.features;
    let reports: [(_, &[_]); 3] = [
        (
            options.missing_cet,
            &[("IBT", elf::GNU_PROPERTY_X86_FEATURE_1_IBT), ("SHSTK", elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK)],
        ),
        (options.missing_lam_u48, &[("LAM_U48", rcc_elf::X86_FEATURE_1_LAM_U48)]),
        (options.missing_lam_u57, &[("LAM_U57", rcc_elf::X86_FEATURE_1_LAM_U57)]),
    ];
    for (reaction, required) in reports.into_iter().filter(|&(reaction, _)| reaction != Reaction::Ignore) {
        let missing =
            Vec::from_iter(required.iter().filter(|(_, bit)| features & bit == 0).map(|&(name, _)| name));
        if !missing.is_empty() {
            let prefix = if reaction == Reaction::Fail { "error: " } else { "" };
            let noun = if missing.len() == 1 { "property" } else { "properties" };
            log.react(reaction, error!("{prefix}missing {} {noun}", missing.join(" and ")).at(file));
        }
    }
    for (is_reported, kind, verb) in [
        (options.reports_needed_isa, elf::GNU_PROPERTY_X86_ISA_1_NEEDED, "needed"),
        (options.reports_used_isa, elf::GNU_PROPERTY_X86_ISA_1_USED, "used"),
    ] {
        let bits = properties.get(kind);
        if is_reported && bits != 0 {
            let levels = ["x86-64-baseline", "x86-64-v2", "x86-64-v3", "x86-64-v4"].into_iter().enumerate();
            let names = Vec::from_iter(levels.filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, name)| name));
            log.add(note!("x86 ISA {verb}: {}", names.join(", ")).at(file));
        }
    }
}

fn describe_plt_unwinding(stack_pointer: u8, program_counter: u8, has_ibt: bool) -> Option<PltUnwind> {
    Some(PltUnwind {
        stack_pointer,
        program_counter,
        header_push_end: 6,
        entry_push_end: if has_ibt { 9 } else { 11 },
    })
}

pub fn requested_properties(options: &Options) -> [(elf::GnuPropertyType, u32); 2] {
    [
        (elf::GNU_PROPERTY_X86_FEATURE_1_AND, options.x86.features),
        (elf::GNU_PROPERTY_X86_ISA_1_NEEDED, options.x86.isa_needed),
    ]
}

pub fn property_merging(kind: elf::GnuPropertyType) -> Option<Merging> {
    match kind.0 {
        elf::GNU_PROPERTY_X86_UINT32_AND_LO..=elf::GNU_PROPERTY_X86_UINT32_AND_HI => Some(Merging::And),
        elf::GNU_PROPERTY_X86_UINT32_OR_LO..=elf::GNU_PROPERTY_X86_UINT32_OR_HI => Some(Merging::Or),
        elf::GNU_PROPERTY_X86_UINT32_OR_AND_LO..=elf::GNU_PROPERTY_X86_UINT32_OR_AND_HI => {
            Some(Merging::OrIfAll)
        }
        _ => None,
    }
}

impl Site<'_> {
    /// The `N` bytes before the field.
    fn before<const N: usize>(&self) -> Option<[u8; N]> {
        self.code.get(..self.offset)?.last_chunk().copied()
    }

    /// The bytes after a 32-bit field.
    fn after(&self) -> &[u8] {
        self.code.get(self.offset + 4..).unwrap_or_default()
    }
}

/// The register field of a ModRM byte.
fn register(modrm: u8) -> u8 {
    modrm >> 3 & 7
}

/// Whether a ModRM byte has only a displacement: absolute on i386, and from `%rip` on x86-64.
fn has_no_base(modrm: u8) -> bool {
    modrm & 0xc7 == 0x05
}

/// The opcode and ModRM byte that do with an immediate what a `mov` or `add` did with memory.
fn immediate_form(opcode: u8, modrm: u8) -> Option<[u8; 2]> {
    match opcode {
        MOV_LOAD => Some([0xc7, 0xc0 | register(modrm)]),
        ADD_LOAD => Some([0x81, 0xc0 | register(modrm)]),
        _ => None,
    }
}

/// Turns `call *slot` or `jmp *slot` into a direct one of the same length.
fn direct_branch(site: &Site, modrm: u8, relative: Howto) -> Option<Rewrite> {
    match register(modrm) {
        2 => Some(Rewrite::new(site.offset - 2, &[&[ADDRESS_SIZE, CALL]], 2, relative, -4)),
        4 => Some(Rewrite::new(site.offset - 2, &[&[JUMP], FIELD, &[NOP]], 1, relative, -4)),
        _ => None,
    }
}

/// Turns the `call *(%eax)` through a TLS descriptor into a two-byte no-op.
fn without_descriptor_call(site: &Site) -> Option<Rewrite> {
    let is_call = site.code.get(site.offset..)?.starts_with(&[INDIRECT, 0x10]);
    is_call.then(|| Rewrite::new(site.offset, &[&[0x66, NOP]], 0, Howto::NONE, 0))
}
