//! The directives that all processors share: the table of their names, and one file for each family.

mod bundles;
mod data;
mod floats;
mod listing;
mod messages;
mod notes;
mod padding;
mod section_operands;
mod sections;
mod stabs;
mod storage;
mod symbols;

use FloatFormat::{Double, Extended, Single};
pub use bundles::bundled_instruction;
pub use data::{emit_integers, for_each_operand};
pub use floats::{FloatFormat, emit_floats};
use object::elf;
use padding::AlignOperand::{Bytes, Power, TargetDefault};
pub use padding::is_usable_count;
pub use storage::{Storage, declare_common};
pub use symbols::{Assignment, assign, assignment};

use crate::dwarf::{frame_directives as cfi, line_directives};
use crate::error::{Result, error};
use crate::listing::PageChange;
use crate::read::macros::Each;
use crate::read::{Mode, Reader};
use crate::syntax::{Cursor, keywords};
use crate::unit::FirstSection::{Bss, Data, Text};
use crate::unit::{Binding, Check};

/// What directives remember from one to the next.
#[derive(Default)]
pub struct State {
    sections: sections::Stack,
    pub bundles: bundles::Bundles,
    stabs: stabs::Stabs,
    in_function: bool,
}

pub fn end_of_source(reader: &mut Reader) {
    bundles::end_of_source(reader);
    stabs::end_of_source(reader);
    sections::end_of_source(reader.unit);
}

/// Takes the cursor after the name, and leaves it at the end of the statement.
type Directive = fn(&mut Reader, &mut Cursor) -> Result;

/// For directives that cannot change the object.
fn ignore(_: &mut Reader, cursor: &mut Cursor) -> Result {
    cursor.statement_text();
    Ok(())
}

fn stray_end(reader: &mut Reader, message: &str) -> Result {
    reader.unit.warn(error!("{message}"));
    Ok(())
}

fn end(reader: &mut Reader, cursor: &mut Cursor) -> Result {
    reader.mode = Mode::Stop;
    ignore(reader, cursor)
}

keywords!(pub static DIRECTIVES: Directive = ROWS);

