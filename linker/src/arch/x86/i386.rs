//! i386: its relocations, its PLT, and the code sequences that the psABI lets a linker shorten.
//! Having no PC-relative loads, position-independent code keeps the GOT's address in a register, and
//! the PLT of such output works only for callers that have it in `%ebx`.

use object::elf::*;

use super::{
    ADD_LOAD, ADDRESS_SIZE, CALL, INDIRECT, LEA, MOV_LOAD, NOP, direct_branch, has_no_base, immediate_form,
    without_descriptor_call,
};
use crate::arch::Base::{Got, Place, Zero};
use crate::arch::Field::{Byte, Word, WrappingHalf};
use crate::arch::Quantity::{
    Call, DescriptorCall, Entry, GotBase, ModuleOffset, NegatedThreadOffset, Size, Symbol, ThreadOffset,
};
use crate::arch::{
    Arch, Conventions, DynamicTypes, Field, Fixup, Howto, Operand, Plt, Quantity, Rewrite, Shortcut, Site,
    Slot, Stub, relocations,
};

pub struct I386 {
    pub has_ibt: bool,
    pub is_position_independent: bool,
}

// DWARF's numbers for these registers.
const ESP: u8 = 4;
const EIP: u8 = 8;

const LOCAL_EXEC: Howto = Howto::new(ThreadOffset, Zero, Word);
const INITIAL_EXEC: Howto = Howto::new(Entry(Slot::TlsOffset), Got, Word);

/// `mov %gs:0, %eax`
const LOAD_THREAD_POINTER: &[u8] = b"\x65\xa1\0\0\0\0";

impl Arch for I386 {
    fn relocation(&self, kind: RelocationType) -> Option<(&'static str, Howto)> {
        relocations! { kind;
            R_386_NONE => Quantity::None, Zero, Field::None;
            R_386_32 => Symbol, Zero, Word;
            R_386_16 => Symbol, Zero, WrappingHalf;
            R_386_8 => Symbol, Zero, Byte;
            R_386_PC32 => Symbol, Place, Word;
            R_386_PC16 => Symbol, Place, WrappingHalf;
            R_386_PC8 => Symbol, Place, Field::SignedByte;
            R_386_GOTOFF => Symbol, Got, Word;
            R_386_PLT32 => Call, Place, Word;
            R_386_SIZE32 => Size, Zero, Word;
            R_386_GOTPC => GotBase, Place, Word;
            R_386_GOT32 => Entry(Slot::Address), Got, Word;
            R_386_GOT32X => Entry(Slot::Address), Got, Word;
            R_386_TLS_GD => Entry(Slot::TlsPair), Got, Word;
            R_386_TLS_LDM => Entry(Slot::TlsModule), Got, Word;
            R_386_TLS_IE => Entry(Slot::TlsOffset), Zero, Word;
            R_386_TLS_GOTIE => Entry(Slot::TlsOffset), Got, Word;
            R_386_TLS_GOTDESC => Entry(Slot::TlsDescriptor), Got, Word;
            R_386_TLS_DESC_CALL => DescriptorCall, Zero, Field::None;
            R_386_TLS_LDO_32 => ModuleOffset, Zero, Word;
            R_386_TLS_LE => ThreadOffset, Zero, Word;
            R_386_TLS_LE_32 => NegatedThreadOffset, Zero, Word;
        }
    }

