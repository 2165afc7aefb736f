//! Reading registers' names, and which registers a mode and a processor have.

use bstr::ByteSlice;

use super::Abi;
use super::processors::MPX_HINT;
use super::settings::Settings;
use super::table::features::Feature;
use super::table::form::{Class, Oddity, Register};
use super::table::{REGISTER_NAMES, REGISTERS};
use crate::error::{Error, Result, error};
use crate::expr::Expr;
use crate::syntax::{Cursor, Keyword, closest, is_name_start};
use crate::unit::{Definition, SymbolId, Unit};

/// A bit for each register number of each class, and for each oddity.
#[derive(Clone, Default)]
pub struct RegisterSet {
    numbers: [u32; Class::ALL.len()],
    oddities: u32,
}

impl Register {
    pub fn name(self) -> &'static str {
        REGISTER_NAMES[usize::from(self.id())].0
    }

    fn id(self) -> u16 {
        REGISTER_NAMES.iter().position(|row| row.1 == self).unwrap_or_default() as u16
    }

    /// An expression that stands for it, for symbols and conditionals.
    pub fn to_expr(self, unit: &mut Unit) -> Expr {
        Expr::symbol(unit.symbols.anonymous(Definition::Register(self.id())))
    }

    /// The register that `expr` stands for, if any.
    #[inline(always)]
    pub fn from_expr(unit: &Unit, expr: Expr) -> Option<Register> {
        Register::from_symbol(unit, expr.sole_symbol().filter(|_| expr.addend == 0)?)
    }

    fn from_symbol(unit: &Unit, id: SymbolId) -> Option<Register> {
        let mut definition = unit.symbols[id].definition;
        if let Definition::Formula(_) = definition {
            definition = unit.symbols[unit.simplify(Expr::symbol(id)).ok()?.sole_symbol()?].definition;
        }
        if let Definition::Register(id) = definition { Some(REGISTER_NAMES[usize::from(id)].1) } else { None }
    }
}

/// Reads a register's name without its `%`, whether or not this mode has it.
#[inline(always)]
fn by_name(cursor: &mut Cursor) -> Option<&'static Register> {
    match REGISTERS.take(cursor) {
        Some(register) if register.class != Class::Stack => Some(register),
        None if !cursor.at_blank() => None,
        found => unusual_name(found, cursor),
    }
}

