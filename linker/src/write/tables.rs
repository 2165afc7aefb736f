//! Writes the linker's own sections whose contents depend on addresses.

use object::elf;
use rcc_elf::{ElfSymbol, Encoder, Home, Relocation};

use super::Writer;
use crate::arch::{Operand, Quantity, Stub};
use crate::diagnostic::error;
use crate::ids::SectionId;
use crate::program::Reference;
use crate::scan::DynamicSite;
use crate::synthetic::Synthetic;
use crate::synthetic::dynamic::Value;
use crate::synthetic::slots::PltEntry;
use crate::synthetic::symbols::{DynamicSymbol, Origin};

impl Writer<'_> {
    pub(super) fn table(&self, id: SectionId, which: Synthetic, bytes: &mut [u8]) {
        let (program, tables) = (self.placed.program, self.placed.tables);
        let relocations = &tables.relocations;
        match which {
            Synthetic::Plt | Synthetic::IndirectPlt | Synthetic::SecondPlt => return self.plt(which, bytes),
            Synthetic::FrameHeader => return self.frame_header(bytes),
            Synthetic::PltFrames => return self.write_plt_frames(bytes),
            _ => {}
        }
        let mut out = Encoder::new(program.class, bytes);
        match which {
            Synthetic::Symbols => {
                out.symbol(&ElfSymbol::default());
                tables.symbols.all.iter().for_each(|symbol| out.symbol(&self.dynamic_symbol(symbol)));
            }
            Synthetic::Relocations if let Some(share) = relocations.shares.get(&id) => {
                share.iter().for_each(|site| out.relocation(&self.loader_relocation(site)))
            }
            Synthetic::Relocations => relocations
                .relative
                .iter()
                .chain(&relocations.other)
                .for_each(|site| out.relocation(&self.loader_relocation(site))),
            Synthetic::PltRelocations | Synthetic::IndirectRelocations => {
                relocations.late.iter().for_each(|site| out.relocation(&self.loader_relocation(site)))
            }
            Synthetic::PackedRelocations => self.placed.layout.packed.iter().for_each(|&word| out.word(word)),
            Synthetic::Dynamic => tables
                .dynamic
                .iter()
                .flat_map(|&(tag, value)| [tag.0 as u64, self.dynamic_value(value)])
                .for_each(|word| out.word(word)),
            Synthetic::Got => tables.slots.for_each_word(program, |word| {
                out.word(self.value(word.quantity, word.reference, word.addend))
            }),
            Synthetic::GotPlt => self.plt_slots(&mut out),
            Synthetic::Sframe => self.write_sframe(&mut out),
            _ => out.bytes(tables.ready(which)),
        }
    }

    #[inline]
    fn value(&self, quantity: Quantity, reference: Reference, addend: i64) -> u64 {
        self.placed
            .quantity(quantity, reference, &self.placed.program.binding(reference), addend)
            .unwrap_or(0)
    }

    #[inline]
    fn loader_relocation(&self, site: &DynamicSite) -> Relocation {
        let symbol = match site.reference {
            Reference::Global(id) if site.is_by_symbol => self.placed.tables.symbols.index_of[id],
            _ => 0,
        };
        let addend = self
            .placed
            .program
            .inputs
            .emulation
            .has_addends()
            .then(|| self.value(site.quantity, site.reference, site.addend) as i64);
        Relocation {
            offset: self.placed.address(site.section).wrapping_add(site.offset),
            kind: site.kind,
            symbol,
            addend,
        }
    }

    fn dynamic_value(&self, value: Value) -> u64 {
        let placed = &self.placed;
        let relocation_tables = || placed.tables.relocation_tables(placed.program);
        match value {
            Value::Number(number) => number,
            Value::Address(table) => placed.table(table),
            Value::Size(table) => placed.size(table.id()),
            Value::RelocationsAddress => relocation_tables().map(|id| placed.address(id)).min().unwrap_or(0),
            Value::RelocationsSize => relocation_tables().map(|id| placed.size(id)).sum(),
            Value::OutputAddress(id) => placed.layout.addresses.outputs[id].address,
            Value::OutputSize(id) => placed.layout.addresses.outputs[id].size,
            Value::Symbol(id) => self.value(Quantity::Symbol, Reference::Global(id), 0),
        }
    }

    fn dynamic_symbol(&self, symbol: &DynamicSymbol) -> ElfSymbol {
        let placed = &self.placed;
        let record = match symbol.origin {
            Origin::Global(id) => {
                let record = self.global_symbol(id);
                match placed.stand_in(Reference::Global(id)) {
                    // Other modules must get the address that this one uses, and not run the resolver.
                    Some((table, value)) if record.kind == elf::STT_GNU_IFUNC => ElfSymbol {
                        kind: elf::STT_FUNC,
                        home: self.home_of(table.id()),
                        value,
                        size: 0,
                        ..record
                    },
                    _ => record,
                }
            }
            Origin::Alias(library, index, copy) => {
                let (home, value) =
                    (self.home_of(copy.section.id()), placed.table(copy.section) + copy.offset);
                ElfSymbol {
                    home,
                    value,
                    visibility: elf::STV_DEFAULT,
                    ..placed.program.inputs.libraries[library].symbols.get(index)
                }
            }
            Origin::Version(_) => ElfSymbol {
                binding: elf::STB_GLOBAL,
                kind: elf::STT_OBJECT,
                home: Home::Absolute,
                ..Default::default()
            },
        };
        ElfSymbol { name: symbol.name_offset, ..record }
    }

    fn plt_slots(&self, out: &mut Encoder<&mut [u8]>) {
        let (placed, slots) = (&self.placed, &self.placed.tables.slots);
        let dynamic = if placed.program.mode.is_dynamic { placed.table(Synthetic::Dynamic) } else { 0 };
        [dynamic, 0, 0].into_iter().for_each(|word| out.word(word));
        let Some(plt) = &placed.program.processor.conventions.plt else { return };
        for index in 0..slots.lazy.len() as u64 {
            let offset =
                plt.lazy_offset.map_or(0, |offset| plt.header.size() + index * plt.entry.size() + offset);
            out.word(placed.table(Synthetic::Plt) + offset);
        }
        slots
            .indirect
            .iter()
            .for_each(|&id| out.word(self.value(Quantity::Resolver, slots.all[id].reference, 0)));
    }

    /// The stubs of one of the PLT's sections in turn, each with the entry that it serves.
    pub(super) fn plt_stubs(&self, which: Synthetic) -> impl Iterator<Item = (&'static Stub, PltEntry)> {
        let (slots, plt) = (&self.placed.tables.slots, self.placed.program.processor.conventions.plt);
        let plt = plt.filter(|_| self.placed.tables.has(self.placed.program, which));
        plt.into_iter().flat_map(move |plt| {
            let (count, stub, entry): (_, _, fn(_) -> _) = match which {
                Synthetic::Plt => (slots.lazy.len(), plt.entry, PltEntry::Lazy),
                Synthetic::SecondPlt => (slots.lazy.len(), plt.jump, PltEntry::Lazy),
                _ => (slots.indirect.len(), plt.jump, PltEntry::Indirect),
            };
            let header = (which == Synthetic::Plt).then_some((plt.header, entry(0)));
            let last =
                plt.descriptor_call.filter(|_| which == Synthetic::IndirectPlt && slots.has_descriptor_call);
            header
                .into_iter()
                .chain((0..count as u32).map(move |index| (stub, entry(index))))
                .chain(last.map(|stub| (stub, entry(0))))
        })
    }

    fn plt(&self, which: Synthetic, out: &mut [u8]) {
        let (placed, program) = (&self.placed, self.placed.program);
        let mut offset = 0;
        let written = self.plt_stubs(which).try_for_each(|(stub, entry)| {
            let (PltEntry::Lazy(index) | PltEntry::Indirect(index)) = entry;
            let at = offset;
            offset += stub.size();
            stub.write(&mut out[at as usize..], placed.table(which) + at, |operand| match operand {
                Operand::Target => placed.plt_slot(entry),
                Operand::GotBase => placed.got_base(),
                Operand::PltHeader => placed.table(Synthetic::Plt),
                Operand::Index => index.into(),
                Operand::RelocationOffset => {
                    u64::from(index) * program.class.relocation_size(program.inputs.emulation.has_addends())
                }
            })
        });
        if written.is_err() {
            program.log.add(error!("PC-relative offset overflow in PLT entry: the GOT is too far away"));
        }
    }
}
