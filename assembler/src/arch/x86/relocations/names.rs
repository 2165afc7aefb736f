//! The names of relocation types.

use object::elf::RelocationType;

use super::super::Abi;

/// In order of their numbers, without the common prefix.
const I386: &str = "NONE 32 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTOFF GOTPC - - - TLS_TPOFF TLS_IE \
    TLS_GOTIE TLS_LE TLS_GD TLS_LDM 16 PC16 8 PC8 - - - - - - - - TLS_LDO_32 TLS_IE_32 TLS_LE_32 TLS_DTPMOD32 \
    TLS_DTPOFF32 TLS_TPOFF32 SIZE32 TLS_GOTDESC TLS_DESC_CALL TLS_DESC IRELATIVE GOT32X";
const X86_64: &str = "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16 PC16 8 PC8 \
    DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 GOT64 GOTPCREL64 GOTPC64 \
    GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL TLSDESC IRELATIVE RELATIVE64 - - GOTPCRELX \
    REX_GOTPCRELX CODE_4_GOTPCRELX CODE_4_GOTTPOFF CODE_4_GOTPC32_TLSDESC CODE_5_GOTPCRELX CODE_5_GOTTPOFF \
    CODE_5_GOTPC32_TLSDESC CODE_6_GOTPCRELX CODE_6_GOTTPOFF CODE_6_GOTPC32_TLSDESC";

fn table(abi: Abi) -> (&'static str, &'static str) {
    if abi == Abi::I386 { ("R_386_", I386) } else { ("R_X86_64_", X86_64) }
}

pub fn all(abi: Abi) -> impl Iterator<Item = (u32, String)> {
    let (prefix, names) = table(abi);
    (0..)
        .zip(names.split_whitespace())
        .filter(|&(_, name)| name != "-")
        .map(move |(kind, name)| (kind, [prefix, name].concat()))
}

pub fn by_name(abi: Abi, name: &[u8]) -> Option<RelocationType> {
    let (prefix, names) = table(abi);
    // BFD's own names for the plain ones are the same after their prefix.
    let generic = name
        .strip_prefix(b"BFD_RELOC_")
        .filter(|&name| matches!(name, b"NONE" | b"8" | b"16" | b"32" | b"64"));
    let name = name.strip_prefix(prefix.as_bytes()).or(generic)?;
    names
        .split_whitespace()
        .position(|known| known.as_bytes() == name)
        .map(|number| RelocationType(number as u32))
}
