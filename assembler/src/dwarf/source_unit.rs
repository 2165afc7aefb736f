//! The compilation unit for source that has line information but no `.debug_info` of its own.
//! Debuggers find a line table only through such a unit.

use gimli::constants::*;

use super::line_table::is_written;
use super::lines::Lines;
use crate::emit::{leb128_size, write_leb128};
use crate::expr::Expr;
use crate::layout::Layout;
use crate::unit::{
    Attributes, Binding, Definition, Field, Position, SectionId, SectionKey, Symbol, SymbolId, SymbolKind,
    Unit,
};

const PRODUCER: &str = concat!("rcc ", env!("CARGO_PKG_VERSION"));
const STRINGS: &str = ".debug_str";
const ADDRESS_RANGES_VERSION: i64 = 2;

/// The code of each abbreviation.
const UNIT: u8 = 1;
const FUNCTION: u8 = 2;
const UNKNOWN_TYPE: u8 = 3;

struct Description<'a> {
    lines: &'a Lines,
    version: u8,
    /// The start and size of each section with code.
    ranges: Vec<(Position, u64)>,
    /// Each function that has a size.
    functions: Vec<(SymbolId, i64)>,
}

pub fn emit(unit: &mut Unit, layout: &Layout, lines: &Lines, line_table: Expr) {
    if is_written(unit, ".debug_info") {
        return;
    }
    let range = |&section: &SectionId| {
        let start = Position { subsection: unit.sections[section].subsections[0], offset: 0, items: 0 };
        (start, layout.content_size(unit, section))
    };
    let functions = unit.symbols.all().iter().filter(|(_, symbol)| {
        symbol.kind == SymbolKind::Function && matches!(symbol.definition, Definition::Label(_))
    });
    let size_of = |id| layout.constant(unit, unit.symbols.sizes.get(&id)?.0).filter(|&size| size != 0);
    let description = Description {
        lines,
        version: lines.version,
        ranges: lines.sections.iter().map(range).collect(),
        functions: functions.filter_map(|(id, _)| Some((id, size_of(id)?))).collect(),
    };
    let [info, abbreviations, address_ranges] =
        [".debug_info", ".debug_abbrev", ".debug_aranges"].map(|name| unit.standard_section(name.as_bytes()));
    unit.section(SectionKey::named(STRINGS.as_bytes()), Attributes::STRINGS);
    let range_list = (description.ranges.len() > 1).then(|| description.range_list(unit));
    let abbreviations = unit.append_to(abbreviations, |unit| description.abbreviations(unit));
    let info = unit.append_to(info, |unit| description.info(unit, abbreviations, line_table, range_list));
    unit.append_to(address_ranges, |unit| description.address_ranges(unit, info));
}

