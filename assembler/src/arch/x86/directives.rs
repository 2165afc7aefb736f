//! The directives that only x86 has.

use bstr::ByteSlice;

use super::abi::{Abi, LARGE_COMMON};
use super::settings::{Architecture, Settings, Strictness};
use super::table::form::Mode;
use super::transforms::options::Optimization;
use super::{X86, insn, padding, parse, relocations};
use crate::directives::{FloatFormat, Storage, declare_common, emit_floats, emit_integers, is_usable_count};
use crate::error::{Result, bail, ensure, error};
use crate::syntax::{Cursor, Keyword, is_name_part, keywords};
use crate::unit::{Field, Fill, Unit};

type Emission = fn(&mut X86, &mut Unit, &mut Cursor) -> Result;
type Change = fn(&mut Settings, &mut Unit, &mut Cursor) -> Result;

pub fn run(x86: &mut X86, unit: &mut Unit, name: Keyword, cursor: &mut Cursor) -> Option<Result> {
    if let Some(emit) = EMISSIONS.get(name) {
        x86.history.record_non_instruction(unit);
        return Some(emit(x86, unit, cursor));
    }
    if let Some(emit) = OTHER_EMISSIONS.get(name) {
        return Some(emit(x86, unit, cursor));
    }
    let settings = &mut x86.settings;
    let result = CHANGES.get(name)?(settings, unit, cursor);
    settings.derive();
    settings.change_count += 1;
    Some(result)
}

keywords!(static EMISSIONS: Emission = EMISSION_ROWS);
keywords!(static CHANGES: Change = CHANGE_ROWS);

#[rustfmt::skip]
const EMISSION_ROWS: &[(&str, Emission)] = &[
    (".value", |x86, u, c| data(&x86.settings, u, c, 2)), (".slong", |x86, u, c| signed_longs(&x86.settings, u, c)),
    (".ffloat", |_, u, c| emit_floats(u, c, FloatFormat::Single)),
    (".dfloat", |_, u, c| emit_floats(u, c, FloatFormat::Double)),
    (".tfloat", |_, u, c| emit_floats(u, c, FloatFormat::Extended)),
    (".hfloat", |_, u, c| emit_floats(u, c, FloatFormat::Half)),
    (".bfloat16", |_, u, c| emit_floats(u, c, FloatFormat::Brain)),
    (".insn", insn::assemble_insn),
];

// These leave no bytes that could be the start of an instruction.
keywords!(static OTHER_EMISSIONS: Emission = &[(".largecomm", large_common), (".nops", no_ops)]);

#[rustfmt::skip]
const CHANGE_ROWS: &[(&str, Change)] = &[
    (".code16", |s, _, _| set_mode(s, Mode::Bits16)), (".code16gcc", |s, _, _| set_mode(s, Mode::Bits16Gcc)),
    (".code32", |s, _, _| set_mode(s, Mode::Bits32)), (".code64", |s, _, _| set_mode(s, Mode::Bits64)),
    (".intel_syntax", |s, _, c| set_syntax(s, c, true)), (".att_syntax", |s, _, c| set_syntax(s, c, false)),
    (".intel_mnemonic", |s, _, _| set(&mut s.has_intel_mnemonics, true)),
    (".att_mnemonic", |s, _, _| set(&mut s.has_intel_mnemonics, false)),
    (".allow_index_reg", |s, _, _| set(&mut s.has_index_registers, true)),
    (".disallow_index_reg", |s, _, _| set(&mut s.has_index_registers, false)),
    (".sse_check", |s, _, c| set(&mut s.sse_check, strictness(c)?)),
    (".operand_check", |s, _, c| set(&mut s.operand_check, strictness(c)?)),
    (".arch", architecture),
    (".optim", |_, _, _| Ok(())), (".noopt", |s, _, _| set(&mut s.transforms.optimization, Optimization::None)),
];

fn set<T>(setting: &mut T, value: T) -> Result {
    *setting = value;
    Ok(())
}

#[inline]
pub fn data(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor, size: u8) -> Result {
    integers(settings, unit, cursor, Field::data(size))
}

