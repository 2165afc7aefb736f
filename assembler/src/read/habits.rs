//! Recognises what people bring from other assemblers, once a statement has failed.

use bstr::ByteSlice;

use crate::syntax::{Cursor, is_among};

/// Words that open a line in NASM or MASM, and words that follow a name there.
const OPENERS: &str = "section segment global extern bits org db dw dd dq times";
const AFTER_NAME: &str = "db dw dd dq resb resw resd resq equ proc endp";

/// `may_be_prose` says that the statement's first word is no instruction.
pub fn hint(mut statement: Cursor, may_be_prose: bool) -> Option<String> {
    let comment = char::from(statement.alphabet().comment);
    let follows_semicolon =
        statement.position().checked_sub(1).is_some_and(|before| statement.at(before).peek() == b';');
    let line = statement.rest().lines().next().unwrap_or_default();
    let first = statement.word();
    statement.eat(b':');
    if follows_semicolon && may_be_prose {
        Some(format!("`;' separates statements here; a comment starts with `{comment}'"))
    } else if is_among(OPENERS, first) || is_among(AFTER_NAME, statement.word()) {
        Some("this looks like NASM or MASM; GNU's directives start with a dot, as in `.section', `.global' and `.byte'".into())
    } else if comment == '@' && first.starts_with(b".") && has_type_after_at(line) {
        Some("`@' starts a comment on ARM; write `%' in its place".into())
    } else {
        None
    }
}

fn has_type_after_at(line: &[u8]) -> bool {
    ["@function", "@object", "@progbits", "@nobits"].iter().any(|word| line.contains_str(word))
}
