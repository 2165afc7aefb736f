//! Compares two ELF objects by what they mean.
//!
//! They are equal when they have the same header, sections (bytes, type, flags, alignment, entry size,
//! link, group), symbols, relocations and decoded line table. The order of the tables does not count.
//! In x86 code, neither does the release of GNU as whose no-ops pad a gap, nor whether a `push` is relaxable.

mod lines;
mod padding;
mod summary;

use std::collections::BTreeSet;

use anyhow::Result;

use summary::Summary;

pub struct Difference {
    /// What differs, such as `section .text: bytes at 0x1c`.
    pub subject: String,
    pub a: String,
    pub b: String,
}

pub fn first_difference(a: &[u8], b: &[u8]) -> Result<Option<Difference>> {
    if a == b {
        Summary::read(a)?;
        return Ok(None);
    }
    Ok(compare(&Summary::read(a)?, &Summary::read(b)?).err())
}

fn compare(a: &Summary, b: &Summary) -> Result<(), Difference> {
    same("file header", Some(&a.header), Some(&b.header))?;
    let names: BTreeSet<&String> = a.sections.keys().chain(b.sections.keys()).collect();
    // A fault in code moves everything that describes it, so debug sections come last.
    let (debug, others): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.contains("debug_"));
    let same_section = |name: &String| {
        let (a, b) = (a.sections.get(name), b.sections.get(name));
        same(&format!("section {name}"), a.map(|a| &a.header), b.map(|b| &b.header))?;
        let Some((a, b)) = a.zip(b) else { return Ok(()) };
        same_bytes(name, &a.bytes, &b.bytes, a.is_x86_code)?;
        same_lists(&format!("section {name}: relocations"), &a.relocations, &b.relocations)
    };
    others.into_iter().try_for_each(same_section)?;
    same_lists("symbols", &a.symbols, &b.symbols)?;
    same_lists("line table", &a.lines, &b.lines)?;
    debug.into_iter().try_for_each(same_section)
}

fn same(subject: &str, a: Option<&String>, b: Option<&String>) -> Result<(), Difference> {
    let show = |side: Option<&String>| side.map_or("(none)", String::as_str).to_owned();
    if a == b { Ok(()) } else { Err(Difference { subject: subject.into(), a: show(a), b: show(b) }) }
}

fn first_mismatch<T: PartialEq>(a: &[T], b: &[T]) -> Option<usize> {
    (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count())
}

fn same_lists(subject: &str, a: &[String], b: &[String]) -> Result<(), Difference> {
    first_mismatch(a, b).map_or(Ok(()), |index| same(subject, a.get(index), b.get(index)))
}

fn same_bytes(name: &str, a: &[u8], b: &[u8], is_x86_code: bool) -> Result<(), Difference> {
    let mut offset = 0;
    loop {
        let Some(distance) = first_mismatch(&a[offset..], &b[offset..]) else { return Ok(()) };
        offset += distance;
        match is_x86_code.then(|| padding::find_padding_end(a, b, offset)).flatten() {
            Some(padding_end) => offset = padding_end,
            None => break,
        }
    }
    let show = |bytes: &[u8]| {
        let excerpt: String = bytes[offset..].iter().take(16).map(|byte| format!("{byte:02x} ")).collect();
        format!("{excerpt}(size {:#x})", bytes.len())
    };
    Err(Difference { subject: format!("section {name}: bytes at {offset:#x}"), a: show(a), b: show(b) })
}