/// `.slong` holds addresses that the processor will sign-extend.
fn signed_longs(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result {
    integers(settings, unit, cursor, relocations::sign_extended_field(settings))
}

/// `usual` is the field of an operand that has no relocation suffix.
#[inline(always)]
fn integers(settings: &Settings, unit: &mut Unit, cursor: &mut Cursor, usual: Field) -> Result {
    emit_integers(unit, cursor, usual.size, |unit, cursor| {
        let value = parse::data_value(settings, unit, cursor)?;
        match value.specifier {
            None => Ok((value.expr, usual)),
            Some(specifier) => Ok((value.expr, specifier.field(settings.abi, usual.size, false)?)),
        }
    })
}

/// `.nops size, longest`
fn no_ops(x86: &mut X86, unit: &mut Unit, cursor: &mut Cursor) -> Result {
    let size = unit.expression(cursor)?;
    let longest = if cursor.eat(b',') { unit.constant_or_zero(cursor)? } else { 0 };
    let longest = longest.clamp(0, u8::MAX.into()) as u8;
    let style =
        padding::select_style(&x86.settings, Some(longest), x86.history.follows_non_instruction(unit));
    if is_usable_count(unit, size, ".nops")? {
        unit.emit_fill(size, Fill::Code(style));
    }
    Ok(())
}

fn large_common(x86: &mut X86, unit: &mut Unit, cursor: &mut Cursor) -> Result {
    if x86.settings.abi == Abi::X86_64 {
        return declare_common(unit, cursor, LARGE_COMMON, |_| ());
    }
    unit.warn(error!(".largecomm supported only in 64bit mode, producing .comm"));
    declare_common(unit, cursor, Storage::PLAIN, |_| ())
}

fn set_mode(settings: &mut Settings, mode: Mode) -> Result {
    settings.architecture.check_mode(mode)?;
    set(&mut settings.mode, mode)
}

fn set_syntax(settings: &mut Settings, cursor: &mut Cursor, is_intel: bool) -> Result {
    settings.has_naked_registers = match cursor.word() {
        b"" | b"prefix" => false,
        b"noprefix" => true,
        _ => bail!("bad argument to syntax directive."),
    };
    set(&mut settings.is_intel, is_intel)
}

fn strictness(cursor: &mut Cursor) -> Result<Strictness> {
    let word = cursor.word().to_str_lossy();
    Strictness::named(&word).ok_or_else(|| error!("expected `none', `warning' or `error', not `{word}'"))
}

/// `.arch CPU`, `.arch .EXTENSION`, or `default`, `push` or `pop`.
fn architecture(settings: &mut Settings, unit: &mut Unit, cursor: &mut Cursor) -> Result {
    cursor.next();
    match &*cursor.take_while(|byte| is_name_part(byte) || byte == b'/').to_str_lossy() {
        "" => bail!("missing cpu architecture"),
        "default" => settings.architecture = Architecture::unrestricted(),
        "push" => {
            unit.count_records(1);
            settings.saved_architectures.push((settings.architecture.clone(), settings.mode));
        }
        "pop" => {
            let Some((saved, mode)) = settings.saved_architectures.pop() else {
                bail!(".arch stack is empty")
            };
            ensure!(
                mode == settings.mode,
                "this `.arch pop' needs the `.code' directive of its `.arch push' in effect"
            );
            settings.architecture = saved;
        }
        name if let Some(extension) = name.strip_prefix('.') => settings.architecture.switch(extension)?,
        name => {
            let architecture = Architecture::named(name)?;
            // A 16-bit processor is often named before the `.code16` that suits it.
            if settings.is_64() {
                architecture.check_mode(settings.mode)?;
            }
            settings.architecture = architecture;
        }
    }
    if cursor.eat(b',') {
        settings.architecture.promotes_jumps = match cursor.word() {
            b"jumps" => true,
            b"nojumps" => false,
            other => bail!("no such architecture modifier: `{}'", other.as_bstr()),
        };
    }
    Ok(())
}
