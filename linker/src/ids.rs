//! The things that a link numbers.

pub use rcc_common::ids::{Id, IdVec};

rcc_common::ids! {
    /// An object in the link, in the order of loading. The first is the linker's own.
    ObjectId,
    ArchiveId,
    /// A shared library.
    LibraryId,
    /// A global name.
    SymbolId,
    /// An input section, numbered across all objects.
    SectionId,
    /// An input section description of the script, or one made up for orphans.
    RuleId,
    /// An output section statement.
    OutputId,
    /// A statement inside an output section.
    ItemId,
    /// A statement in the list into which orphans are spliced.
    LinkId,
    /// A `MEMORY` region.
    RegionId,
    /// A symbol that the script assigns.
    VariableId,
    /// A symbol that the linker defines.
    MarkerId,
    /// A symbol's set of GOT and PLT entries.
    SlotsId,
    /// A mergeable section that is cut into elements.
    SplitId,
}
