//! x86-64: its relocations, its PLT, and the code sequences that the psABI lets a linker shorten.

use object::elf::*;

use super::{
    ADD_LOAD, ADDRESS_SIZE, CALL, INDIRECT, LEA, MOV_LOAD, direct_branch, has_no_base, immediate_form,
    without_descriptor_call,
};
use crate::arch::Base::{Got, Place, Zero};
use crate::arch::Field::{Byte, Quad, Signed32, Unsigned32, WrappingHalf};
use crate::arch::Quantity::{Call, DescriptorCall, Entry, GotBase, ModuleOffset, Size, Symbol, ThreadOffset};
use crate::arch::{
    Arch, Conventions, DynamicTypes, Field, Fixup, Howto, Operand, Plt, Quantity, Rewrite, Shortcut, Site,
    Slot, Stub, relocations,
};

pub struct X86_64 {
    pub has_ibt: bool,
}

// DWARF's numbers for these registers.
const RSP: u8 = 7;
const RIP: u8 = 16;

const REX2: u8 = 0xd5;
const EVEX: u8 = 0x62;
const ADD_STORE: u8 = 0x01;
/// A segment prefix, which only pads in 64-bit code.
const CS: u8 = 0x2e;

const RELATIVE: Howto = Howto::new(Symbol, Place, Signed32);
const LOCAL_EXEC: Howto = Howto::new(ThreadOffset, Zero, Signed32);
const INITIAL_EXEC: Howto = Howto::new(Entry(Slot::TlsOffset), Place, Signed32);

/// `mov %fs:0, %rax`
const LOAD_THREAD_POINTER: &[u8] = b"\x64\x48\x8b\x04\x25\0\0\0\0";
/// `lea x(%rip), %rdi`
const LOAD_ARGUMENT: [u8; 3] = [0x48, LEA, 0x3d];

impl Arch for X86_64 {
    fn relocation(&self, kind: RelocationType) -> Option<(&'static str, Howto)> {
        relocations! { kind;
            R_X86_64_NONE => Quantity::None, Zero, Field::None;
            R_X86_64_64 => Symbol, Zero, Quad;
            R_X86_64_32 => Symbol, Zero, Unsigned32;
            R_X86_64_32S => Symbol, Zero, Signed32;
            R_X86_64_16 => Symbol, Zero, WrappingHalf;
            R_X86_64_8 => Symbol, Zero, Byte;
            R_X86_64_PC64 => Symbol, Place, Quad;
            R_X86_64_PC32 => Symbol, Place, Signed32;
            R_X86_64_PC16 => Symbol, Place, WrappingHalf;
            R_X86_64_PC8 => Symbol, Place, Field::SignedByte;
            R_X86_64_GOTOFF64 => Symbol, Got, Quad;
            R_X86_64_PLT32 => Call, Place, Signed32;
            R_X86_64_PLTOFF64 => Call, Got, Quad;
            R_X86_64_SIZE32 => Size, Zero, Unsigned32;
            R_X86_64_SIZE64 => Size, Zero, Quad;
            R_X86_64_GOTPC32 => GotBase, Place, Signed32;
            R_X86_64_GOTPC64 => GotBase, Place, Quad;
            R_X86_64_GOT32 => Entry(Slot::Address), Got, Signed32;
            R_X86_64_GOT64 => Entry(Slot::Address), Got, Quad;
            R_X86_64_GOTPLT64 => Entry(Slot::Address), Got, Quad;
            R_X86_64_GOTPCREL => Entry(Slot::Address), Place, Signed32;
            R_X86_64_GOTPCRELX => Entry(Slot::Address), Place, Signed32;
            R_X86_64_REX_GOTPCRELX => Entry(Slot::Address), Place, Signed32;
            R_X86_64_GOTPCREL64 => Entry(Slot::Address), Place, Quad;
            R_X86_64_TLSGD => Entry(Slot::TlsPair), Place, Signed32;
            R_X86_64_TLSLD => Entry(Slot::TlsModule), Place, Signed32;
            R_X86_64_GOTTPOFF => Entry(Slot::TlsOffset), Place, Signed32;
            R_X86_64_GOTPC32_TLSDESC => Entry(Slot::TlsDescriptor), Place, Signed32;
            R_X86_64_CODE_4_GOTPCRELX => Entry(Slot::Address), Place, Signed32;
            R_X86_64_CODE_5_GOTPCRELX => Entry(Slot::Address), Place, Signed32;
            R_X86_64_CODE_6_GOTPCRELX => Entry(Slot::Address), Place, Signed32;
            R_X86_64_CODE_4_GOTTPOFF => Entry(Slot::TlsOffset), Place, Signed32;
            R_X86_64_CODE_5_GOTTPOFF => Entry(Slot::TlsOffset), Place, Signed32;
            R_X86_64_CODE_6_GOTTPOFF => Entry(Slot::TlsOffset), Place, Signed32;
            R_X86_64_CODE_4_GOTPC32_TLSDESC => Entry(Slot::TlsDescriptor), Place, Signed32;
            R_X86_64_CODE_5_GOTPC32_TLSDESC => Entry(Slot::TlsDescriptor), Place, Signed32;
            R_X86_64_CODE_6_GOTPC32_TLSDESC => Entry(Slot::TlsDescriptor), Place, Signed32;
            R_X86_64_TLSDESC_CALL => DescriptorCall, Zero, Field::None;
            R_X86_64_DTPOFF32 => ModuleOffset, Zero, Signed32;
            R_X86_64_DTPOFF64 => ModuleOffset, Zero, Quad;
            R_X86_64_TPOFF32 => ThreadOffset, Zero, Signed32;
            R_X86_64_TPOFF64 => ThreadOffset, Zero, Quad;
        }
    }

