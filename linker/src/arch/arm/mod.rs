//! 32-bit ARM, after "ELF for the Arm Architecture". A function's address has bit 0 set if it is Thumb code.

mod attributes;
mod cortex_a8;
mod encoding;
mod stubs;

use attributes::{Attributes, Features};
pub use encoding::Encoding;
use encoding::{Exchange, Group};
use object::elf::*;
use rcc_elf::words;

use super::Base::{Got, Place, Zero};
use super::Field::{Byte, Half, Word};
use super::Quantity::{Call, DescriptorCall, Entry, GotBase, ModuleOffset, Symbol, ThreadOffset};
use super::{
    Arch, Branch, Conventions, DynamicTypes, ErratumPatch, Field, Glue, Howto, IndexEdit, Plt, Quantity,
    Rewrite, Shortcut, Site, Slot, UnwindIndex, Veneer, relocations,
};
use crate::diagnostic::Log;
use crate::input::Object;
use crate::options::{ArmOptions, Options, Target2};
use crate::target::Emulation;

// The `object` crate has these under older names, or not at all.
const R_ARM_LDR_PC_G0: RelocationType = R_ARM_PC13;
const R_ARM_THM_CALL: RelocationType = R_ARM_THM_PC22;
const R_ARM_GOTOFF32: RelocationType = R_ARM_GOTOFF;
const R_ARM_BASE_PREL: RelocationType = R_ARM_GOTPC;
const R_ARM_GOT_BREL: RelocationType = R_ARM_GOT32;
const R_ARM_THM_JUMP11: RelocationType = R_ARM_THM_PC11;
const R_ARM_THM_JUMP8: RelocationType = R_ARM_THM_PC9;
const R_ARM_THM_ALU_ABS_G0_NC: RelocationType = RelocationType(132);
const R_ARM_THM_ALU_ABS_G1_NC: RelocationType = RelocationType(133);
const R_ARM_THM_ALU_ABS_G2_NC: RelocationType = RelocationType(134);
const R_ARM_THM_ALU_ABS_G3_NC: RelocationType = RelocationType(135);

/// The second word of an index entry for code that cannot be unwound.
const CANNOT_UNWIND: u32 = 1;

/// A conditional Thumb branch, the shortest that takes a veneer, reaches 1 MiB. The rest is room for veneers.
const VENEER_SPACING: u64 = 0xe_0000;

pub struct Arm {
    options: ArmOptions,
    target2: Target2,
    features: Features,
    header_flags: u32,
    attributes: Vec<u8>,
}

impl Arm {
    pub fn new<'a>(
        emulation: Emulation,
        objects: impl Iterator<Item = &'a Object<'a>>,
        options: &Options,
        log: &Log,
    ) -> Self {
        let attributes = Attributes::merge(objects, options, log);
        let usual = if emulation == Emulation::ArmLinux { Target2::GotRelative } else { Target2::Relative };
        let mut features = attributes.features();
        // An ARM1176 may mispredict a `blx` with an immediate.
        features.has_blx &= options.arm.no_fix_arm1176 || !features.may_run_on_arm1176;
        features.has_blx |= options.arm.use_blx;
        Self {
            options: options.arm.clone(),
            target2: options.arm.target2.unwrap_or(usual),
            features,
            header_flags: attributes.header_flags(options),
            attributes: attributes.encode(),
        }
    }
}

