//! The operands of `.section`, and the section that they find or make.

use std::rc::Rc;

use bstr::ByteSlice;
use object::elf;
use rcc_elf::SectionFlags;

use crate::error::{Result, bail, ensure, error};
use crate::syntax::{Cursor, Number};
use crate::unit::{Attributes, Definition, Link, SectionId, SectionKey, SymbolKind, Unit};

/// A section's or group's name: a string, or anything up to a blank or a comma.
pub fn name(cursor: &mut Cursor) -> Result<Rc<[u8]>> {
    if cursor.next() == b'"' {
        return Ok(cursor.string()?.into());
    }
    let start = *cursor;
    while !cursor.at_blank() && !cursor.at_end() && cursor.peek() != b',' {
        if cursor.take_name().is_empty() {
            cursor.advance(1);
        }
    }
    ensure!(!cursor.since(&start).is_empty(), "missing name");
    Ok(cursor.since(&start).into())
}

/// The operands of `.section`.
#[derive(Default)]
pub struct Request {
    key: SectionKey,
    kind: Option<elf::SectionType>,
    flags: SectionFlags,
    entry_size: u64,
    is_comdat: bool,
    link: Option<Link>,
}

impl Request {
    /// `, "flags", @type, entry size, linked symbol, group, comdat, unique, id`, each where the flags call for it.
    pub fn parse(unit: &mut Unit, name: Rc<[u8]>, cursor: &mut Cursor) -> Result<Request> {
        let name = if unit.options.substitutes_section_names {
            name.replace("%S", unit.current_section_name()).into()
        } else {
            name
        };
        let mut request = Request { key: SectionKey { name, ..Default::default() }, ..Default::default() };
        if !cursor.eat(b',') {
            return Ok(request);
        }
        let letters = cursor.string()?;
        let inherits_group = letters.contains(&b'?');
        request.parse_flags(unit, letters.trim_start_with(|letter| "+-".contains(letter)))?;
        request.kind = parse_kind(unit, cursor)?;
        if letters.starts_with(b"-") {
            let removed = std::mem::take(&mut request.flags);
            request.inherit_attributes(unit, removed);
            return Ok(request);
        }
        if request.has(SectionFlags::MERGE | SectionFlags::STRINGS) || letters.contains(&b'E') {
            request.parse_entry_size(unit, cursor)?;
        }
        if request.has(SectionFlags::LINK_ORDER) && cursor.eat(b',') {
            if cursor.next().is_ascii_digit() {
                request.link = Some(Link::Index(unit.constant(cursor)? as u32));
            } else {
                request.key.linked_to = Some(self::name(cursor)?);
            }
        }
        if request.has(SectionFlags::GROUP) && cursor.eat(b',') {
            request.key.group = Some(self::name(cursor)?);
            request.is_comdat =
                eat_operand(cursor, "comdat") || request.key.name.starts_with(b".gnu.linkonce");
        } else if request.has(SectionFlags::GROUP) {
            request.drop_flag(unit, SectionFlags::GROUP, "group name for SHF_GROUP");
        } else if inherits_group {
            let current = &unit.sections[unit.current_section()];
            (request.key.group, request.is_comdat) = (current.key.group.clone(), current.is_comdat);
            request.flags |= current.attributes.flags & SectionFlags::GROUP;
        }
        if request.has(SectionFlags::MEMORY_BINDING) {
            ensure!(
                request.has(SectionFlags::ALLOC),
                "SHF_ALLOC isn't set for GNU_MBIND section: {}",
                request.key.name.as_bstr()
            );
            if eat_comma_before_number(cursor) {
                request.key.info = parse_id(unit, cursor, "mbind section info")?;
            }
        }
        if eat_operand(cursor, "unique") {
            cursor.expect(b',')?;
            request.key.unique_id = Some(parse_id(unit, cursor, "section id")?);
        }
        request.key.is_retained = request.has(SectionFlags::RETAIN);
        if letters.starts_with(b"+") {
            request.inherit_attributes(unit, SectionFlags::empty());
        }
        Ok(request)
    }

    /// A string section's entry size is optional, so the operand after its type may be for a later flag.
    fn parse_entry_size(&mut self, unit: &mut Unit, cursor: &mut Cursor) -> Result {
        let is_optional = self.has(SectionFlags::STRINGS) && !self.has(SectionFlags::MERGE);
        let has_operand = if is_optional { eat_comma_before_number(cursor) } else { cursor.eat(b',') };
        let size = if has_operand { u64::try_from(unit.constant(cursor)?).ok() } else { None };
        match size {
            Some(size) => self.entry_size = size,
            None if self.has(SectionFlags::STRINGS) => self.entry_size = 1,
            None => self.drop_flag(unit, SectionFlags::MERGE, "entity size for SHF_MERGE"),
        }
        Ok(())
    }

