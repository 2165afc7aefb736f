//! The no-ops that fill gaps in code.

use super::Abi;
use super::settings::Settings;
use super::table::features::Feature;
use crate::arch::PaddingStyle;
use crate::emit::Contents;
use crate::error::{Result, ensure};

/// Which no-ops a processor runs best.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tuning {
    Old,
    LongNops,
    /// Intel Core decodes many prefixes without a penalty, so its 64-bit no-ops have up to 15 bytes.
    Core,
}

struct Family {
    /// One no-op of each size from 1 up.
    no_ops: &'static [&'static [u8]],
    /// Padding that needs more of the longest no-op than this starts with a jump to its end.
    max_count: u64,
}

// Indexes into `FAMILIES`.
const LEA_16: u8 = 0;
const LEA_32: u8 = 1;
const LEA_64: u8 = 2;
const LONG: u8 = 3;
const ONE_BYTE: u8 = 4;
const CORE_64: u8 = 5;

/// The style of `.nop`, which repeats the one-byte instruction.
pub const ONE_BYTE_STYLE: PaddingStyle = PaddingStyle { family: ONE_BYTE, longest: None };

/// A flag in [`PaddingStyle::family`]: the padding starts with a one-byte `nop`.
///
/// Data or a lone prefix before the padding may be the start of an instruction, which would change a longer no-op.
const LEADING_NOP: u8 = 0x80;

#[rustfmt::skip]
const FAMILIES: [Family; 6] = [
    Family { no_ops: &[b"\x90", b"\x89\xf6", b"\x8d\x74\0", b"\x8d\xb4\0\0", b"\x2e\x8d\xb4\0\0"], max_count: 2 },
    Family {
        no_ops: &[
            b"\x90", b"\x66\x90", b"\x8d\x76\0", b"\x8d\x74\x26\0", b"\x2e\x8d\x74\x26\0", b"\x8d\xb6\0\0\0\0",
            b"\x8d\xb4\x26\0\0\0\0", b"\x2e\x8d\xb4\x26\0\0\0\0",
        ],
        max_count: 2,
    },
    Family {
        no_ops: &[
            b"\x90", b"\x66\x90", b"\x48\x89\xf6", b"\x48\x8d\x76\0", b"\x48\x8d\x74\x26\0", b"\x2e\x48\x8d\x74\x26\0",
            b"\x48\x8d\xb6\0\0\0\0", b"\x48\x8d\xb4\x26\0\0\0\0", b"\x2e\x48\x8d\xb4\x26\0\0\0\0",
        ],
        max_count: 2,
    },
    Family {
        no_ops: &[
            b"\x90", b"\x66\x90", b"\x0f\x1f\0", b"\x0f\x1f\x40\0", b"\x0f\x1f\x44\0\0", b"\x66\x0f\x1f\x44\0\0",
            b"\x0f\x1f\x80\0\0\0\0", b"\x0f\x1f\x84\0\0\0\0\0", b"\x66\x0f\x1f\x84\0\0\0\0\0",
            b"\x66\x2e\x0f\x1f\x84\0\0\0\0\0", b"\x66\x66\x2e\x0f\x1f\x84\0\0\0\0\0",
        ],
        max_count: 7,
    },
    Family { no_ops: &[b"\x90"], max_count: u64::MAX },
    Family {
        no_ops: &[
            b"\x90", b"\x66\x90", b"\x0f\x1f\0", b"\x0f\x1f\x40\0", b"\x0f\x1f\x44\0\0", b"\x66\x0f\x1f\x44\0\0",
            b"\x0f\x1f\x80\0\0\0\0", b"\x0f\x1f\x84\0\0\0\0\0", b"\x48\x0f\x1f\x84\0\0\0\0\0",
            b"\x2e\x48\x0f\x1f\x84\0\0\0\0\0", b"\x66\x2e\x48\x0f\x1f\x84\0\0\0\0\0",
            b"\x66\x66\x2e\x48\x0f\x1f\x84\0\0\0\0\0", b"\x66\x66\x66\x2e\x48\x0f\x1f\x84\0\0\0\0\0",
            b"\x66\x66\x66\x66\x2e\x48\x0f\x1f\x84\0\0\0\0\0", b"\x66\x66\x66\x66\x66\x2e\x48\x0f\x1f\x84\0\0\0\0\0",
        ],
        max_count: 7,
    },
];

/// The no-ops for the mode and the processor at the current line.
pub fn select_style(settings: &Settings, longest: Option<u8>, follows_non_instruction: bool) -> PaddingStyle {
    // `-mtune` counts only where no processor is named, which might lack the long no-ops.
    let has_long_nops = settings.has(const { Feature::named("nop") })
        && match (settings.architecture.tuning, settings.tuning) {
            (Some(_), _) => true,
            (None, Some(tuning)) => tuning != Tuning::Old,
            (None, None) => settings.abi == Abi::X86_64,
        };
    let family = match has_long_nops {
        _ if settings.is_16() => LEA_16,
        true if settings.is_64()
            && settings.architecture.tuning.is_none()
            && settings.tuning == Some(Tuning::Core) =>
        {
            CORE_64
        }
        true => LONG,
        false if settings.is_64() => LEA_64,
        false => LEA_32,
    };
    PaddingStyle { family: if follows_non_instruction { family | LEADING_NOP } else { family }, longest }
}

pub fn write_padding(style: PaddingStyle, mut length: u64, contents: &mut Contents) -> Result {
    let family = style.family & !LEADING_NOP;
    let Family { no_ops, max_count } = FAMILIES[usize::from(family)];
    let no_op_size = match style.longest {
        None | Some(0) => no_ops.len() as u64,
        Some(size) => size.into(),
    };
    ensure!(
        no_op_size <= no_ops.len() as u64,
        "invalid single nop size: {no_op_size} (expect within [0, {}])",
        no_ops.len()
    );
    if style.family & LEADING_NOP != 0 && length > 0 {
        contents.bytes().push(0x90);
        length -= 1;
    }
    if length / no_ops.len() as u64 > max_count {
        let bytes = contents.bytes();
        if let Ok(offset) = i8::try_from(length - 2) {
            bytes.extend([0xeb, offset as u8]);
            length -= 2;
        } else {
            let opcode: &[u8] = if family == LEA_16 { b"\x66\xe9" } else { b"\xe9" };
            length -= opcode.len() as u64 + 4;
            bytes.extend(opcode.iter().chain(&(length as u32).to_le_bytes()));
        }
    }
    if let Some(index) = (length % no_op_size).checked_sub(1) {
        contents.bytes().extend_from_slice(no_ops[index as usize]);
    }
    contents.repeat(no_ops[no_op_size as usize - 1], length / no_op_size);
    Ok(())
}
