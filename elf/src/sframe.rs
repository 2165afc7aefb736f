//! SFrame version 3, the stack trace format: a header, an index of functions, and a record for each function that
//! holds its attributes and frame row entries (FREs).

use crate::read_u32;

const MAGIC: [u8; 2] = 0xdee2_u16.to_le_bytes();
pub const VERSION: u8 = 3;
pub const HEADER_SIZE: usize = 28;
/// An index entry holds the function's 64-bit PC-relative address, its size, and the offset of its record.
pub const INDEX_ENTRY_SIZE: usize = 16;
const ATTRIBUTES_SIZE: usize = 5;

const F_FDE_SORTED: u8 = 1;
const F_FDE_FUNC_START_PCREL: u8 = 4;
const FDE_PCTYPE_MASK: u8 = 1 << 4;
const FDE_SIGNAL: u8 = 1 << 7;

/// What SFrame fixes for an ABI. Registers have their DWARF numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Abi {
    pub id: u8,
    pub stack_pointer: u32,
    pub frame_pointer: u32,
    /// The offset of the return address from the canonical frame address (CFA).
    pub return_address_offset: i8,
}

impl Abi {
    pub const AMD64: Self = Self { id: 3, stack_pointer: 7, frame_pointer: 6, return_address_offset: -8 };
}

/// How a value is recovered: `base + offset`, or the word at that address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Recovery {
    /// The CFA if absent.
    pub base_register: Option<u32>,
    pub offset: i32,
    pub is_dereferenced: bool,
}

/// The rules that hold from `start`, an offset in the function.
#[derive(Clone, Copy)]
pub struct Row {
    pub start: u32,
    pub cfa: Recovery,
    /// Absent if it is at the ABI's fixed offset.
    pub return_address: Option<Recovery>,
    /// Absent if the register is unchanged.
    pub frame_pointer: Option<Recovery>,
    /// The return address is undefined, which ends a stack trace.
    pub is_outermost: bool,
}

#[derive(Default)]
pub struct Function {
    pub size: u32,
    pub rows: Vec<Row>,
    pub is_signal_frame: bool,
    /// If not 0, the rows describe each block of this size, as in a PLT.
    pub repeat_size: u8,
}

pub struct Header {
    pub abi: Abi,
    pub is_sorted: bool,
    pub function_count: u32,
    pub row_count: u32,
    pub records_size: u32,
}

impl Header {
    pub fn encode(&self) -> Vec<u8> {
        let flags = F_FDE_FUNC_START_PCREL | if self.is_sorted { F_FDE_SORTED } else { 0 };
        let index_size = self.function_count.wrapping_mul(INDEX_ENTRY_SIZE as u32);
        let fields = [VERSION, flags, self.abi.id, 0, self.abi.return_address_offset.cast_unsigned(), 0];
        let words =
            crate::word_bytes([self.function_count, self.row_count, self.records_size, 0, index_size]);
        [&MAGIC[..], &fields, &words].concat()
    }
}

impl Recovery {
    fn get_control_word(self) -> u32 {
        self.base_register.map_or(0, |register| register << 3 | 1) | u32::from(self.is_dereferenced) << 1
    }
}

impl Row {
    /// Whether only the flexible function type can express it.
    fn is_flexible(&self, abi: Abi) -> bool {
        let has_usual_base =
            [Some(abi.stack_pointer), Some(abi.frame_pointer)].contains(&self.cfa.base_register);
        !has_usual_base
            || self.cfa.is_dereferenced
            || self.return_address.is_some()
            || self.frame_pointer.is_some_and(|recovery| recovery.base_register.is_some())
    }

