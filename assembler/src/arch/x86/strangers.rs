//! Recognises a failed instruction that was written for another processor or syntax.

use super::settings::Settings;
use super::table::REGISTERS;
use crate::error::Error;
use crate::syntax::{Cursor, is_among, is_name_part};

const ARM_MNEMONICS: &str = "ldr ldrb ldrh strb strh b bl bx svc swi beq bne";
const ARM_REGISTERS: &str = "r0 r1 r2 r3 r4 r5 r6 r7 lr";

#[cold]
pub fn explain(error: Error, settings: &Settings, mut statement: Cursor) -> Error {
    let (mnemonic, operands) = (statement.word(), statement.statement_text());
    let words = || operands.split(|&byte| !is_name_part(byte));
    let is_bare = !operands.contains(&b'%');
    if is_among(ARM_MNEMONICS, mnemonic) || is_bare && words().any(|word| is_among(ARM_REGISTERS, word)) {
        return error.with_hint(String::from(
            "this looks like ARM code: add --target=arm-linux-gnueabihf or --target=arm-none-eabi",
        ));
    }
    let is_intel = is_bare
        && !settings.has_naked_registers
        && words().any(|word| REGISTERS.take(&mut Cursor::new(word, statement.alphabet())).is_some());
    error.or_hint(is_intel.then(|| {
        "registers need a `%'; for Intel syntax, start the file with `.intel_syntax noprefix'".into()
    }))
}
