//! The names of relocation types.

use object::elf::RelocationType;

/// The types that `.reloc` takes, as the ABI numbers them. Each row names consecutive ones.
#[rustfmt::skip]
const RELOCATIONS: &[(u32, &str)] = &[
    (0, "NONE PC24 ABS32 REL32 LDR_PC_G0 ABS16 ABS12 THM_ABS5 ABS8 SBREL32 THM_CALL THM_PC8 BREL_ADJ TLS_DESC"),
    (17, "TLS_DTPMOD32 TLS_DTPOFF32 TLS_TPOFF32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTOFF32 GOTPC GOT32 PLT32"),
    (28, "CALL JUMP24 THM_JUMP24 BASE_ABS"),
    (38, "TARGET1 SBREL31 V4BX TARGET2 PREL31 MOVW_ABS_NC MOVT_ABS MOVW_PREL_NC MOVT_PREL THM_MOVW_ABS_NC"),
    (48, "THM_MOVT_ABS THM_MOVW_PREL_NC THM_MOVT_PREL THM_JUMP19 THM_JUMP6 THM_ALU_PREL_11_0 THM_PC12 ABS32_NOI"),
    (56, "REL32_NOI ALU_PC_G0_NC ALU_PC_G0 ALU_PC_G1_NC ALU_PC_G1 ALU_PC_G2 LDR_PC_G1 LDR_PC_G2 LDRS_PC_G0"),
    (65, "LDRS_PC_G1 LDRS_PC_G2 LDC_PC_G0 LDC_PC_G1 LDC_PC_G2 ALU_SB_G0_NC ALU_SB_G0 ALU_SB_G1_NC ALU_SB_G1"),
    (74, "ALU_SB_G2 LDR_SB_G0 LDR_SB_G1 LDR_SB_G2 LDRS_SB_G0 LDRS_SB_G1 LDRS_SB_G2 LDC_SB_G0 LDC_SB_G1 LDC_SB_G2"),
    (84, "MOVW_BREL_NC MOVT_BREL MOVW_BREL THM_MOVW_BREL_NC THM_MOVT_BREL THM_MOVW_BREL TLS_GOTDESC TLS_CALL"),
    (92, "TLS_DESCSEQ THM_TLS_CALL PLT32_ABS GOT_ABS GOT_PREL GOT_BREL12 GOTOFF12 GOTRELAX GNU_VTENTRY"),
    (101, "GNU_VTINHERIT THM_JUMP11 THM_JUMP8 TLS_GD32 TLS_LDM32 TLS_LDO32 TLS_IE32 TLS_LE32 TLS_LDO12 TLS_LE12"),
    (111, "TLS_IE12GP"),
    (129, "THM_TLS_DESCSEQ"),
    (132, "THM_ALU_ABS_G0_NC THM_ALU_ABS_G1_NC THM_ALU_ABS_G2_NC THM_ALU_ABS_G3_NC"),
    (160, "IRELATIVE"),
];

/// Each relocation type's number, and its name after `R_ARM_`.
pub fn relocation_types() -> impl Iterator<Item = (u32, &'static str)> {
    RELOCATIONS.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')))
}

pub fn relocation_named(name: &[u8]) -> Option<RelocationType> {
    let name = match name {
        b"BFD_RELOC_NONE" => b"NONE".as_slice(),
        b"BFD_RELOC_8" => b"ABS8",
        b"BFD_RELOC_16" => b"ABS16",
        b"BFD_RELOC_32" => b"ABS32",
        _ => name.strip_prefix(b"R_ARM_")?,
    };
    relocation_types().find(|(_, known)| known.as_bytes() == name).map(|(kind, _)| RelocationType(kind))
}