    /// Adds what the current section has and the operands do not give, for flags that start with `+` or `-`.
    fn inherit_attributes(&mut self, unit: &Unit, removed: SectionFlags) {
        let current = &unit.sections[unit.current_section()];
        let inherited = current.attributes.flags - removed - self.flags;
        self.flags |= inherited;
        self.kind = self.kind.or(Some(current.attributes.kind));
        if self.entry_size == 0 && self.has(SectionFlags::MERGE | SectionFlags::STRINGS) {
            self.entry_size = current.attributes.entry_size;
        }
        if inherited.contains(SectionFlags::LINK_ORDER) {
            self.key.linked_to.clone_from(&current.key.linked_to);
            self.link = current.link;
        }
        if inherited.contains(SectionFlags::GROUP) {
            self.key.group.clone_from(&current.key.group);
            self.is_comdat = current.is_comdat;
        }
        self.key.is_retained = self.has(SectionFlags::RETAIN);
    }

    fn has(&self, flag: SectionFlags) -> bool {
        self.flags.intersects(flag)
    }

    fn drop_flag(&mut self, unit: &mut Unit, flag: SectionFlags, missing: &str) {
        unit.warn(error!("{missing} not specified"));
        self.flags &= !flag;
    }

    fn parse_flags(&mut self, unit: &Unit, letters: &[u8]) -> Result {
        const FLAGS: &[(u8, SectionFlags)] = &[
            (b'a', SectionFlags::ALLOC),
            (b'w', SectionFlags::WRITE),
            (b'x', SectionFlags::CODE),
            (b'e', SectionFlags::EXCLUDE),
            (b'o', SectionFlags::LINK_ORDER),
            (b'd', SectionFlags::MEMORY_BINDING),
            (b'M', SectionFlags::MERGE),
            (b'S', SectionFlags::STRINGS),
            (b'G', SectionFlags::GROUP),
            (b'T', SectionFlags::TLS),
            (b'R', SectionFlags::RETAIN),
            (b'?', SectionFlags::empty()),
            (b'E', SectionFlags::empty()),
        ];
        let mut rest = letters;
        while let [letter, after @ ..] = rest {
            if letter.is_ascii_digit() {
                let (prefix, radix) = if rest.starts_with(b"0x") { (2, 16) } else { (0, 10) };
                let digits = rest[prefix..].iter().take_while(|&&byte| char::from(byte).is_digit(radix));
                let length = prefix + digits.count();
                let Number::Integer(flags @ ..=0xffff_ffff) =
                    Cursor::new(&rest[..length], &unit.conventions.alphabet).number()?
                else {
                    bail!("section flags are too large");
                };
                self.flags |= SectionFlags::from_bits_retain(flags as u32);
                rest = &rest[length..];
                continue;
            }
            let Some((_, flag)) =
                FLAGS.iter().chain(unit.conventions.section_flags).find(|(known, _)| known == letter)
            else {
                bail!("unrecognized .section attribute: want a,e,o,w,x,M,S,G,T or number");
            };
            self.flags |= *flag;
            rest = after;
        }
        Ok(())
    }

    pub fn find_or_make(mut self, unit: &mut Unit) -> Result<SectionId> {
        if let Some(id) = unit.sections.find(&self.key) {
            return self.check_unchanged(unit, id).map(|()| id);
        }
        if let Some(standard) = unit.conventions.attributes_of(&self.key.name) {
            self.apply_standard(unit, standard);
        }
        let attributes = Attributes {
            kind: self.kind.unwrap_or(elf::SHT_PROGBITS),
            flags: self.flags,
            entry_size: self.entry_size,
        };
        let namesake = unit.symbols.find(&self.key.name).map(|id| unit.symbols[id]);
        ensure!(
            !namesake.is_some_and(|symbol| matches!(symbol.definition, Definition::Label(_))
                && symbol.kind != SymbolKind::Section)
                || self.key.group.is_some(),
            "section name '{}' already defined as another symbol",
            self.key.name.as_bstr()
        );
        let id = unit.section(self.key, attributes);
        (unit.sections[id].is_comdat, unit.sections[id].link) = (self.is_comdat, self.link);
        Ok(id)
    }