    fn conventions(&self) -> Conventions {
        let (entry, lazy_offset) = if self.has_ibt { (&IBT_ENTRY, Some(0)) } else { (&PLT_ENTRY, Some(6)) };
        Conventions {
            dynamic: DynamicTypes {
                absolute: R_X86_64_64,
                pc_relative: None,
                size: Some(R_X86_64_SIZE64),
                relative: R_X86_64_RELATIVE,
                irelative: R_X86_64_IRELATIVE,
                got: R_X86_64_GLOB_DAT,
                plt: R_X86_64_JUMP_SLOT,
                copy: R_X86_64_COPY,
                tls_module: R_X86_64_DTPMOD64,
                tls_offset: R_X86_64_DTPOFF64,
                thread_offset: R_X86_64_TPOFF64,
                tls_descriptor: R_X86_64_TLSDESC,
            },
            control_block_size: None,
            descriptor_argument: 1,
            plt: Some(Plt {
                header: &PLT_HEADER,
                entry,
                lazy_offset,
                jump: &JUMP,
                is_split: self.has_ibt,
                descriptor_call: None,
                unwind: super::describe_plt_unwinding(RSP, RIP, self.has_ibt),
            }),
            lazy_irelative: true,
            plt_is_self_contained: true,
            no_ops: super::NO_OPS,
            mode_bits: 0,
            veneer_spacing: None,
            glue: const { &super::glue(".rela.iplt") },
            unwind_index: None,
            header_flags: 0,
            counts_from_got_section: false,
            erratum_code_mark: None,
            foreign_code_mark: None,
        }
    }

    fn rewrite(&self, site: &Site, shortcut: Shortcut) -> Option<Rewrite> {
        match (site.kind, shortcut) {
            (_, Shortcut::None) => None,
            (R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX, _) => without_got(site),
            (R_X86_64_TLSGD, _) => general_dynamic(site, shortcut),
            (R_X86_64_TLSLD, _) => local_dynamic(site),
            (R_X86_64_CODE_4_GOTPCRELX, _) if matches!(site.before()?, [REX2, ..0x80, _, _]) => {
                without_got(site)
            }
            (R_X86_64_CODE_5_GOTPCRELX | R_X86_64_CODE_6_GOTPCRELX, _) if site.addend == -4 => {
                let (prefix, modrm) = convert_movrs_prefix(site)?;
                Some(Rewrite::new(
                    site.offset - 2 - prefix.len(),
                    &[&prefix, &[LEA, modrm]],
                    prefix.len() + 2,
                    RELATIVE,
                    -4,
                ))
            }
            (R_X86_64_GOTTPOFF | R_X86_64_CODE_4_GOTTPOFF, _) => {
                load_as_immediate(site, site.before::<2>()?[0])
            }
            (R_X86_64_CODE_5_GOTTPOFF | R_X86_64_CODE_6_GOTTPOFF, _) => {
                relax_movrs_to_immediate(site).or_else(|| relax_evex_add_to_immediate(site))
            }
            (R_X86_64_GOTPC32_TLSDESC | R_X86_64_CODE_4_GOTPC32_TLSDESC, _)
                if site.before::<2>()?[0] != LEA =>
            {
                None
            }
            (R_X86_64_GOTPC32_TLSDESC | R_X86_64_CODE_4_GOTPC32_TLSDESC, Shortcut::LocalExec) => {
                load_as_immediate(site, MOV_LOAD)
            }
            (R_X86_64_GOTPC32_TLSDESC | R_X86_64_CODE_4_GOTPC32_TLSDESC, _) => {
                Some(Rewrite::new(site.offset - 2, &[&[MOV_LOAD]], 2, INITIAL_EXEC, site.addend))
            }
            (R_X86_64_TLSDESC_CALL, _) => without_descriptor_call(site),
            _ => None,
        }
    }
}

