//! Cuts output sections into parts that can be written on their own.

use std::borrow::Cow;
use std::sync::Arc;

use rcc_elf::SectionFlags as Flags;

use super::{BATCH_SIZE, Writer};
use crate::diagnostic::warning;
use crate::ids::{OutputId, SectionId};
use crate::layout::plan::Item;
use crate::scan::contents::Edit;
use crate::script::Fill;

/// A flat image that is mostly one gap of this size is surely a mistake.
const SUSPICIOUS_GAP: u64 = 16 << 20;

/// What fills gaps.
#[derive(Clone)]
pub enum Pattern {
    Repeated(Arc<[u8]>),
    /// The no-ops of each length from 1. The longest is repeated, and a shorter one ends the gap.
    NoOps(&'static [&'static [u8]]),
}

impl Pattern {
    pub fn zeros() -> Self {
        Self::Repeated([0].into())
    }

    fn get_repeated_bytes(&self) -> &[u8] {
        match self {
            Self::Repeated(bytes) => bytes,
            Self::NoOps(no_ops) => no_ops[no_ops.len() - 1],
        }
    }
}

pub struct Part<'a> {
    pub offset: u64,
    pub size: u64,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Bytes(Cow<'a, [u8]>),
    Fill(Pattern),
    /// Input sections, with the gaps between them. The part starts at `address`.
    Members {
        members: &'a [SectionId],
        address: u64,
        fill: Pattern,
    },
    /// A block of the symbol table, of its extended section indexes, and of its names.
    Symbols(usize),
    SymbolSections(usize),
    Names(usize),
    /// Those that are kept of one input section.
    Relocations(SectionId),
}

impl Part<'_> {
    pub fn bytes(offset: u64, bytes: Vec<u8>) -> Self {
        Self { offset, size: bytes.len() as u64, content: Content::Bytes(bytes.into()) }
    }
}

/// Repeats `pattern` over bytes that are zero.
#[inline]
pub fn fill(out: &mut [u8], pattern: &Pattern) {
    match pattern {
        Pattern::NoOps(no_ops) => {
            out.chunks_mut(no_ops.len()).for_each(|chunk| chunk.copy_from_slice(no_ops[chunk.len() - 1]))
        }
        Pattern::Repeated(bytes) => match **bytes {
            [] | [0] => {}
            [byte] => out.fill(byte),
            _ => out.iter_mut().zip(bytes.iter().cycle()).for_each(|(slot, byte)| *slot = *byte),
        },
    }
}

fn pattern(fill: &Fill, value: u32) -> Pattern {
    match fill {
        Fill::Bytes(bytes) => Pattern::Repeated(bytes[..].into()),
        Fill::Value(_) => Pattern::Repeated(value.to_be_bytes().into()),
    }
}

/// Zeros need no writing.
fn add_gap(parts: &mut Vec<Part>, offset: u64, size: u64, fill: &Pattern) {
    if fill.get_repeated_bytes().iter().any(|&byte| byte != 0) {
        add_fill(parts, offset, size, fill);
    }
}

/// Adds padding in parts that each fit a batch.
pub fn add_fill(parts: &mut Vec<Part>, offset: u64, size: u64, fill: &Pattern) {
    let step = BATCH_SIZE.next_multiple_of(fill.get_repeated_bytes().len() as u64);
    let starts = (0..size.min(super::MAX_FILE_SIZE)).step_by(step as usize);
    parts.extend(starts.map(|at| Part {
        offset: offset + at,
        size: step.min(size - at),
        content: Content::Fill(fill.clone()),
    }));
}

