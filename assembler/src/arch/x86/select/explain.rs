//! The message about an instruction that no form takes.

use bstr::ByteSlice;

use super::Search;
use crate::arch::x86::table::form::{Candidate, Mnemonic, Mode, Shape};
use crate::error::{Error, error};

impl Search<'_> {
    /// Says why nothing matched, from the candidates that came closest.
    #[cold]
    pub(super) fn explain(&self, mnemonic: Mnemonic) -> Error {
        let (settings, name) = (self.settings, self.instruction.name.as_bstr());
        let fitting_in = |mode| {
            let shape = self.shape.with(Shape::mode(mode)).with(Shape::syntax(settings.syntax()));
            mnemonic
                .candidates()
                .iter()
                .filter(move |candidate| candidate.accepts(shape))
                .map(Candidate::form)
                .filter(|form| self.fits(form))
        };
        let exists = |shape: Shape| mnemonic.candidates().iter().any(|candidate| candidate.accepts(shape));
        if fitting_in(settings.mode).any(|form| self.is_available(form)) {
            return error!("ambiguous operand size for `{name}'");
        }
        if fitting_in(settings.mode).any(|form| !form.traits.intersects(settings.excluded)) {
            return error!("`{name}' is not supported on `{}'", settings.architecture.name);
        }
        if let Some(error) = self.explain_encoding_constraint(mnemonic) {
            return error;
        }
        let is_in_mode = exists(Shape::mode(settings.mode));
        let hint = match settings.is_64() {
            true if fitting_in(Mode::Bits32).next().is_some() => {
                Some("this is 32-bit code: build it with -m32, or --32 for `as'")
            }
            false if fitting_in(Mode::Bits64).next().is_some() => {
                Some("this is 64-bit code: build it without -m32 or --32")
            }
            _ => None,
        };
        let error = match hint {
            _ if !exists(Shape::syntax(settings.syntax())) => {
                error!("invalid instruction suffix for `{name}'")
            }
            Some(_)
                if settings.is_64()
                    && let Some(stem @ (b"push" | b"pop" | b"call" | b"ret")) = name.strip_suffix(b"l") =>
            {
                error!("invalid instruction suffix for `{}'", stem.as_bstr())
            }
            _ if !is_in_mode && settings.is_64() => error!("`{name}' is not supported in 64-bit mode"),
            _ if !is_in_mode => error!("`{name}' is only supported in 64-bit mode"),
            _ if !exists(Shape::count(self.instruction.operands.len())) => {
                error!("number of operands mismatch for `{name}'")
            }
            _ if self.instruction.addresses().count() > 1 => {
                error!("too many memory references for `{name}'")
            }
            _ if self.instruction.decorations.broadcast.is_some() => {
                error!("unsupported broadcast for `{name}'")
            }
            _ if self.instruction.decorations.rounding.is_some() => {
                error!("unsupported static rounding/sae for `{name}'")
            }
            _ => error!("operand type mismatch for `{name}'"),
        };
        error.with_hint(hint.map(str::to_owned))
    }

    /// The message for operands that some form takes, though not with the encoding that the instruction needs.
    fn explain_encoding_constraint(&self, mnemonic: Mnemonic) -> Option<Error> {
        let name = self.instruction.name.as_bstr();
        let is_obstacle = |constraint: Shape| {
            let relaxed = Search { shape: Shape(self.shape.0 & !constraint.0), ..*self };
            relaxed.shape != self.shape && relaxed.first_match(mnemonic.candidates(), |_| true).is_some()
        };
        Some(if is_obstacle(Shape::NO_FLAGS) {
            error!("{{nf}} unsupported for `{name}'")
        } else if is_obstacle(Shape::REX2) {
            error!("rex2 pseudo prefix cannot be used for `{name}'")
        } else if is_obstacle(Shape::EXTENDED_GPR) {
            error!("extended GPR cannot be used with `{name}'")
        } else if is_obstacle(Shape::VEX) {
            error!("no VEX/XOP encoding for `{name}'")
        } else if !self.instruction.decorations.is_present && is_obstacle(Shape::EVEX) {
            error!("no EVEX encoding for `{name}'")
        } else {
            return None;
        })
    }
}
