//! Prints instructions as GNU objdump does, from the table that the assembler uses.

use std::fmt::Write;

use super::codecs::{ALWAYS, CONDITIONS, Printer, Remark};
use super::forms::{Flags, MNEMONIC_ROWS, ROWS, Row, Set};
use super::instruction::ItState;

/// Which of ARM's two instruction sets some code is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    Arm,
    Thumb,
}

/// Turns ARM and Thumb machine code into text.
///
/// ```
/// use rcc_assembler::{ArmDisassembler, InstructionSet};
///
/// let mut text = String::new();
/// let print_address = &mut |text: &mut String, address: u32| text.push_str(&format!("{address:x}"));
/// let size = ArmDisassembler::new().instruction(&[0x08, 0x1c], 0, InstructionSet::Thumb, &mut text, print_address);
/// assert_eq!((size, text.as_str()), (Some(2), "adds\tr0, r1, #0"));
/// ```
#[derive(Clone)]
pub struct ArmDisassembler {
    /// For A32, narrow and wide instructions, the rows that each value of [`KEYS`] may match, most specific first.
    indexes: std::sync::Arc<[Vec<Vec<&'static Row>>; 3]>,
    it_state: ItState,
    /// Where the instruction that `it_state` describes is.
    next_address: u32,
}

/// The lowest of the eight bits that narrow the search in each index.
const KEYS: [u32; 3] = [20, 8, 20];

impl Default for ArmDisassembler {
    fn default() -> Self {
        Self::new()
    }
}

impl ArmDisassembler {
    /// Builds an index of the table, which clones share.
    pub fn new() -> Self {
        let mut rows: Vec<_> = ROWS.iter().filter(|row| !row.flags.contains(Flags::ALIAS)).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.mask.count_ones()));
        let mut indexes = [(); 3].map(|()| vec![Vec::new(); 256]);
        for row in rows {
            let index = match row.set {
                Set::Arm | Set::Shared => 0,
                Set::Narrow => 1,
                Set::Wide => 2,
            };
            let (bits, mask) = ((row.bits >> KEYS[index]) as u8, (row.mask >> KEYS[index]) as u8);
            (0..=255)
                .filter(|key| key & mask == bits)
                .for_each(|key| indexes[index][usize::from(key)].push(row));
        }
        ArmDisassembler { indexes: indexes.into(), it_state: ItState::default(), next_address: 0 }
    }

    /// Appends the instruction at the start of `code` to `text` and returns its size, or `None` if `code` is too short.
    ///
    /// `print_address` appends an address that the instruction refers to, such as `8054 <main+0x10>`. An IT block
    /// applies to the instructions that are asked for next, at the addresses that follow.
    pub fn instruction(
        &mut self,
        code: &[u8],
        address: u32,
        set: InstructionSet,
        text: &mut String,
        print_address: &mut dyn FnMut(&mut String, u32),
    ) -> Option<usize> {
        let is_thumb = set == InstructionSet::Thumb;
        let half = |at: usize| Some(u32::from(u16::from_le_bytes(*code.get(at..)?.first_chunk()?)));
        let (bits, size, index) = match half(0)? {
            low if !is_thumb => (half(2)? << 16 | low, 4, 0),
            first @ 0xe800.. => (first << 16 | half(2)?, 4, 2),
            only => (only, 2, 1),
        };
        let condition = self.it_state.condition().filter(|_| is_thumb && address == self.next_address);
        self.it_state = if condition.is_some() { self.it_state.advanced() } else { ItState::default() };
        self.next_address = address.wrapping_add(size as u32);
        let (bits, index) =
            Row::arm_bits(bits).filter(|_| index == 2).map_or((bits, index), |bits| (bits, 0));
        let rows = self.indexes[index][usize::from((bits >> KEYS[index]) as u8)].iter();
        let mut rows = rows.filter(|row| bits & row.mask == row.bits && !(is_thumb && row.set == Set::Arm));
        let mut print_next = |text: &mut String| {
            let start = text.len();
            rows.find_map(|&row| {
                let mut printer = Printer::new(text, row, bits, address, is_thumb);
                let printed = print_row(&mut printer, row, condition)
                    .map(|()| (row, printer.destination, printer.remark));
                printed.or_else(|| {
                    text.truncate(start);
                    None
                })
            })
        };
        if let Some((row, destination, remark)) = print_next(text) {
            destination.into_iter().for_each(|destination| print_address(text, destination));
            remark.into_iter().for_each(|remark| print_remark(text, remark, print_address));
            if row.flags.contains(Flags::GLOSSED) {
                let mut general = String::new();
                print_next(&mut general);
                let gap = if row.syntax.slots().is_empty() { "\t" } else { "" };
                _ = write!(text, "{gap}\t\t@ ({})", general.replace('\t', " "));
            }
            if row.flags.contains(Flags::DEPRECATED) {
                text.push_str("\t@ Deprecated");
            }
            if row.flags.contains(Flags::OPENS_IT) {
                self.it_state = ItState(bits as u8);
            }
            return Some(size);
        }
        let bits = if is_thumb && index == 0 { Row::thumb_bits(bits) } else { bits };
        _ = write!(text, "\t\t@ <UNDEFINED> instruction: {bits:#0width$x}", width = 2 + 2 * size);
        Some(size)
    }
}

