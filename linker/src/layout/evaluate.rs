//! The values of script expressions, by the rules in "The Section of an Expression" in GNU ld's manual.

use bstr::BStr;
use object::elf;
use rcc_elf::align_up;

use super::assign::Pass;
use super::plan::find_region;
use crate::diagnostic::{Error, error};
use crate::ids::OutputId;
use crate::resolve::Marker;
use crate::resolve::bind::Place;
use crate::script::builtin::SINGLE_PAGE_QUERY;
use crate::script::expr::{Binary, Expr, Query, Unary};
use crate::synthetic::Synthetic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Number,
    Absolute,
    /// An address that moves with an output section.
    Relative(OutputId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    /// For a relative value, the whole address and not the offset.
    pub bits: u64,
    pub sort: Sort,
}

/// The symbols that an expression has read. A name that is worked out from one function is a function too.
#[derive(Clone, Copy)]
pub enum Sources {
    None,
    /// The bits that select its instruction set, which are no part of its value in a script.
    One {
        mode: u8,
    },
    Many,
}

impl Value {
    fn new(bits: u64, sort: Sort) -> Self {
        Self { bits, sort }
    }

    fn truth(holds: bool) -> Self {
        Self::new(holds.into(), Sort::Number)
    }
}

impl Pass<'_> {
    fn fail(&mut self, fault: Error) -> Value {
        self.faults.push(fault.at(self.location));
        Value::new(0, Sort::Number)
    }

    /// Outside output sections, numbers count as absolute addresses; inside, it is the other way round.
    fn plain(&self, bits: u64) -> Value {
        let is_number = self.section.is_some() || self.program.inputs.script.sane_expressions;
        Value::new(bits, if is_number { Sort::Number } else { Sort::Absolute })
    }

    pub(super) fn dot(&self) -> Value {
        Value::new(self.dot, self.section.map_or(Sort::Absolute, Sort::Relative))
    }

    fn base(&self, sort: Sort) -> u64 {
        if let Sort::Relative(id) = sort { self.now.outputs[id].address } else { 0 }
    }

    pub(super) fn number(&mut self, expr: &Expr) -> u64 {
        self.evaluate(expr).bits
    }

    /// The operands of data and fill commands are evaluated as if they stood outside the output section.
    pub(super) fn evaluate_absolute(&mut self, expr: &Expr) -> u64 {
        let section = self.section.take();
        let number = self.number(expr);
        self.section = section;
        number
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Value {
        let options = self.program.options;
        match expr {
            Expr::Number(number) => self.plain(*number),
            Expr::Dot => self.dot(),
            Expr::Symbol(name) => match self.symbol(name) {
                Some(Value { bits, sort: Sort::Absolute | Sort::Number }) => self.plain(bits),
                Some(relative) => relative,
                None => self.fail(error!("undefined symbol `{name}' referenced in expression")),
            },
            Expr::HeaderSize => Value::new(self.header_size, Sort::Number),
            Expr::MaxPageSize => Value::new(self.program.get_max_page_size(), Sort::Number),
            Expr::CommonPageSize => Value::new(options.common_page_size(), Sort::Number),
            Expr::Query(query, name) => self.query(*query, name),
            Expr::Unary(operator, operand) => {
                let operand = self.evaluate(operand);
                self.unary(*operator, operand)
            }
            Expr::Binary(operator, operands) => {
                let (left, right) = (self.evaluate(&operands[0]), self.evaluate(&operands[1]));
                self.binary(*operator, left, right)
            }
            Expr::Conditional(parts) => {
                let sources = self.sources;
                // As with `!`, the condition is the offset of a relative value.
                let condition = self.evaluate(&parts[0]);
                let holds = condition.bits != self.base(condition.sort);
                self.sources = sources;
                self.evaluate(&parts[if holds { 1 } else { 2 }])
            }
            Expr::SegmentStart(name, _) if *name == SINGLE_PAGE_QUERY => Value::truth(
                self.plan.loaded_size.saturating_add(self.header_size) <= options.common_page_size(),
            ),
            Expr::SegmentStart(name, default) => match self.program.segment_start(name) {
                Some(address) => Value::new(address, Sort::Absolute),
                None => self.evaluate(default),
            },
            Expr::Assert(condition, message) => {
                let value = self.evaluate(condition);
                if value.bits == 0 { self.fail(error!("{message}")) } else { value }
            }
        }
    }

    /// Until the script has assigned a name in this pass, an object's definition of it counts.
    fn symbol(&mut self, name: &BStr) -> Option<Value> {
        let (program, resolution) = (self.program, self.program.resolution);
        let id = resolution.symbols.find(name)?;
        let mut binding = program.bindings.globals[id];
        if let Place::Variable(variable) = binding.place {
            if self.is_assigned[variable] || !resolution.symbols[id].is_in_object() {
                self.note_source(self.now.modes[variable]);
                return self.now.variables[variable];
            }
            binding = program.binding_before_script(id);
        }
        let mode = if binding.kind == elf::STT_FUNC {
            binding.value & program.processor.conventions.mode_bits
        } else {
            0
        };
        binding.value -= mode;
        self.note_source(mode as u8);
        let in_section = |section, offset: u64| {
            let address = self.runs.address(program, &self.now, section).wrapping_add(offset);
            Some(Value::new(address, Sort::Relative(program.rules.output_of(section)?)))
        };
        match binding.place {
            Place::Section(section) => self
                .sizes
                .contents
                .locate(section, binding.value)
                .and_then(|(at, offset)| in_section(at, offset)),
            Place::Absolute => Some(Value::new(binding.value, Sort::Absolute)),
            Place::Marker(marker) => match program.bindings.markers[marker] {
                Marker::SectionStart(output) => {
                    Some(Value::new(self.now.outputs[output].address, Sort::Relative(output)))
                }
                Marker::SectionStop(output) => {
                    Some(Value::new(self.now.outputs[output].end(), Sort::Relative(output)))
                }
                Marker::FileHeader => Some(Value::new(self.header_address?, Sort::Absolute)),
                marker => in_section(Synthetic::marked_by(marker)?.id(), 0),
            },
            _ => None,
        }
    }

    fn note_source(&mut self, mode: u8) {
        self.sources = if let Sources::None = self.sources { Sources::One { mode } } else { Sources::Many };
    }

    fn query(&mut self, query: Query, name: &BStr) -> Value {
        let resolution = self.program.resolution;
        let output = self.plan.find(name).map(|id| (id, self.now.outputs[id]));
        match (query, output) {
            (Query::Defined, _) => {
                // `MEMORY` is evaluated after all assignments that do not depend on the layout, wherever they stand.
                let is_constant = |id| self.now.variables[id].is_some() && !self.now.follows_dot[id];
                let is_assigned = resolution.variable_names.get(name).is_some_and(|&id| {
                    self.is_assigned[id] || (self.entry_index.is_none() && is_constant(id))
                });
                let in_file =
                    resolution.symbols.find(name).is_some_and(|id| resolution.symbols[id].is_in_object());
                Value::truth(is_assigned || in_file)
            }
            (Query::Origin | Query::Length, _) => match find_region(self.program, name, self.location) {
                Ok(id) if query == Query::Origin => Value { bits: self.now.regions[id].origin, ..self.dot() },
                Ok(id) => Value::new(self.now.regions[id].length, Sort::Number),
                Err(fault) => self.fail(fault),
            },
            (Query::Address, Some((id, extent))) => Value::new(extent.address, Sort::Relative(id)),
            (Query::LoadAddress, Some((_, extent))) => Value::new(extent.load_address, Sort::Absolute),
            (Query::Size, Some((_, extent))) => Value::new(extent.size, Sort::Number),
            (Query::Alignment, Some((_, extent))) => Value::new(extent.align, Sort::Number),
            (Query::Size | Query::Alignment, None) if name == "NEXT_SECTION" => {
                let next = self.find_next_allocated();
                Value::new(
                    next.map_or(0, |extent| if query == Query::Size { extent.size } else { extent.align }),
                    Sort::Number,
                )
            }
            (_, None) => self.fail(error!("undefined section `{name}' referenced in expression")),
        }
    }

    fn unary(&mut self, operator: Unary, operand: Value) -> Value {
        let base = self.base(operand.sort);
        let offset = operand.bits.wrapping_sub(base);
        let result = |offset: u64| Value::new(offset.wrapping_add(base), operand.sort);
        match operator {
            Unary::Negate => result(offset.wrapping_neg()),
            Unary::Not => result((offset == 0).into()),
            Unary::Complement => result(!offset),
            Unary::Absolute => Value::new(operand.bits, Sort::Absolute),
            Unary::AlignDot => Value { bits: align_up(self.dot, offset), ..self.dot() },
            Unary::Log2Ceil => Value::new(
                offset.checked_next_power_of_two().map_or(64, u64::trailing_zeros).into(),
                Sort::Number,
            ),
            Unary::DataSegmentEnd => {
                self.now.data_segment.end = operand.bits;
                operand
            }
        }
    }

    fn binary(&mut self, operator: Binary, left: Value, right: Value) -> Value {
        use Binary::*;
        let (shared_sort, bases) = match (left.sort, right.sort) {
            (a, b) if a == b || a == Sort::Number || b == Sort::Number => {
                (if a == Sort::Number { b } else { a }, (self.base(a), self.base(b)))
            }
            // Different sections have only absolute addresses in common.
            _ => (Sort::Absolute, (0, 0)),
        };
        // Arithmetic on two addresses gives a plain value. The functions that choose or round an address keep its section.
        let has_one_number = (left.sort == Sort::Number) != (right.sort == Sort::Number);
        let sort = if has_one_number || matches!(operator, Min | Max | Align) {
            shared_sort
        } else {
            self.plain(0).sort
        };
        let (a, b) = (left.bits.wrapping_sub(bases.0), right.bits.wrapping_sub(bases.1));
        let offset = match operator {
            Multiply => a.wrapping_mul(b),
            Divide | Remainder if b == 0 => {
                return self.fail(error!("{} by zero", if operator == Divide { '/' } else { '%' }));
            }
            Divide => (a as i64).wrapping_div(b as i64) as u64,
            Remainder => (a as i64).wrapping_rem(b as i64) as u64,
            Add => a.wrapping_add(b),
            Subtract => a.wrapping_sub(b),
            ShiftLeft => a.wrapping_shl(b as u32),
            ShiftRight => a.wrapping_shr(b as u32),
            And => a & b,
            Xor => a ^ b,
            Or => a | b,
            Less => return Value::truth(a < b),
            LessOrEqual => return Value::truth(a <= b),
            Greater => return Value::truth(a > b),
            GreaterOrEqual => return Value::truth(a >= b),
            Equal => return Value::truth(a == b),
            NotEqual => return Value::truth(a != b),
            LogicalAnd => return Value::truth(a != 0 && b != 0),
            LogicalOr => return Value::truth(a != 0 || b != 0),

            Min => a.min(b),
            Max => a.max(b),
            Align => align_up(a, b),
            DataSegmentAlign => {
                return Value::new(self.now.data_segment.open(self.dot, a, b), Sort::Absolute);
            }
            RelroEnd => {
                return Value::new(
                    self.now.data_segment.close_relro(self.program, left.bits, right.bits),
                    Sort::Absolute,
                );
            }
        };
        Value::new(offset.wrapping_add(self.base(sort)), sort)
    }
}
