//! Where GNU as departs from the manuals by rule: its suffixes, short forms and choice among equal encodings.

use super::features::Feature;
use super::form::{Addressing, Class, Constant, Place, Scheme, Slot, Span, Syntax, Traits, Width};
use super::{ALL_MODES, ATT, Omission, Row};

/// The manuals give a size of these a name of its own; GNU as gives it a suffix.
const SIZED_NAMES: &str = "pushad popad pushfd pushfq popfd popfq iretd iretq sysretq sysexitq \
    pcmpestri64 pcmpestrm64 vpcmpestri64 vpcmpestrm64";

/// Their 64-bit register operand means the same as the 32-bit one, so GNU as leaves W clear.
const NO_W: &str = "pextrb pextrw pinsrb pinsrw extractps movmskps movmskpd pmovmskb tpause umwait";

/// The only instructions on vector registers whose general register may give a suffix.
const VECTOR_WITH_SUFFIX: &str = "cvtsi2ss cvtsi2sd cvtsi2sh cvtusi2ss cvtusi2sd cvtusi2sh cvtss2si cvtsd2si \
    cvttss2si cvttsd2si movmskps movmskpd pmovmskb pextrw pinsrw";

const NO_SUFFIX: &str = "cbw cwde cdqe cwd cdq cqo rdrand rdseed rdpid rdfsbase rdgsbase wrfsbase wrgsbase \
    fxsave64 fxrstor64 xsave64 xrstor64 xsaveopt64 xsavec64 xsaves64 xrstors64 cmpxchg16b incsspd incsspq rdsspd \
    rdsspq wrssd wrssq wrussd wrussq umonitor tpause umwait movdir64b enqcmd enqcmds senduipi invept invvpid \
    invpcid encodekey128 encodekey256 bndcl bndcu bndcn llwpcb slwpcb lwpins lwpval";

const ANY_MEMORY_SIZE: &str = "lea invlpg clflush clflushopt clwb cldemote prefetch prefetchw prefetchwt1 \
    prefetchnta prefetcht0 prefetcht1 prefetcht2 prefetchit0 prefetchit1 bndcl bndcu bndcn bndmk bndldx bndstx";

const MAY_REPEAT: &str =
    "ret bsf bsr xstore xcryptecb xcryptcbc xcryptctr xcryptcfb xcryptofb montmul xsha1 xsha256";

/// Their last operand is `%xmm0`, spelt out or not.
const USES_XMM0: &str = "blendvps blendvpd pblendvb sha256rnds2";

pub fn suffix_of(size: Width) -> &'static str {
    match size {
        Width::Byte => "b",
        Width::Word => "w",
        Width::Dword => "l",
        Width::Qword => "q",
    }
}

pub fn apply(rows: Vec<Row>) -> Vec<Row> {
    let mut rows: Vec<_> = rows.into_iter().filter_map(adjusted).collect();
    add_length_suffixes(&mut rows);
    rows.into_iter().flat_map(variants).collect()
}

fn class_of(slot: Slot) -> Option<Class> {
    match slot {
        Slot::Register(class, _) | Slot::Fixed(class, _) | Slot::RegisterOrMemory(class) => Some(class),
        _ => None,
    }
}

/// Whether it is one of `names`, in its legacy or its `v` form.
fn is_any_vector(row: &Row, names: &str) -> bool {
    row.is_any(names) || row.name.strip_prefix('v').is_some_and(|name| row.renamed(name).is_any(names))
}

