//! The messages about an instruction that cannot be assembled. Each takes the text from its start on.

use bstr::ByteSlice;

use super::select::{Mismatch, Refusal};
use crate::arch::arm::cpu::Features;
use crate::arch::arm::forms::MNEMONICS;
use crate::arch::arm::{Arm, CONVENTIONS};
use crate::error::{Error, error};
use crate::syntax::{Cursor, Keyword, is_among, is_name_part};

impl Arm {
    #[cold]
    pub(super) fn explain(&self, mismatch: Mismatch, start: &[u8]) -> Error {
        let (text, mode) = (text(start), if self.is_thumb { "Thumb" } else { "ARM" });
        let features = self.cpu.features;
        if !self.is_thumb && !features.contains(Features::ARM) {
            return error!("attempt to use an ARM instruction on a Thumb-only processor -- `{text}'")
                .with_hint(String::from("add `.thumb'"));
        }
        if mismatch.refusal != Refusal::Unsupported {
            let needs_unified = self.is_thumb && !self.is_unified && features.contains(Features::THUMB2);
            let hint = needs_unified.then(|| "Thumb-2 forms need `.syntax unified'".into());
            let is_narrow_only = self.is_thumb && self.is_unified && !features.contains(Features::THUMB2);
            let mnemonic = text.split_str(" ").next().unwrap_or_default().as_bstr();
            let sets_flags = || MNEMONICS.get(Keyword::new(&[mnemonic, &b"s"[..]].concat())).is_some();
            let hint = hint.or((is_narrow_only && sets_flags())
                .then(|| format!("on this processor most forms set the flags: try `{mnemonic}s'")));
            return error!("{} -- `{text}'", mismatch.message).with_hint(hint);
        }
        let lacks_fpu = matches!(text.first(), Some(b'v' | b'V' | b'f' | b'F'));
        let hint = lacks_fpu.then(|| "choose a floating-point unit that has it with -mfpu or `.fpu'".into());
        error!("selected processor does not support `{text}' in {mode} mode").with_hint(hint)
    }
}

#[cold]
pub fn unknown_instruction(name: &[u8], start: &[u8]) -> Error {
    let stem = name.split_str(".").next().unwrap_or_default();
    let hint = MNEMONICS.closest(stem).map(|mnemonic| format!("did you mean `{mnemonic}'?"));
    error!("bad instruction `{}'", text(start)).about_first_word().with_hint(x86_hint(start).or(hint))
}

#[cold]
pub fn quoting(start: &[u8], error: Error) -> Error {
    let error = error.reworded(|message| format!("{message} -- `{}'", text(start)));
    match x86_hint(start) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}

/// AT&T syntax has `%` before its registers; Intel's is known by their names.
fn x86_hint(start: &[u8]) -> Option<String> {
    const MNEMONICS: &str = "ret jmp call syscall int leave lea xor inc dec";
    const REGISTERS: &str = "eax ebx ecx edx esi edi ebp esp rax rbx rcx rdx rsi rdi rbp rsp";
    let statement = text(start);
    let mut words = statement.split(|&byte| !is_name_part(byte));
    let is_x86 = words.next().is_some_and(|first| is_among(MNEMONICS, first))
        || words.any(|word| is_among(REGISTERS, word))
        || statement.split_str("%").skip(1).any(|rest| rest.first().is_some_and(u8::is_ascii_alphabetic));
    is_x86.then(|| "this looks like x86 assembly, but the target is ARM".into())
}

/// The statement, with one blank after its mnemonic.
#[cold]
pub fn text(start: &[u8]) -> bstr::BString {
    bstr::join(
        " ",
        Cursor::new(start, &CONVENTIONS.alphabet)
            .statement_text()
            .fields_with(|character| character == ' ' || character == '\t'),
    )
    .into()
}
