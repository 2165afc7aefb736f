//! The words that may stand before a mnemonic.

use bstr::ByteSlice;

use super::super::instruction::{
    ADDRESS_SIZE, Direction, Group, LOCK, NOT_TAKEN, OPERAND_SIZE, Prefixes, Purpose, REP, REPNE, REX,
    RexRequest, SEGMENTS, TAKEN, WAIT, WishedScheme, Wishes,
};
use super::super::processors::MPX_HINT;
use super::super::settings::Settings;
use super::super::table::features::Feature;
use super::super::table::form::{Mode, Width};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::Cursor;

/// Adds the prefix called `name`, and returns whether there is one.
pub fn prefix(settings: &Settings, name: &[u8], prefixes: &mut Prefixes) -> Result<bool> {
    let name = name.to_ascii_lowercase();
    let shown = name.as_bstr();
    let (is_16, is_64) = (settings.is_16(), settings.is_64());
    let mut repeat = |purpose, byte| {
        prefixes.purpose = Some(purpose);
        (Group::Repeat, byte)
    };
    let (group, byte) = match &name[..] {
        b"lock" => (Group::Lock, LOCK),
        b"rep" | b"repe" | b"repz" => repeat(Purpose::Repeat, REP),
        b"repne" | b"repnz" => repeat(Purpose::Repeat, REPNE),
        b"bnd" if !settings.has(const { Feature::named("mpx") }) => {
            let error = error!("`bnd' is not supported on `{}'", settings.architecture.name);
            return Err(error.with_hint(String::from(MPX_HINT)));
        }
        b"bnd" => repeat(Purpose::Bnd, REPNE),
        b"xacquire" => repeat(Purpose::Acquire, REPNE),
        b"xrelease" => repeat(Purpose::Release, REP),
        b"wait" => (Group::Wait, WAIT),
        b"es" | b"ss" | b"addr16" | b"aword" | b"data32" | b"dword" if is_64 => {
            bail!("`{shown}' is not supported in 64-bit mode")
        }
        b"es" => (Group::Segment, SEGMENTS[0]),
        b"cs" | b"hnt" => (Group::Segment, SEGMENTS[1]),
        b"ss" => (Group::Segment, SEGMENTS[2]),
        b"ds" | b"ht" | b"notrack" => (Group::Segment, SEGMENTS[3]),
        b"fs" => (Group::Segment, SEGMENTS[4]),
        b"gs" => (Group::Segment, SEGMENTS[5]),
        b"addr16" | b"aword" | b"data16" | b"word" if is_16 => bail!("redundant {shown} prefix"),
        b"addr32" | b"adword" | b"data32" | b"dword" if settings.mode == Mode::Bits32 => {
            bail!("redundant {shown} prefix")
        }
        b"addr16" | b"aword" | b"addr32" | b"adword" => (Group::AddressSize, ADDRESS_SIZE),
        b"data16" | b"word" | b"data32" | b"dword" => (Group::OperandSize, OPERAND_SIZE),
        _ if let Some(bits) = rex_bits(&name) => {
            ensure!(is_64, "`{shown}' is only supported in 64-bit mode");
            (Group::Rex, REX | bits)
        }
        _ => return Ok(false),
    };
    prefixes.is_notrack |= name == b"notrack";
    prefixes.add(group, byte).map(|()| true)
}

/// Reads `rex.wrxb`, or its older spelling `rex64xyz`, with any of the four parts left out.
fn rex_bits(name: &[u8]) -> Option<u8> {
    let rest = name.strip_prefix(b"rex")?;
    let (mut rest, parts) = match rest {
        [b'.', rest @ ..] if !rest.is_empty() => (rest, ["w", "r", "x", "b"]),
        _ => (rest, ["64", "x", "y", "z"]),
    };
    let mut bits = 0;
    for part in parts {
        let after = rest.strip_prefix(part.as_bytes());
        bits = bits << 1 | u8::from(after.is_some());
        rest = after.unwrap_or(rest);
    }
    rest.is_empty().then_some(bits)
}

/// Reads a pseudo-prefix after its `{`.
pub fn wish(settings: &Settings, cursor: &mut Cursor, wishes: &mut Wishes) -> Result {
    let name = cursor.word().to_ascii_lowercase();
    let shown = name.as_bstr();
    let require_feature = |feature| {
        ensure!(settings.is_64(), "`{{{shown}}}' is only supported in 64-bit mode");
        ensure!(settings.has(feature), "`{{{shown}}}' is not supported on `{}'", settings.architecture.name);
        Ok(())
    };
    wishes.is_present = true;
    match &name[..] {
        b"disp8" => wishes.displacement = Some(Width::Byte),
        b"disp16" => wishes.displacement = Some(Width::Word),
        b"disp32" => wishes.displacement = Some(Width::Dword),
        b"load" => wishes.direction = Some(Direction::Load),
        b"store" => wishes.direction = Some(Direction::Store),
        b"vex" | b"vex2" => wishes.scheme = Some(WishedScheme::Vex),
        b"vex3" => wishes.scheme = Some(WishedScheme::LongVex),
        b"evex" => wishes.scheme = Some(WishedScheme::Evex),
        b"rex" => {
            require_feature(Feature::BASE)?;
            wishes.rex = wishes.rex.max(RexRequest::Rex);
        }
        b"rex2" => {
            require_feature(const { Feature::named("apx_f") })?;
            wishes.rex = RexRequest::Rex2;
        }
        b"nf" => {
            require_feature(const { Feature::named("apx_nf") })?;
            wishes.suppresses_flags = true;
        }
        b"noimm8s" => wishes.excludes_short_immediate = true,
        b"nooptimize" => wishes.disables_optimization = true,
        _ => bail!("no such pseudo-prefix: `{{{shown}}}'"),
    }
    cursor.expect(b'}')
}

/// Reads the rest of `{dfv=of,sf,zf,cf}` after its `{`, and returns the flags as EVEX.vvvv holds them.
pub fn read_default_flags(cursor: &mut Cursor) -> Result<u8> {
    ensure!(cursor.word().eq_ignore_ascii_case(b"dfv"), "unrecognized pseudo-suffix: expected `{{dfv=...}}'");
    cursor.expect(b'=')?;
    let mut flags = 0;
    while !cursor.eat(b'}') {
        if flags != 0 {
            cursor.expect(b',')?;
        }
        let name = cursor.word();
        let Some(bit) =
            [b"cf", b"zf", b"sf", b"of"].iter().position(|known| name.eq_ignore_ascii_case(*known))
        else {
            bail!("unrecognized flag `{}' in `{{dfv=...}}': expected of, sf, zf or cf", name.as_bstr());
        };
        ensure!(flags >> bit & 1 == 0, "flag `{}' is repeated in `{{dfv=...}}'", name.as_bstr());
        flags |= 1 << bit;
    }
    Ok(flags)
}

/// Reads `,pt` or `,pn` after a conditional jump.
pub fn branch_hint(cursor: &mut Cursor, prefixes: &mut Prefixes) -> Result {
    cursor.advance(1);
    match cursor.word() {
        b"pt" => prefixes.add(Group::Segment, TAKEN),
        b"pn" => prefixes.add(Group::Segment, NOT_TAKEN),
        _ => bail!("expecting operand before ','; got nothing"),
    }
}