    fn conventions(&self) -> Conventions {
        let [header, entry, jump] = if self.is_position_independent { &FROM_EBX } else { &ABSOLUTE };
        let (entry, lazy_offset) = if self.has_ibt { (&IBT_ENTRY, Some(0)) } else { (entry, Some(6)) };
        Conventions {
            dynamic: DynamicTypes {
                absolute: R_386_32,
                pc_relative: Some(R_386_PC32),
                size: Some(R_386_SIZE32),
                relative: R_386_RELATIVE,
                irelative: R_386_IRELATIVE,
                got: R_386_GLOB_DAT,
                plt: R_386_JMP_SLOT,
                copy: R_386_COPY,
                tls_module: R_386_TLS_DTPMOD32,
                tls_offset: R_386_TLS_DTPOFF32,
                thread_offset: R_386_TLS_TPOFF,
                tls_descriptor: R_386_TLS_DESC,
            },
            control_block_size: None,
            descriptor_argument: 1,
            plt: Some(Plt {
                header,
                entry,
                lazy_offset,
                jump,
                is_split: self.has_ibt,
                descriptor_call: None,
                unwind: super::describe_plt_unwinding(ESP, EIP, self.has_ibt),
            }),
            lazy_irelative: true,
            plt_is_self_contained: false,
            // The longer ones need an i686.
            no_ops: &super::NO_OPS[..2],
            mode_bits: 0,
            veneer_spacing: None,
            glue: const { &super::glue(".rel.iplt") },
            unwind_index: None,
            header_flags: 0,
            counts_from_got_section: false,
            erratum_code_mark: None,
            foreign_code_mark: None,
        }
    }

    fn rewrite(&self, site: &Site, shortcut: Shortcut) -> Option<Rewrite> {
        let replace = |bytes: &[u8], howto| {
            Rewrite::new(site.offset - bytes.len(), &[bytes], bytes.len(), howto, site.addend)
        };
        match (site.kind, shortcut) {
            (R_386_GOT32 | R_386_GOT32X, _) => got_load(site, shortcut, self.is_position_independent),
            (_, Shortcut::None) => None,
            (R_386_TLS_GD, _) => general_dynamic(site, shortcut),
            (R_386_TLS_LDM, _) => local_dynamic(site),
            // `mov x, %eax` has a short form, and so has `mov $x, %eax`.
            (R_386_TLS_IE, _) if site.before()? == [0xa1] => Some(replace(&[0xb8], LOCAL_EXEC)),
            (R_386_TLS_IE | R_386_TLS_GOTIE, _) => {
                let [opcode, modrm] =
                    site.before().filter(|&[_, modrm]| has_no_base(modrm) || has_plain_base(modrm))?;
                Some(replace(&immediate_form(opcode, modrm)?, LOCAL_EXEC))
            }
            (R_386_TLS_GOTDESC, _) => match site.before()? {
                [LEA, modrm] if shortcut == Shortcut::LocalExec => {
                    Some(replace(&immediate_form(MOV_LOAD, modrm)?, LOCAL_EXEC))
                }
                [LEA, modrm] => Some(replace(&[MOV_LOAD, modrm], INITIAL_EXEC)),
                _ => None,
            },
            (R_386_TLS_DESC_CALL, _) => without_descriptor_call(site),
            _ => None,
        }
    }
}

/// Whether a ModRM byte means a register plus a 32-bit displacement.
fn has_plain_base(modrm: u8) -> bool {
    modrm & 0xc0 == 0x80 && modrm & 7 != 4
}

/// Without a base register, `x@GOT` is the slot's address and not its offset.
fn got_load(site: &Site, shortcut: Shortcut, is_position_independent: bool) -> Option<Rewrite> {
    let [opcode, modrm] = site.before().filter(|_| site.is_code)?;
    let is_absolute = has_no_base(modrm) && opcode != LEA;
    let base = if is_absolute { Zero } else { Got };
    let may_skip = shortcut == Shortcut::Direct && site.kind == R_386_GOT32X && site.addend == 0;
    let direct = match opcode {
        _ if is_absolute && is_position_independent => None,
        _ if !may_skip || !(is_absolute || has_plain_base(modrm)) => None,
        MOV_LOAD => Some(Rewrite::new(site.offset - 2, &[&[LEA]], 2, Howto::new(Symbol, base, Word), 0)),
        INDIRECT => direct_branch(site, modrm, Howto::new(Symbol, Place, Word)),
        _ => None,
    };
    let slot = Howto::new(Entry(Slot::Address), Zero, Word);
    direct.or_else(|| is_absolute.then(|| Rewrite::new(site.offset, &[], 0, slot, site.addend)))
}

