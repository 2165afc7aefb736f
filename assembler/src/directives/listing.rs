//! Directives that shape a listing.

use crate::error::{Result, error};
use crate::listing::PageChange;
use crate::read::Reader;
use crate::syntax::Cursor;

const TALLEST_PAGE: usize = 1000;

pub fn switch(reader: &mut Reader, change: i64) -> Result {
    reader.unit.change_listing_level(change);
    Ok(())
}

pub fn heading(reader: &mut Reader, cursor: &mut Cursor, kind: fn(Vec<u8>) -> PageChange) -> Result {
    let text = if cursor.next() == b'"' { cursor.string()? } else { cursor.statement_text().to_vec() };
    reader.unit.change_listing_page(kind(text));
    Ok(())
}

pub fn eject(reader: &mut Reader, _: &mut Cursor) -> Result {
    reader.unit.change_listing_page(PageChange::NewPage);
    Ok(())
}

/// `.psize height, width`. Nothing depends on the width.
pub fn page_size(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    let height = reader.unit.constant_or_zero(cursor)?;
    let height = usize::try_from(height).ok().filter(|&height| height <= TALLEST_PAGE);
    if height.is_none() {
        reader.unit.warn(error!("strange paper height, set to no form"));
    }
    if cursor.eat(b',') {
        reader.unit.constant(cursor)?;
    }
    reader.unit.change_listing_page(PageChange::Height(height.unwrap_or(0)));
    Ok(())
}
