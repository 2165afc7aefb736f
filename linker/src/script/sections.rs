//! Parses the inside of `SECTIONS`: output sections, overlays and input section descriptions.

use bstr::{BStr, ByteSlice};
use object::elf;
use rcc_elf::SectionFlags;

use super::expr::{Binary, Expr, Query};
use super::glob::Glob;
use super::lexer::Word;
use super::{
    Assignment, Command, CrossReferenceBan, Destination, FilePattern, Fill, InputSpec, OutputSpec, Parser,
    SectionPattern, Statement, Trailer,
};
use crate::diagnostic::{Result, error};
use crate::options::SortKey;

const SECTION_TYPES: [(&str, u32); 7] = [
    ("SHT_PROGBITS", elf::SHT_PROGBITS.0),
    ("SHT_STRTAB", elf::SHT_STRTAB.0),
    ("SHT_NOTE", elf::SHT_NOTE.0),
    ("SHT_NOBITS", elf::SHT_NOBITS.0),
    ("SHT_INIT_ARRAY", elf::SHT_INIT_ARRAY.0),
    ("SHT_FINI_ARRAY", elf::SHT_FINI_ARRAY.0),
    ("SHT_PREINIT_ARRAY", elf::SHT_PREINIT_ARRAY.0),
];

const SECTION_FLAGS: [(&str, SectionFlags); 14] = [
    ("SHF_WRITE", SectionFlags::WRITE),
    ("SHF_ALLOC", SectionFlags::ALLOC),
    ("SHF_EXECINSTR", SectionFlags::CODE),
    ("SHF_MERGE", SectionFlags::MERGE),
    ("SHF_STRINGS", SectionFlags::STRINGS),
    ("SHF_INFO_LINK", SectionFlags::INFO_LINK),
    ("SHF_LINK_ORDER", SectionFlags::LINK_ORDER),
    ("SHF_OS_NONCONFORMING", SectionFlags::OS_NONCONFORMING),
    ("SHF_GROUP", SectionFlags::GROUP),
    ("SHF_TLS", SectionFlags::TLS),
    ("SHF_MASKOS", SectionFlags::OS_SPECIFIC),
    ("SHF_GNU_RETAIN", SectionFlags::RETAIN),
    ("SHF_EXCLUDE", SectionFlags::EXCLUDE),
    ("SHF_ARM_PURECODE", SectionFlags::PURE_CODE),
];

const SORTS: [(&str, Option<SortKey>); 5] = [
    ("SORT", Some(SortKey::Name)),
    ("SORT_BY_NAME", Some(SortKey::Name)),
    ("SORT_BY_ALIGNMENT", Some(SortKey::Alignment)),
    ("SORT_BY_INIT_PRIORITY", Some(SortKey::InitPriority)),
    ("SORT_NONE", None),
];

const DATA_WIDTHS: [(&str, u8); 5] = [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8)];

/// A wildcard's text, the files that it leaves out, and how it sorts.
type Wildcard<'a> = (&'a BStr, Vec<FilePattern<'a>>, Option<Vec<SortKey>>);

