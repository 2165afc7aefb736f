//! The further names that instructions go by.

use super::Row;
use super::form::Slot;

#[rustfmt::skip]
const SYNONYMS: &[(&str, &str)] = &[
    ("shl", "sal"), ("cbw", "cbtw"), ("cwde", "cwtl"), ("cdqe", "cltq"), ("cwd", "cwtd"), ("cdq", "cltd"), ("cqo", "cqto"),
    ("ud2", "ud2a"), ("ud1", "ud2b"), ("fcomip", "fcompi"), ("fucomip", "fucompi"),
    ("fcmovb", "fcmovnae"), ("fcmovbe", "fcmovna"), ("fcmovnb", "fcmovae"), ("fcmovnbe", "fcmova"),
    ("fxsave64", "fxsaveq"), ("fxrstor64", "fxrstorq"), ("xsave64", "xsaveq"), ("xrstor64", "xrstorq"),
    ("xsaveopt64", "xsaveoptq"),
    ("xstore", "xstorerng xstore-rng"), ("xcryptecb", "xcrypt-ecb"), ("xcryptcbc", "xcrypt-cbc"),
    ("xcryptctr", "xcrypt-ctr"), ("xcryptcfb", "xcrypt-cfb"), ("xcryptofb", "xcrypt-ofb"),
];

/// The names of each condition code.
pub const CONDITIONS: [&str; 16] = [
    "o", "no", "b c nae", "ae nb nc", "e z", "ne nz", "be na", "a nbe", "s", "ns", "p pe", "np po", "l nge",
    "ge nl", "le ng", "g nle",
];

/// The names of each value of a floating-point comparison's immediate. SSE has the first name of the first eight.
#[rustfmt::skip]
const FLOAT_PREDICATES: &[&str] = &[
    "eq eq_oq", "lt lt_os", "le le_os", "unord unord_q", "neq neq_uq", "nlt nlt_us", "nle nle_us", "ord ord_q",
    "eq_uq", "nge nge_us", "ngt ngt_us", "false false_oq", "neq_oq", "ge ge_os", "gt gt_os", "true true_uq",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];
const SSE_PREDICATES: &[&str] = &["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];
const INTEGER_PREDICATES: &[&str] = &["eq", "lt", "le", "", "neq", "nlt", "nle"];
const XOP_PREDICATES: &[&str] = &["lt", "le", "gt", "ge", "eq", "neq", "false", "true"];

pub fn add_aliases(rows: &mut Vec<Row>) {
    let aliases: Vec<_> =
        rows.iter().flat_map(|row| [synonyms(row), conditions(row), predicates(row)]).flatten().collect();
    rows.extend(aliases);
}

fn synonyms(row: &Row) -> Vec<Row> {
    let names =
        SYNONYMS.iter().filter(|(name, _)| *name == row.name).flat_map(|(_, others)| others.split(' '));
    names.map(|name| row.renamed(name)).collect()
}

fn conditions(row: &Row) -> Vec<Row> {
    let split = |(start, end): (&'static str, &'static str)| {
        let condition = row.name.strip_prefix(start)?.strip_suffix(end)?;
        let names = CONDITIONS.iter().find(|names| names.split(' ').any(|name| name == condition))?;
        let others = names.split(' ').filter(|&name| name != condition);
        Some(others.map(|name| row.renamed(format!("{start}{name}{end}"))).collect())
    };
    let prefixes = ["j", "set", "setzu", "cmov", "cfcmov", "ccmp", "ctest"].map(|prefix| (prefix, ""));
    prefixes.into_iter().chain([("cmp", "xadd")]).find_map(split).unwrap_or_default()
}

/// Names that spell out the last operand: `cmpltps` for `cmpps $1`.
fn predicates(row: &Row) -> Vec<Row> {
    let [operands @ .., Slot::Immediate(_)] = row.slots() else { return Vec::new() };
    let with = |name: String, value: usize| {
        let mut alias = row.with_slots(operands).renamed(name);
        alias.form.trailer = Some(value as u8);
        alias.operation.clone_from(&alias.name);
        alias
    };
    if let Some(start) = row.name.strip_suffix("clmulqdq") {
        let halves = [("lqlq", 0), ("hqlq", 1), ("lqhq", 0x10), ("hqhq", 0x11)];
        return halves.map(|(halves, value)| with(format!("{start}clmul{halves}dq"), value)).into();
    }
    let families = [
        ("cmp", SSE_PREDICATES),
        ("vcmp", FLOAT_PREDICATES),
        ("vpcmp", INTEGER_PREDICATES),
        ("vpcom", XOP_PREDICATES),
    ];
    let mut aliases = Vec::new();
    for (start, predicates) in families {
        if let Some(end) = row.name.strip_prefix(start).filter(|end| matches!(end.len(), 1 | 2)) {
            for (value, names) in predicates.iter().enumerate() {
                aliases
                    .extend(names.split_whitespace().map(|name| with(format!("{start}{name}{end}"), value)));
            }
        }
    }
    aliases
}