fn without_got(site: &Site) -> Option<Rewrite> {
    match site.before().filter(|&[_, modrm]| site.is_code && site.addend == -4 && has_no_base(modrm))? {
        [MOV_LOAD, _] => Some(Rewrite::new(site.offset - 2, &[&[LEA]], 2, RELATIVE, -4)),
        [INDIRECT, modrm] if site.kind == R_X86_64_GOTPCRELX => direct_branch(site, modrm, RELATIVE),
        _ => None,
    }
}

/// The large model's `movabs $__tls_get_addr@pltoff, %rax; add %reg, %rax; call *%rax`.
fn is_far_call(code: &[u8]) -> bool {
    matches!(code, [0x48, 0xb8, _, _, _, _, _, _, _, _, 0x48 | 0x4c, 0x01, _, INDIRECT, 0xd0, ..])
}

/// Replaces a call of `__tls_get_addr` with the thread pointer plus an offset.
fn general_dynamic(site: &Site, shortcut: Shortcut) -> Option<Rewrite> {
    let (start, padding): (_, &[u8]) = match site.after() {
        _ if site.before()? != LOAD_ARGUMENT => return None,
        [0x66, 0x66, 0x48, CALL, _, _, _, _, ..]
        | [0x66, 0x48, INDIRECT, 0x15, _, _, _, _, ..]
        | [0x66, 0x48, ADDRESS_SIZE, CALL, _, _, _, _, ..] => (site.offset.checked_sub(4)?, b""),
        code if is_far_call(code) => (site.offset - 3, b"\x66\x0f\x1f\x44\0\0"),
        _ => return None,
    };
    let (add, howto, addend) = match shortcut {
        Shortcut::LocalExec => ([0x48, LEA, 0x80], LOCAL_EXEC, site.addend.wrapping_add(4)),
        _ => ([0x48, ADD_LOAD, 0x05], INITIAL_EXEC, site.addend),
    };
    Some(
        Rewrite::new(start, &[LOAD_THREAD_POINTER, &add, super::FIELD, padding], 12, howto, addend)
            .without_call(),
    )
}

fn local_dynamic(site: &Site) -> Option<Rewrite> {
    let padding: &[u8] = match site.after() {
        _ if site.before()? != LOAD_ARGUMENT => return None,
        [CALL, _, _, _, _, ..] => b"\x0f\x1f\0",
        [INDIRECT, 0x15, _, _, _, _, ..] | [ADDRESS_SIZE, CALL, _, _, _, _, ..] => b"\x0f\x1f\x40\0",
        code if is_far_call(code) => b"\x0f\x1f\x44\0\0\x0f\x1f\x84\0\0\0\0\0",
        _ => return None,
    };
    Some(Rewrite::new(site.offset - 3, &[LOAD_THREAD_POINTER, padding], 0, Howto::NONE, 0).without_call())
}

/// Gives `opcode` the thread offset as an immediate in place of `x(%rip)`.
fn load_as_immediate(site: &Site, opcode: u8) -> Option<Rewrite> {
    let [prefix, _, modrm] = site.before()?;
    let is_known = match site.kind {
        R_X86_64_CODE_4_GOTTPOFF | R_X86_64_CODE_4_GOTPC32_TLSDESC => {
            matches!(site.before()?, [REX2, ..0x80, _, _])
        }
        _ => matches!(prefix, 0x48 | 0x4c),
    };
    if !is_known || !has_no_base(modrm) {
        return None;
    }
    let is_rex2 = !matches!(site.kind, R_X86_64_GOTTPOFF | R_X86_64_GOTPC32_TLSDESC);
    Some(rewrite_as_local_exec(site, &[move_register_bits(prefix, is_rex2)], immediate_form(opcode, modrm)?))
}

/// Replaces the instruction from the end of its prefix on. `opcode` includes the ModRM byte.
fn rewrite_as_local_exec(site: &Site, prefix: &[u8], opcode: [u8; 2]) -> Rewrite {
    let length = prefix.len() + opcode.len();
    Rewrite::new(site.offset - length, &[prefix, &opcode], length, LOCAL_EXEC, site.addend.wrapping_add(4))
}

