//! Literal pools: the constants of `ldr r0, =value`, kept until `.ltorg` or the end of the source.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::mapping::{Mapping, Region};
use super::operands::{Form, Operand};
use crate::error::{Result, ensure};
use crate::expr::Expr;
use crate::unit::{Field, Fill, ItemKind, Site, SubsectionId, SymbolId, Unit};

/// No load reaches further than this many words.
const MOST_WORDS: usize = 1024;

#[derive(Default)]
pub struct Pools(BTreeMap<SubsectionId, Pool>);

struct Pool {
    label: SymbolId,
    words: Vec<(Expr, Site)>,
    /// The first word that holds each value.
    places: HashMap<Expr, usize>,
    /// A word left over from aligning a doubleword.
    hole: Option<usize>,
    alignment_power: u8,
}

impl Pools {
    /// Returns the address of an entry of `size` bytes that holds the operand.
    pub fn add(&mut self, unit: &mut Unit, operand: &Operand, size: u8) -> Result<Expr> {
        ensure!(operand.operator.is_none(), "a literal cannot have a relocation operator");
        let pool = self.0.entry(unit.current).or_insert_with(|| Pool {
            label: unit.symbols.anonymous(crate::unit::Definition::Undefined),
            words: Vec::new(),
            places: HashMap::new(),
            hole: None,
            alignment_power: 2,
        });
        let mut value = operand.value;
        if matches!(operand.form, Form::Float) && size == 4 {
            value.addend = (f64::from_bits(value.addend as u64) as f32).to_bits().into();
        }
        let index = if size == 4 {
            pool.add_word(value, unit.site)
        } else {
            ensure!(value.as_constant().is_some(), "a literal of 8 bytes must be a constant");
            pool.add_doubleword(value.addend as u64, unit.site)
        };
        ensure!(pool.words.len() <= MOST_WORDS, "literal pool overflow: add a `.ltorg' before this line");
        Ok(Expr::symbol(pool.label).offset_by(4 * index as i64))
    }

    /// `.ltorg`
    pub fn emit_current(&mut self, unit: &mut Unit, mapping: &mut Mapping) {
        if let Some(pool) = self.0.remove(&unit.current) {
            pool.emit(unit, mapping);
        }
    }

    pub fn emit_all(&mut self, unit: &mut Unit, mapping: &mut Mapping) {
        for (subsection, pool) in std::mem::take(&mut self.0) {
            unit.within(subsection, |unit| pool.emit(unit, mapping));
        }
    }
}

impl Pool {
    fn add_word(&mut self, value: Expr, site: Site) -> usize {
        // An entry is shared only if it lies before the hole, which is otherwise filled first.
        if let Some(&index) =
            self.places.get(&value).filter(|&&index| self.hole.is_none_or(|hole| index < hole))
        {
            return index;
        }
        let index = self.hole.take().unwrap_or(self.words.len());
        self.put(index, value, site);
        index
    }

    fn add_doubleword(&mut self, bits: u64, site: Site) -> usize {
        self.alignment_power = 3;
        let halves = [bits & 0xffff_ffff, bits >> 32].map(|half| Expr::constant(half as i64));
        let holds = |(pair, words): (usize, &[(Expr, Site); 2])| {
            [words[0].0, words[1].0] == halves && self.hole != Some(2 * pair + 1)
        };
        if let Some(pair) = self.words.as_chunks().0.iter().enumerate().position(holds) {
            return 2 * pair;
        }
        if self.words.len() % 2 == 1 {
            self.hole = Some(self.words.len());
            self.words.push((Expr::constant(0), site));
        }
        halves.into_iter().for_each(|half| self.put(self.words.len(), half, site));
        self.words.len() - 2
    }

    fn put(&mut self, index: usize, value: Expr, site: Site) {
        self.words.resize(self.words.len().max(index + 1), (value, site));
        self.words[index] = (value, site);
        let place = self.places.entry(value).or_insert(index);
        *place = index.min(*place);
    }

    fn emit(self, unit: &mut Unit, mapping: &mut Mapping) {
        mapping.enter_gap(unit, Region::Data);
        // No load needs more than a word's alignment, so the section is not given more.
        unit.emit_item(ItemKind::Align { power: self.alignment_power, most: u32::MAX, fill: Fill::ZERO });
        let section = unit.current_section();
        unit.sections[section].align_to(2);
        mapping.restate(unit, Region::Data);
        unit.symbols[self.label].definition = unit.here();
        let outer = unit.site;
        for (value, site) in self.words {
            unit.site = site;
            unit.before_literal();
            match value.as_constant() {
                Some(number) => {
                    unit.warn_if_truncated(number, 4);
                    unit.emit_integer(number, 4);
                }
                None => unit.emit_field(value, Field::data(4)),
            }
        }
        unit.site = outer;
    }
}