impl<'a> Writer<'a> {
    /// The parts of an output section, with offsets from its start.
    pub(super) fn section_parts(&self, id: OutputId) -> Vec<Part<'a>> {
        let layout = self.placed.layout;
        let (output, extent) = (&layout.plan.outputs[id], layout.addresses.outputs[id]);
        let no_ops = self.placed.program.processor.conventions.no_ops;
        let usual = if output.has(Flags::CODE) && !no_ops.is_empty() {
            Pattern::NoOps(no_ops)
        } else {
            Pattern::zeros()
        };
        let mut fill = output
            .spec
            .and_then(|spec| spec.trailer.fill.as_ref())
            .map_or(usual, |fill| pattern(fill, extent.fill));
        let mut parts = Vec::new();
        for &item in &output.items {
            let spot = layout.addresses.items[item];
            let (offset, size) = (spot.start.wrapping_sub(extent.address), spot.end.wrapping_sub(spot.start));
            match layout.plan.items[item] {
                Item::Fill(new) => fill = pattern(new, spot.value as u32),
                _ if size == 0 => {}
                Item::Data(width, _) => {
                    parts.push(Part::bytes(offset, spot.value.to_le_bytes()[..width.into()].to_vec()))
                }
                Item::Assign(_) => add_gap(&mut parts, offset, size, &fill),
                Item::Run(rule) => self.add_members(
                    &mut parts,
                    &layout.contents.members[rule],
                    spot.start,
                    extent.address,
                    &fill,
                ),
            }
        }
        parts
    }

    /// Adds a run that starts at `address`, in an output section that starts at `base`.
    fn add_members(
        &self,
        parts: &mut Vec<Part<'a>>,
        mut rest: &'a [SectionId],
        mut address: u64,
        base: u64,
        fill: &Pattern,
    ) {
        let placed = &self.placed;
        while let Some(&first) = rest.first() {
            let start = placed.address(first);
            add_gap(parts, address.wrapping_sub(base), start.wrapping_sub(address), fill);
            let near =
                rest.partition_point(|&member| placed.address(member).wrapping_sub(start) < BATCH_SIZE / 4);
            let count = if near > 1 && self.is_bulk(rest[near - 1]) { near - 1 } else { near.max(1) };
            let members;
            (members, rest) = rest.split_at(count);
            address = placed.end_of(members[count - 1]);
            let offset = start.wrapping_sub(base);
            if count == 1 && self.is_bulk(first) {
                let chunks = placed.program.section(first).data.chunks(BATCH_SIZE as usize);
                parts.extend(chunks.zip(0..).map(|(chunk, turn)| Part {
                    offset: offset + turn * BATCH_SIZE,
                    size: chunk.len() as u64,
                    content: Content::Bytes(chunk.into()),
                }));
            } else {
                let content = Content::Members { members, address: start, fill: fill.clone() };
                parts.push(Part { offset, size: address.wrapping_sub(start), content });
            }
        }
    }

    /// Whether a section is large and is merely copied, which needs no buffer for the whole of it.
    fn is_bulk(&self, id: SectionId) -> bool {
        let (section, layout) = (self.placed.program.section(id), self.placed.layout);
        section.size > BATCH_SIZE
            && !self.placed.program.options.no_fast_paths
            && layout.veneers.get_patches(id).is_empty()
            && !self.placed.program.is_synthetic(id)
            && !section.has_relocations()
            && layout.contents.edits[id] == Edit::Whole
            && layout.veneers.island_after(id).is_none()
    }

    /// The parts and size of `--oformat binary`: memory from the lowest load address to the highest.
    pub(super) fn flat_image(&self) -> (Vec<Part<'a>>, u64) {
        let (outputs, extents) = (&self.placed.layout.plan.outputs, &self.placed.layout.addresses.outputs);
        let mut loaded: Vec<_> = self
            .placed
            .layout
            .plan
            .order()
            .filter(|&id| outputs[id].is_loaded() && extents[id].size != 0)
            .collect();
        loaded.sort_by_key(|&id| extents[id].load_address);
        let base = loaded.first().map_or(0, |&id| extents[id].load_address);
        let (mut parts, mut size) = (Vec::new(), 0_u64);
        for id in loaded {
            let start = extents[id].load_address - base;
            if start.saturating_sub(size) >= SUSPICIOUS_GAP {
                let (name, address) = (outputs[id].name, extents[id].load_address);
                let fault = warning!(
                    "section `{name}' is loaded at {address:#x}, which adds a gap of {} MiB to the image",
                    (start - size) >> 20
                );
                self.placed.program.log.add(
                    fault.with_hint("give it a load address near the others with AT>, or mark it NOLOAD"),
                );
            }
            parts.extend(
                self.section_parts(id)
                    .into_iter()
                    .map(|part| Part { offset: start.saturating_add(part.offset), ..part }),
            );
            size = size.max(start.saturating_add(extents[id].size));
        }
        (parts, size)
    }
}
