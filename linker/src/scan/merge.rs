//! Keeps one copy of each string or constant in mergeable sections. The copy stays in the first section
//! that has it, so each section merely shrinks, and the result does not depend on the number of threads.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use rcc_common::prefetch;
use rcc_elf::SectionFlags as Flags;

use super::Scan;
use super::contents::Pieces;
use super::sections::Role;
use crate::hash_index::HashIndex;
use crate::ids::{Id, OutputId, SectionId, SplitId};
use crate::program::Program;

/// How many elements ahead each step of a lookup is prefetched.
const LEAD: usize = 8;

/// Says where elements start in this many bytes of a section.
const BLOCK_SIZE: u32 = u32::BITS;

#[derive(Clone, Copy, Default)]
struct Block {
    /// A bit for each byte that starts an element.
    starts: u32,
    /// How many elements start before it.
    earlier: u32,
}

pub struct Merged {
    pub section: SectionId,
    pub kept: Pieces,
    size: u32,
    /// Debug information looks up millions of offsets, and these find an element without a search.
    blocks: Vec<Block>,
    /// For each element, the section that holds it in the output, and how far that is from its offset here.
    homes: Vec<(SectionId, u32)>,
}

impl Merged {
    /// An offset outside the section counts from the nearest element.
    #[inline(always)]
    pub fn locate(&self, offset: u64) -> (SectionId, u64) {
        let Some(last) = self.size.checked_sub(1) else { return (self.section, offset) };
        let nearest = offset.cast_signed().clamp(0, last.into()) as u32;
        let block = &self.blocks[(nearest / BLOCK_SIZE) as usize];
        prefetch::ahead(block);
        let count = block.earlier + (block.starts << (BLOCK_SIZE - 1 - nearest % BLOCK_SIZE)).count_ones();
        let home = &self.homes[count as usize - 1];
        prefetch::ahead(home);
        let (section, distance) = *home;
        (section, offset.wrapping_sub(nearest.into()).wrapping_add(nearest.wrapping_add(distance).into()))
    }
}

/// Only sections that agree in all of this share elements.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Pool {
    output: Option<OutputId>,
    unit: u64,
    align: u64,
    is_text: bool,
}

/// An element, by the position of its section among the mergeable ones and its own position there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Element(u32, u32);

/// The first copy of an element.
#[derive(Clone, Copy)]
struct Original {
    split: SplitId,
    index: u32,
    start: u32,
}

struct Split<'a> {
    section: SectionId,
    data: &'a [u8],
    pool: Pool,
    starts: Vec<u32>,
    hashes: Vec<u32>,
    /// For an element that repeats an earlier one, that one, as `set_original` packs it. Otherwise 0.
    originals: Vec<AtomicU64>,
}

impl<'a> Split<'a> {
    fn new(program: &Program<'a>, id: SectionId) -> Self {
        let section = program.section(id);
        let (data, unit) = (section.data, program.file_of(id).elf.section(section.index).entry_size.max(1));
        let pool = Pool {
            output: program.rules.output_of(id),
            unit,
            align: section.align(),
            is_text: section.has(Flags::STRINGS),
        };
        let mut starts = vec![0];
        let units =
            data.chunks_exact(unit as usize).zip(1..).map(|(bytes, count)| (bytes, count * unit as u32));
        match (pool.is_text, unit) {
            (true, 1) => {
                prefetch::start(data);
                starts.extend(
                    memchr::memchr_iter(0, data)
                        .inspect(|&at| prefetch::ahead(&data[at]))
                        .map(|at| at as u32 + 1),
                )
            }
            (true, _) => starts
                .extend(units.filter(|(bytes, _)| bytes.iter().all(|&byte| byte == 0)).map(|(_, end)| end)),
            (false, _) => starts.extend(units.map(|(_, end)| end)),
        }
        if starts.last() != Some(&(data.len() as u32)) {
            starts.push(data.len() as u32);
        }
        let hasher = FixedState::with_seed(FixedState::default().hash_one(pool));
        let hashes: Vec<_> = starts
            .windows(2)
            .map(|ends| hasher.hash_one(&data[ends[0] as usize..ends[1] as usize]) as u32)
            .collect();
        Self {
            section: id,
            data,
            pool,
            starts,
            originals: hashes.iter().map(|_| AtomicU64::new(0)).collect(),
            hashes,
        }
    }

    #[inline]
    fn bytes(&self, index: u32) -> &'a [u8] {
        &self.data[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }

    /// An element keeps as much of the section's alignment as its offset had.
    #[inline]
    fn align(&self, index: u32) -> u64 {
        self.align_at(self.starts[index as usize])
    }

    #[inline]
    fn align_at(&self, start: u32) -> u64 {
        1 << (u64::from(start) | self.pool.align).trailing_zeros()
    }

    fn set_original(&self, index: u32, original: Element) {
        self.originals[index as usize].store(!(u64::from(original.0) << 32 | u64::from(original.1)), Relaxed);
    }

    #[inline]
    fn original(&self, index: u32) -> Option<Element> {
        let packed = Some(self.originals[index as usize].load(Relaxed)).filter(|&packed| packed != 0)?;
        Some(Element((!packed >> 32) as u32, !packed as u32))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::default(); self.data.len().div_ceil(BLOCK_SIZE as usize)];
        for &start in &self.starts[..self.hashes.len()] {
            blocks[(start / BLOCK_SIZE) as usize].starts |= 1 << (start % BLOCK_SIZE);
        }
        let mut count = 0;
        for block in &mut blocks {
            block.earlier = count;
            count += block.starts.count_ones();
        }
        blocks
    }

    fn indexes(&self) -> std::ops::Range<u32> {
        0..self.hashes.len() as u32
    }
}

