//! Build attributes: what an object needs of a processor, and which conventions it follows.

use super::{Cpu, Features};
use crate::error::{Result, bail};
use crate::syntax::Cursor;
use crate::unit::{BuildAttributes, Unit};

/// The tags' names without `Tag_`, from the ABI's addenda.
#[rustfmt::skip]
const TAGS: &[(&str, u32)] = &[
    ("CPU_raw_name", CPU_RAW_NAME), ("CPU_name", CPU_NAME), ("CPU_arch", CPU_ARCH), ("CPU_arch_profile", PROFILE),
    ("ARM_ISA_use", ARM_ISA), ("THUMB_ISA_use", THUMB_ISA), ("FP_arch", FP_ARCH), ("VFP_arch", FP_ARCH),
    ("WMMX_arch", 11), ("Advanced_SIMD_arch", SIMD_ARCH), ("PCS_config", 13), ("ABI_PCS_R9_use", 14),
    ("ABI_PCS_RW_data", 15), ("ABI_PCS_RO_data", 16), ("ABI_PCS_GOT_use", 17), ("ABI_PCS_wchar_t", 18),
    ("ABI_FP_rounding", 19), ("ABI_FP_denormal", 20), ("ABI_FP_exceptions", 21), ("ABI_FP_user_exceptions", 22),
    ("ABI_FP_number_model", 23), ("ABI_align_needed", 24), ("ABI_align8_needed", 24), ("ABI_align_preserved", 25),
    ("ABI_align8_preserved", 25), ("ABI_enum_size", 26), ("ABI_HardFP_use", HARD_FP), ("ABI_VFP_args", 28),
    ("ABI_WMMX_args", 29), ("ABI_optimization_goals", 30), ("ABI_FP_optimization_goals", 31),
    ("compatibility", COMPATIBILITY), ("CPU_unaligned_access", 34), ("FP_HP_extension", HALF),
    ("VFP_HP_extension", HALF), ("ABI_FP_16bit_format", HALF_FORMAT), ("MPextension_use", MP), ("DIV_use", DIVIDE),
    ("DSP_extension", 46), ("MVE_arch", 48), ("PAC_extension", 50), ("BTI_extension", 52),
    ("nodefaults", NO_DEFAULTS), ("also_compatible_with", 65), ("T2EE_use", 66), ("conformance", CONFORMANCE),
    ("Virtualization_use", VIRTUALIZATION), ("BTI_use", 74), ("PACRET_use", 76),
];

const CPU_RAW_NAME: u32 = 4;
const CPU_NAME: u32 = 5;
const CPU_ARCH: u32 = 6;
const PROFILE: u32 = 7;
const ARM_ISA: u32 = 8;
const THUMB_ISA: u32 = 9;
const FP_ARCH: u32 = 10;
const SIMD_ARCH: u32 = 12;
const HARD_FP: u32 = 27;
const COMPATIBILITY: u32 = 32;
const HALF: u32 = 36;
const HALF_FORMAT: u32 = 38;
const MP: u32 = 42;
const DIVIDE: u32 = 44;
const NO_DEFAULTS: u32 = 64;
const CONFORMANCE: u32 = 67;
const VIRTUALIZATION: u32 = 68;

/// The attributes that the source states, which win over those that are worked out.
#[derive(Default)]
pub struct Attributes(BuildAttributes);

impl Attributes {
    /// `.eabi_attribute tag, value`
    pub fn state(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let tag = if cursor.next().is_ascii_alphabetic() {
            let name = String::from_utf8_lossy(cursor.word());
            let known = TAGS.iter().find(|(known, _)| name.strip_prefix("Tag_") == Some(known));
            let Some(&(_, tag)) = known else { bail!("Attribute name not recognised: {name}") };
            tag
        } else {
            BuildAttributes::read_number(unit, cursor)?
        };
        let is_text = matches!(tag, CPU_RAW_NAME | CPU_NAME) || (tag > COMPATIBILITY && tag % 2 == 1);
        self.0.read_value(unit, cursor, tag, is_text)
    }

    /// Records that half-precision floats have IEEE's format.
    pub fn use_ieee_half_format(&mut self) {
        self.0.imply(HALF_FORMAT, 1);
    }

    fn describe(&mut self, cpu: &Cpu) {
        let (architecture, features) = cpu.described();
        let has = |feature| features.contains(feature);
        let recorded = cpu.recorded.unwrap_or(architecture);
        if let Some(chosen) = &cpu.chosen {
            self.0.imply_text(CPU_NAME, &chosen.name);
        }
        let is_blank = !cpu.is_chosen() && Features::FPU.contains(cpu.used);
        let thumb = if features.intersects(Features::THUMB2 | Features::V6T2 | Features::THUMB_DIVIDE) {
            2
        } else {
            1
        };
        let fp = [(Features::FPV5, 7), (Features::VFP_FUSED, 5), (Features::VFP3, 3)]
            .into_iter()
            .find(|row| has(row.0));
        let older_fp = u32::from(has(Features::VFP)) + u32::from(has(Features::VFP2));
        let divides = has(Features::ARM_DIVIDE) || (recorded.profile == 0 && has(Features::THUMB_DIVIDE));
        for (tag, number) in [
            (CPU_ARCH, recorded.tag.into()),
            (PROFILE, recorded.profile.into()),
            (ARM_ISA, (has(Features::ARM) || is_blank).into()),
            (THUMB_ISA, if has(Features::V4T) || is_blank { thumb } else { 0 }),
            (FP_ARCH, fp.map_or(older_fp, |(_, version)| version + u32::from(!has(Features::D32)))),
            (HARD_FP, (has(Features::VFP) && !has(Features::VFP_DOUBLE)).into()),
            (SIMD_ARCH, u32::from(has(Features::NEON)) + u32::from(has(Features::NEON_FUSED))),
            (HALF, (has(Features::HALF) && !has(Features::VFP_FUSED)).into()),
            (MP, has(Features::MP).into()),
            (DIVIDE, 2 * u32::from(divides)),
            (
                VIRTUALIZATION,
                u32::from(has(Features::SECURITY)) + 2 * u32::from(has(Features::VIRTUALIZATION)),
            ),
        ] {
            self.0.imply(tag, number);
        }
    }

    /// Writes `.ARM.attributes`.
    pub fn emit(mut self, unit: &mut Unit, cpu: &Cpu) {
        self.describe(cpu);
        // The ABI puts these two first, and the second counts by being there.
        let mut tags = self.0.telling_tags();
        tags.retain(|&tag| tag != NO_DEFAULTS);
        tags.extend(self.0.has(NO_DEFAULTS).then_some(NO_DEFAULTS));
        tags.sort_by_key(|&tag| (tag != CONFORMANCE, tag != NO_DEFAULTS));
        self.0.emit(unit, "aeabi", &tags);
    }
}
