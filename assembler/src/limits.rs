//! The limits past which input is refused. Each is far above real use; `docs/assembler.md` lists them.

/// Macro calls, repetitions and included files inside one another.
pub const NESTING: usize = 256;

/// Bytes of text that macros and repetitions may produce in one run. Each expansion also counts
/// [`EXPANSION_OVERHEAD`], so that empty ones end too.
pub const EXPANSION: u64 = 1 << 30;
pub const EXPANSION_OVERHEAD: u64 = 4;

/// Records from one expansion: symbols, relocations, rows of tables and the like, which take far more room than
/// their text. What is larger counts as one for every [`RECORD_SIZE`] bytes.
pub const RECORDS: usize = 1 << 23;
pub const RECORD_SIZE: usize = 64;

/// Uses of `.include` and `.incbin` in one run.
pub const INCLUSIONS: usize = 100_000;

/// Parameters of one macro.
pub const PARAMETERS: usize = 1000;

/// Bytes in one line, or in one block comment.
pub const LINE: usize = 1 << 30;

/// Parentheses and unary operators inside one another, and symbols defined through one another.
pub const EXPRESSION_DEPTH: u32 = 1000;

/// Uses of `.eqv` symbols that one expression leads to.
pub const LAZY_USES: u32 = 100_000;

/// Bytes of file content in one section.
pub const SECTION_SIZE: u64 = 1 << 32;

/// Subsections of one section.
pub const SUBSECTIONS: usize = 1 << 16;

/// Items of variable size that are visited while one section settles. Only jumps that each push the one before
/// them out of range need more than a few passes.
pub const RELAXATION: usize = 1 << 28;

/// The largest alignment, as a power of two.
pub const ALIGNMENT_POWER: u32 = 31;

/// The largest number in a `.file` directive.
pub const FILE_NUMBER: i64 = 1 << 20;

/// Errors after which the run ends.
pub const ERRORS: usize = 100_000;