/// Reads the `(1)` of `%st(1)`, or a name that blanks part from its `%`.
#[inline(never)]
fn unusual_name(found: Option<&'static Register>, cursor: &mut Cursor) -> Option<&'static Register> {
    let Some(top) = found else {
        cursor.next();
        return by_name(cursor);
    };
    if !cursor.eat(b'(') {
        return Some(top);
    }
    let wanted = Register { number: cursor.next().checked_sub(b'0').filter(|&number| number < 8)?, ..*top };
    cursor.advance(1);
    cursor.eat(b')').then(|| &REGISTER_NAMES[usize::from(wanted.id())].1)
}

impl Settings {
    /// Reads a register, if one is next.
    #[inline(always)]
    pub fn register(&self, cursor: &mut Cursor) -> Result<Option<Register>> {
        match cursor.next() {
            b'%' => self.marked_register(cursor).map(|&register| Some(register)),
            _ => Ok(self.naked_register(cursor)),
        }
    }

    /// Reads the register whose `%` is under the cursor.
    #[inline(always)]
    pub fn marked_register(&self, cursor: &mut Cursor) -> Result<&'static Register> {
        let start = cursor.position();
        cursor.advance(1);
        match by_name(cursor) {
            Some(register) if self.has_register(register) => Ok(register),
            _ => Err(self.bad_register(cursor.at(start))),
        }
    }

    #[inline(always)]
    pub fn naked_register(&self, cursor: &mut Cursor) -> Option<Register> {
        if !self.has_naked_registers || !is_name_start(cursor.peek()) {
            return None;
        }
        let start = cursor.position();
        let register = by_name(cursor).filter(|&register| self.has_register(register));
        if register.is_none() {
            *cursor = cursor.at(start);
        }
        register.copied()
    }

    /// Reads a register or a symbol that was set to one, if either is next.
    #[inline(always)]
    pub fn register_or_alias(&self, unit: &Unit, cursor: &mut Cursor) -> Result<Option<Register>> {
        match self.register(cursor)? {
            None => self.alias(unit, cursor),
            register => Ok(register),
        }
    }

    #[inline(never)]
    fn alias(&self, unit: &Unit, cursor: &mut Cursor) -> Result<Option<Register>> {
        let alias = cursor.attempt(|cursor| {
            Register::from_expr(unit, Expr::symbol(unit.symbols.find(&cursor.symbol_name().ok()?)?))
        });
        alias.map(|register| self.usable(register)).transpose()
    }

    /// Refuses a register that a symbol brought here from another mode.
    pub fn usable(&self, register: Register) -> Result<Register> {
        self.has_register(&register)
            .then_some(register)
            .ok_or_else(|| error!("register '%{}' cannot be used here", register.name()))
    }

    #[inline(always)]
    fn has_register(&self, &Register { class, number, oddity }: &Register) -> bool {
        self.registers.numbers[class as usize] >> number & 1 != 0
            && self.registers.oddities >> oddity as u8 & 1 != 0
    }

    /// The registers that the other settings allow.
    pub fn available_registers(&self) -> RegisterSet {
        const I386: Feature = Feature::named("I386");
        const AVX512: Feature = Feature::named("avx512f");
        let oddities = [
            (Oddity::Plain, true),
            (Oddity::HighByte, true),
            (Oddity::NeedsRex, self.is_64()),
            (Oddity::InstructionPointer, self.is_64()),
            (Oddity::NoIndex, self.has_index_registers),
            (Oddity::Flat, self.is_intel),
        ];
        let mut set = RegisterSet {
            oddities: oddities.iter().map(|&(oddity, is_on)| u32::from(is_on) << oddity as u8).sum(),
            ..Default::default()
        };
        let general_count = if self.has(const { Feature::named("apx_f") }) { 32 } else { 16 };
        for class in Class::ALL {
            let (feature, count) = match class {
                Class::R64 | Class::Tile if !self.is_64() => continue,
                Class::Test if self.is_64() => continue,
                Class::R8 | Class::R16 | Class::R64 => (Feature::BASE, general_count),
                Class::R32 => (I386, general_count),
                Class::Zmm if self.architecture.max_vector_size < 64 => continue,
                Class::Ymm if self.architecture.max_vector_size < 32 => continue,
                Class::Segment => (Feature::BASE, if self.has(I386) { 8 } else { 4 }),
                Class::Control | Class::Debugging | Class::Test => (I386, 16),
                Class::Xmm | Class::Ymm | Class::Zmm | Class::Mask if self.has(AVX512) => (AVX512, 32),
                Class::Zmm | Class::Mask => continue,
                Class::Xmm if self.has(const { Feature::named("sse") }) => (Feature::BASE, 16),
                Class::Xmm | Class::Ymm => (const { Feature::named("avx") }, 16),
                Class::Mmx => (const { Feature::named("mmx") }, 8),
                Class::Stack => (const { Feature::named("8087") }, 8),
                Class::Bound => (const { Feature::named("mpx") }, 4),
                Class::Tile => (const { Feature::named("amx_tile") }, 8),
            };
            let count =
                if self.is_64() { count } else { count.min(if class == Class::Control { 9 } else { 8 }) };
            set.numbers[class as usize] = if self.has(feature) { u32::MAX >> (32 - count) } else { 0 };
        }
        set
    }

    #[cold]
    fn bad_register(&self, start: Cursor) -> Error {
        let mut cursor = start.at(start.position() + 1);
        let known = by_name(&mut cursor);
        if known.is_none() {
            cursor.word();
        }
        let text = cursor.since(&start);
        let names = REGISTER_NAMES.iter().map(|(name, _)| Keyword::new(name.as_bytes()));
        let hint = match known {
            Some(register) if !self.is_64() && (register.class == Class::R64 || register.number >= 8) => {
                Some("this is 64-bit code: build it without -m32 or --32".into())
            }
            Some(register) if register.class == Class::Bound => Some(MPX_HINT.into()),
            Some(_) => None,
            None => closest(&text[1..], names).map(|name| format!("did you mean `%{name}'?")),
        };
        error!("bad register name `{}'", text.as_bstr()).with_hint(hint)
    }

    /// Reads a register as CFI directives name them, with or without `%`, and returns its DWARF number.
    pub fn dwarf_register(&self, unit: &Unit, cursor: &mut Cursor) -> Result<Option<u32>> {
        let has_sign = cursor.eat(b'%');
        let is_64 = self.abi == Abi::X86_64;
        if let Some(number) = cursor.attempt(|cursor| unencoded_dwarf_number(cursor.word(), is_64)) {
            return Ok(Some(number));
        }
        let register = match cursor.attempt(by_name).copied() {
            None if !has_sign && let Some(alias) = self.register_or_alias(unit, cursor)? => Some(alias),
            None if !has_sign => return Ok(None),
            register => register,
        };
        let number = register.and_then(|register| dwarf_number(register, is_64));
        number.map(|number| Some(number.into())).ok_or_else(|| error!("bad register expression"))
    }
}

fn dwarf_number(Register { class, number, oddity }: Register, is_64: bool) -> Option<u8> {
    let (for_32, for_64) = match class {
        Class::R32 if oddity == Oddity::InstructionPointer => (Some(8), None),
        Class::R64 if oddity == Oddity::InstructionPointer => (None, Some(16)),
        _ if oddity != Oddity::Plain => (None, None),
        Class::R32 => ((number < 8).then_some(number), None),
        Class::R64 if number >= 16 => (None, Some(130 + (number - 16))),
        Class::R64 => {
            (None, Some([0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(number)).copied().unwrap_or(number)))
        }
        Class::Xmm | Class::Ymm | Class::Zmm => {
            ((number < 8).then_some(21 + number), Some(if number < 16 { 17 } else { 51 } + number))
        }
        Class::Stack => (Some(11 + number), Some(33 + number)),
        Class::Mmx => (Some(29 + number), Some(41 + number)),
        Class::Segment => (Some(40 + number), Some(50 + number)),
        Class::Mask => (Some(93 + number), Some(118 + number)),
        Class::Bound => (None, Some(126 + number)),
        _ => (None, None),
    };
    if is_64 { for_64 } else { for_32 }
}

/// The registers that no instruction names.
fn unencoded_dwarf_number(name: &[u8], is_64: bool) -> Option<u32> {
    let (for_32, for_64) = match &name.to_ascii_lowercase()[..] {
        b"eflags" => (Some(9), Some(49)),
        b"rflags" => (None, Some(49)),
        b"fs.base" => (None, Some(58)),
        b"gs.base" => (None, Some(59)),
        b"tr" => (Some(48), Some(62)),
        b"ldtr" => (Some(49), Some(63)),
        b"mxcsr" => (Some(39), Some(64)),
        b"fcw" => (Some(37), Some(65)),
        b"fsw" => (Some(38), Some(66)),
        _ => (None, None),
    };
    if is_64 { for_64 } else { for_32 }
}