/// A register that moves from ModRM's reg field to its r/m field takes its high bits from the prefix's R bits to its B bits.
fn move_register_bits(prefix: u8, is_rex2: bool) -> u8 {
    let r_bits = if is_rex2 { 0x44 } else { 0x04 };
    prefix & !(r_bits | r_bits >> 2) | (prefix & r_bits) >> 2
}

/// For `movrs x(%rip), %reg`: prefixes of the same length that give a plain `mov` the same register, and the ModRM byte.
fn convert_movrs_prefix(site: &Site) -> Option<(Vec<u8>, u8)> {
    let [modrm] = site.before()?;
    if !site.is_code || !has_no_base(modrm) {
        return None;
    }
    if matches!(site.kind, R_X86_64_CODE_5_GOTPCRELX | R_X86_64_CODE_5_GOTTPOFF) {
        let [rex @ 0x40..=0x4f, 0x0f, 0x38, MOV_LOAD, _] = site.before()? else { return None };
        return Some((vec![CS, CS, rex], modrm));
    }
    let [EVEX, first, 0xfc, 0x08, MOV_LOAD, _] = site.before()? else { return None };
    // EVEX stores R3 inverted in bit 7, and R4 inverted in bit 4.
    let payload = 0x08 | (!first & 0x80) >> 5 | (!first & 0x10) << 2;
    (first & 7 == 4).then(|| (vec![CS, CS, REX2, payload], modrm))
}

fn relax_movrs_to_immediate(site: &Site) -> Option<Rewrite> {
    let (mut prefix, modrm) = convert_movrs_prefix(site)?;
    let last = prefix.last_mut()?;
    *last = move_register_bits(*last, site.kind == R_X86_64_CODE_6_GOTTPOFF);
    Some(rewrite_as_local_exec(site, &prefix, immediate_form(MOV_LOAD, modrm)?))
}

/// For APX's `add` with a separate destination, or without flags.
fn relax_evex_add_to_immediate(site: &Site) -> Option<Rewrite> {
    const NEW_DESTINATION: u8 = 0x10;
    let [EVEX, first, second, third, opcode, modrm] = site.before()? else { return None };
    let reads_memory = opcode == ADD_LOAD || (opcode == ADD_STORE && third & NEW_DESTINATION != 0);
    if first & 7 != 4 || !reads_memory || !has_no_base(modrm) {
        return None;
    }
    // R3 (bit 7) becomes B3 (bit 5), both inverted. R4 (bit 4) is inverted, and B4 (bit 3) is not.
    let first = first & 0x47 | 0x90 | (first & 0x80) >> 2 | (!first & 0x10) >> 1;
    Some(rewrite_as_local_exec(site, &[first, second, third], immediate_form(ADD_LOAD, modrm)?))
}

/// `push GOT+8(%rip); jmp *GOT+16(%rip); nop`
static PLT_HEADER: Stub = Stub {
    code: b"\xff\x35\0\0\0\0\xff\x25\0\0\0\0\x0f\x1f\x40\0",
    fixups: &[
        Fixup(2, Signed32, Operand::GotBase, 8 - 4, Place),
        Fixup(8, Signed32, Operand::GotBase, 16 - 4, Place),
    ],
    marks: &[],
};

/// `jmp *slot(%rip); push $index; jmp header`
static PLT_ENTRY: Stub = Stub {
    code: b"\xff\x25\0\0\0\0\x68\0\0\0\0\xe9\0\0\0\0",
    fixups: &[
        Fixup(2, Signed32, Operand::Target, -4, Place),
        Fixup(7, Signed32, Operand::Index, 0, Zero),
        Fixup(12, Signed32, Operand::PltHeader, -4, Place),
    ],
    marks: &[],
};

/// `endbr64; push $index; jmp header; nop`
static IBT_ENTRY: Stub = Stub {
    code: b"\xf3\x0f\x1e\xfa\x68\0\0\0\0\xe9\0\0\0\0\x66\x90",
    fixups: &[
        Fixup(5, Signed32, Operand::Index, 0, Zero),
        Fixup(10, Signed32, Operand::PltHeader, -4, Place),
    ],
    marks: &[],
};

/// `endbr64; jmp *slot(%rip); nop`
static JUMP: Stub = Stub {
    code: b"\xf3\x0f\x1e\xfa\xff\x25\0\0\0\0\x66\x0f\x1f\x44\0\0",
    fixups: &[Fixup(6, Signed32, Operand::Target, -4, Place)],
    marks: &[],
};