/// Prints all but a branch's destination and the remark. `it_condition` is that of the enclosing IT block.
pub(super) fn print_row(printer: &mut Printer, row: &Row, it_condition: Option<u8>) -> Option<()> {
    let ruled_out = if it_condition.is_some() { Flags::OUTSIDE_IT } else { Flags::INSIDE_IT };
    let own_condition = row.condition.map(|shift| (printer.bits >> shift) as u8 & 15);
    let limit = if matches!(row.set, Set::Narrow | Set::Wide) { ALWAYS } else { ALWAYS + 1 };
    if row.flags.intersects(ruled_out) || own_condition.is_some_and(|condition| condition >= limit) {
        return None;
    }
    let text = &mut *printer.text;
    text.push_str(MNEMONIC_ROWS[usize::from(row.mnemonic)].0);
    if let Some(condition) = own_condition.filter(|&condition| condition != ALWAYS).or(it_condition)
        && !row.flags.intersects(Flags::OPENS_IT | Flags::UNCONDITIONAL)
    {
        text.push_str(CONDITIONS.get(usize::from(condition)).unwrap_or(&"<und>"));
    }
    if row.flags.contains(Flags::SHOWS_WIDTH) {
        text.push_str(if row.set == Set::Narrow { ".n" } else { ".w" });
    }
    for data_type in row.types.iter().filter(|data_type| data_type.is_some()) {
        text.push('.');
        text.extend((data_type.letter != 0).then_some(char::from(data_type.letter)));
        text.push_str(itoa::Buffer::new().format(data_type.bits));
    }
    let mut previous = None;
    for slot in row.syntax.slots() {
        match previous.replace(slot.operand) {
            None => printer.text.push('\t'),
            Some(operand) if operand != slot.operand => printer.text.push_str(", "),
            Some(_) if slot.kind.continues_operand() => {}
            Some(_) => continue,
        }
        printer.print(slot)?;
    }
    Some(())
}

fn print_remark(text: &mut String, remark: Remark, print_address: &mut dyn FnMut(&mut String, u32)) {
    _ = match remark {
        Remark::Number(-16..=32) => Ok(()),
        Remark::Number(number) => write!(text, "\t@ {:#x}", number as u32),
        Remark::Adr { register, address } => {
            _ = write!(text, "\t@ (adr r{register}, ");
            print_address(text, address);
            text.write_str(")")
        }
        Remark::Bits { number, digits } => write!(text, "\t@ 0x{number:00$x}", usize::from(digits)),
        Remark::Float(bits) => {
            let float = f32::from_bits(bits);
            let decimals = match bits >> 19 & 0x7f {
                _ if (float * 2.0).fract() == 0.0 => 1,
                _ if (float * 8.0).fract() == 0.0 => 3,
                _ => 7,
            };
            write!(text, "\t@ {bits:#010x} {}{float:.decimals$}", if float < 0.0 { "" } else { " " })
        }
        Remark::Address(address) | Remark::Aside(address) => {
            let is_aside = matches!(remark, Remark::Aside(..));
            text.push_str(if is_aside { "\t@ (" } else { "\t@ " });
            print_address(text, address);
            text.write_str(if is_aside { ")" } else { "" })
        }
    };
}
