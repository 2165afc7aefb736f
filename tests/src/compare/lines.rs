//! Decodes an object's `.debug_line` into one line of text for each file and each row.

use std::collections::HashMap;

use anyhow::{Context, Result};
use gimli::{AttributeValue, DebugLine, DebugLineOffset, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionIndex};

pub fn decode<'a>(file: &impl Object<'a>, labels: &HashMap<SectionIndex, String>) -> Result<Vec<String>> {
    let contents = |id: SectionId| match file.section_by_name(id.name()) {
        Some(section) => section.uncompressed_data(),
        None => Ok(Default::default()),
    };
    let mut table = contents(SectionId::DebugLine)?.into_owned();
    let mut sequences = Vec::new();
    for (offset, relocation) in
        file.section_by_name(".debug_line").iter().flat_map(ObjectSection::relocations)
    {
        let RelocationTarget::Symbol(symbol) = relocation.target() else { continue };
        let symbol = file.symbol_by_index(symbol)?;
        let width = usize::from(relocation.size() / 8);
        let field =
            table.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..width)).context("bad offset")?;
        let mut old = [0; 8];
        old[..width].copy_from_slice(field);
        let value =
            u64::from_le_bytes(old).wrapping_add(symbol.address()).wrapping_add_signed(relocation.addend());
        field.copy_from_slice(&value.to_le_bytes()[..width]);
        let section = symbol.section_index().and_then(|index| labels.get(&index));
        sequences.extend(section.filter(|label| !label.starts_with(".debug_")).map(|label| (offset, label)));
    }
    sequences.sort();
    sequences.dedup_by_key(|&mut (_, label)| label);

    let (strings, line_strings) = (contents(SectionId::DebugStr)?, contents(SectionId::DebugLineStr)?);
    let string = |value: AttributeValue<EndianSlice<LittleEndian>>| {
        let bytes = match value {
            AttributeValue::String(text) => text.slice(),
            AttributeValue::DebugStrRef(offset) => strings.get(offset.0..)?,
            AttributeValue::DebugLineStrRef(offset) => line_strings.get(offset.0..)?,
            _ => return None,
        };
        Some(bytes.split(|&byte| byte == 0).next()?.escape_ascii().to_string())
    };
    let programs = DebugLine::new(&table, LittleEndian);
    let mut text = Vec::new();
    let mut offset = 0;
    while offset < table.len() {
        let address_size = if file.is_64() { 8 } else { 4 };
        let program = programs.program(DebugLineOffset(offset), address_size, None, None)?;
        let header = program.header();
        offset += header.unit_length() + usize::from(header.format().initial_length_size());
        // Versions 2 and 3 have one layout, and GNU as 2.40 labels both as 3.
        text.push(format!("version {}", header.version().max(3)));
        for directory in header.include_directories() {
            text.push(format!("directory {}", string(*directory).context("bad directory")?));
        }
        for entry in header.file_names() {
            let name = string(entry.path_name()).context("bad file name")?;
            text.push(format!(
                "file {name} in directory {} md5 {:02x?}",
                entry.directory_index(),
                entry.md5()
            ));
        }
        let mut rows = program.rows();
        while let Some((_, row)) = rows.next_row()? {
            text.push(format!("{row:?}"));
        }
    }
    // Every section starts at 0 here, so the rows do not tell which one each sequence is in.
    text.extend(sequences.iter().map(|(_, label)| format!("an address in {label}")));
    Ok(text)
}