fn adjusted(mut row: Row) -> Option<Row> {
    if row.is_any(SIZED_NAMES) {
        let kept = row.name.strip_suffix("64").map_or(row.name.len() - 1, str::len);
        row.name.truncate(kept);
        row.operation.truncate(kept);
    }
    let has_segment = row.slots().contains(&Slot::Register(Class::Segment, Place::Reg));
    if has_segment || (row.name == "nop" && row.slots().is_empty()) || row.name == "wait" {
        return None;
    }
    // Their implied address follows the mode, so one row serves all three.
    if let (Some(size), []) = (row.form.address_size, row.slots()) {
        (row.form.address_size, row.modes) = (size == Width::Dword).then_some((None, ALL_MODES))?;
    }
    if row.slots() == [Slot::Target(Span::Either)] {
        (row.form.size, row.modes) = (None, ALL_MODES);
        row.form.traits |= Traits::BND;
        row.form.features = [Feature::BASE; 2];
    }
    if row.is_any("rdfsbase rdgsbase wrfsbase wrgsbase") && !row.form.traits.contains(Traits::W) {
        row.modes = ALL_MODES;
    }

    if row.is_any("jmp iret fldenv fnstenv fstenv frstor fnsave fsave") {
        row.omission = Omission::QuietUsualSize;
    }
    if row.name == "jmp" && row.form.digit == 5 {
        return None;
    }
    if row.is_any("jmp ret") && row.form.size == Some(Width::Word) {
        row.form.traits |= Traits::AMD64;
    }
    if row.is_any("lss lfs lgs") && row.form.size == Some(Width::Qword) {
        row.form.traits |= Traits::INTEL64;
    }
    choose_suffix(&mut row);
    if is_any_vector(&row, NO_W) && row.form.traits.contains(Traits::W) {
        if row.is_any("tpause umwait") {
            return None;
        }
        row.form.traits.remove(Traits::W);
        let without_memory = |slot| {
            if slot == Slot::RegisterOrMemory(Class::R64) {
                Slot::Register(Class::R64, Place::Rm)
            } else {
                slot
            }
        };
        row.form.slots = row.form.slots.map(without_memory);
    }
    if is_any_vector(&row, NO_W) {
        row.form.traits |= Traits::IGNORES_W;
    }
    if row.is_any(ANY_MEMORY_SIZE) {
        row.form.memory_size = 0;
    }
    row.form.traits.set(Traits::ADDRESS_ONLY, row.name == "lea");
    row.form.traits.set(Traits::REPEAT, row.is_any(MAY_REPEAT));
    choose_features(&mut row);
    Some(row)
}

fn choose_features(row: &mut Row) {
    let (uses_mmx, uses_xmm) = (has_class(row, Class::Mmx), has_class(row, Class::Xmm));
    let is_sse = row.form.features[0] == Feature::named("sse");
    let feature = match row.name.as_str() {
        "vmfunc" => "vmfunc",
        "lahf" | "sahf" => "LahfInMode",
        "tlbsync" => "tlbsync",
        "fneni" | "feni" | "fndisi" | "fdisi" => "Only8087",
        "fnsetpm" | "fsetpm" | "frstpm" => "Only287",
        "fisttp" => "Fisttp",
        "ud0" | "ud1" | "ud2" => "I186",
        name if name.starts_with("fcmov") || name.contains("comi") && name.starts_with('f') => "687",
        name if is_sse && (name.starts_with("prefetch") || name == "sfence") => "MmxExtensions",
        name if is_sse && uses_mmx && !uses_xmm && !name.starts_with("cvt") => "MmxExtensions",
        _ => return,
    };
    row.form.features = [Feature::named(feature), Feature::BASE];
}

fn has_class(row: &Row, class: Class) -> bool {
    row.slots().iter().any(|&slot| class_of(slot) == Some(class))
}

