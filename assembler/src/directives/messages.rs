//! Directives that print, fail, or change the place that messages name.

use bstr::ByteSlice;

use crate::error::{Result, bail, ensure, error};
use crate::read::Reader;
use crate::syntax::Cursor;
use crate::unit::Check;

fn text_or_default(cursor: &mut Cursor, directive: &str) -> Result<String> {
    if cursor.at_end() {
        return Ok(format!("{directive} directive invoked in source file"));
    }
    ensure!(cursor.peek() == b'"', "{directive} argument must be a string");
    Ok(cursor.string()?.to_str_lossy().into_owned())
}

pub fn error(_: &mut Reader, cursor: &mut Cursor) -> Result {
    bail!("{}", text_or_default(cursor, ".error")?)
}

pub fn warning(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.unit.warn(error!("{}", text_or_default(cursor, ".warning")?));
    Ok(())
}

pub fn err(_: &mut Reader, _: &mut Cursor) -> Result {
    bail!(".err encountered")
}

/// `.errif` and `.warnif`, whose conditions are evaluated at the end of assembly.
pub fn defer_check(reader: &mut Reader, cursor: &mut Cursor, check: Check) -> Result {
    let condition = reader.unit.expression(cursor)?;
    reader.unit.defer_check(condition, check);
    Ok(())
}

/// `.fail n` is an error below 500, and a warning from there on.
pub fn fail(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let code = reader.unit.constant(cursor)?;
    ensure!(code >= 500, ".fail {code} encountered");
    reader.unit.warn(error!(".fail {code} encountered"));
    Ok(())
}

pub fn abort(_: &mut Reader, _: &mut Cursor) -> Result {
    Err(error!(".abort detected.  Abandoning ship.").ending_run())
}

pub fn print(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    cursor.append_string(&mut reader.assembled.printed)?;
    reader.assembled.printed.push(b'\n');
    Ok(())
}

/// `.line n` numbers this line.
pub fn line(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.unit.site.line = reader.unit.constant(cursor)? as u32;
    Ok(())
}

/// `.linefile n "file"` is the long form of `# n "file"`.
pub fn line_and_file(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.set_logical_line(cursor);
    cursor.statement_text();
    Ok(())
}