#[rustfmt::skip]
const ROWS: &[(&str, Directive)] = &[
    // Integers, strings and floats.
    (".byte", data::integers::<1>), (".dc.b", data::integers::<1>),
    (".2byte", data::integers::<2>), (".short", data::integers::<2>), (".hword", data::integers::<2>),
    (".dc", data::integers::<2>), (".dc.w", data::integers::<2>),
    (".4byte", data::integers::<4>), (".long", data::integers::<4>), (".int", data::integers::<4>),
    (".dc.l", data::integers::<4>),
    (".8byte", data::integers::<8>), (".quad", data::integers::<8>),
    (".word", |r, c| r.processor.data(r.unit, c, r.unit.conventions.word_size)),
    (".dc.a", |r, c| r.processor.data(r.unit, c, r.unit.conventions.address_size)),
    (".octa", data::wide_integers),
    (".uleb128", data::leb128::<false>), (".sleb128", data::leb128::<true>),
    (".ascii", |r, c| data::strings(r, c, 1, None)),
    (".asciz", |r, c| data::strings(r, c, 1, Some(0))), (".string", |r, c| data::strings(r, c, 1, Some(0))),
    (".string8", |r, c| data::strings(r, c, 1, Some(0))), (".string16", |r, c| data::strings(r, c, 2, Some(0))),
    (".string32", |r, c| data::strings(r, c, 4, Some(0))), (".string64", |r, c| data::strings(r, c, 8, Some(0))),
    (".float", |r, c| floats::list(r, c, Single)), (".single", |r, c| floats::list(r, c, Single)),
    (".dc.s", |r, c| floats::list(r, c, Single)), (".dc.x", |r, c| floats::list(r, c, Extended)),
    (".double", |r, c| floats::list(r, c, Double)), (".dc.d", |r, c| floats::list(r, c, Double)),
    (".dcb.s", |r, c| floats::block(r, c, Single)), (".dcb.d", |r, c| floats::block(r, c, Double)),
    (".dcb.x", |r, c| floats::block(r, c, Extended)),
    (".base64", data::emit_base64), (".incbin", data::include_binary),
    (".reloc", data::relocation),

    // Gaps and alignment.
    (".zero", padding::space::<1>), (".skip", padding::space::<1>), (".space", padding::space::<1>),
    (".ds.b", padding::space::<1>), (".dcb.b", padding::space::<1>),
    (".ds", padding::space::<2>), (".ds.w", padding::space::<2>),
    (".dcb", padding::space::<2>), (".dcb.w", padding::space::<2>),
    (".ds.l", padding::space::<4>), (".ds.s", padding::space::<4>), (".dcb.l", padding::space::<4>),
    (".ds.d", padding::space::<8>), (".ds.x", padding::extended_space), (".ds.p", padding::extended_space),
    (".fill", padding::fill), (".org", padding::org), (".nop", padding::no_op),
    (".align", |r, c| padding::align(r, c, TargetDefault, 1)),
    (".balign", |r, c| padding::align(r, c, Bytes, 1)), (".p2align", |r, c| padding::align(r, c, Power, 1)),
    (".balignw", |r, c| padding::align(r, c, Bytes, 2)), (".p2alignw", |r, c| padding::align(r, c, Power, 2)),
    (".balignl", |r, c| padding::align(r, c, Bytes, 4)), (".p2alignl", |r, c| padding::align(r, c, Power, 4)),
    (".bundle_align_mode", bundles::set_mode), (".bundle_lock", bundles::lock), (".bundle_unlock", bundles::unlock),

    // Sections.
    (".text", |r, c| sections::standard(r, c, Text)), (".data", |r, c| sections::standard(r, c, Data)),
    (".bss", |r, c| sections::standard(r, c, Bss)),
    (".section", sections::section), (".section.s", sections::section),
    (".sect", sections::section), (".sect.s", sections::section),
    (".pushsection", sections::push), (".popsection", sections::pop), (".previous", sections::previous),
    (".subsection", sections::subsection), (".attach_to_group", sections::attach_to_group),
    (".struct", sections::structure), (".offset", sections::structure),
    (".ident", notes::ident), (".version", notes::version), (".gnu_attribute", notes::gnu_attribute),
    (".stabs", |r, c| stabs::entry(r, c, stabs::Form::String)), (".stabn", |r, c| stabs::entry(r, c, stabs::Form::Number)),
    (".stabd", |r, c| stabs::entry(r, c, stabs::Form::Dot)),

    // Symbols.
    (".globl", |r, c| symbols::bind(r, c, Binding::Global)), (".global", |r, c| symbols::bind(r, c, Binding::Global)),
    (".xdef", |r, c| symbols::bind(r, c, Binding::Global)),
    (".local", |r, c| symbols::bind(r, c, Binding::Local)), (".weak", |r, c| symbols::bind(r, c, Binding::Weak)),
    (".hidden", |r, c| symbols::restrict(r, c, elf::STV_HIDDEN)),
    (".internal", |r, c| symbols::restrict(r, c, elf::STV_INTERNAL)),
    (".protected", |r, c| symbols::restrict(r, c, elf::STV_PROTECTED)),
    (".type", symbols::set_kind), (".size", symbols::set_size),
    (".set", |r, c| symbols::set(r, c, Assignment::Variable)), (".equ", |r, c| symbols::set(r, c, Assignment::Variable)),
    (".equiv", |r, c| symbols::set(r, c, Assignment::Once)), (".eqv", |r, c| symbols::set(r, c, Assignment::Lazy)),
    (".comm", |r, c| storage::common(r, c, Storage::PLAIN)),
    (".common", |r, c| storage::common(r, c, Storage::PLAIN)),
    (".lcomm", storage::local),
    (".tls_common", |r, c| storage::common(r, c, Storage::THREAD_LOCAL)),
    (".weakref", symbols::weak_reference), (".symver", symbols::version),
    (".func", symbols::begin_function), (".endfunc", symbols::end_function),
    (".extern", ignore), (".xref", ignore),
    // clang's table of address-significant symbols. Without the table, linkers treat every symbol as significant.
    (".addrsig", ignore), (".addrsig_sym", ignore),

    // Conditionals.
    (".if", |r, c| r.if_value(c, |value| value != 0)), (".ifne", |r, c| r.if_value(c, |value| value != 0)),
    (".ifeq", |r, c| r.if_value(c, |value| value == 0)),
    (".ifgt", |r, c| r.if_value(c, |value| value > 0)), (".ifge", |r, c| r.if_value(c, |value| value >= 0)),
    (".iflt", |r, c| r.if_value(c, |value| value < 0)), (".ifle", |r, c| r.if_value(c, |value| value <= 0)),
    (".ifdef", |r, c| r.if_defined(c, true)),
    (".ifndef", |r, c| r.if_defined(c, false)), (".ifnotdef", |r, c| r.if_defined(c, false)),
    (".ifb", |r, c| r.if_blank(c, true)), (".ifnb", |r, c| r.if_blank(c, false)),
    (".ifc", |r, c| r.if_same_text(c, true)), (".ifnc", |r, c| r.if_same_text(c, false)),
    (".ifeqs", |r, c| r.if_same_string(c, true)), (".ifnes", |r, c| r.if_same_string(c, false)),
    (".else", |r, c| r.otherwise(c)), (".elsec", |r, c| r.otherwise(c)), (".elseif", |r, c| r.else_if(c)),
    (".endif", |r, c| r.end_if(c)), (".endc", |r, c| r.end_if(c)),

    // Macros and other files.
    (".macro", |r, c| r.begin_macro(c)), (".purgem", |r, c| r.purge_macros(c)),
    (".exitm", |r, c| r.leave_macro(c)), (".mexit", |r, c| r.leave_macro(c)),
    (".rept", |r, c| r.begin_repeat(c)), (".rep", |r, c| r.begin_repeat(c)),
    (".irp", |r, c| r.begin_for_each(c, Each::Value)), (".irep", |r, c| r.begin_for_each(c, Each::Value)),
    (".irpc", |r, c| r.begin_for_each(c, Each::Character)), (".irepc", |r, c| r.begin_for_each(c, Each::Character)),
    (".endm", |r, _| stray_end(r, ".endm encountered without preceding .macro")),
    (".endr", |r, _| stray_end(r, ".endr encountered without preceding .rept, .irp, or .irpc")),
    (".altmacro", |r, _| r.set_alternate_syntax(true)), (".noaltmacro", |r, _| r.set_alternate_syntax(false)),
    (".include", |r, c| r.include(c)), (".end", end),

    // Messages and listings.
    (".error", messages::error), (".warning", messages::warning), (".err", messages::err),
    (".errif", |r, c| messages::defer_check(r, c, Check::ErrorIfTrue)),
    (".warnif", |r, c| messages::defer_check(r, c, Check::WarningIfTrue)), (".fail", messages::fail),
    (".abort", messages::abort), (".print", messages::print),
    (".line", messages::line), (".linefile", messages::line_and_file),
    (".list", |r, _| listing::switch(r, 1)), (".nolist", |r, _| listing::switch(r, -1)),
    (".title", |r, c| listing::heading(r, c, PageChange::Title)), (".sbttl", |r, c| listing::heading(r, c, PageChange::Subtitle)),
    (".eject", listing::eject), (".psize", listing::page_size), (".lflags", ignore),

    // Debugging and unwinding.
    (".file", line_directives::file), (".loc", line_directives::location),
    (".loc_mark_labels", line_directives::mark_labels),
    (".cfi_sections", cfi::sections), (".cfi_startproc", cfi::start), (".cfi_endproc", cfi::end),
    (".cfi_def_cfa", cfi::define_frame), (".cfi_def_cfa_register", cfi::define_frame_register),
    (".cfi_def_cfa_offset", cfi::define_frame_offset), (".cfi_adjust_cfa_offset", cfi::adjust_frame_offset),
    (".cfi_offset", cfi::offset), (".cfi_rel_offset", cfi::relative_offset), (".cfi_val_offset", cfi::value_offset),
    (".cfi_register", cfi::register), (".cfi_restore", cfi::restore), (".cfi_undefined", cfi::undefined),
    (".cfi_same_value", cfi::same_value), (".cfi_return_column", cfi::return_column),
    (".cfi_remember_state", cfi::remember_state), (".cfi_restore_state", cfi::restore_state),
    (".cfi_window_save", cfi::window_save), (".cfi_negate_ra_state", cfi::window_save),
    (".cfi_escape", cfi::escape), (".cfi_signal_frame", cfi::signal_frame), (".cfi_label", cfi::label),
    (".cfi_personality", cfi::personality), (".cfi_lsda", cfi::language_data),
    (".cfi_val_encoded_addr", cfi::encoded_address),
];
