//! Phase 7: makes the bytes. The file is cut into batches that do not depend on the number of threads. Each
//! is built in a small buffer, hashed for the build id while it is in the cache, and handed to the sink.

mod build_id;
mod canvas;
mod compress;
mod emitted;
mod frames;
mod headers;
mod numbering;
mod outbox;
mod parts;
mod plain;
mod sections;
mod sframe;
mod symbols;
mod tables;

use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use canvas::Canvas;
use emitted::{Emitted, Renumbered};
use numbering::Numbering;
use outbox::Outbox;
use parts::{Content, Part};
use plain::Plain;
use rcc_common::cause;
use symbols::SymbolTable;

use crate::diagnostic::{Result, error};
use crate::input::Identities;
use crate::layout::values::Placed;
use crate::scan::plain::BySymbol;
use crate::scan::{Problem, Scan};

/// A batch ends once it has this many bytes, or where the next part is this far away.
const BATCH_SIZE: u64 = 256 << 10;

/// No file system holds more, so a larger output comes from a mistake in an address or size.
const MAX_FILE_SIZE: u64 = 1 << 44;

/// What is known of the output before its bytes.
pub struct OutputFile<'a> {
    pub size: u64,
    /// Most of it is gaps, which are never written.
    pub is_sparse: bool,
    pub is_executable: bool,
    /// The name that the script gives it with `OUTPUT`.
    pub scripted_path: Option<&'a Path>,
}

/// Where the output goes. What is never written must read as zeros.
pub trait Sink: Sync {
    /// Comes some time before `begin`, on any thread, when no more inputs will be opened.
    fn make_way(&self, _scripted_path: Option<&Path>, _inputs: &Identities) {}

    /// Comes once, before any bytes.
    fn begin(&mut self, file: &OutputFile) -> io::Result<()>;

    /// Comes from several threads at once, in any order, and always within the file's size.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;
}

impl Sink for Mutex<Vec<u8>> {
    fn begin(&mut self, file: &OutputFile) -> io::Result<()> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(file.size as usize)?;
        bytes.resize(file.size as usize, 0);
        *self = Mutex::new(bytes);
        Ok(())
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.lock().unwrap_or_else(PoisonError::into_inner)[offset as usize..][..bytes.len()]
            .copy_from_slice(bytes);
        Ok(())
    }
}

/// All that the parts of the file are made from.
struct Writer<'a> {
    placed: Placed<'a>,
    numbering: &'a Numbering,
    symbols: SymbolTable,
    emitted: &'a Emitted,
    plain: Plain,
    /// Present if relocations are kept.
    renumbered: Option<BySymbol<Renumbered>>,
}

/// Returns the relocations that could not be applied.
pub fn write(placed: Placed, scan: &Scan, sink: &mut dyn Sink) -> Result<Vec<Problem>> {
    let program = placed.program;
    let emitted = Emitted::new(&placed);
    let numbering = Numbering::new(&placed, &emitted);
    let symbols =
        tracing::debug_span!("choose symbols").in_scope(|| SymbolTable::new(&placed, scan, &numbering));
    let mut writer = Writer {
        placed,
        numbering: &numbering,
        symbols,
        emitted: &emitted,
        plain: Plain::new(&placed),
        renumbered: None,
    };
    let made = writer.stub_symbols();
    writer.symbols.finish(program, made);
    let renumber = |reference, binding: &_| writer.renumber_ahead(reference, binding);
    writer.renumbered =
        (program.keeps_relocations() && !program.inputs.is_flat && !program.options.no_fast_paths)
            .then(|| BySymbol::new(program, renumber));
    let mut problems = Vec::new();
    let (mut parts, size) =
        if program.inputs.is_flat { writer.flat_image() } else { writer.elf_file(&mut problems)? };
    if size > MAX_FILE_SIZE.min(program.class.max_address()) {
        return Err(error!("the output would be {size:#x} bytes, which is too large"));
    }
    parts.sort_by_key(|part| part.offset);

    let cannot_write =
        |fault: io::Error| error!("cannot write {}: {}", program.options.output_name(), cause(&fault));
    let scripted_path = program.inputs.scripted_path();
    let is_sparse = parts.iter().fold(0, |sum, part| part.size.saturating_add(sum)) < size / 2;
    sink.begin(&OutputFile { size, is_sparse, is_executable: !program.mode.is_relocatable(), scripted_path })
        .map_err(cannot_write)?;
    let (style, outbox) = (program.options.sections.build_id.as_ref(), Outbox::new(sink));
    let results = program.workers.try_map(batches(&parts), |batch| {
        let (mut parcel, mut problems) = (outbox.open(batch[0].offset), Vec::new());
        let bytes = writer.render(batch, &mut parcel.canvas, &mut problems)?;
        let digest = style.map(|style| build_id::digest(style, batch[0].offset, bytes));
        outbox.post(parcel).map(|()| (digest, problems))
    });
    outbox.flush().map_err(cannot_write)?;
    let (digests, found): (Vec<_>, Vec<_>) = results.map_err(cannot_write)?.into_iter().unzip();
    if let Some((style, offset)) = style.zip(writer.build_id_offset(&parts)) {
        let id = build_id::finish(style, digests.into_iter().flatten());
        id.and_then(|id| sink.write_at(offset, &id)).map_err(cannot_write)?;
    }
    problems.extend(found.into_iter().flatten());
    program.options.release(writer);
    Ok(problems)
}

fn batches<'p, 'a>(mut parts: &'p [Part<'a>]) -> impl Iterator<Item = &'p [Part<'a>]> {
    std::iter::from_fn(move || {
        let start = parts.first()?.offset;
        let mut end = start;
        let belongs = |part: &&Part| {
            let overlaps = part.offset < end;
            end = end.max(part.offset + part.size);
            overlaps || part.offset - start < BATCH_SIZE
        };
        let count = parts.iter().take_while(belongs).count();
        parts.split_off(..count)
    })
}

impl Writer<'_> {
    /// Adds to `canvas` the bytes from the start of the first part to the end of the last, and returns them.
    fn render<'c>(
        &self,
        parts: &[Part],
        canvas: &'c mut Canvas,
        problems: &mut Vec<Problem>,
    ) -> io::Result<&'c [u8]> {
        let start = parts.first().map_or(0, |part| part.offset);
        let len = parts.iter().map(|part| part.offset - start + part.size).max().unwrap_or(0) as usize;
        let origin = canvas.reserve(len)?;
        for part in parts {
            let (at, size) = (origin + (part.offset - start) as usize, part.size as usize);
            match &part.content {
                Content::Bytes(bytes) => _ = canvas.copy(at, size, bytes),
                Content::Fill(pattern) => parts::fill(canvas.blank(at, size), pattern),
                Content::Members { members, address, fill } => {
                    self.members(members, *address, fill, (canvas, at), problems)
                }
                Content::Symbols(block) => self.symbol_records(*block, canvas.blank(at, size)),
                Content::SymbolSections(block) => self.symbol_sections(*block, canvas.blank(at, size)),
                Content::Names(block) => self.symbol_names(*block, canvas.blank(at, size)),
                Content::Relocations(id) => self.emit_relocations(*id, canvas.blank(at, size)),
            }
        }
        Ok(canvas.blank(origin, len))
    }
}