fn choose_suffix(row: &mut Row) {
    // A shift count and a port number say nothing about the operand size.
    let is_sizing = |slot: &&Slot| !matches!(slot, Slot::Fixed(Class::R8, 1) | Slot::Fixed(Class::R16, 2));
    let widths: Vec<_> =
        row.slots().iter().filter(is_sizing).filter_map(|&slot| class_of(slot)?.width()).collect();
    let is_vector = [Class::Xmm, Class::Ymm, Class::Zmm, Class::Mmx, Class::Mask]
        .iter()
        .any(|&class| has_class(row, class));
    if (widths.first() == Some(&Width::Byte) || row.name == "crc32") && row.form.size.is_none() {
        row.form.size = Some(Width::Byte);
    }
    let size = if row.is_any("movzx movsx crc32") {
        widths.last().copied()
    } else {
        widths.first().copied().or(row.form.size)
    };
    if row.is_any("movzx movsx") {
        row.omission = Omission::Suffix("b");
    }
    if row.name == "crc32" && widths[0] == Width::Qword {
        row.omission = Omission::Suffix("q");
    }
    if is_any_vector(row, "pcmpestri pcmpestrm") {
        row.suffix = if row.form.traits.contains(Traits::W) { "q" } else { "l" };
        row.omission = Omission::Suffix("l");
    } else if row.is_any("fldenv fnstenv fstenv frstor fnsave fsave") {
        row.suffix = if size == Some(Width::Word) { "s" } else { "l" };
    } else if row.name == "cmpxchg8b" {
        row.suffix = "q";
    } else if !row.is_any(NO_SUFFIX) && (!is_vector || is_any_vector(row, VECTOR_WITH_SUFFIX)) {
        row.suffix = size.map_or(row.suffix, suffix_of);
    }
    if is_vector && row.omission == Omission::UsualSize || row.name == "ptwrite" {
        row.omission = Omission::Suffix("l");
    }
}

/// Where only the memory operand's size tells vector lengths apart, `x`, `y` and `z` name them.
pub fn add_length_suffixes(rows: &mut [Row]) {
    let outline = |row: &Row| {
        let blur = |slot| {
            if let Slot::RegisterOrMemory(Class::Xmm | Class::Ymm | Class::Zmm) = slot {
                Slot::Unused
            } else {
                slot
            }
        };
        (row.name.clone(), row.form.slots.map(blur))
    };
    let narrowing: Vec<_> = (0..rows.len())
        .filter(|&index| rows[index].name.starts_with("vcvt") || rows[index].name.starts_with("vfpclass"))
        .collect();
    for &index in &narrowing {
        let is_twin = |&other: &usize| {
            rows[other].form.length != rows[index].form.length
                && outline(&rows[other]) == outline(&rows[index])
        };
        if narrowing.iter().any(is_twin) && !matches!(rows[index].form.slots[0], Slot::RegisterOrMemory(_)) {
            rows[index].suffix = ["x", "y", "z"][usize::from(rows[index].form.length)];
            rows[index].omission = Omission::Refused;
        }
    }
}

/// The row, and the other ways in which its operands may be written.
fn variants(row: Row) -> Vec<Row> {
    let mut rows = match *row.slots() {
        [operand, Slot::Immediate(Constant::Exactly(1))] => vec![row.with_slots(&[operand])],
        [Slot::Register(Class::Stack, _)] if row.is_any("fld fst fstp") => {
            vec![Row { syntaxes: ATT, ..row.renamed(format!("{}l", row.name)) }]
        }
        [first, second] if row.is_any(USES_XMM0) => {
            vec![row.with_slots(&[first, second, Slot::Fixed(Class::Xmm, 0)])]
        }
        [Slot::Fixed(Class::Stack, _), _] | [_, Slot::Fixed(Class::Stack, _)] => return x87_variants(row),
        [_, _] if row.is_any("movzx movsx") => {
            let suffix = row.form.size.map_or("", suffix_of);
            let is_widening = row.suffix != suffix;
            Vec::from_iter(
                is_widening
                    .then(|| Row { suffix, ..row.renamed(format!("{}{}", &row.name[..4], row.suffix)) }),
            )
        }
        _ if row.name == "vmovq" && has_class(&row, Class::R64) => {
            let only_registers = row.form.slots.map(|slot| match slot {
                Slot::RegisterOrMemory(class) => Slot::Register(class, Place::Rm),
                _ => slot,
            });
            vec![row.renamed("vmovd").with_slots(&only_registers)]
        }
        _ => Vec::new(),
    };
    rows.insert(0, row);
    rows
}

