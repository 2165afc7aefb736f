//! Reads an instruction's text: its mnemonic with the suffixes, and its operands.

use arrayvec::ArrayVec;

use super::{Instruction, Width};
use crate::arch::arm::codecs::{ALWAYS, condition_named};
use crate::arch::arm::forms::{MNEMONICS, Mnemonic};
use crate::arch::arm::operands::{MOST_OPERANDS, Operand, OperandReader, Shape, Signature, Type};
use crate::error::{Result, ensure};
use crate::syntax::{Cursor, Keyword, Word};

impl Instruction {
    #[inline(always)]
    pub fn new() -> Instruction {
        Instruction {
            mnemonic: &Mnemonic::NONE,
            condition: ALWAYS,
            is_quad: false,
            width: None,
            types: [Type::NONE; 2],
            signature: Signature::EMPTY,
            operands: ArrayVec::new(),
        }
    }

    /// Returns `None` if there is no such instruction. The cursor is past `word`.
    #[inline(always)]
    pub fn read_mnemonic(&mut self, word: &Word, cursor: &mut Cursor, is_unified: bool) -> Option<()> {
        match MNEMONICS.find(word.key) {
            Some(mnemonic) => self.mnemonic = mnemonic,
            None => self.read_affixes(word, cursor.at(word.start), is_unified)?,
        }
        Some(())
    }

    #[inline(always)]
    fn read_affixes(&mut self, word: &Word, mut cursor: Cursor, is_unified: bool) -> Option<()> {
        let text = cursor.rest();
        let length = cursor.length_until(*b".").min(word.text.len());
        let has_suffix = length < word.text.len();
        match has_suffix.then(|| MNEMONICS.find(Keyword::at(text, length))).flatten() {
            Some(mnemonic) => self.mnemonic = mnemonic,
            None => (self.mnemonic, self.condition, self.is_quad) = with_affix(text, length, is_unified)?,
        }
        cursor.advance(length);
        if has_suffix { self.read_suffixes(cursor) } else { Some(()) }
    }

    fn read_suffixes(&mut self, mut cursor: Cursor) -> Option<()> {
        while cursor.peek() == b'.' {
            cursor.advance(1);
            match cursor.take_while(|byte| byte.is_ascii_alphanumeric()) {
                b"w" | b"W" => self.width = Some(Width::Wide),
                b"n" | b"N" => self.width = Some(Width::Narrow),
                name => {
                    let given = Some(Type::parse(name)).filter(|given| given.is_some())?;
                    let [first, _] = self.types;
                    self.types = if first.is_some() { [first, given] } else { [given, Type::NONE] };
                }
            }
        }
        (!crate::syntax::is_name_part(cursor.peek())).then_some(())
    }

    #[inline(always)]
    pub fn read_operands(&mut self, reader: &mut OperandReader, cursor: &mut Cursor) -> Result {
        if cursor.at_end() {
            return Ok(());
        }
        reader.takes_floats = self.mnemonic.is_typed;
        for (index, &expects) in self.mnemonic.expects.iter().enumerate() {
            self.operands.push(Operand::EMPTY);
            let Some(operand) = self.operands.last_mut() else { break };
            let shape = reader.operand(cursor, expects, operand)?;
            self.signature = self.signature.and(index, shape);
            if !cursor.eat(b',') {
                break;
            }
        }
        ensure!(cursor.at_end(), "garbage following instruction");
        if self.mnemonic.is_typed {
            self.take_operand_types()?;
        }
        Ok(())
    }

    /// Types may be written on the operands instead of the mnemonic.
    fn take_operand_types(&mut self) -> Result {
        let has_quad = (0..MOST_OPERANDS).any(|index| self.signature.has(index, Shape::Quad));
        ensure!(has_quad || !self.is_quad, "invalid instruction shape");
        let mut types =
            self.operands.iter().map(|operand| operand.element).filter(|element| element.is_some());
        if let Some(first) = types.next() {
            ensure!(!self.types[0].is_some(), "types specified in both the mnemonic and operands");
            self.types = [first, types.next_back().unwrap_or(Type::NONE)];
        }
        Ok(())
    }
}

/// A mnemonic with its condition, and whether it has `q`.
#[inline(always)]
fn with_affix(text: &[u8], length: usize, is_unified: bool) -> Option<(&'static Mnemonic, u8, bool)> {
    let word = &text[..length];
    if let Some((stem, &suffix)) = word.split_last_chunk()
        && let Some(condition) = condition_named(suffix)
        && let Some(mnemonic) = MNEMONICS.find(Keyword::at(text, stem.len()))
    {
        return Some((mnemonic, condition, false));
    }
    with_rarer_affix(text, length, is_unified)
}

/// A vector mnemonic with `q`, or one of the older style, with its condition inside.
fn with_rarer_affix(text: &[u8], length: usize, is_unified: bool) -> Option<(&'static Mnemonic, u8, bool)> {
    let word = &text[..length];
    if let [b'v' | b'V', .., b'q' | b'Q'] = word {
        return MNEMONICS.find(Keyword::at(text, length - 1)).map(|mnemonic| (mnemonic, ALWAYS, true));
    }
    // `ldreqb`, `ldeqsb` and `umulleqs`.
    [3, 2, 5].into_iter().find_map(|at| {
        let (before, (&infix, after)) =
            word.split_at_checked(at).and_then(|(before, rest)| Some((before, rest.split_first_chunk()?)))?;
        let joined: smallvec::SmallVec<u8, 16> = before.iter().chain(after).copied().collect();
        let is_possible = match at {
            2 => {
                !is_unified
                    && before.eq_ignore_ascii_case(b"ld")
                    && after.first().is_some_and(|letter| letter | 0x20 == b's')
            }
            5 => after.eq_ignore_ascii_case(b"s"),
            _ => !before.starts_with(b"v") && !before.starts_with(b"f"),
        };
        Some((MNEMONICS.find(Keyword::new(&joined)).filter(|_| is_possible)?, condition_named(infix)?, false))
    })
}