impl Arch for Arm {
    fn relocation(&self, kind: RelocationType) -> Option<(&'static str, Howto)> {
        use Encoding as E;
        use Field::Arm;
        let exchange = match self.features {
            Features { is_thumb_only: true, .. } => Exchange::Never,
            Features { has_blx: true, .. } => Exchange::Blx,
            _ => Exchange::Veneer,
        };
        let branch = Arm(E::Branch(exchange));
        let thumb_call = Arm(E::ThumbBranch { exchange, is_long: self.features.has_long_bl });
        let (target2, target2_base) = match self.target2 {
            Target2::Absolute => (Symbol, Zero),
            Target2::Relative => (Symbol, Place),
            Target2::GotRelative => (Entry(Slot::Address), Place),
        };
        relocations! { kind;
            R_ARM_NONE => Quantity::None, Zero, Field::None;
            R_ARM_GNU_VTENTRY => Quantity::None, Zero, Field::None;
            R_ARM_GNU_VTINHERIT => Quantity::None, Zero, Field::None;
            R_ARM_V4BX => Quantity::None, Zero, if self.options.fix_v4bx { Arm(E::BxAsMove) } else { Field::None };
            R_ARM_ABS32 => Symbol, Zero, Word;
            R_ARM_ABS16 => Symbol, Zero, Half;
            R_ARM_ABS8 => Symbol, Zero, Byte;
            R_ARM_REL32 => Symbol, Place, Word;
            R_ARM_TARGET1 => Symbol, if self.options.target1_relative { Place } else { Zero }, Word;
            R_ARM_TARGET2 => target2, target2_base, Word;
            R_ARM_PREL31 => Call, Place, Arm(E::Prel31);
            R_ARM_PC24 => Call, Place, branch;
            R_ARM_PLT32 => Call, Place, branch;
            R_ARM_CALL => Call, Place, branch;
            R_ARM_JUMP24 => Call, Place, branch;
            R_ARM_THM_CALL => Call, Place, thumb_call;
            R_ARM_THM_JUMP24 => Call, Place, Arm(E::ThumbBranch { exchange, is_long: true });
            R_ARM_THM_JUMP19 => Call, Place, Arm(E::ThumbConditional(exchange));
            R_ARM_THM_JUMP11 => Call, Place, Arm(E::ThumbShortBranch(11));
            R_ARM_THM_JUMP8 => Call, Place, Arm(E::ThumbShortBranch(8));
            R_ARM_THM_JUMP6 => Symbol, Place, Arm(E::ThumbCompareBranch);
            R_ARM_MOVW_ABS_NC => Symbol, Zero, Arm(E::Move { is_top: false });
            R_ARM_MOVT_ABS => Symbol, Zero, Arm(E::Move { is_top: true });
            R_ARM_MOVW_PREL_NC => Symbol, Place, Arm(E::Move { is_top: false });
            R_ARM_MOVT_PREL => Symbol, Place, Arm(E::Move { is_top: true });
            R_ARM_THM_MOVW_ABS_NC => Symbol, Zero, Arm(E::ThumbMove { is_top: false });
            R_ARM_THM_MOVT_ABS => Symbol, Zero, Arm(E::ThumbMove { is_top: true });
            R_ARM_THM_MOVW_PREL_NC => Symbol, Place, Arm(E::ThumbMove { is_top: false });
            R_ARM_THM_MOVT_PREL => Symbol, Place, Arm(E::ThumbMove { is_top: true });
            R_ARM_THM_ALU_ABS_G0_NC => Symbol, Zero, Arm(E::ThumbByte(0));
            R_ARM_THM_ALU_ABS_G1_NC => Symbol, Zero, Arm(E::ThumbByte(1));
            R_ARM_THM_ALU_ABS_G2_NC => Symbol, Zero, Arm(E::ThumbByte(2));
            R_ARM_THM_ALU_ABS_G3_NC => Symbol, Zero, Arm(E::ThumbByte(3));
            R_ARM_THM_PC8 => Symbol, Place, Arm(E::ThumbShortLoad);
            R_ARM_THM_PC12 => Symbol, Place, Arm(E::ThumbLoad);
            R_ARM_THM_ALU_PREL_11_0 => Symbol, Place, Arm(E::ThumbAddress);
            R_ARM_ABS12 => Symbol, Zero, Arm(E::Group(Group::Load, 0));
            R_ARM_ALU_PC_G0_NC => Symbol, Place, Arm(E::Group(Group::PartialAdd, 0));
            R_ARM_ALU_PC_G1_NC => Symbol, Place, Arm(E::Group(Group::PartialAdd, 1));
            R_ARM_ALU_PC_G0 => Symbol, Place, Arm(E::Group(Group::Add, 0));
            R_ARM_ALU_PC_G1 => Symbol, Place, Arm(E::Group(Group::Add, 1));
            R_ARM_ALU_PC_G2 => Symbol, Place, Arm(E::Group(Group::Add, 2));
            R_ARM_LDR_PC_G0 => Symbol, Place, Arm(E::Group(Group::Load, 0));
            R_ARM_LDR_PC_G1 => Symbol, Place, Arm(E::Group(Group::Load, 1));
            R_ARM_LDR_PC_G2 => Symbol, Place, Arm(E::Group(Group::Load, 2));
            R_ARM_LDRS_PC_G0 => Symbol, Place, Arm(E::Group(Group::LoadHalf, 0));
            R_ARM_LDRS_PC_G1 => Symbol, Place, Arm(E::Group(Group::LoadHalf, 1));
            R_ARM_LDRS_PC_G2 => Symbol, Place, Arm(E::Group(Group::LoadHalf, 2));
            R_ARM_LDC_PC_G0 => Symbol, Place, Arm(E::Group(Group::LoadCoprocessor, 0));
            R_ARM_LDC_PC_G1 => Symbol, Place, Arm(E::Group(Group::LoadCoprocessor, 1));
            R_ARM_LDC_PC_G2 => Symbol, Place, Arm(E::Group(Group::LoadCoprocessor, 2));
            R_ARM_GOTOFF32 => Symbol, Got, Word;
            R_ARM_BASE_PREL => GotBase, Place, Word;
            R_ARM_BASE_ABS => GotBase, Zero, Word;
            R_ARM_GOT_BREL => Entry(Slot::Address), Got, Word;
            R_ARM_GOT_PREL => Entry(Slot::Address), Place, Word;
            R_ARM_GOT_ABS => Entry(Slot::Address), Zero, Word;
            R_ARM_TLS_GD32 => Entry(Slot::TlsPair), Place, Word;
            R_ARM_TLS_LDM32 => Entry(Slot::TlsModule), Place, Word;
            R_ARM_TLS_IE32 => Entry(Slot::TlsOffset), Place, Word;
            R_ARM_TLS_GOTDESC => Entry(Slot::TlsDescriptor), Place, Word;
            R_ARM_TLS_CALL => DescriptorCall, Place, branch;
            R_ARM_THM_TLS_CALL => DescriptorCall, Place, thumb_call;
            R_ARM_TLS_LDO32 => ModuleOffset, Zero, Word;
            R_ARM_TLS_LE32 => ThreadOffset, Zero, Word;
        }
    }

