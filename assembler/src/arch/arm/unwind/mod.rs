//! The unwinding directives, which build `.ARM.exidx` and `.ARM.extab`.

mod opcodes;

use hashbrown::HashMap;
use object::elf;
use opcodes::{FINISH, Opcodes};
use rcc_elf::SectionFlags;

use super::Arm;
use super::mapping::Region;
use super::operands::{Lanes, OperandReader, PC, SP, VectorList};
use crate::directives::for_each_operand;
use crate::error::{Result, bail, ensure, error};
use crate::expr::Expr;
use crate::syntax::Cursor;
use crate::unit::{Attributes, Field, Fill, Link, SectionId, SectionKey, SubsectionId, SymbolId, Unit};

pub const RELATIVE_31: Field = Field::typed(4, true, elf::R_ARM_PREL31);

/// An opcode takes back at most 256 bytes, and an entry has at most 1,024 opcodes.
const LEAST_PAD: i64 = -256 * 1024;

const CANNOT_UNWIND: u32 = 1;
/// Marks a table entry that names its personality routine by number.
const COMPACT: u8 = 0x80;

#[derive(Default)]
pub struct Unwinding {
    function: Option<Function>,
    /// For each index section, a bit for each standard personality routine that it already refers to.
    routines: HashMap<SectionId, u8>,
}

struct Function {
    start: SymbolId,
    home: SubsectionId,
    opcodes: Opcodes,
    personality: Option<Personality>,
    /// Its entry in `.ARM.extab`, once that is written.
    entry: Option<SymbolId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Personality {
    CannotUnwind,
    Standard(u8),
    Routine(Expr),
}

impl Unwinding {
    fn function(&mut self) -> Result<&mut Function> {
        self.function.as_mut().ok_or_else(|| error!("missing .fnstart before unwinding directive"))
    }

    fn opcodes(&mut self) -> Result<&mut Opcodes> {
        let function = self.function()?;
        ensure!(function.entry.is_none(), "unwinding directives must come before .handlerdata");
        Ok(&mut function.opcodes)
    }

    fn set_personality(&mut self, personality: Personality) -> Result {
        match (self.function()?.personality.replace(personality), personality) {
            (None, _) => Ok(()),
            (Some(Personality::CannotUnwind), _) | (_, Personality::CannotUnwind) => {
                bail!("personality routine specified for cantunwind frame")
            }
            _ => bail!("duplicate .personality directive"),
        }
    }
}

/// The sections that go with a section of code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Companion {
    Index,
    Table,
}

fn companion(unit: &mut Unit, code: SectionId, which: Companion) -> SectionId {
    let section = &unit.sections[code];
    let (prefix, once_prefix, kind, order) = match which {
        Companion::Index => {
            (".ARM.exidx", ".gnu.linkonce.armexidx.", elf::SHT_ARM_EXIDX, SectionFlags::LINK_ORDER)
        }
        Companion::Table => {
            (".ARM.extab", ".gnu.linkonce.armextab.", elf::SHT_PROGBITS, SectionFlags::empty())
        }
    };
    let name = match (&*section.key.name, section.key.name.strip_prefix(b".gnu.linkonce.t.")) {
        (b".text", _) => prefix.into(),
        (_, Some(rest)) => [once_prefix.as_bytes(), rest].concat(),
        (name, None) => [prefix.as_bytes(), name].concat(),
    };
    let key = SectionKey {
        group: section.key.group.clone(),
        unique_id: section.key.unique_id,
        ..SectionKey::named(&name)
    };
    let flags = SectionFlags::ALLOC
        | order
        | if key.group.is_some() { SectionFlags::GROUP } else { SectionFlags::empty() };
    let is_comdat = section.is_comdat;
    let id = unit.section(key, Attributes::new(kind, flags));
    unit.sections[id].is_comdat = is_comdat;
    unit.sections[id].link = (which == Companion::Index).then_some(Link::Section(code));
    id
}

/// Reads `#number`.
fn offset(unit: &mut Unit, cursor: &mut Cursor) -> Result<i64> {
    _ = cursor.eat(b'#') || cursor.eat(b'$');
    let number = unit.constant(cursor)?;
    ensure!(number.unsigned_abs() < 1 << 31, "stack offset out of range");
    Ok(number)
}