/// Whether `code` starts with a six-byte call of `___tls_get_addr`.
fn is_long_call(code: &[u8]) -> bool {
    matches!(
        code,
        [INDIRECT, _, _, _, _, _, ..] | [ADDRESS_SIZE, CALL, _, _, _, _, ..] | [CALL, _, _, _, _, NOP, ..]
    )
}

/// Replaces a call of `___tls_get_addr` with the thread pointer plus an offset.
fn general_dynamic(site: &Site, shortcut: Shortcut) -> Option<Rewrite> {
    let (start, got_register) = match (site.before()?, site.after()) {
        // `lea x@tlsgd(,%ebx,1), %eax`
        ([0x04, sib], [CALL, _, _, _, _, ..]) => (site.offset.checked_sub(3)?, sib >> 3 & 7),
        ([LEA, modrm], code) if is_long_call(code) => (site.offset - 2, modrm & 7),
        _ => return None,
    };
    let (add, howto) = match shortcut {
        Shortcut::LocalExec => ([LEA, 0x80], LOCAL_EXEC),
        _ => ([ADD_LOAD, 0x80 | got_register], INITIAL_EXEC),
    };
    Some(Rewrite::new(start, &[LOAD_THREAD_POINTER, &add], 8, howto, site.addend).without_call())
}

fn local_dynamic(site: &Site) -> Option<Rewrite> {
    let padding: &[u8] = match (site.before()?, site.after()) {
        ([LEA, _], [CALL, _, _, _, _, ..]) => b"\x90\x8d\x74\x26\0",
        ([LEA, _], code) if is_long_call(code) => b"\x8d\xb6\0\0\0\0",
        _ => return None,
    };
    Some(Rewrite::new(site.offset - 2, &[LOAD_THREAD_POINTER, padding], 0, Howto::NONE, 0).without_call())
}

/// The three stubs that address the GOT, given the ModRM bytes of `push` and `jmp` and their base.
macro_rules! plt {
    ($push:literal, $jump:literal, $base:ident) => {
        [
            // `push GOT+4; jmp *GOT+8`
            Stub {
                code: &[0xff, $push, 0, 0, 0, 0, 0xff, $jump, 0, 0, 0, 0, 0, 0, 0, 0],
                fixups: &[
                    Fixup(2, Word, Operand::GotBase, 4, $base),
                    Fixup(8, Word, Operand::GotBase, 8, $base),
                ],
                marks: &[],
            },
            // `jmp *slot; push $relocation; jmp header`
            Stub {
                code: &[0xff, $jump, 0, 0, 0, 0, 0x68, 0, 0, 0, 0, 0xe9, 0, 0, 0, 0],
                fixups: &[
                    Fixup(2, Word, Operand::Target, 0, $base),
                    Fixup(7, Word, Operand::RelocationOffset, 0, Zero),
                    Fixup(12, Word, Operand::PltHeader, -4, Place),
                ],
                marks: &[],
            },
            // `endbr32; jmp *slot; nop`
            Stub {
                code: &[0xf3, 0x0f, 0x1e, 0xfb, 0xff, $jump, 0, 0, 0, 0, 0x66, 0x0f, 0x1f, 0x44, 0, 0],
                fixups: &[Fixup(6, Word, Operand::Target, 0, $base)],
                marks: &[],
            },
        ]
    };
}

static ABSOLUTE: [Stub; 3] = plt!(0x35, 0x25, Zero);
static FROM_EBX: [Stub; 3] = plt!(0xb3, 0xa3, Got);

/// `endbr32; push $relocation; jmp header; nop`
static IBT_ENTRY: Stub = Stub {
    code: b"\xf3\x0f\x1e\xfb\x68\0\0\0\0\xe9\0\0\0\0\x66\x90",
    fixups: &[
        Fixup(5, Word, Operand::RelocationOffset, 0, Zero),
        Fixup(10, Word, Operand::PltHeader, -4, Place),
    ],
    marks: &[],
};