/// The forms of an x87 instruction on `%st` and another register.
fn x87_variants(row: Row) -> Vec<Row> {
    let (top, other) = (Slot::Fixed(Class::Stack, 0), Slot::Register(Class::Stack, Place::InOpcode));
    let mut on_st1 = row.with_slots(&[]);
    on_st1.form.opcode += 1;
    let pops = row.form.opcode >> 8 == 0xde;
    let mut rows = match row.name.as_str() {
        "fcom" | "fcomp" => {
            vec![row.with_slots(&[other]), row.with_slots(&[other]).renamed(format!("{}l", row.name)), on_st1]
        }
        "fucom" | "fucomp" | "fxch" => vec![row.with_slots(&[other]), on_st1],
        name if name.contains("comi") => vec![row.with_slots(&[other]), on_st1, row],
        name if name.starts_with("fcmov") => vec![row],
        _ if pops => {
            let without_p = on_st1.renamed(row.name.trim_end_matches('p'));
            let reversed = row.is_any("faddp fmulp").then(|| row.with_slots(&[top, other]));
            [row.with_slots(&[other]), on_st1, without_p, row].into_iter().chain(reversed).collect()
        }
        _ if row.form.slots[0] == top => vec![row.with_slots(&[other]), row],
        _ => vec![row],
    };
    // AT&T's first assembler swapped `fsub` with `fsubr`, and `fdiv` with `fdivr`, unless `%st` is the destination.
    for index in 0..rows.len() {
        let row = &mut rows[index];
        if matches!(row.form.opcode >> 8, 0xdc | 0xde) && row.form.opcode & 0x20 != 0 {
            let mut swapped = Row { syntaxes: &[Syntax::Att], ..row.clone() };
            swapped.form.opcode ^= 8;
            row.syntaxes = &[Syntax::AttWithIntelMnemonics, Syntax::Intel];
            rows.push(swapped);
        }
    }
    rows
}

/// Marks the legacy opcodes that the APX specification excludes from REX2.
pub fn restrict_rex2(row: &mut Row) {
    let form = &mut row.form;
    let opcode_row = if form.opcode > 0xff { form.opcode >> 12 } else { form.opcode >> 4 };
    let is_reserved = match form.map {
        0 => matches!(opcode_row, 0x4 | 0x7 | 0xa | 0xe),
        1 => {
            matches!(opcode_row, 0x3 | 0x8) || row.name.starts_with("xsave") || row.name.starts_with("xrstor")
        }
        _ => true,
    };
    form.traits.set(Traits::NO_REX2, form.scheme == Scheme::Legacy && is_reserved);
}

/// Puts the forms of each name in the order in which GNU as tries them.
pub fn sort(rows: &mut [Row]) {
    // These came after their EVEX twins, which keep the plain name.
    let latecomers = ["avx_vnni", "avx_ifma", "avx_ne_convert"].map(Feature::named);
    rows.sort_by_key(|row| {
        let form = &row.form;
        let has = |wanted: fn(&Slot) -> bool| form.slots.iter().any(wanted);
        let rank = if has(|slot| matches!(slot, Slot::Immediate(Constant::Exactly(_) | Constant::Extended))) {
            0
        } else if has(|slot| matches!(slot, Slot::Immediate(Constant::Sized(Width::Qword)))) {
            4
        } else if has(|slot| {
            matches!(
                slot,
                Slot::Fixed(..) | Slot::Memory(Addressing::Offset) | Slot::Register(_, Place::InOpcode)
            )
        }) {
            1
        } else if is_any_vector(row, "movq") && has_class(row, Class::R64) {
            if form.scheme == Scheme::Evex { 1 } else { 3 }
        } else if form.features[0] == Feature::named("fma4") && form.traits.contains(Traits::W) {
            1
        } else {
            2
        };
        (latecomers.contains(&form.features[0]), form.scheme, rank)
    });
}
