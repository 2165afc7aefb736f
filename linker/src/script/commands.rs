//! Parses a script's top-level commands: files, `MEMORY`, `PHDRS` and assignments.

use std::path::Path;

use bstr::{BStr, ByteSlice};
use object::elf;

use super::expr::{Expr, OPERATORS};
use super::lexer::{Lexer, Word};
use super::{
    Assignment, CrossReferenceBan, Destination, Insertion, Region, RegionAttributes, Script, SegmentSpec,
    Statement,
};
use crate::diagnostic::{Result, error};

/// What the parser needs from whoever finds files.
pub trait Host<'a> {
    fn read_script(&mut self, name: &'a BStr) -> Result<(&'a Path, &'a [u8])>;
    fn add_search_directory(&mut self, directory: &'a BStr);
    /// Keeps a made-up name alive for the whole link.
    fn keep(&self, name: Vec<u8>) -> &'a BStr;
}

/// A command that adds to the link's inputs.
pub enum FileCommand<'a> {
    Input {
        name: &'a BStr,
        as_needed: bool,
    },
    Startup(&'a BStr),
    /// `TARGET`: the format of the files that follow.
    Format(&'a BStr),
    StartGroup,
    EndGroup,
    StartLibrary,
    EndLibrary,
}

pub struct Parser<'a, 'p> {
    pub(super) lexer: Lexer<'a>,
    pub(super) script: &'p mut Script<'a>,
    pub(super) host: &'p mut dyn Host<'a>,
    pub(super) depth: usize,
    files: Vec<FileCommand<'a>>,
}

pub(super) const SEGMENT_TYPES: [(&str, u32); 13] = [
    ("PT_GNU_SFRAME", elf::PT_GNU_SFRAME.0),
    ("PT_NULL", elf::PT_NULL.0),
    ("PT_LOAD", elf::PT_LOAD.0),
    ("PT_DYNAMIC", elf::PT_DYNAMIC.0),
    ("PT_INTERP", elf::PT_INTERP.0),
    ("PT_NOTE", elf::PT_NOTE.0),
    ("PT_SHLIB", elf::PT_SHLIB.0),
    ("PT_PHDR", elf::PT_PHDR.0),
    ("PT_TLS", elf::PT_TLS.0),
    ("PT_GNU_EH_FRAME", elf::PT_GNU_EH_FRAME.0),
    ("PT_GNU_STACK", elf::PT_GNU_STACK.0),
    ("PT_GNU_RELRO", elf::PT_GNU_RELRO.0),
    ("PT_GNU_PROPERTY", elf::PT_GNU_PROPERTY.0),
];

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(
        file: &'a Path,
        text: &'a [u8],
        script: &'p mut Script<'a>,
        host: &'p mut dyn Host<'a>,
    ) -> Self {
        Self { lexer: Lexer::new(file, text), script, host, depth: 0, files: Vec::new() }
    }

    /// Adds a whole script, and returns the files that it names.
    pub fn script(mut self) -> Result<Vec<FileCommand<'a>>> {
        while !self.lexer.at_end() {
            if !self.lexer.eat(";") && !self.lexer.eat(",") {
                self.command()?;
            }
        }
        Ok(self.files)
    }

    /// Adds the argument of `--defsym`.
    pub fn definition(mut self) -> Result<()> {
        let assignment = self.assignment()?.ok_or_else(|| self.lexer.unexpected("SYMBOL=EXPRESSION"))?;
        self.script.statements.push(Statement::Assign(assignment));
        if self.lexer.at_end() { Ok(()) } else { Err(self.lexer.unexpected("the end of the expression")) }
    }

    fn command(&mut self) -> Result<()> {
        if let Some(assignment) = self.assignment()? {
            self.script.statements.push(Statement::Assign(assignment));
            return Ok(());
        }
        if self.include_or_entry()? {
            return Ok(());
        }
        let start = self.lexer.cursor;
        let keyword = self.lexer.name(Word::Symbol).unwrap_or_default();
        match keyword.as_bytes() {
            b"SECTIONS" => self.braced(Self::statement)?,
            b"MEMORY" => self.braced(Self::region)?,
            b"PHDRS" => {
                self.script.segments.get_or_insert_default();
                self.braced(Self::segment)?;
            }
            b"VERSION" => self.braced(Self::version_node)?,
            b"INSERT" => self.insertion()?,
            b"INPUT" => self.file_list(false)?,
            b"GROUP" => {
                self.files.push(FileCommand::StartGroup);
                self.file_list(false)?;
                self.files.push(FileCommand::EndGroup);
            }
            b"LIB" => {
                self.files.push(FileCommand::StartLibrary);
                self.file_list(false)?;
                self.files.push(FileCommand::EndLibrary);
            }
            b"STARTUP" => self.argument().map(|name| self.files.push(FileCommand::Startup(name)))?,
            b"TARGET" => self.argument().map(|name| self.files.push(FileCommand::Format(name)))?,
            b"SEARCH_DIR" => self.argument().map(|name| self.host.add_search_directory(name))?,
            b"OUTPUT" => self.script.output = Some(self.argument()?),
            b"OUTPUT_ARCH" => self.script.architecture = Some(self.argument()?),
            b"OUTPUT_FORMAT" => self.script.format = self.script.format.or(self.names()?.first().copied()),
            b"EXTERN" => self.names().map(|names| self.script.externs.extend(names))?,
            b"NOCROSSREFS" | b"NOCROSSREFS_TO" => {
                let ban =
                    CrossReferenceBan { sections: self.names()?, only_to_first: keyword.ends_with(b"TO") };
                self.script.cross_reference_bans.push(ban);
            }
            b"REGION_ALIAS" => match self.names()?[..] {
                [alias, region] => self.region_alias(alias, region)?,
                _ => return Err(error!("REGION_ALIAS takes an alias and a region").at(self.lexer.location())),
            },
            b"LD_FEATURE" => match self.argument()? {
                name if name.eq_ignore_ascii_case(b"SANE_EXPR") => self.script.sane_expressions = true,
                name => return Err(error!("unknown feature `{name}'").at(self.lexer.location())),
            },
            b"FORCE_COMMON_ALLOCATION" => self.script.define_common = true,
            b"INHIBIT_COMMON_ALLOCATION" => self.script.inhibit_common = true,
            b"FORCE_GROUP_ALLOCATION" => self.script.dissolve_groups = true,
            _ => {
                self.lexer.cursor = start;
                return Err(self.lexer.unexpected("a command"));
            }
        }
        Ok(())
    }

    /// Parses `{ item item ... }`.
    pub(super) fn braced(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.lexer.expect("{")?;
        while !self.lexer.closes("}")? {
            if !self.include_or_entry()? {
                item(self)?;
            }
        }
        Ok(())
    }

    /// Takes one of the two commands that may stand in any list.
    fn include_or_entry(&mut self) -> Result<bool> {
        if self.lexer.keyword("INCLUDE") {
            let location = self.lexer.location();
            let name = self.lexer.name(Word::Pattern)?;
            let (file, text) = self.host.read_script(name).map_err(|fault| fault.at(location))?;
            self.lexer.include(file, text)?;
        } else if self.lexer.call("ENTRY") {
            self.script.entry = Some(self.last_name(Word::Pattern)?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn argument(&mut self) -> Result<&'a BStr> {
        self.lexer.expect("(")?;
        self.last_name(Word::Pattern)
    }

    fn names(&mut self) -> Result<Vec<&'a BStr>> {
        self.lexer.expect("(")?;
        self.rest_of_names()
    }

    pub(super) fn rest_of_names(&mut self) -> Result<Vec<&'a BStr>> {
        let mut names = Vec::new();
        while !self.lexer.closes(")")? {
            names.push(self.lexer.name(Word::Pattern)?);
        }
        Ok(names)
    }

    fn file_list(&mut self, as_needed: bool) -> Result<()> {
        self.lexer.expect("(")?;
        self.deepen()?;
        while !self.lexer.closes(")")? {
            if self.lexer.keyword("AS_NEEDED") {
                self.file_list(true)?;
            } else {
                self.files.push(FileCommand::Input { name: self.lexer.name(Word::Pattern)?, as_needed });
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn insertion(&mut self) -> Result<()> {
        let after = self.lexer.keyword("AFTER");
        if !after && !self.lexer.keyword("BEFORE") {
            return Err(self.lexer.unexpected("AFTER or BEFORE"));
        }
        let start = self.script.insertions.last().map_or(0, |last| last.statements.end);
        let statements = start..self.script.statements.len();
        self.script.insertions.push(Insertion { statements, after, anchor: self.lexer.name(Word::Section)? });
        Ok(())
    }

    /// An assignment in any of its forms, or an `ASSERT`, if one is next.
    pub(super) fn assignment(&mut self) -> Result<Option<Assignment<'a>>> {
        let location = self.lexer.location();
        let start = self.lexer.cursor;
        let wrappers = [("PROVIDE", true, false), ("PROVIDE_HIDDEN", true, true), ("HIDDEN", false, true)];
        let wrapper = wrappers.into_iter().find(|(keyword, ..)| self.lexer.call(keyword));
        let (_, provide, hidden) = wrapper.unwrap_or_default();
        let (destination, value) = if self.lexer.peek(Word::Symbol) == b"ASSERT" {
            let assertion = self.operand()?;
            self.depth = 0;
            (Destination::Nothing, assertion)
        } else if let Some(plain) = self.plain_assignment()? {
            plain
        } else if wrapper.is_some() {
            return Err(self.lexer.unexpected("an assignment"));
        } else {
            self.lexer.cursor = start;
            return Ok(None);
        };
        if wrapper.is_some() {
            self.lexer.expect(")")?;
        }
        Ok(Some(Assignment { destination, value, provide, hidden, location }))
    }

    fn plain_assignment(&mut self) -> Result<Option<(Destination<'a>, Expr<'a>)>> {
        if !self.lexer.sees("\"") && self.lexer.peek(Word::Symbol).is_empty() {
            return Ok(None);
        }
        let name = self.lexer.name(Word::Symbol)?;
        let (destination, old) = match name.as_bytes() {
            b"." => (Destination::Dot, Expr::Dot),
            _ => (Destination::Symbol(name), Expr::Symbol(name)),
        };
        if self.lexer.eat("=") {
            return Ok(Some((destination, self.expression()?)));
        }
        let rest = self.lexer.rest();
        let is_compound =
            |token: &str| rest.strip_prefix(token.as_bytes()).is_some_and(|s| s.starts_with(b"="));
        let Some(&(token, operator, _)) = OPERATORS.iter().find(|row| is_compound(row.0)) else {
            return Ok(None);
        };
        self.lexer.eat(token);
        self.lexer.eat("=");
        Ok(Some((destination, Expr::binary(operator, old, self.expression()?))))
    }

    fn region(&mut self) -> Result<()> {
        let location = self.lexer.location();
        let name = self.lexer.name(Word::Section)?;
        let mut attributes = [RegionAttributes::empty(); 2];
        if self.lexer.eat("(") {
            let mut negated = false;
            for letter in self.rest_of_names()?.iter().flat_map(|word| word.iter()) {
                attributes[usize::from(negated)] |= match letter.to_ascii_lowercase() {
                    b'a' => RegionAttributes::ALLOCATED,
                    b'r' => RegionAttributes::READ_ONLY,
                    b'w' => RegionAttributes::WRITABLE,
                    b'x' => RegionAttributes::EXECUTABLE,
                    b'i' | b'l' => RegionAttributes::INITIALIZED,
                    b'!' => {
                        negated = true;
                        continue;
                    }
                    other => {
                        return Err(error!("invalid character {} in flags", char::from(other)).at(location));
                    }
                };
            }
        }
        self.lexer.expect(":")?;
        let origin = self.region_field(["ORIGIN", "org", "o"])?;
        self.lexer.eat(",");
        let length = self.region_field(["LENGTH", "len", "l"])?;
        if self.script.regions.iter().any(|region| region.name == name) {
            return Err(error!("redeclaration of memory region `{name}'").at(location));
        }
        let [accepts, refuses] = attributes;
        self.script.regions.push(Region { name, origin, length, accepts, refuses, location });
        Ok(())
    }

    fn region_alias(&mut self, alias: &'a BStr, region: &'a BStr) -> Result<()> {
        let script = &mut *self.script;
        let exists = |name| {
            script.regions.iter().any(|region| region.name == name)
                || script.region_aliases.iter().any(|&(own, _)| own == name)
        };
        let fault = if alias == "*default*" || region == "*default*" {
            error!("error: alias for default memory region")
        } else if exists(alias) {
            error!("error: redefinition of memory region alias `{alias}'")
        } else if !exists(region) {
            error!("error: memory region `{region}' for alias `{alias}' does not exist")
        } else {
            script.region_aliases.push((alias, region));
            return Ok(());
        };
        Err(fault.at(self.lexer.location()))
    }

    fn region_field(&mut self, spellings: [&str; 3]) -> Result<Expr<'a>> {
        if !spellings.iter().any(|keyword| self.lexer.keyword(keyword)) {
            return Err(self.lexer.unexpected(spellings[0]));
        }
        self.lexer.expect("=")?;
        self.expression()
    }

    /// An expression, or one of the names in `constants`.
    pub(super) fn constant(&mut self, constants: &[(&str, u32)]) -> Result<Expr<'a>> {
        match constants.iter().find(|(name, _)| self.lexer.keyword(name)) {
            Some(&(_, value)) => Ok(Expr::Number(value.into())),
            None => self.expression(),
        }
    }

    fn segment(&mut self) -> Result<()> {
        let mut spec = SegmentSpec {
            location: self.lexer.location(),
            name: self.lexer.name(Word::Section)?,
            kind: self.constant(&SEGMENT_TYPES)?,
            has_file_header: false,
            has_program_headers: false,
            load_address: None,
            flags: None,
        };
        while !self.lexer.eat(";") {
            if self.lexer.keyword("FILEHDR") {
                spec.has_file_header = true;
            } else if self.lexer.keyword("PHDRS") {
                spec.has_program_headers = true;
            } else if self.lexer.call("AT") {
                spec.load_address = Some(self.last_argument()?);
            } else if self.lexer.call("FLAGS") {
                spec.flags = Some(self.last_argument()?);
            } else {
                return Err(self.lexer.unexpected("FILEHDR, PHDRS, AT, FLAGS or `;'"));
            }
        }
        let all = self.script.segments.get_or_insert_default();
        let is_load = |spec: &SegmentSpec| spec.kind == Expr::Number(elf::PT_LOAD.0.into());
        let has_headers = |spec: &SegmentSpec| spec.has_file_header || spec.has_program_headers;
        if is_load(&spec)
            && has_headers(&spec)
            && all.iter().any(|earlier| is_load(earlier) && !has_headers(earlier))
        {
            return Err(error!("PHDRS and FILEHDR are not supported when prior PT_LOAD headers lack them")
                .at(spec.location));
        }
        all.push(spec);
        Ok(())
    }
}
