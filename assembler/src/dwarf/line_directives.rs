//! `.file` and `.loc`.

use bstr::ByteSlice;

use super::lines::RowFlags;
use crate::error::{Result, bail, ensure, error};
use crate::limits;
use crate::read::Reader;
use crate::syntax::{Cursor, Number};
use crate::unit::{Definition, Unit};

/// `.file "name"` names the source; `.file 1 "folder" "name" md5 0x...` numbers a file for `.loc`.
pub fn file(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    if cursor.next() == b'"' {
        let name = cursor.string()?;
        reader.unit.file_names.push(name);
        reader.unit.count_records(1);
        return Ok(());
    }
    let unit = &mut *reader.unit;
    let number = unit.constant(cursor)?;
    ensure!(number >= 0, "file number less than one");
    ensure!(
        number <= limits::FILE_NUMBER,
        "file number {number} is too big: the limit is {}",
        limits::FILE_NUMBER
    );
    if number == 0 {
        unit.lines.version = 5;
    }
    let mut path = cursor.string()?;
    let (mut folder, mut md5) = (None, None);
    // clang names the directory apart in every version.
    if cursor.next() == b'"' {
        folder = Some(std::mem::replace(&mut path, cursor.string()?));
    }
    if unit.lines.version == 5 && cursor.eat_word("md5") {
        md5 = Some(match cursor.next().is_ascii_digit().then(|| cursor.number()).transpose()? {
            Some(Number::Wide(sum)) => sum,
            _ => bail!("md5 value too small or not a constant"),
        });
    }
    unit.lines.stop_describing_source();
    unit.lines.files.assign(number as usize, folder.as_deref(), &path, md5)
}

#[inline(always)]
fn number(unit: &mut Unit, cursor: &mut Cursor, what: &str) -> Result<u32> {
    let value = unit.constant(cursor)?;
    u32::try_from(value).map_err(|_| error!("{what} {value} is out of range"))
}

/// `.loc file line column option...`
pub fn location(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let unit = &mut *reader.unit;
    if unit.lines.is_pending {
        unit.add_pending_row();
    }
    let mut location = unit.lines.location;
    location.file = number(unit, cursor, "file number")?;
    ensure!(unit.lines.files.has(location.file as usize), "unassigned file number {}", location.file);
    location.line = if cursor.at_end() { 0 } else { number(unit, cursor, "line number")? };
    if cursor.next().is_ascii_digit() {
        location.column = number(unit, cursor, "column")?;
    }
    let path = |unit: &Unit| {
        unit.lines.files.files[location.file as usize].as_ref().map(|file| unit.lines.files.path(file))
    };
    unit.list_compiled_line(|unit| path(unit).unwrap_or_default(), location.line);
    let mut has_view = false;
    while cursor.next().is_ascii_alphabetic() {
        match cursor.word() {
            b"view" => {
                has_view = true;
                if cursor.next() == b'-' || cursor.peek().is_ascii_digit() {
                    location.flags |= if cursor.peek() == b'-' {
                        RowFlags::RESETS_VIEW
                    } else {
                        RowFlags::EXPECTS_FIRST_VIEW
                    };
                    ensure!(unit.constant(cursor)? == 0, "numeric view can only be asserted to zero");
                } else {
                    let symbol = unit.symbols.named(&cursor.symbol_name()?);
                    let symbol = unit.symbols.for_definition(symbol)?;
                    unit.symbols[symbol].definition = Definition::View;
                    location.view = Some(symbol);
                }
            }
            b"is_stmt" => match unit.constant(cursor)? {
                value @ (0 | 1) => location.flags.set(RowFlags::STATEMENT, value == 1),
                _ => bail!("is_stmt value not 0 or 1"),
            },
            b"discriminator" => location.discriminator = number(unit, cursor, "discriminator")?,
            b"isa" => {
                location.isa =
                    u8::try_from(unit.constant(cursor)?).map_err(|_| error!("isa number is out of range"))?
            }
            b"basic_block" => location.flags |= RowFlags::BASIC_BLOCK,
            b"prologue_end" => location.flags |= RowFlags::PROLOGUE_END,
            b"epilogue_begin" => location.flags |= RowFlags::EPILOGUE_BEGIN,
            other => bail!("unknown .loc sub-directive `{}'", other.as_bstr()),
        }
    }
    if location.flags.intersects(RowFlags::PROLOGUE_END | RowFlags::EPILOGUE_BEGIN) || location.isa > 0 {
        unit.lines.version = unit.lines.version.max(3);
    }
    (unit.lines.location, unit.lines.is_pending, unit.lines.has_directives) = (location, true, true);
    // A row with a view is for this very address, whatever comes next.
    if has_view {
        unit.add_pending_row();
    }
    Ok(())
}

pub fn mark_labels(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.unit.lines.marks_labels = reader.unit.constant(cursor)? != 0;
    Ok(())
}
