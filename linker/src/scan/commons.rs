//! Gives common symbols their space, in sections that scripts know as `COMMON`.

use bstr::BStr;
use object::elf;
use rcc_elf::{Home, SectionFlags as Flags, SectionHeader, align_up};

use super::sections::{Role, Section};
use crate::ids::SymbolId;
use crate::input::Inputs;
use crate::options::{CommonOrder, Options, OutputKind};
use crate::resolve::{Definition, Resolution, Strength};

/// One object's common symbols of one sort, with their offsets.
pub struct CommonBlock<'a> {
    pub section: Section<'a>,
    pub symbols: Vec<(SymbolId, u64)>,
}

/// The name of each sort's input section, the output section that it joins as an orphan, and its flags.
const SORTS: [(&str, &str, Flags); 3] = [
    ("COMMON", ".bss", Flags::empty()),
    ("LARGE_COMMON", ".lbss", Flags::LARGE),
    (".tcommon", ".tbss", Flags::TLS),
];

pub fn orphan_name(section: &Section) -> &'static BStr {
    BStr::new(SORTS.iter().find(|sort| section.name == sort.0).unwrap_or(&SORTS[0]).1)
}

/// The blocks, in the order of their objects.
pub fn allocate<'a>(options: &Options, inputs: &Inputs, resolution: &Resolution) -> Vec<CommonBlock<'a>> {
    let is_forced = options.symbols.define_common || inputs.script.define_common;
    if inputs.script.inhibit_common || (options.kind == OutputKind::Relocatable && !is_forced) {
        return Vec::new();
    }
    let commons = resolution.commons.iter().filter_map(|(&id, space)| {
        let Definition::Object(object, index, Strength::Common) = resolution.symbols[id].definition else {
            return None;
        };
        let symbol = resolution.objects[object].file.symbols.get(index);
        let sort =
            if symbol.kind == elf::STT_TLS { 2 } else { usize::from(symbol.home == Home::LargeCommon) };
        let rank = match options.symbols.sort_common {
            Some(CommonOrder::Ascending) => space.align,
            Some(CommonOrder::Descending) => !space.align,
            None => 0,
        };
        Some((object, sort, rank, index, id))
    });
    let mut commons: Vec<_> = commons.collect();
    commons.sort_unstable();
    let blocks = commons.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(|block| {
        let (object, (name, _, flags)) = (block[0].0, SORTS[block[0].1]);
        let mut header = SectionHeader {
            kind: elf::SHT_NOBITS,
            flags: flags | Flags::ALLOC | Flags::WRITE,
            ..Default::default()
        };
        let place = |&(.., id): &(_, _, _, _, SymbolId)| {
            let space = resolution.commons[&id];
            let align = space.align.min(1 << 32).next_power_of_two();
            let offset = align_up(header.size, align);
            (header.size, header.align) = (offset.saturating_add(space.size), header.align.max(align));
            (id, offset)
        };
        let symbols = block.iter().map(place).collect();
        CommonBlock { section: Section::new(BStr::new(name), &header, object, Role::Common), symbols }
    });
    blocks.collect()
}
