//! The bit set by which most forms are ruled out at once. The build script shares this.

use super::form::{Class, Mode, Syntax};

/// A coarse summary of an instruction as written, or of all that a form accepts.
///
/// An instruction can fit a form only if it has no bit that the form lacks, so one AND rules out most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape(pub u64);

impl Shape {
    const BITS_PER_OPERAND: usize = 11;
    /// Something about it needs EVEX, or the source asked for VEX.
    pub const EVEX: Shape = Shape(1 << 62);
    pub const VEX: Shape = Shape(1 << 63);

    /// An address has a base or an index. Only a constant comes fifth, so these two borrow that operand's bits.
    pub const INDIRECT: Shape = Shape::operand(4, 0);
    /// No operand is register 0 of its class.
    pub const NO_ACCUMULATOR: Shape = Shape::operand(4, 1);
    /// An operand uses one of the general registers 16 to 31. This and the next three also borrow bits.
    pub const EXTENDED_GPR: Shape = Shape::operand(4, 2);
    /// The pseudo-prefixes `{rex2}`, `{nf}` and `{noimm8s}`.
    pub const REX2: Shape = Shape::operand(4, 3);
    pub const NO_FLAGS: Shape = Shape::operand(4, 4);
    pub const NO_SHORT_IMMEDIATE: Shape = Shape::operand(4, 5);

    const fn operand(index: usize, bit: u8) -> Shape {
        Shape(1 << bit << (Shape::BITS_PER_OPERAND * index))
    }

    pub const fn register(index: usize, class: Class) -> Shape {
        Shape::operand(index, if class.is_rare() { Class::Mmx } else { class } as u8)
    }

    pub const fn memory(index: usize) -> Shape {
        Shape::operand(index, 8)
    }

    pub const fn value(index: usize) -> Shape {
        Shape::operand(index, 9)
    }

    pub const fn has_values(self) -> bool {
        const ANY: Shape = Shape::value(0).with(Shape::value(1)).with(Shape::value(2)).with(Shape::value(3));
        self.0 & ANY.0 != 0
    }

    /// There are this many operands.
    pub const fn count(count: usize) -> Shape {
        if count < 5 { Shape::operand(count, 10) } else { Shape(0) }
    }

    /// The same operands, `places` further from the first.
    pub const fn moved_up(self, places: usize) -> Shape {
        Shape(self.0 << (Shape::BITS_PER_OPERAND * places))
    }

    pub const fn without_first(self) -> Shape {
        Shape(self.0 >> Shape::BITS_PER_OPERAND)
    }

    pub const fn mode(mode: Mode) -> Shape {
        Shape(1 << 55 << mode as u8)
    }

    pub const fn syntax(syntax: Syntax) -> Shape {
        Shape(1 << 59 << syntax as u8)
    }

    pub const fn with(self, other: Shape) -> Shape {
        Shape(self.0 | other.0)
    }
}