impl Description<'_> {
    /// How functions say whether they are global. If they all agree, the abbreviation says it once.
    fn external_form(&self, unit: &Unit) -> Option<DwForm> {
        match self.functions.iter().filter(|&&(id, _)| is_global(&unit.symbols[id])).count() {
            0 => None,
            count if count == self.functions.len() && self.version >= 4 => Some(DW_FORM_flag_present),
            _ => Some(DW_FORM_flag),
        }
    }

    fn abbreviations(&self, unit: &mut Unit) -> Expr {
        let external = self.external_form(unit).map(|form| (DW_AT_external, form));
        let start = Expr::symbol(unit.mark());
        let mut add = |code: u8, tag: DwTag, has_children: bool, attributes: &[(DwAt, DwForm)]| {
            unit.bytes().extend([code, tag.0 as u8, has_children.into()]);
            unit.bytes().extend(attributes.iter().flat_map(|(name, form)| [name.0 as u8, form.0 as u8]));
            unit.bytes().extend([0, 0]);
        };
        let (offset, end) = if self.version < 4 {
            (DW_FORM_data4, DW_FORM_addr)
        } else {
            (DW_FORM_sec_offset, DW_FORM_udata)
        };
        let bounds = [(DW_AT_low_pc, DW_FORM_addr), (DW_AT_high_pc, end)];
        let extent = if self.ranges.len() > 1 { &[(DW_AT_ranges, offset)][..] } else { &bounds };
        let names = [DW_AT_name, DW_AT_comp_dir, DW_AT_producer].map(|name| (name, DW_FORM_strp));
        let attributes =
            [&[(DW_AT_stmt_list, offset)], extent, &names, &[(DW_AT_language, DW_FORM_data2)]].concat();
        add(UNIT, DW_TAG_compile_unit, !self.functions.is_empty(), &attributes);
        if !self.functions.is_empty() {
            let kind = if self.version > 2 { &[(DW_AT_type, DW_FORM_ref_udata)][..] } else { &[] };
            let attributes = [&[(DW_AT_name, DW_FORM_strp)], external.as_slice(), kind, &bounds].concat();
            add(FUNCTION, DW_TAG_subprogram, false, &attributes);
            if self.version > 2 {
                add(UNKNOWN_TYPE, DW_TAG_unspecified_type, false, &[]);
            }
        }
        unit.bytes().push(0);
        start
    }

    fn info(&self, unit: &mut Unit, abbreviations: Expr, line_table: Expr, range_list: Option<Expr>) -> Expr {
        let (start, start_offset) = (Expr::symbol(unit.mark()), unit.bytes().len());
        let address_size = unit.conventions.address_size;
        unit.with_length(0, |unit| {
            unit.emit_integer(self.version.into(), 2);
            if self.version >= 5 {
                unit.bytes().extend([DW_UT_compile.0, address_size]);
            }
            unit.emit_field(abbreviations, Field::data(4));
            unit.bytes().extend((self.version < 5).then_some(address_size));
            unit.bytes().push(UNIT);
            unit.emit_field(line_table, Field::data(4));
            match range_list {
                Some(list) => unit.emit_field(list, Field::data(4)),
                None => {
                    let label = unit.symbols.anonymous(Definition::Label(self.ranges[0].0));
                    self.bounds(unit, label, self.ranges[0].1 as i64);
                }
            }
            let files = &self.lines.files;
            let path = files.files.iter().flatten().next().map(|file| files.path(file)).unwrap_or_default();
            for text in [unit.remapped(&path), unit.remapped(&super::working_folder()), PRODUCER.into()] {
                unit.emit_string_offset(STRINGS, &text);
            }
            // The code that GNU's tools use for any assembly language.
            unit.emit_integer(DW_LANG_Mips_Assembler.0.into(), 2);
            if !self.functions.is_empty() {
                self.functions(unit, start_offset);
            }
        });
        start
    }

    /// From DWARF 3 on, functions can say that their type is unknown, which lets a debugger call them.
    fn functions(&self, unit: &mut Unit, unit_offset: usize) {
        // The type comes after the functions, so their size decides how long a reference to it is.
        let address_size = usize::from(unit.conventions.address_size);
        let end_size =
            |size: i64| if self.version < 4 { address_size } else { leb128_size(size.into(), false) };
        let flag_size = usize::from(self.external_form(unit) == Some(DW_FORM_flag));
        let fixed: usize =
            self.functions.iter().map(|&(_, size)| 5 + flag_size + address_size + end_size(size)).sum();
        let start = unit.bytes().len() - unit_offset;
        let mut offsets = (1..).map(|length| (start + fixed + length * self.functions.len(), length));
        let unknown_type = offsets
            .find(|&(offset, length)| leb128_size(offset as i128, false) <= length)
            .filter(|_| self.version > 2);
        for &(function, size) in &self.functions {
            unit.bytes().push(FUNCTION);
            let name = unit.symbols.name(function).into_owned();
            unit.emit_string_offset(STRINGS, &name);
            if flag_size > 0 {
                unit.emit_integer(is_global(&unit.symbols[function]).into(), 1);
            }
            unknown_type
                .into_iter()
                .for_each(|(offset, length)| write_leb128(unit.bytes(), offset as i128, length));
            self.bounds(unit, function, size);
        }
        unit.bytes().extend(unknown_type.map(|_| UNKNOWN_TYPE));
        unit.bytes().push(0);
    }

    fn bounds(&self, unit: &mut Unit, start: SymbolId, size: i64) {
        let field = Field::data(unit.conventions.address_size);
        unit.emit_field(Expr::symbol(start), field);
        if self.version < 4 {
            unit.emit_field(Expr::symbol(start).offset_by(size), field)
        } else {
            unit.emit_unsigned(size as u64)
        }
    }

    fn range_list(&self, unit: &mut Unit) -> Expr {
        let address_size = unit.conventions.address_size;
        if self.version >= 5 {
            let section = unit.standard_section(b".debug_rnglists");
            return unit.append_to(section, |unit| {
                unit.with_length(0, |unit| {
                    let (segment_size, offset_count) = (0, 0);
                    unit.emit_integer(self.version.into(), 2);
                    unit.bytes().extend([address_size, segment_size]);
                    unit.emit_integer(offset_count, 4);
                    let list = Expr::symbol(unit.mark());
                    for &(start, size) in &self.ranges {
                        unit.bytes().push(DW_RLE_start_length.0);
                        unit.emit_address(start);
                        unit.emit_unsigned(size);
                    }
                    unit.bytes().push(DW_RLE_end_of_list.0);
                    list
                })
            });
        }
        let section = unit.standard_section(b".debug_ranges");
        unit.sections[section].align_to((2 * address_size).ilog2() as u8);
        unit.append_to(section, |unit| {
            let list = Expr::symbol(unit.mark());
            // The first pair sets the base address to zero, and a pair of zeros ends the list.
            [-1, 0].into_iter().for_each(|word| unit.emit_integer(word, address_size.into()));
            for &(start, size) in &self.ranges {
                let label = Expr::symbol(unit.symbols.anonymous(Definition::Label(start)));
                [label, label.offset_by(size as i64)]
                    .into_iter()
                    .for_each(|end| unit.emit_field(end, Field::data(address_size)));
            }
            [0, 0].into_iter().for_each(|word| unit.emit_integer(word, address_size.into()));
            list
        })
    }

    fn address_ranges(&self, unit: &mut Unit, info: Expr) {
        let address_size = unit.conventions.address_size;
        let section = unit.current_section();
        unit.sections[section].align_to((2 * address_size).ilog2() as u8);
        unit.with_length(0, |unit| {
            unit.emit_integer(ADDRESS_RANGES_VERSION, 2);
            unit.emit_field(info, Field::data(4));
            // The header is padded to 16 bytes, a whole number of pairs.
            unit.bytes().extend([address_size, 0, 0, 0, 0, 0]);
            for &(start, size) in &self.ranges {
                unit.emit_address(start);
                unit.emit_integer(size as i64, address_size.into());
            }
            [0, 0].into_iter().for_each(|word| unit.emit_integer(word, address_size.into()));
        });
    }
}

/// GNU as does not call a weak function external.
fn is_global(symbol: &Symbol) -> bool {
    symbol.is_external() && symbol.binding != Binding::Weak
}