pub fn merge(program: &Program, scan: &Scan) -> Vec<Merged> {
    let workers = program.workers;
    let sections = workers
        .select(&program.sections.all, |id, section| scan.is_live(id) && section.role == Role::Mergeable);
    let splits = workers.map(sections, |id| Split::new(program, id));
    let shards = workers.count() as u32;
    workers.map(0..shards, |shard| find_repeats(&splits, shard, shards));
    let is_small_target =
        program.inputs.is_scripted || program.inputs.emulation == crate::Emulation::ArmBareMetal;
    let tails = if is_small_target || program.options.sections.merge_tails {
        find_tails(program, &splits)
    } else {
        HashMap::new()
    };

    let placed = workers.map(splits.iter().zip(0..), |(split, position)| {
        let mut kept = Pieces::default();
        let mut place = |index| {
            let stays = split.original(index).is_none()
                && (tails.is_empty() || !tails.contains_key(&Element(position, index)));
            if stays {
                kept.keep(split.starts[index as usize], split.bytes(index).len() as u32, split.align(index))
            } else {
                0
            }
        };
        let offsets: Vec<u32> = split.indexes().map(&mut place).collect();
        (kept, offsets)
    });
    let found = workers.map(splits.iter().zip(0..), |(split, position)| {
        let home = |index| {
            let first = split.original(index).unwrap_or(Element(position, index));
            let (host, skipped) =
                if tails.is_empty() { (first, 0) } else { tails.get(&first).copied().unwrap_or((first, 0)) };
            let offset = placed[host.0 as usize].1[host.1 as usize] + skipped;
            (splits[host.0 as usize].section, offset.wrapping_sub(split.starts[index as usize]))
        };
        (split.indexes().map(home).collect(), split.blocks())
    });
    let parts = splits.into_iter().zip(placed).zip(found);
    parts
        .map(|((split, (kept, _)), (homes, blocks))| Merged {
            section: split.section,
            kept,
            size: split.data.len() as u32,
            blocks,
            homes,
        })
        .collect()
}

/// Each thread goes through all elements in order, and takes those whose hash falls in its shard.
fn find_repeats(splits: &[Split], shard: u32, shards: u32) {
    let count: usize = splits.iter().map(|split| split.hashes.len()).sum();
    let mut table = HashIndex::<Original>::with_capacity(count / shards as usize / 2);
    let mut own = Vec::new();
    for (split, position) in splits.iter().zip(0..) {
        // Counting in place of branching spares a wrong guess at every other element.
        own.resize(own.len().max(split.hashes.len()), 0);
        let mut count = 0;
        for (index, &hash) in split.indexes().zip(&split.hashes) {
            own[count] = index;
            // The table goes by the low bits.
            count += usize::from(((hash >> 24) * shards) >> 8 == shard);
        }
        let own = &own[..count];
        let hash_of = |index: u32| split.hashes[index as usize];
        own.iter().take(2 * LEAD).for_each(|&index| table.prefetch(hash_of(index)));
        for (turn, &index) in own.iter().enumerate() {
            own.get(turn + 2 * LEAD).into_iter().for_each(|&later| table.prefetch(hash_of(later)));
            if let Some(&later) = own.get(turn + LEAD)
                && let Some(other) = table.candidates(hash_of(later)).next()
            {
                prefetch::text(splits[other.split.index()].data, other.start);
                prefetch::text(split.data, split.starts[later as usize]);
            }
            let (bytes, start) = (split.bytes(index), split.starts[index as usize]);
            let is_same = |other: Original| {
                let home = &splits[other.split.index()];
                home.data[other.start as usize..].starts_with(bytes)
                    && home.pool == split.pool
                    && home.align_at(other.start) >= split.align_at(start)
            };
            let new = Original { split: SplitId::new(position as usize), index, start };
            if let Some(first) = table.find_or_insert(hash_of(index), is_same, new) {
                split.set_original(index, Element(first.split.index() as u32, first.index));
            }
        }
    }
}

/// Finds the loaded strings that end another one. Sorted by their reversed bytes, they follow it.
fn find_tails(program: &Program, splits: &[Split]) -> HashMap<Element, (Element, u32)> {
    let texts = splits
        .iter()
        .zip(0..)
        .filter(|(split, _)| split.pool.is_text && program.section(split.section).has(Flags::ALLOC));
    let mut strings: Vec<_> = texts
        .flat_map(|(split, position)| {
            let firsts = split.indexes().filter(|&index| split.original(index).is_none());
            firsts.map(move |index| {
                (split.pool, split.bytes(index), split.align(index), Element(position, index))
            })
        })
        .collect();
    strings.sort_by(|a, b| {
        a.0.cmp(&b.0).then_with(|| b.1.iter().rev().cmp(a.1.iter().rev())).then(b.2.cmp(&a.2))
    });
    let mut tails = HashMap::new();
    let mut host = None;
    for string @ &(pool, bytes, align, element) in &strings {
        match host {
            Some(&(host_pool, host_bytes, host_align, host_element))
                if host_pool == pool
                    && <[u8]>::ends_with(host_bytes, bytes)
                    && align <= host_align
                    && ((host_bytes.len() - bytes.len()) as u64).is_multiple_of(align) =>
            {
                tails.insert(element, (host_element, (host_bytes.len() - bytes.len()) as u32));
            }
            _ => host = Some(string),
        }
    }
    tails
}
