//! The languages of source files.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::target::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Assembly,
    AssemblyWithCpp,
    /// Preprocessed, then compiled.
    Source,
    Preprocessed,
    /// Becomes a precompiled header, and no object.
    Header,
}

pub struct Language {
    /// The name that `-x` takes.
    pub name: &'static str,
    pub kind: Kind,
    pub dialect: Dialect,
    suffixes: &'static [&'static str],
}

const fn language(
    name: &'static str,
    kind: Kind,
    dialect: Dialect,
    suffixes: &'static [&'static str],
) -> Language {
    Language { name, kind, dialect, suffixes }
}

/// clang's name for the source of a C++ module's interface. For gcc that is `c++`.
pub const MODULE_INTERFACE: &str = "c++-module";

const LANGUAGES: &[Language] = &[
    language("assembler", Kind::Assembly, Dialect::C, &["s"]),
    language("assembler-with-cpp", Kind::AssemblyWithCpp, Dialect::C, &["S", "sx"]),
    language("c", Kind::Source, Dialect::C, &["c"]),
    language("cpp-output", Kind::Preprocessed, Dialect::C, &["i"]),
    language("c-header", Kind::Header, Dialect::C, &["h"]),
    language("c++", Kind::Source, Dialect::Cxx, &["cc", "cp", "cxx", "cpp", "CPP", "c++", "C"]),
    language(MODULE_INTERFACE, Kind::Source, Dialect::Cxx, &["cppm", "ccm", "cxxm", "c++m", "ixx"]),
    language("c++-system-module", Kind::Source, Dialect::Cxx, &[]),
    language("c++-system-header", Kind::Header, Dialect::Cxx, &[]),
    language("c++-user-header", Kind::Header, Dialect::Cxx, &[]),
    language("c++-cpp-output", Kind::Preprocessed, Dialect::Cxx, &["ii"]),
    language("c++-header", Kind::Header, Dialect::Cxx, &["hh", "H", "hp", "hxx", "hpp", "HPP", "h++", "tcc"]),
    language("objective-c", Kind::Source, Dialect::C, &["m"]),
    language("objective-c-cpp-output", Kind::Preprocessed, Dialect::C, &["mi"]),
    language("objective-c-header", Kind::Header, Dialect::C, &[]),
    language("objective-c++", Kind::Source, Dialect::Cxx, &["mm", "M"]),
    language("objective-c++-cpp-output", Kind::Preprocessed, Dialect::Cxx, &["mii"]),
    language("objective-c++-header", Kind::Header, Dialect::Cxx, &[]),
];

/// gcc compiles these too, so they must not pass for the linker's inputs: Fortran, Ada, D, Go, Modula-2,
/// COBOL, Rust and Algol 68.
#[rustfmt::skip]
const FOREIGN_SUFFIXES: &[&str] = &[
    "f", "for", "ftn", "fpp", "f90", "f95", "f03", "f08", "F", "FOR", "FTN", "FPP", "F90", "F95", "F03", "F08",
    "ads", "adb", "d", "di", "dd", "go", "mod", "cob", "cbl", "COB", "CBL", "rs", "a68",
];

impl Language {
    pub fn named(name: &str) -> Result<&'static Language> {
        LANGUAGES
            .iter()
            .find(|language| language.name == name)
            .ok_or_else(|| anyhow!("language {name} not recognized"))
    }

    /// The language that a file's suffix implies. The C++ driver takes C files for C++.
    pub fn of(path: &Path, driver: Dialect) -> Result<Option<&'static Language>> {
        let suffix = path.extension().and_then(|suffix| suffix.to_str()).unwrap_or_default();
        ensure!(
            !FOREIGN_SUFFIXES.contains(&suffix),
            "{}: rcc builds only assembly and the C family",
            path.display()
        );
        let suffix = match (driver, suffix) {
            (Dialect::Cxx, "c") => "cc",
            (Dialect::Cxx, "i") => "ii",
            (Dialect::Cxx, "h") => "hh",
            _ => suffix,
        };
        Ok(LANGUAGES.iter().find(|language| language.suffixes.contains(&suffix)))
    }

    pub fn is_assembly(&self) -> bool {
        matches!(self.kind, Kind::Assembly | Kind::AssemblyWithCpp)
    }

    /// Whether the external compiler runs, if only to preprocess.
    pub fn uses_compiler(&self) -> bool {
        self.kind != Kind::Assembly
    }

    pub fn uses_preprocessor(&self) -> bool {
        !matches!(self.kind, Kind::Assembly | Kind::Preprocessed)
    }
}
