//! What a caller can ask of the assembler.

use std::path::PathBuf;

/// Settings for one run. The defaults are those of GNU as with no options.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target: Target,
    /// Folders searched by `.include` and `.incbin` (`-I`).
    pub include_dirs: Vec<PathBuf>,
    /// Absolute symbols defined before the first line (`--defsym`).
    pub symbols: Vec<(Vec<u8>, i64)>,
    /// Describe the assembly source itself in DWARF, unless it has line directives of its own (`-g`).
    pub debug_source: bool,
    /// From 2 to 5 (`--gdwarf-N`). Without one, the source's directives decide.
    pub dwarf_version: Option<u8>,
    /// Path prefixes to replace in debug information; the last match wins (`--debug-prefix-map`).
    pub debug_prefix_map: Vec<(PathBuf, PathBuf)>,
    pub debug_compression: Option<Compression>,
    /// Add a `.note.GNU-stack` section that says this (`--execstack`, `--noexecstack`).
    pub executable_stack: Option<bool>,
    /// Whether to write `.sframe` (`--gsframe`). If absent, `.cfi_sections` decides.
    pub sframe: Option<bool>,
    pub section_symbol_use: SectionSymbolUse,
    /// `%S` in a section's name stands for the current section's (`--sectname-subst`).
    pub substitutes_section_names: bool,

    /// Keep `.L` labels in the symbol table (`-L`).
    pub keep_locals: bool,
    /// Start in `.altmacro` mode (`--alternate`).
    pub alternate_macros: bool,
    pub warnings: Warnings,
    /// Let a second thread help with a large source. The object is the same either way.
    pub may_read_ahead: bool,
    /// Make a listing (`-a`).
    pub listing: Option<ListingOptions>,
}

/// What a listing shows, by the letters of `-a`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ListingOptions {
    /// `l`
    pub has_lines: bool,
    /// `s`
    pub has_symbols: bool,
    /// `m`
    pub has_expansions: bool,
    /// `h`: the lines that `.loc` directives name.
    pub has_compiled_source: bool,
    /// `c`: the false branches of conditionals.
    pub omits_skipped: bool,
    /// `d`
    pub omits_debugging: bool,
    /// `n`
    pub omits_headings: bool,
}

/// The processor, with the settings particular to it.
#[derive(Clone, Debug)]
pub enum Target {
    I386(X86Options),
    X86_64(X86Options),
    Arm(ArmOptions),
}

impl Default for Target {
    fn default() -> Self {
        Target::X86_64(X86Options::default())
    }
}

/// Settings shared by i386 and x86-64.
#[derive(Clone, Debug, Default)]
pub struct X86Options {
    /// GNU as's `-m` and `-O` options as typed, such as `-mrelax-relocations=no`.
    pub flags: Vec<String>,
}

/// Settings for 32-bit ARM.
#[derive(Clone, Debug, Default)]
pub struct ArmOptions {
    /// GNU as's `-m` options as typed, such as `-mcpu=cortex-m3`.
    pub flags: Vec<String>,
}

/// Which relocations against local symbols name the symbol's section instead (`--reloc-section-sym`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SectionSymbolUse {
    #[default]
    All,
    /// Only those against `.L` labels.
    InternalLabels,
    None,
}

/// How debug sections are compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `SHF_COMPRESSED` with zlib.
    Zlib,
    /// The older `.zdebug_*` sections.
    ZlibGnu,
    /// `SHF_COMPRESSED` with Zstandard.
    Zstd,
}

/// What becomes of warnings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    #[default]
    Report,
    Hide,
    Fatal,
}
