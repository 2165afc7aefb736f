//! Gives each symbol its section and value in the output, and writes the blocks.

use bstr::ByteSlice;
use object::elf;
use rcc_elf::{ElfSymbol, Encoder, Home, SectionFlags as Flags};

use super::{Source, spelling};
use crate::ids::{Id, OutputId, SectionId, SymbolId};
use crate::layout::Sort;
use crate::program::Reference;
use crate::resolve::bind::{Binding, Place, Traits};
use crate::resolve::{Definition, Marker, Strength};
use crate::synthetic::Synthetic;
use crate::write::Writer;

impl Writer<'_> {
    pub(in crate::write) fn home_of(&self, section: SectionId) -> Home {
        let output = self.placed.program.rules.output_of(section);
        output.and_then(|id| self.numbering.host_index(id)).map_or(Home::Absolute, Home::Section)
    }

    /// The section and value of a symbol that the output defines.
    #[inline]
    fn locate(&self, binding: &Binding) -> (Home, u64) {
        let (placed, program) = (&self.placed, self.placed.program);
        let (addresses, address) = (&placed.layout.addresses, placed.definition(binding, 0).unwrap_or(0));
        let first = || {
            self.numbering.order.iter().copied().find(|&id| placed.layout.plan.outputs[id].has(Flags::ALLOC))
        };
        let output = match binding.place {
            Place::Section(section) => program.rules.output_of(section),
            Place::Variable(id) => match addresses.variables[id].map(|value| value.sort) {
                Some(Sort::Relative(output)) => Some(output),
                _ if program.bindings.moves[id]
                    && (program.mode.is_position_independent() || addresses.follows_dot[id]) =>
                {
                    let holds = |&other: &OutputId| {
                        addresses.outputs[other].address == address && addresses.outputs[other].size != 0
                    };
                    let before =
                        addresses.neighbours[id].filter(|&before| addresses.outputs[before].end() >= address);
                    before
                        .or_else(|| self.numbering.order.iter().copied().find(holds))
                        .or(addresses.neighbours[id])
                        .or_else(first)
                }
                _ => None,
            },
            Place::Marker(id) => match program.bindings.markers[id] {
                Marker::SectionStart(output) | Marker::SectionStop(output) => Some(output),
                Marker::FileHeader => first(),
                Marker::TlsModuleBase => self
                    .numbering
                    .order
                    .iter()
                    .copied()
                    .find(|&id| placed.layout.plan.outputs[id].has(Flags::TLS)),
                marker => Synthetic::marked_by(marker).and_then(|table| program.rules.output_of(table.id())),
            },
            _ => None,
        };
        let Some(host) = output.and_then(|id| self.numbering.host[id]) else {
            return (Home::Absolute, address);
        };
        let base = match binding.kind {
            _ if program.mode.is_relocatable() => addresses.outputs[host].address,
            elf::STT_TLS => placed.layout.segments.tls_start,
            _ => 0,
        };
        (self.numbering.index[host].map_or(Home::Absolute, Home::Section), address.wrapping_sub(base))
    }

    #[inline]
    pub(in crate::write) fn global_symbol(&self, id: SymbolId) -> ElfSymbol {
        let (program, binding) = (self.placed.program, &self.placed.program.bindings.globals[id]);
        let own = match program.resolution.symbols[id].definition {
            Definition::Object(object, index, strength) => {
                let own = program.object(object).file.symbols.get(index);
                let space = (strength == Strength::Common).then(|| program.resolution.commons[&id]);
                space.map_or(own, |space| ElfSymbol { value: space.align, size: space.size, ..own })
            }
            Definition::Library(library, index) => program.inputs.libraries[library].symbols.get(index),
            Definition::Undefined => ElfSymbol::default(),
        };
        let usual = if binding.is(Traits::WEAK) { elf::STB_WEAK } else { elf::STB_GLOBAL };
        let mut record = ElfSymbol {
            binding: usual,
            kind: binding.kind,
            visibility: binding.visibility,
            ..Default::default()
        };
        let is_imported = matches!(binding.place, Place::Library(_));
        match (binding.place, is_imported.then(|| self.placed.stand_in(Reference::Global(id))).flatten()) {
            (_, Some((table @ (Synthetic::Copies | Synthetic::ReadOnlyCopies), value))) => {
                (record.home, record.value, record.size, record.binding) =
                    (self.home_of(table.id()), value, own.size, own.binding);
            }
            (Place::Undefined | Place::Library(_), stand_in) => {
                record.value = stand_in.map_or(0, |(_, address)| address)
            }
            (Place::Common, _) => (record.home, record.value, record.size) = (own.home, own.value, own.size),
            (Place::Variable(_) | Place::Marker(_), _) => (record.home, record.value) = self.locate(binding),
            _ => {
                ((record.home, record.value), record.size) = (self.locate(binding), own.size);
                record.binding = if own.binding == elf::STB_GNU_UNIQUE { own.binding } else { usual };
            }
        }
        if binding.is(Traits::LOCAL) {
            (record.binding, record.visibility) = (elf::STB_LOCAL, elf::STV_DEFAULT);
        }
        record
    }

    #[inline]
    fn for_each_symbol(&self, block: usize, mut visit: impl FnMut(ElfSymbol)) {
        let (program, block) = (self.placed.program, &self.symbols.blocks[block]);
        let mut name = block.names_start as u32;
        for &(index, size) in &block.entries {
            let record = match block.source {
                Source::Linker => self.symbols.made[index as usize].1,
                Source::Globals => self.global_symbol(SymbolId::new(index as usize)),
                Source::Object(object) => {
                    let own = program.object(object).file.symbols.get(index);
                    let (home, value) = self.locate(&Binding::of_symbol(program.sections, object, &own));
                    ElfSymbol { home, value, binding: elf::STB_LOCAL, ..own }
                }
            };
            visit(ElfSymbol { name: if size == 0 { 0 } else { name }, ..record });
            name = name.wrapping_add(size);
        }
    }

    pub(in crate::write) fn symbol_records(&self, block: usize, out: &mut [u8]) {
        let mut out = Encoder::new(self.placed.program.class, out);
        self.for_each_symbol(block, |symbol| out.symbol(&symbol));
    }

    pub(in crate::write) fn symbol_sections(&self, block: usize, out: &mut [u8]) {
        let mut out = Encoder::new(self.placed.program.class, out);
        self.for_each_symbol(block, |symbol| match symbol.home {
            Home::Section(index) if index >= elf::SHN_LORESERVE.into() => out.u32(index),
            _ => out.u32(0),
        });
    }

    pub(in crate::write) fn symbol_names(&self, block: usize, out: &mut [u8]) {
        let (program, block) = (self.placed.program, &self.symbols.blocks[block]);
        let mut out = Encoder::new(program.class, out);
        for &(index, size) in block.entries.iter().filter(|&&(_, size)| size != 0) {
            match block.source {
                Source::Linker => out.bytes(&self.symbols.made[index as usize].0),
                Source::Globals => spelling(program, SymbolId::new(index as usize))
                    .iter()
                    .filter(|piece| !piece.is_empty())
                    .for_each(|piece| out.bytes(piece)),
                Source::Object(object) => {
                    let symbols = &program.object(object).file.symbols;
                    out.bytes(&symbols.names[symbols.get(index).name as usize..][..size as usize - 1]);
                }
            }
            out.bytes(&[0]);
        }
    }

    /// Names for veneers, and the mapping symbols of all code that the linker adds.
    pub(in crate::write) fn stub_symbols(&self) -> Vec<(Vec<u8>, ElfSymbol)> {
        let (placed, mut all) = (&self.placed, Vec::new());
        let mut add = |name: &[u8], symbol| all.push((name.to_vec(), symbol));
        let mark = |home, value| ElfSymbol { home, value, ..Default::default() };
        for table in [Synthetic::Plt, Synthetic::SecondPlt, Synthetic::IndirectPlt] {
            let (mut address, mut state) = (placed.table(table), "");
            for (stub, _) in self.plt_stubs(table) {
                for &(offset, name) in
                    stub.marks.iter().filter(|&&(_, name)| std::mem::replace(&mut state, name) != name)
                {
                    add(name.as_bytes(), mark(self.home_of(table.id()), address + u64::from(offset)));
                }
                address += stub.size();
            }
        }
        for (member, island) in placed.layout.veneers.islands() {
            for patch in &island.patches {
                let address = placed.island_address(member) + patch.stub_offset;
                placed
                    .encode_patch(patch)
                    .into_iter()
                    .for_each(|code| add(code.mark.as_bytes(), mark(self.home_of(member), address)));
            }
            for placement in &island.veneers {
                let (home, address, stub) = (
                    self.home_of(member),
                    placed.island_address(member) + placement.offset,
                    placement.veneer.stub,
                );
                let name =
                    [b"__", placed.program.name(placement.step.reference).as_bytes(), b"_veneer"].concat();
                add(
                    &name,
                    ElfSymbol {
                        kind: elf::STT_FUNC,
                        size: stub.size(),
                        ..mark(home, address | placement.veneer.mode)
                    },
                );
                stub.marks.iter().for_each(|&(offset, name)| {
                    add(name.as_bytes(), mark(home, address + u64::from(offset)))
                });
            }
        }
        all
    }
}
