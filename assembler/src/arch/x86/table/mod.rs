//! The table of instruction forms, which `build/x86` generates. It holds no pointers, so it costs nothing to load.

// Making the hash table of several thousand mnemonics takes the compiler more steps than it expects.
#![allow(long_running_const_eval)]

pub mod digest;
pub mod features;
pub mod form;
mod shape;

use features::Feature;
use form::Addressing::*;
use form::Class::*;
use form::Constant::*;
use form::Oddity::*;
use form::OpcodePrefix::*;
use form::Place::*;
use form::Reading::*;
use form::Scheme::*;
use form::Slot::*;
use form::Span::*;
use form::Width::*;
use form::{
    Candidate, DecoderEntry, Digest, Form, Mnemonic, Modes, OperandSet, OperationName, Register, Shape,
    Traits,
};

use crate::syntax::{keywords, short_words};

include!(concat!(env!("OUT_DIR"), "/x86_table.rs"));

keywords!(pub static MNEMONICS: Mnemonic = NAMES);
short_words!(pub static REGISTERS: Register = REGISTER_NAMES);

impl Mnemonic {
    #[inline]
    pub fn candidates(self) -> &'static [Candidate] {
        &CANDIDATES[self.first.into()..][..self.count.into()]
    }

    /// The candidates from the first that could take operands with, or without, a value among them.
    #[inline]
    pub fn likely_candidates(self, has_values: bool) -> &'static [Candidate] {
        &self.candidates()[if has_values { self.count_without_values.into() } else { 0 }..]
    }

    /// For names written in this crate.
    pub fn named(name: &str) -> Mnemonic {
        MNEMONICS.get(crate::syntax::Keyword::new(name.as_bytes())).expect("a name from the table")
    }
}

impl Candidate {
    #[inline]
    pub fn form(&self) -> &'static Form {
        &FORMS[usize::from(self.form)]
    }
}

impl Form {
    /// The canonical mnemonic: `shl` for `salq`, `cmovb` for `cmovnae`.
    pub fn get_operation(&self) -> &'static str {
        &OPERATION_NAMES[self.operation.offset.into()..][..self.operation.length.into()]
    }
}

impl DecoderEntry {
    /// The entries with this key, in order of preference.
    pub fn find_all(key: u16) -> impl Iterator<Item = &'static DecoderEntry> {
        // Most instructions have a one-byte opcode below the first entry's, and need no search.
        let is_below_all = DECODER_ENTRIES.first().is_some_and(|first| key < first.key);
        let first_index =
            if is_below_all { 0 } else { DECODER_ENTRIES.partition_point(|entry| entry.key < key) };
        DECODER_ENTRIES[first_index..].iter().take_while(move |entry| entry.key == key)
    }

    pub fn get_form(&self) -> &'static Form {
        &FORMS[usize::from(self.form)]
    }
}