/// Replaces the escapes of `ASCIZ`: `\n`, `\r`, `\t` and up to three octal digits.
fn unescape_string(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (length, byte) = match *text {
            [] => return bytes,
            [b'\\', b'n', ..] => (2, b'\n'),
            [b'\\', b'r', ..] => (2, b'\r'),
            [b'\\', b't', ..] => (2, b'\t'),
            [b'\\', first @ b'0'..=b'7', ..] => {
                let most_digits = if first <= b'3' { 3 } else { 2 };
                let digits =
                    text[1..].iter().take(most_digits).take_while(|digit| matches!(digit, b'0'..=b'7'));
                digits.fold((1, 0), |(length, value), digit| (length + 1, value << 3 | (digit - b'0')))
            }
            [byte, ..] => (1, byte),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

impl<'a> FilePattern<'a> {
    fn new(text: &'a BStr) -> Self {
        match text.split_once_str(":") {
            None => Self::Name(Glob::new(text)),
            Some((b"", file)) => Self::Loose(Glob::new(file)),
            Some((archive, b"")) => Self::Member(Glob::new(archive), Glob::ANY),
            Some((archive, member)) => Self::Member(Glob::new(archive), Glob::new(member)),
        }
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn statement(&mut self) -> Result<()> {
        let statement = if let Some(assignment) = self.assignment()? {
            Statement::Assign(assignment)
        } else if self.lexer.keyword("OVERLAY") {
            return self.overlay();
        } else {
            let mut spec = self.output_name()?;
            self.output_header(&mut spec)?;
            self.output_body(&mut spec)?;
            Statement::Section(spec)
        };
        self.script.statements.push(statement);
        Ok(())
    }

    fn output_name(&mut self) -> Result<Box<OutputSpec<'a>>> {
        Ok(Box::new(OutputSpec {
            location: self.lexer.location(),
            name: self.lexer.name(Word::Section)?,
            address: None,
            load_address: None,
            align: None,
            align_with_input: false,
            member_align: None,
            no_load: false,
            no_alloc: false,
            read_only: false,
            kind: None,
            only_if_writable: None,
            commands: Vec::new(),
            trailer: Trailer::default(),
            in_overlay: false,
            overlay_end: None,
        }))
    }

    /// All between the name and the opening brace.
    fn output_header(&mut self, spec: &mut OutputSpec<'a>) -> Result<()> {
        if !self.output_type(spec)? && !self.lexer.sees(":") {
            spec.address = Some(self.expression()?);
            self.output_type(spec)?;
        }
        self.lexer.expect(":")?;
        while !self.lexer.sees("{") {
            if self.lexer.call("AT") {
                spec.load_address = Some(self.last_argument()?);
            } else if self.lexer.call("ALIGN") {
                spec.align = Some(self.last_argument()?);
            } else if self.lexer.call("SUBALIGN") {
                spec.member_align = Some(self.last_argument()?);
            } else if self.lexer.keyword("ALIGN_WITH_INPUT") {
                spec.align_with_input = true;
            } else if self.lexer.keyword("ONLY_IF_RO") {
                spec.only_if_writable = Some(false);
            } else if self.lexer.keyword("ONLY_IF_RW") {
                spec.only_if_writable = Some(true);
            } else {
                return Err(self.lexer.unexpected("`{'"));
            }
        }
        if spec.align_with_input && spec.align.is_some() {
            return Err(error!("error: align with input and explicit align specified").at(spec.location));
        }
        Ok(())
    }

    /// Takes `(NOLOAD)` or the like, which an address in parentheses resembles.
    fn output_type(&mut self, spec: &mut OutputSpec<'a>) -> Result<bool> {
        let start = self.lexer.cursor;
        if !self.lexer.eat("(") {
            return Ok(false);
        }
        if self.lexer.keyword("NOLOAD") {
            spec.no_load = true;
        } else if ["COPY", "INFO", "DSECT", "OVERLAY"].iter().any(|keyword| self.lexer.keyword(keyword)) {
            spec.no_alloc = true;
        } else if self.lexer.keyword("READONLY") {
            spec.read_only = true;
            self.deepen()?;
            self.output_type(spec)?;
            self.depth -= 1;
        } else if self.lexer.keyword("TYPE") {
            self.lexer.expect("=")?;
            spec.kind = Some(self.constant(&SECTION_TYPES)?);
        } else if !self.lexer.sees(")") {
            self.lexer.cursor = start;
            return Ok(false);
        }
        self.lexer.expect(")").map(|()| true)
    }

    fn output_body(&mut self, spec: &mut OutputSpec<'a>) -> Result<()> {
        self.braced(|this| this.parse_section_command(&mut spec.commands))?;
        spec.trailer = self.trailer()?;
        if spec.load_address.is_some() && spec.trailer.load_region.is_some() {
            return Err(error!("section has both a load address and a load region").at(spec.location));
        }
        Ok(())
    }

    fn trailer(&mut self) -> Result<Trailer<'a>> {
        let mut trailer = Trailer::default();
        loop {
            if self.lexer.eat(">") {
                trailer.region = Some(self.lexer.name(Word::Section)?);
            } else if self.lexer.keyword("AT") {
                self.lexer.expect(">")?;
                trailer.load_region = Some(self.lexer.name(Word::Section)?);
            } else if self.lexer.eat(":") {
                trailer.segments.push(self.lexer.name(Word::Section)?);
            } else if self.lexer.eat("=") {
                trailer.fill = Some(self.fill()?);
            } else {
                return Ok(trailer);
            }
        }
    }

    fn fill(&mut self) -> Result<Fill<'a>> {
        let start = self.lexer.cursor;
        if let Some(bytes) = self.fill_pattern() {
            return Ok(Fill::Bytes(bytes));
        }
        self.lexer.cursor = start;
        self.expression().map(Fill::Value)
    }

    /// A lone hexadecimal number gives as many bytes as it has digits for. GNU ld sees through parentheses and
    /// a plus sign, although its manual says otherwise.
    fn fill_pattern(&mut self) -> Option<Vec<u8>> {
        let mut depth = 0;
        loop {
            if self.lexer.eat("(") {
                depth += 1;
            } else if !self.lexer.eat("+") {
                break;
            }
        }
        let word = self.lexer.name(Word::Symbol).ok()?;
        let digits =
            word.strip_prefix(b"0x").or(word.strip_prefix(b"0X")).filter(|digits| !digits.is_empty())?;
        let digits: Vec<u32> =
            digits.iter().map(|&digit| char::from(digit).to_digit(16)).collect::<Option<_>>()?;
        let is_closed = (0..depth).all(|_| self.lexer.eat(")"));
        let continues = self.lexer.rest().first().is_some_and(|byte| b"+-*/%&|^<>?".contains(byte));
        let byte = |pair: &[u32]| pair.iter().fold(0, |high, &low| high << 4 | low as u8);
        (is_closed && (!continues || self.lexer.sees(super::DISCARD)))
            .then(|| digits.rchunks(2).rev().map(byte).collect())
    }

    /// `OVERLAY` is short for sections that share a run address and follow each other in the load image.
    fn overlay(&mut self) -> Result<()> {
        let mut address = if self.lexer.sees(":") { None } else { Some(self.expression()?) };
        self.lexer.expect(":")?;
        let no_cross_references = self.lexer.keyword("NOCROSSREFS");
        let mut load_address = self.lexer.call("AT").then(|| self.last_argument()).transpose()?;
        let member_align = self.lexer.call("SUBALIGN").then(|| self.last_argument()).transpose()?;
        let mut specs = Vec::new();
        self.braced(|this| {
            let mut spec = this.output_name()?;
            this.output_body(&mut spec)?;
            specs.push(spec);
            Ok(())
        })?;
        let mut trailer = self.trailer()?;
        let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
        let Some(&first) = names.first() else { return Ok(()) };
        let sizes = names.iter().map(|name| Expr::Query(Query::Size, name));
        let longest = sizes.fold(Expr::Number(0), |a, b| Expr::binary(Binary::Max, a, b));
        let mut end = Some(Expr::binary(Binary::Add, Expr::Query(Query::Address, first), longest));
        if load_address.is_some() {
            trailer.load_region = None;
        }
        for (index, mut spec) in specs.into_iter().enumerate() {
            let (name, location) = (spec.name, spec.location);
            let load_start = Expr::Query(Query::LoadAddress, name);
            let load_stop = Expr::binary(Binary::Add, load_start.clone(), Expr::Query(Query::Size, name));
            spec.in_overlay = true;
            spec.address = address.replace(Expr::Query(Query::Address, first));
            if trailer.load_region.is_none() {
                spec.load_address = load_address.replace(load_stop.clone());
            }
            spec.member_align.clone_from(&member_align);
            spec.overlay_end = end.take_if(|_| index + 1 == names.len());
            (spec.trailer.region, spec.trailer.load_region) = (trailer.region, trailer.load_region);
            spec.trailer.fill = spec.trailer.fill.or(trailer.fill.clone());
            if spec.trailer.segments.is_empty() {
                spec.trailer.segments.clone_from(&trailer.segments);
            }
            self.script.statements.push(Statement::Section(spec));
            for (prefix, value) in [("__load_start_", load_start), ("__load_stop_", load_stop)] {
                let letters = name.iter().filter(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                let text = self.host.keep(prefix.bytes().chain(letters.copied()).collect());
                let destination = Destination::Symbol(text);
                let assignment = Assignment { destination, value, provide: true, hidden: false, location };
                self.script.statements.push(Statement::Assign(assignment));
            }
        }
        if no_cross_references {
            self.script
                .cross_reference_bans
                .push(CrossReferenceBan { sections: names, only_to_first: false });
        }
        Ok(())
    }

    /// The output sections of a `--section-ordering-file`.
    pub fn parse_section_ordering(mut self) -> Result<Vec<OutputSpec<'a>>> {
        let mut outputs = Vec::new();
        while !self.lexer.at_end() {
            let mut output = self.output_name()?;
            self.lexer.expect(":")?;
            self.braced(|this| this.parse_section_command(&mut output.commands))?;
            outputs.push(*output);
        }
        Ok(outputs)
    }

    fn parse_section_command(&mut self, commands: &mut Vec<Command<'a>>) -> Result<()> {
        let text = if self.lexer.keyword("ASCIZ") {
            Some(unescape_string(self.lexer.name(Word::Pattern)?))
        } else if self.lexer.keyword("LINKER_VERSION") {
            self.script.inserts_linker_version.then(|| crate::LINKER_VERSION.into())
        } else {
            commands.extend(self.section_command()?);
            None
        };
        let bytes = text.into_iter().flat_map(|text| text.into_iter().chain([0]));
        commands.extend(bytes.map(|byte| Command::Data(1, Expr::Number(byte.into()))));
        Ok(())
    }

    fn section_command(&mut self) -> Result<Option<Command<'a>>> {
        if let Some(assignment) = self.assignment()? {
            return Ok(Some(Command::Assign(assignment)));
        }
        if let Some(&(_, width)) = DATA_WIDTHS.iter().find(|(keyword, _)| self.lexer.call(keyword)) {
            return Ok(Some(Command::Data(width, self.last_argument()?)));
        }
        if self.lexer.call("FILL") {
            let fill = self.fill()?;
            return self.lexer.expect(")").map(|()| Some(Command::Fill(fill)));
        }
        // These two have a meaning only in formats older than ELF.
        let start = self.lexer.cursor;
        let sorted = self.lexer.call("SORT") || self.lexer.call("SORT_BY_NAME");
        if self.lexer.keyword("CONSTRUCTORS") || self.lexer.keyword("CREATE_OBJECT_SYMBOLS") {
            return if sorted { self.lexer.expect(")").map(|()| None) } else { Ok(None) };
        }
        self.lexer.cursor = start;
        let keep = self.lexer.call("KEEP");
        let input = self.input_spec(keep)?;
        if keep {
            self.lexer.expect(")")?;
        }
        Ok(Some(Command::Input(input)))
    }

    fn input_spec(&mut self, keep: bool) -> Result<InputSpec<'a>> {
        let [required_flags, forbidden_flags] = self.flag_conditions()?;
        let (file, excluded_files, sort) = self.pattern()?;
        if sort.iter().flatten().any(|key| !matches!(key, SortKey::Name | SortKey::ReverseName)) {
            return Err(error!("syntax error: files can be sorted only by name").at(self.lexer.location()));
        }
        let mut sections = Vec::new();
        if self.lexer.eat("(") {
            while !self.lexer.closes(")")? {
                let (name, excluded_files, sort) = self.pattern()?;
                sections.push(SectionPattern { name: Glob::new(name), excluded_files, sort });
            }
        } else {
            sections.push(SectionPattern { name: Glob::ANY, excluded_files: Vec::new(), sort: None });
        }
        Ok(InputSpec {
            file: FilePattern::new(file),
            excluded_files,
            file_order: sort.and_then(|keys| keys.first().copied()),
            sections,
            required_flags,
            forbidden_flags,
            keep,
        })
    }

    fn flag_conditions(&mut self) -> Result<[SectionFlags; 2]> {
        let mut flags = [SectionFlags::empty(); 2];
        if self.lexer.call("INPUT_SECTION_FLAGS") {
            while !self.lexer.eat(")") {
                self.lexer.eat("&");
                let negated = self.lexer.eat("!");
                let flag = SECTION_FLAGS.iter().find(|(name, _)| self.lexer.keyword(name));
                flags[usize::from(negated)] |= flag.ok_or_else(|| self.lexer.unexpected("a section flag"))?.1;
            }
        }
        Ok(flags)
    }

    /// A wildcard inside any number of sorting keywords and `EXCLUDE_FILE` lists.
    fn pattern(&mut self) -> Result<Wildcard<'a>> {
        let (mut excluded, mut sort, mut open) = (Vec::new(), None::<Vec<_>>, 0);
        let mut is_reversed = false;
        while self.lexer.sees("SORT") || self.lexer.sees("EXCLUDE_FILE") || self.lexer.sees("REVERSE") {
            if self.lexer.call("REVERSE") {
                is_reversed = true;
                open += 1;
            } else if self.lexer.call("EXCLUDE_FILE") {
                excluded.extend(self.rest_of_names()?.into_iter().map(FilePattern::new));
            } else if let Some((_, key)) = SORTS.iter().find(|(keyword, _)| self.lexer.call(keyword)) {
                sort.get_or_insert_default().extend(key);
                open += 1;
            } else {
                break;
            }
        }
        let name = self.lexer.name(Word::Pattern)?;
        (0..open).try_for_each(|_| self.lexer.expect(")"))?;
        if is_reversed {
            sort = Some(match sort.as_deref() {
                None | Some([] | [SortKey::Name]) => vec![SortKey::ReverseName],
                Some([SortKey::InitPriority]) => vec![SortKey::ReverseInitPriority],
                _ => {
                    return Err(error!(
                        "syntax error: REVERSE applies only to a sort by name or by init priority"
                    )
                    .at(self.lexer.location()));
                }
            });
        }
        Ok((name, excluded, sort))
    }
}
