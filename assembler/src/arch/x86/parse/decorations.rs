//! AVX-512's words in braces: masks, broadcasts and rounding.

use bstr::ByteSlice;

use super::super::instruction::{Broadcast, Decorations, Rounding};
use super::super::settings::Settings;
use super::super::table::form::Class;
use super::insn::{DataSize, parse_data_size};
use crate::error::{Result, bail, ensure};
use crate::syntax::{Cursor, is_name_start};
use crate::unit::Unit;

/// Reads all that are next. Returns whether there was a mask, which belongs on the destination alone.
pub fn read(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    decorations: &mut Decorations,
) -> Result<bool> {
    read_with_data_size(settings, unit, cursor, decorations, None)
}

/// The same for `.insn`, which passes `data_size` to receive a suffix such as `{:d4}`.
pub fn read_with_data_size(
    settings: &Settings,
    unit: &mut Unit,
    cursor: &mut Cursor,
    decorations: &mut Decorations,
    mut data_size: Option<&mut Option<DataSize>>,
) -> Result<bool> {
    let before = *decorations;
    while cursor.eat(b'{') {
        let is_only_data_size = data_size.is_some() && cursor.next() == b':';
        decorations.is_present |= !is_only_data_size;
        let is_duplicate = if is_only_data_size {
            false
        } else if let Some(register) = settings.register_or_alias(unit, cursor)? {
            ensure!(
                register.class == Class::Mask && register.number != 0,
                "`%{}' can't be used for write mask",
                register.name()
            );
            decorations.mask.replace(register.number).is_some()
        } else {
            // A symbol of this name could have stood for a register.
            unit.reference_count += usize::from(is_name_start(cursor.peek()));
            word(cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), decorations)?
        };
        ensure!(!is_duplicate, "duplicated vector operation");
        if let Some(data_size) = &mut data_size
            && cursor.eat(b':')
        {
            **data_size = Some(parse_data_size(cursor.word())?);
        }
        cursor.expect(b'}')?;
    }
    ensure!(
        !decorations.is_zeroing || decorations.mask.is_some(),
        "zeroing-masking only allowed with write mask"
    );
    Ok((before.mask, before.is_zeroing) != (decorations.mask, decorations.is_zeroing))
}

/// Returns whether its kind was there already.
fn word(word: &[u8], decorations: &mut Decorations) -> Result<bool> {
    let rounding = match word {
        b"z" => return Ok(std::mem::replace(&mut decorations.is_zeroing, true)),
        [b'1', b't', b'o', count @ ..] => {
            let Some(power) = ["2", "4", "8", "16", "32"].iter().position(|known| known.as_bytes() == count)
            else {
                bail!("Unsupported broadcast: `{{{}}}'", word.as_bstr());
            };
            return Ok(matches!(
                decorations.broadcast.replace(Broadcast::Times(2 << power)),
                Some(Broadcast::Times(_))
            ));
        }
        b"rn-sae" => Rounding::Mode(0),
        b"rd-sae" => Rounding::Mode(1),
        b"ru-sae" => Rounding::Mode(2),
        b"rz-sae" => Rounding::Mode(3),
        b"sae" => Rounding::NoExceptions,
        _ => bail!("unknown vector operation: `{{{}}}'", word.as_bstr()),
    };
    Ok(decorations.rounding.replace(rounding).is_some())
}