    /// A section with a standard name gets the standard attributes, unless it asks for more than those.
    fn apply_standard(&mut self, unit: &mut Unit, standard: Attributes) {
        let name = self.key.name.clone();
        let name = name.as_bstr();
        match self.kind.filter(|&kind| kind != standard.kind) {
            None => self.kind = Some(standard.kind),
            // Old compilers say @progbits for these.
            Some(_) if standard.is_pointer_array() => {
                unit.warn(error!("ignoring incorrect section type for {name}"));
                self.kind = Some(standard.kind);
            }
            Some(kind) if standard.kind == elf::SHT_NOTE || kind.0 >= elf::SHT_LOPROC => {}
            Some(_) => unit.warn(error!("setting incorrect section type for {name}")),
        }
        let free = SectionFlags::LINK_ORDER
            | SectionFlags::OS_SPECIFIC
            | SectionFlags::PROCESSOR_SPECIFIC
            | SectionFlags::RETAIN;
        let extra = self.flags & !free & !standard.flags;
        let is_suffixed = name[1..].contains(&b'.');
        if extra.is_empty() || (is_suffixed && (SectionFlags::MERGE | SectionFlags::STRINGS).contains(extra))
        {
            self.flags |= standard.flags;
        } else if self.key.group.is_none() && !name.starts_with(b".note") {
            unit.warn(error!("setting incorrect section attributes for {name}"));
        }
    }

    fn check_unchanged(&self, unit: &mut Unit, id: SectionId) -> Result {
        let old = unit.sections[id].attributes;
        let name = self.key.name.as_bstr();
        let compared = !((SectionFlags::LINK_ORDER
            | SectionFlags::GROUP
            | SectionFlags::OS_SPECIFIC
            | SectionFlags::PROCESSOR_SPECIFIC)
            & !SectionFlags::EXCLUDE);
        let changed = if self.kind.is_some_and(|kind| kind != old.kind) {
            "type"
        } else if !self.flags.is_empty() && (self.flags ^ old.flags).intersects(compared) {
            "attributes"
        } else {
            ensure!(
                !self.has(SectionFlags::MERGE) || self.entry_size == old.entry_size,
                "changed section entity size for {name}"
            );
            unit.sections[id].attributes.flags |= self.flags;
            return Ok(());
        };
        let is_standard = unit.conventions.attributes_of(&self.key.name).is_some();
        ensure!(is_standard, "changed section {changed} for {name}");
        unit.warn(error!("ignoring changed section {changed} for {name}"));
        Ok(())
    }
}

pub fn eat_comma_before_number(cursor: &mut Cursor) -> bool {
    cursor.attempt(|cursor| (cursor.eat(b',') && cursor.next().is_ascii_digit()).then_some(())).is_some()
}

fn eat_operand(cursor: &mut Cursor, word: &str) -> bool {
    cursor.attempt(|cursor| (cursor.eat(b',') && cursor.eat_word(word)).then_some(())).is_some()
}

fn parse_id(unit: &mut Unit, cursor: &mut Cursor, what: &str) -> Result<u32> {
    let id = unit.constant(cursor)?;
    u32::try_from(id).map_err(|_| error!("unsupported {what}: {id}"))
}

fn parse_kind(unit: &mut Unit, cursor: &mut Cursor) -> Result<Option<elf::SectionType>> {
    const KINDS: &[(&str, elf::SectionType)] = &[
        ("progbits", elf::SHT_PROGBITS),
        ("nobits", elf::SHT_NOBITS),
        ("note", elf::SHT_NOTE),
        ("init_array", elf::SHT_INIT_ARRAY),
        ("fini_array", elf::SHT_FINI_ARRAY),
        ("preinit_array", elf::SHT_PREINIT_ARRAY),
    ];
    let has_kind = |cursor: &mut Cursor| {
        cursor.eat(b',') && !cursor.at_end() && matches!(cursor.peek(), b'@' | b'%' | b'"')
    };
    if cursor.attempt(|cursor| has_kind(cursor).then_some(())).is_none() {
        return Ok(None);
    }
    let word = if cursor.eat(b'@') || cursor.eat(b'%') { cursor.word().to_vec() } else { cursor.string()? };
    if word.first().is_some_and(u8::is_ascii_digit) {
        return Ok(Some(elf::SectionType(unit.constant(&mut Cursor::new(&word, cursor.alphabet()))? as u32)));
    }
    let known = KINDS.iter().chain(unit.conventions.section_types).find(|(name, _)| name.as_bytes() == word);
    if known.is_none() {
        unit.warn(error!("unrecognized section type `{}'", word.as_bstr()));
    }
    Ok(known.map(|&(_, kind)| kind))
}