    fn conventions(&self) -> Conventions {
        let plt = Plt {
            header: &stubs::PLT_HEADER,
            entry: &stubs::PLT_ENTRY,
            lazy_offset: None,
            jump: &stubs::PLT_ENTRY,
            is_split: false,
            descriptor_call: Some(&stubs::DESCRIPTOR_CALL),
            unwind: None,
        };
        Conventions {
            dynamic: DynamicTypes {
                absolute: R_ARM_ABS32,
                pc_relative: None,
                size: None,
                relative: R_ARM_RELATIVE,
                irelative: R_ARM_IRELATIVE,
                got: R_ARM_GLOB_DAT,
                plt: R_ARM_JUMP_SLOT,
                copy: R_ARM_COPY,
                tls_module: R_ARM_TLS_DTPMOD32,
                tls_offset: R_ARM_TLS_DTPOFF32,
                thread_offset: R_ARM_TLS_TPOFF32,
                tls_descriptor: R_ARM_TLS_DESC,
            },
            control_block_size: Some(8),
            descriptor_argument: 0,
            plt: (!self.features.is_thumb_only).then_some(plt),
            lazy_irelative: false,
            plt_is_self_contained: true,
            no_ops: &[],
            mode_bits: 1,
            veneer_spacing: Some(self.options.veneer_spacing.unwrap_or(VENEER_SPACING)),
            counts_from_got_section: true,
            erratum_code_mark: self
                .options
                .fix_cortex_a8
                .unwrap_or(self.features.may_run_on_cortex_a8)
                .then_some("$t"),
            foreign_code_mark: self.features.is_thumb_only.then_some("$a"),
            glue: &[Glue { name: ".v4_bx", is_code: true, kind: object::elf::SHT_NULL, objects_before: 0 }],
            unwind_index: Some(UnwindIndex {
                section_name: ".ARM.exidx",
                section_type: SHT_ARM_EXIDX,
                segment_type: PT_ARM_EXIDX,
                entry_size: 8,
                stop: &stubs::CANNOT_UNWIND_ENTRY,
            }),
            header_flags: self.header_flags,
        }
    }

