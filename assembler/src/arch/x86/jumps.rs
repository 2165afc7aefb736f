//! Jumps whose size depends on how far they go.

use object::elf;

use super::instruction::Value;
use super::relocations::{self, Use};
use super::settings::Settings;
use super::table::features::Feature;
use super::table::form::Width;
use crate::arch::FieldKind;
use crate::error::{Result, ensure};
use crate::expr::Expr;
use crate::layout::{Anchor, Reach};
use crate::unit::{Binding, Field, Symbol, SymbolKind, Unit};

const SHORT_SIZE: u64 = 2;
const SHORT_JMP: u8 = 0xeb;
const NEAR_JMP: u8 = 0xe9;

pub struct Jump {
    target: Expr,
    /// The offset's field in the long form.
    field: Field,
    /// The opcode of the short form.
    opcode: u8,
    long_form: LongForm,
    must_be_long: bool,
    /// The source said `@PLT`, so another object's definition is meant to win.
    has_specifier: bool,
    /// The target, once layout has found it to be a plain label of this section.
    anchor: Option<Anchor>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LongForm {
    Near,
    /// Before the 386, a condition reaches far only by hopping over a `jmp` when it fails.
    Hop,
    /// With `nojumps`, only a jump to a label of the same section grows.
    Refused,
}

impl Jump {
    pub fn new(
        settings: &Settings,
        unit: &Unit,
        opcode: u8,
        target: &Value,
        width: Width,
        wish: Option<Width>,
    ) -> Result<Jump> {
        let long_form = match settings.architecture.promotes_jumps {
            _ if opcode == SHORT_JMP || settings.has(const { Feature::named("I386") }) => LongForm::Near,
            true => LongForm::Hop,
            false => LongForm::Refused,
        };
        let (expr, field) = relocations::field(settings, unit, target, width, Use::Branch, 0)?;
        let must_be_long = wish.is_some_and(|wish| wish > Width::Byte);
        Ok(Jump {
            target: expr,
            field,
            opcode,
            long_form,
            must_be_long,
            has_specifier: target.specifier.is_some(),
            anchor: None,
        })
    }

    pub fn get_long_size(&self) -> u64 {
        let opcode_size = match self.long_form {
            LongForm::Near => 1 + u64::from(self.opcode != SHORT_JMP),
            LongForm::Hop => 3,
            LongForm::Refused => return SHORT_SIZE,
        };
        opcode_size + u64::from(self.field.size)
    }

    /// The size of the long form, which it then keeps.
    fn grow(&self, reach: &Reach) -> u64 {
        reach.settle(self.get_long_size())
    }

    /// Whether the jump may be bound here to a label of its own section.
    fn may_bind(&self, symbol: &Symbol, is_shared: bool) -> bool {
        let is_exported = symbol.is_external() && symbol.visibility == elf::STV_DEFAULT;
        symbol.kind != SymbolKind::IndirectFunction
            && symbol.binding != Binding::Weak
            && !(is_exported && (is_shared || self.has_specifier))
    }

    /// A jump starts short and only ever grows, so the passes end.
    #[inline]
    pub fn size(&mut self, reach: &Reach, is_shared: bool) -> u64 {
        let destination = match self.anchor {
            Some(anchor) => reach.locate(anchor),
            None => {
                let Some(anchor) = reach.anchor(self.target).filter(|_| !self.must_be_long) else {
                    return self.grow(reach);
                };
                let destination = reach.locate(anchor);
                if !self.may_bind(&reach.bound_symbol(self.target, destination.label), is_shared) {
                    return self.grow(reach);
                }
                self.anchor = (self.target.sole_symbol() == Some(destination.label)).then_some(anchor);
                destination
            }
        };
        if reach.pass == 0 {
            self.field.kind = relocations::BOUND_HERE;
            return SHORT_SIZE;
        }
        let mut address = destination.address as i64;
        if destination.is_ahead && reach.moved_by != 0 {
            // What lies ahead has probably moved as far as this has, unless an alignment takes up the slack.
            if reach.moved_by < 0 || !destination.is_past_alignment {
                address = address.wrapping_add(reach.moved_by);
            } else if address <= reach.address as i64 {
                return SHORT_SIZE;
            }
        }
        let offset = address.wrapping_sub((reach.address + SHORT_SIZE) as i64);
        if i8::try_from(offset).is_ok() {
            return SHORT_SIZE;
        }
        if self.long_form == LongForm::Refused {
            self.long_form = LongForm::Hop;
        }
        self.grow(reach)
    }

    /// Writes the opcode, and returns the offset's place, value and field.
    pub fn write(&self, bytes: &mut [u8]) -> Result<(usize, Expr, Field)> {
        let mut field = self.field;
        let opcode: &[u8] = match self.long_form {
            _ if bytes.len() as u64 == SHORT_SIZE => {
                ensure!(
                    self.long_form == LongForm::Refused || field.kind == relocations::BOUND_HERE,
                    "long jump required"
                );
                field.size = 1;
                &[self.opcode]
            }
            LongForm::Hop => &[self.opcode ^ 1, 1 + field.size, NEAR_JMP],
            _ if self.opcode == SHORT_JMP => &[NEAR_JMP],
            _ => &[0x0f, self.opcode + 0x10],
        };
        bytes[..opcode.len()].copy_from_slice(opcode);
        if field.size == 1 && field.kind != relocations::BOUND_HERE {
            field.kind = FieldKind::Data;
        }
        Ok((opcode.len(), self.target.offset_by(-i64::from(field.size)), field))
    }
}