fn optional_offset(unit: &mut Unit, cursor: &mut Cursor) -> Result<i64> {
    if cursor.eat(b',') { offset(unit, cursor) } else { Ok(0) }
}

impl Arm {
    pub(super) fn start_function(&mut self, unit: &mut Unit, _: &mut Cursor) -> Result {
        ensure!(self.unwinding.function.is_none(), "duplicate .fnstart directive");
        self.unwinding.function = Some(Function {
            start: unit.mark(),
            home: unit.current,
            opcodes: Opcodes::default(),
            personality: None,
            entry: None,
        });
        Ok(())
    }

    pub(super) fn cannot_unwind(&mut self, _: &mut Unit, _: &mut Cursor) -> Result {
        self.unwinding.set_personality(Personality::CannotUnwind)
    }

    pub(super) fn personality(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let routine = unit.symbols.named(&cursor.symbol_name()?);
        self.unwinding.set_personality(Personality::Routine(unit.reference(routine)))
    }

    pub(super) fn personality_index(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let number = unit.constant(cursor)?;
        ensure!((0..16).contains(&number), "bad personality routine number");
        self.unwinding.set_personality(Personality::Standard(number as u8))
    }

    pub(super) fn save(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let mut ahead = *cursor;
        ahead.eat(b'{');
        if self.aliases.core(&mut ahead).is_some() {
            let list = OperandReader::new(unit, &self.aliases).core_list(cursor)?;
            // GNU as ends a group after each range. The highest registers are pushed first.
            let (opcodes, mut registers) = (self.unwinding.opcodes()?, list.registers);
            for end in (0..PC).rev().filter(|end| list.range_ends >> end & 1 != 0) {
                let group = registers >> (end + 1) << (end + 1);
                opcodes.save_core(group);
                registers -= group;
            }
            opcodes.save_core(registers);
            return Ok(());
        }
        let (first, count) = self.doubles(unit, cursor)?;
        ensure!(first + count <= 16, "registers above d15 need .vsave");
        self.unwinding.opcodes()?.save_doubles_and_format(first, count);
        Ok(())
    }

    pub(super) fn save_vectors(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let (first, count) = self.doubles(unit, cursor)?;
        self.unwinding.opcodes()?.save_doubles(first, count);
        Ok(())
    }

    fn doubles(&self, unit: &mut Unit, cursor: &mut Cursor) -> Result<(u8, u8)> {
        match OperandReader::new(unit, &self.aliases).vector_list(cursor)?.0 {
            VectorList { is_single: false, first, count, stride: 1, lanes: Lanes::Whole } => {
                Ok((first, count))
            }
            _ => bail!("expected a list of consecutive double registers"),
        }
    }

    pub(super) fn pad(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let size = offset(unit, cursor)?;
        ensure!(size % 4 == 0, "stack increment must be multiple of 4");
        ensure!(size >= LEAST_PAD, "too many unwind opcodes");
        self.unwinding.opcodes()?.pad(size);
        Ok(())
    }

    pub(super) fn move_stack(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let register = self.aliases.expect_core(cursor)?;
        ensure!(!matches!(register, SP | PC), "SP and PC not permitted in .unwind_movsp directive");
        let opcodes = self.unwinding.opcodes()?;
        ensure!(opcodes.frame_register == SP, "unexpected .unwind_movsp directive");
        opcodes.move_stack(register, optional_offset(unit, cursor)?);
        Ok(())
    }

    pub(super) fn set_frame(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let register = self.aliases.expect_core(cursor)?;
        cursor.expect(b',')?;
        let source = self.aliases.expect_core(cursor)?;
        let opcodes = self.unwinding.opcodes()?;
        ensure!(
            source == SP || source == opcodes.frame_register,
            "register must be either sp or set by a previous unwind_movsp directive"
        );
        opcodes.set_frame(register, source, optional_offset(unit, cursor)?);
        Ok(())
    }

    /// `.unwind_raw size, byte...`
    pub(super) fn raw_unwinding(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let size = offset(unit, cursor)?;
        ensure!(cursor.eat(b',') && !cursor.at_end(), "expected <offset>, <opcode>");
        let mut opcode = Vec::new();
        for_each_operand(cursor, |cursor| {
            opcode.push(u8::try_from(unit.constant(cursor)?).map_err(|_| error!("invalid unwind opcode"))?);
            Ok(())
        })?;
        let opcodes = self.unwinding.opcodes()?;
        opcodes.add(&opcode);
        opcodes.grow(size);
        Ok(())
    }