    /// Only descriptor sequences can change: `ldr r0, literal; call: bl x(tlscall)`. The literal's addend is
    /// its distance from `call`, plus 1 in Thumb code.
    fn rewrite(&self, site: &Site, shortcut: Shortcut) -> Option<Rewrite> {
        let literal = |quantity, base, addend| {
            Some(Rewrite::new(site.offset, &[], 0, Howto::new(quantity, base, Word), addend))
        };
        let code = |bytes: &[u8]| Some(Rewrite::new(site.offset, &[bytes], 0, Howto::NONE, 0));
        let is_thumb = site.addend & 1 != 0;
        match (site.kind, shortcut) {
            (R_ARM_TLS_GOTDESC, Shortcut::LocalExec) => literal(ThreadOffset, Zero, 0),
            // The literal is added to the PC, or else to the return address.
            (R_ARM_TLS_GOTDESC, Shortcut::InitialExec) => {
                literal(Entry(Slot::TlsOffset), Place, site.addend - if is_thumb { 5 } else { 8 })
            }
            (R_ARM_TLS_GOTDESC, _) => {
                literal(Entry(Slot::TlsDescriptor), Place, site.addend - if is_thumb { 6 } else { 4 })
            }
            (R_ARM_TLS_CALL, Shortcut::LocalExec) => code(&encoding::NOP.to_le_bytes()),
            (R_ARM_THM_TLS_CALL, Shortcut::LocalExec) => code(&encoding::THUMB_NOPS.to_le_bytes()),
            // `ldr r0, [pc, r0]`, and `add r0, pc; ldr r0, [r0]`
            (R_ARM_TLS_CALL, Shortcut::InitialExec) => code(&0xe79f_0000_u32.to_le_bytes()),
            (R_ARM_THM_TLS_CALL, Shortcut::InitialExec) => code(&0x6800_4478_u32.to_le_bytes()),
            (R_ARM_TLS_CALL | R_ARM_THM_TLS_CALL, _) => {
                let addend = if site.kind == R_ARM_TLS_CALL { -8 } else { -4 };
                Some(Rewrite::new(site.offset, &[], 0, self.relocation(site.kind)?.1, addend))
            }
            _ => None,
        }
    }

    fn veneer(&self, branch: &Branch) -> Option<Veneer> {
        stubs::veneer(branch, self.features, self.options.pic_veneers)
    }

    fn is_erratum_candidate(
        &self,
        code: &[u8],
        offset: usize,
        find_code_start: &dyn Fn() -> Option<usize>,
    ) -> bool {
        cortex_a8::find_branch(code, offset, find_code_start).is_some()
    }

    fn encode_erratum_patch(&self, branch: [u8; 4], address: u64, stub_address: u64) -> Option<ErratumPatch> {
        cortex_a8::encode_patch(branch, address, stub_address)
    }

    fn attributes(&self) -> &[u8] {
        &self.attributes
    }

    /// An entry covers all code up to the next one. So code without one needs a stop before it,
    /// and an entry that says the same as the one before it can go.
    fn edit_unwind_index(&self, code: &[Option<&[u8]>]) -> Vec<IndexEdit> {
        let mut edits = vec![IndexEdit::default(); code.len()];
        let (mut last_action, mut last_table) = (CANNOT_UNWIND, None::<usize>);
        for (position, table) in code.iter().chain([&None]).enumerate() {
            // The first word is how far into the code the first entry starts.
            if table.is_none_or(|table| words(table).next() != Some(0)) {
                if let Some(last) = last_table.filter(|_| last_action != CANNOT_UNWIND) {
                    edits[last].ends_with_stop = true;
                }
                last_action = CANNOT_UNWIND;
            }
            let Some(table) = table else { continue };
            for (entry, action) in words(table).skip(1).step_by(2).enumerate() {
                let is_inline = action >> 31 != 0 && !self.options.keep_duplicate_unwind_entries;
                let is_first = entry == 0 && last_table.is_none();
                if is_first || action != last_action || !(is_inline || action == CANNOT_UNWIND) {
                    edits[position].kept_entries.push(entry as u32);
                }
                last_action = action;
            }
            last_table = Some(position);
        }
        edits
    }
}
