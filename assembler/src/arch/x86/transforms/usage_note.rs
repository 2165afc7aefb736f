//! `-mx86-used-note`: the psABI's properties that record which ISA levels and register sets the code uses.

use object::elf;
use rcc_elf::SectionFlags;

use super::super::Abi;
use super::super::instruction::Instruction;
use super::super::settings::Settings;
use super::super::table::features::FEATURES;
use super::super::table::form::{Class, Form, Scheme};
use super::is_listed;
use crate::unit::{Attributes, Fill, SectionKey, Unit};

const NT_GNU_PROPERTY_TYPE_0: i64 = 5;
const ISA_1_USED: i64 = 0xc001_0002;
const FEATURE_2_USED: i64 = 0xc001_0001;

/// The features of the levels from the baseline to x86-64-v3, which are bits 0 to 2 of `ISA_1_USED`.
const ISA_LEVELS: [&str; 3] = [
    "cmov 687 fxsr mmx sse sse2 syscall MmxExtensions",
    "sse3 ssse3 sse4.1 sse4.2 popcnt cx16",
    "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave xsaveopt xsavec xsaves",
];
const ISA_BASELINE: u32 = 1;
const ISA_V2: u32 = 1 << 1;
const ISA_V3: u32 = 1 << 2;
const ISA_V4: u32 = 1 << 3;

const FEATURE_X86: u32 = 1;

/// The bits of the two properties.
#[derive(Default)]
pub struct UsedFeatures {
    isa_levels: u32,
    features: u32,
}

impl UsedFeatures {
    pub fn record_instruction(&mut self, settings: &Settings, form: &Form, instruction: &Instruction) {
        let operation = form.get_operation();
        let needs_any = |names: &str| {
            form.features.iter().any(|feature| is_listed(names, FEATURES[usize::from(feature.0)].0))
        };
        let has_class = |class| instruction.list_all_registers().any(|register| register.class == class);
        let is_vector_operation = operation.starts_with('v') && form.scheme != Scheme::Legacy;
        let isa_level = match form.scheme {
            _ if needs_any("avx512er avx512pf avx512_4fmaps avx512_4vnniw") => 0,
            Scheme::Evex => ISA_V4,
            Scheme::Vex if operation.starts_with('k') => ISA_V4,
            Scheme::Vex if is_vector_operation && !needs_any("fma4 xop") => ISA_V3,
            _ if settings.is_64() && matches!(operation, "lahf" | "sahf") => ISA_V2,
            // `tzcnt` is `rep bsf`, which every processor runs.
            _ if operation == "tzcnt" => 0,
            _ => ISA_LEVELS.iter().position(|names| needs_any(names)).map_or(0, |level| 1 << level),
        };
        let is_baseline_vector =
            form.scheme != Scheme::Legacy || has_class(Class::Xmm) || needs_any("kl widekl");
        self.isa_levels |= isa_level;
        if settings.abi == Abi::X86_64 || isa_level != 0 || is_baseline_vector {
            self.isa_levels |= ISA_BASELINE;
        }

        let uses_zmm = is_vector_operation && form.scheme == Scheme::Evex || has_class(Class::Zmm);
        let uses_ymm =
            uses_zmm || is_vector_operation && form.scheme != Scheme::Xop && !operation.ends_with("mxcsr");
        let feature_bits = [
            true,
            needs_any("8087 287 387 687 Fisttp") && form.opcode != 0x9b,
            has_class(Class::Mmx) || operation.ends_with("emms") || operation.contains("cvtpi2ps"),
            uses_ymm
                || has_class(Class::Xmm)
                || operation.ends_with("mxcsr")
                || operation.starts_with("cvt")
                || needs_any("kl widekl"),
            uses_ymm || has_class(Class::Ymm) || form.scheme == Scheme::Xop && is_vector_operation,
            uses_zmm,
            needs_any("fxsr"),
            needs_any("xsave"),
            needs_any("xsaveopt"),
            needs_any("xsavec"),
            has_class(Class::Tile) || needs_any("amx_tile"),
            has_class(Class::Mask) || instruction.decorations.mask.is_some(),
        ];
        self.features |= (0..).zip(feature_bits).map(|(bit, is_used)| u32::from(is_used) << bit).sum::<u32>();
    }

    pub fn emit_note(&self, unit: &mut Unit) {
        let alignment = unit.conventions.address_size;
        let alignment_log2 = alignment.ilog2() as u8;
        let property_size = 12_u8.next_multiple_of(alignment);
        let section = unit.section(
            SectionKey::named(b".note.gnu.property"),
            Attributes::new(elf::SHT_NOTE, SectionFlags::ALLOC),
        );
        unit.append_to(section, |unit| {
            unit.align(alignment_log2, None, Fill::ZERO);
            for word in [4, 2 * i64::from(property_size), NT_GNU_PROPERTY_TYPE_0] {
                unit.emit_integer(word, 4);
            }
            unit.emit_string(b"GNU");
            for (property, bits) in
                [(ISA_1_USED, self.isa_levels), (FEATURE_2_USED, self.features | FEATURE_X86)]
            {
                unit.emit_integer(property, 4);
                unit.emit_integer(4, 4);
                unit.emit_integer(bits.into(), alignment.into());
            }
        });
    }
}