    /// Leaves the table as the current section, for the language's own data.
    pub(super) fn handler_data(&mut self, unit: &mut Unit, _: &mut Cursor) -> Result {
        let function = self.unwinding.function()?;
        ensure!(function.entry.is_none(), "duplicate .handlerdata directive");
        ensure!(function.personality != Some(Personality::CannotUnwind), "handlerdata in cantunwind frame");
        unit.previous = Some((unit.current, None));
        self.table_entry(unit, true).map(|_| ())
    }

    pub(super) fn end_function(&mut self, unit: &mut Unit, _: &mut Cursor) -> Result {
        let inline = match self.unwinding.function.as_ref().map(|function| function.entry) {
            None => bail!(".fnend directive without .fnstart"),
            Some(None) => self.table_entry(unit, false).inspect_err(|_| self.unwinding.function = None)?,
            Some(Some(_)) => None,
        };
        let Some(function) = self.unwinding.function.take() else { return Ok(()) };
        let index = self.switch_to_companion(unit, function.home, Companion::Index);
        // The linker must bring in a standard personality routine, although no code names it.
        let routines = self.unwinding.routines.entry(index).or_default();
        if let Some(Personality::Standard(number @ ..3)) = function.personality
            && std::mem::replace(routines, *routines | 1 << number) >> number & 1 == 0
        {
            let routine = unit.symbols.named(format!("__aeabi_unwind_cpp_pr{number}").as_bytes());
            let routine = unit.reference(routine);
            self.mark(unit, elf::R_ARM_NONE, routine);
        }
        unit.emit_field(Expr::symbol(function.start), RELATIVE_31);
        match function.entry {
            Some(entry) => unit.emit_field(Expr::symbol(entry), RELATIVE_31),
            None => unit.emit_integer(inline.unwrap_or(CANNOT_UNWIND).into(), 4),
        }
        unit.current = function.home;
        Ok(())
    }

    fn switch_to_companion(&mut self, unit: &mut Unit, home: SubsectionId, which: Companion) -> SectionId {
        let section = companion(unit, unit.sections[home].section, which);
        unit.current = unit.sections.subsection(section, 0);
        self.mapping.enter_gap(unit, Region::Data);
        unit.align(2, None, Fill::ZERO);
        section
    }

    /// Writes the function's entry in the table, or returns the word that stands for it in the index.
    fn table_entry(&mut self, unit: &mut Unit, has_data: bool) -> Result<Option<u32>> {
        let home = self.unwinding.function()?.home;
        companion(unit, unit.sections[home].section, Companion::Table);
        let function = self.unwinding.function()?;
        let opcodes = function.opcodes.finish();
        let personality =
            *function.personality.get_or_insert(Personality::Standard((opcodes.len() > 3).into()));
        // All but the shortest form have a byte that counts the words after the first.
        let mut bytes = match personality {
            Personality::CannotUnwind => return Ok(Some(CANNOT_UNWIND)),
            Personality::Standard(0) => vec![COMPACT],
            Personality::Standard(number) => vec![COMPACT | number, 0],
            Personality::Routine(_) => vec![0],
        };
        let count_at = bytes.len() - 1;
        bytes.extend(opcodes);
        bytes.resize(bytes.len().next_multiple_of(4), FINISH);
        let more_words = u8::try_from(bytes.len() / 4 - 1).map_err(|_| error!("too many unwind opcodes"))?;
        let is_shortest = personality == Personality::Standard(0);
        ensure!(!is_shortest || more_words == 0, "too many unwind opcodes for personality routine 0");
        bytes[count_at] |= more_words;
        let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        if is_shortest && !has_data {
            return Ok(words.next());
        }
        self.switch_to_companion(unit, home, Companion::Table);
        self.unwinding.function()?.entry = Some(unit.mark());
        if let Personality::Routine(routine) = personality {
            unit.emit_field(routine, RELATIVE_31);
        }
        // Without data of its own, the entry has an empty list of handlers.
        words.chain((!has_data).then_some(0)).for_each(|word| unit.emit_integer(word.into(), 4));
        Ok(None)
    }
}