    /// Appends the info byte and the data words.
    fn encode_rules(&self, abi: Abi, is_flexible: bool, output: &mut Vec<u8>) {
        if self.is_outermost {
            output.push(0);
            return;
        }
        let mut words = Vec::new();
        let mut word_size = 1;
        for (index, recovery) in
            [Some(self.cfa), self.return_address, self.frame_pointer].into_iter().enumerate()
        {
            let Some(recovery) = recovery else {
                // A zero stands for the fixed return address, if the frame pointer's words follow.
                if is_flexible && index == 1 && self.frame_pointer.is_some() {
                    words.push(0);
                }
                continue;
            };
            if is_flexible {
                words.push(recovery.get_control_word());
                word_size = word_size.max(get_unsigned_size(recovery.get_control_word()));
            }
            words.push(recovery.offset.cast_unsigned());
            let magnitude = if recovery.offset < 0 { !recovery.offset } else { recovery.offset };
            word_size = word_size.max(get_unsigned_size(magnitude.cast_unsigned() << 1));
        }
        let is_from_stack_pointer = !is_flexible && self.cfa.base_register == Some(abi.stack_pointer);
        output.push(
            (word_size.ilog2() as u8) << 5 | (words.len() as u8) << 1 | u8::from(is_from_stack_pointer),
        );
        for word in words {
            output.extend_from_slice(&word.to_le_bytes()[..word_size]);
        }
    }
}

fn get_unsigned_size(value: u32) -> usize {
    match value {
        0..0x100 => 1,
        0x100..0x1_0000 => 2,
        _ => 4,
    }
}

impl Function {
    /// Appends its record. It must have fewer than 2^16 rows.
    pub fn encode(&self, abi: Abi, output: &mut Vec<u8>) {
        let address_size = get_unsigned_size(self.size);
        let is_flexible = self.rows.iter().any(|row| row.is_flexible(abi));
        let pc_type = if self.repeat_size != 0 { FDE_PCTYPE_MASK } else { 0 };
        let signal = if self.is_signal_frame { FDE_SIGNAL } else { 0 };
        output.extend((self.rows.len() as u16).to_le_bytes());
        output.extend([address_size.ilog2() as u8 | pc_type | signal, is_flexible.into(), self.repeat_size]);
        for row in &self.rows {
            output.extend_from_slice(&row.start.to_le_bytes()[..address_size]);
            row.encode_rules(abi, is_flexible, output);
        }
    }
}

/// One function of a section that has been read.
#[derive(Clone, Copy)]
pub struct FunctionRecord<'a> {
    /// Of its index entry, in the section.
    pub entry_offset: usize,
    pub size: u32,
    pub row_count: u16,
    pub record: &'a [u8],
}

/// The format version, if `section` starts as SFrame does.
pub fn get_version(section: &[u8]) -> Option<u8> {
    section.strip_prefix(&MAGIC)?.first().copied()
}

/// The functions of a version 3 section, unless it is malformed or for another ABI.
pub fn parse_functions(section: &[u8], abi: Abi) -> Option<Vec<FunctionRecord<'_>>> {
    let &[_, _, VERSION, flags, abi_id, _, _, auxiliary_size] = section.first_chunk()? else { return None };
    if abi_id != abi.id || flags & F_FDE_FUNC_START_PCREL == 0 {
        return None;
    }
    let header_size = HEADER_SIZE + usize::from(auxiliary_size);
    let index_start = header_size + read_u32(section, 20)? as usize;
    let records = section.get(header_size + read_u32(section, 24)? as usize..)?;
    let parse_function = |index: usize| {
        let entry_offset = index_start + index * INDEX_ENTRY_SIZE;
        let record = records.get(read_u32(section, entry_offset + 12)? as usize..)?;
        let &[count_low, count_high, info] = record.first_chunk()?;
        let row_count = u16::from_le_bytes([count_low, count_high]);
        let mut record_size = ATTRIBUTES_SIZE;
        for _ in 0..row_count {
            record_size += 1 << (info & 0xf);
            let row_info = usize::from(*record.get(record_size)?);
            record_size += 1 + ((row_info >> 1 & 0xf) << (row_info >> 5 & 3));
        }
        let size = read_u32(section, entry_offset + 8)?;
        Some(FunctionRecord { entry_offset, size, row_count, record: record.get(..record_size)? })
    };
    (0..read_u32(section, 8)? as usize).map(parse_function).collect()
}
