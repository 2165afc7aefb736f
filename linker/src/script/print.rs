//! Prints the parts of a script in the form that GNU ld gives them in a map.

use std::fmt::{Display, Formatter, Result};

use bstr::ByteSlice;

use super::expr::{Binary, Expr, OPERATORS, Query, Unary};
use super::glob::Glob;
use super::{Assignment, Destination, FilePattern, InputSpec};
use crate::options::SortKey;

impl Display for Expr<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Number(number) => write!(f, "{number:#x}"),
            Self::Dot => f.write_str("."),
            Self::Symbol(name) => write!(f, "{name}"),
            Self::HeaderSize => f.write_str("SIZEOF_HEADERS"),
            Self::MaxPageSize => f.write_str("CONSTANT (MAXPAGESIZE)"),
            Self::CommonPageSize => f.write_str("CONSTANT (COMMONPAGESIZE)"),
            Self::Query(query, name) => {
                let function = match query {
                    Query::Defined => "DEFINED",
                    Query::Address => "ADDR",
                    Query::LoadAddress => "LOADADDR",
                    Query::Size => "SIZEOF",
                    Query::Alignment => "ALIGNOF",
                    Query::Origin => "ORIGIN",
                    Query::Length => "LENGTH",
                };
                write!(f, "{function} ({name})")
            }
            Self::Unary(operator, operand) => {
                let function = match operator {
                    Unary::Negate => "-",
                    Unary::Not => "!",
                    Unary::Complement => "~",
                    Unary::Absolute => "ABSOLUTE",
                    Unary::AlignDot => "ALIGN",
                    Unary::Log2Ceil => "LOG2CEIL",
                    Unary::DataSegmentEnd => "DATA_SEGMENT_END",
                };
                write!(f, "{function} ({operand})")
            }
            Self::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let function = match operator {
                    _ if let Some((token, ..)) = OPERATORS.iter().find(|row| row.1 == *operator) => {
                        return write!(f, "({left} {token} {right})");
                    }
                    Binary::Min => "MIN",
                    Binary::Max => "MAX",
                    Binary::DataSegmentAlign => "DATA_SEGMENT_ALIGN",
                    Binary::RelroEnd => "DATA_SEGMENT_RELRO_END",
                    _ => "ALIGN",
                };
                write!(f, "{function} ({left}, {right})")
            }
            Self::Conditional(parts) => write!(f, "{}?{}:{}", parts[0], parts[1], parts[2]),
            Self::SegmentStart(name, default) => write!(f, "SEGMENT_START (\"{name}\", {default})"),
            Self::Assert(condition, message) => write!(f, "ASSERT ({condition}, {message})"),
        }
    }
}

impl Display for Assignment<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self.destination {
            Destination::Nothing => self.value.fmt(f),
            Destination::Dot => write!(f, ". = {}", self.value),
            Destination::Symbol(name) if self.provide => write!(f, "PROVIDE ({name} = {})", self.value),
            Destination::Symbol(name) => write!(f, "{name} = {}", self.value),
        }
    }
}

impl Display for Glob<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Exact(text) | Self::General(text) => text.as_bstr().fmt(f),
            Self::Prefix(text) => write!(f, "{}*", text.as_bstr()),
        }
    }
}

impl Display for FilePattern<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Member(archive, Glob::ANY) => write!(f, "{archive}:"),
            Self::Member(archive, member) => write!(f, "{archive}:{member}"),
            Self::Loose(name) => write!(f, ":{name}"),
        }
    }
}

fn pattern(f: &mut Formatter, sort: &[SortKey], excluded: &[FilePattern], name: &dyn Display) -> Result {
    for key in sort {
        f.write_str(match key {
            SortKey::Name => "SORT_BY_NAME(",
            SortKey::ReverseName | SortKey::ReverseInitPriority => "REVERSE(",
            SortKey::Alignment => "SORT_BY_ALIGNMENT(",
            SortKey::InitPriority => "SORT_BY_INIT_PRIORITY(",
        })?;
    }
    if !excluded.is_empty() {
        write!(
            f,
            "EXCLUDE_FILE({}) ",
            excluded.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
        )?;
    }
    write!(f, "{name}{}", ")".repeat(sort.len()))
}

impl Display for InputSpec<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        pattern(f, self.file_order.as_slice(), &self.excluded_files, &self.file)?;
        for (position, section) in self.sections.iter().enumerate() {
            f.write_str(if position == 0 { "(" } else { " " })?;
            pattern(f, section.sort.as_deref().unwrap_or_default(), &section.excluded_files, &section.name)?;
        }
        f.write_str(if self.sections.is_empty() { "()" } else { ")" })
    }
}
