//! What a relocation means, for any processor: it stores `quantity + addend - base` in a field.

use super::arm::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Howto {
    pub quantity: Quantity,
    pub base: Base,
    pub field: Field,
}

impl Howto {
    pub const NONE: Self = Self::new(Quantity::None, Base::Zero, Field::None);

    pub const fn new(quantity: Quantity, base: Base, field: Field) -> Self {
        Self { quantity, base, field }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    None,
    /// The symbol's address.
    Symbol,
    /// The symbol's PLT entry if it has one, and else its address.
    Call,
    /// The address of an indirect function's resolver, even if the function goes by its PLT entry.
    Resolver,
    Size,
    /// The address of `_GLOBAL_OFFSET_TABLE_`.
    GotBase,
    /// The address of one of the symbol's GOT slots.
    Entry(Slot),
    /// The offset in the module's TLS block.
    ModuleOffset,
    /// The offset from the thread pointer.
    ThreadOffset,
    NegatedThreadOffset,
    /// Marks the call through a TLS descriptor.
    DescriptorCall,
}

/// What a GOT slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Address,
    /// The offset from the thread pointer (initial exec).
    TlsOffset,
    /// A module and an offset in it, for `__tls_get_addr` (general dynamic).
    TlsPair,
    /// A function and its argument.
    TlsDescriptor,
    /// As `TlsPair`, for the start of the output's own block (local dynamic).
    TlsModule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Zero,
    /// The address of the field.
    Place,
    Got,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    None,
    /// 8 and 16 bits take a value that fits as either signed or unsigned.
    Byte,
    Half,
    /// x86 takes 17 bits of a negative value, since 16-bit addresses wrap.
    WrappingHalf,
    SignedByte,
    /// A 32-bit address, which wraps.
    Word,
    Signed32,
    Unsigned32,
    Quad,
    Arm(Encoding),
}

/// Why a value cannot be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    Range,
    Alignment,
    /// The branch cannot change to the destination's instruction set.
    Mode,
    /// The field is not wholly inside its section.
    Outside,
}

/// What an instruction's encoding may depend on besides the value.
#[derive(Clone, Copy, Default)]
pub struct Destination {
    pub is_function: bool,
    /// An undefined weak symbol, a call to which does nothing.
    pub is_missing: bool,
    /// The address of the instruction.
    pub from: u64,
}

impl Field {
    /// The size of a field that holds a whole address, and so can be left to the loader.
    #[inline]
    pub fn address_size(self) -> Option<u64> {
        match self {
            Self::Word => Some(4),
            Self::Quad => Some(8),
            _ => None,
        }
    }

    /// Whether its encoding depends on a `Destination`.
    #[inline]
    pub fn is_instruction(self) -> bool {
        matches!(self, Self::Arm(_))
    }

    /// Whether it locates bytes to read, and so takes a function's address without the mode bits.
    #[inline]
    pub fn is_for_data(self) -> bool {
        matches!(self, Self::Byte | Self::Half) || matches!(self, Self::Arm(encoding) if encoding.is_load())
    }

    #[inline]
    pub fn takes_veneer(self) -> bool {
        matches!(self, Self::Arm(encoding) if encoding.takes_veneer())
    }

    /// How it holds its value, if that is as a plain number.
    #[inline]
    pub fn integer(self) -> Option<Integer> {
        let new = |size, min: i64, max: i64| Integer { size, min, span: max.abs_diff(min) };
        Some(match self {
            Self::Byte => new(1, i8::MIN.into(), u8::MAX.into()),
            Self::SignedByte => new(1, i8::MIN.into(), i8::MAX.into()),
            Self::Half => new(2, i16::MIN.into(), u16::MAX.into()),
            Self::WrappingHalf => new(2, -0x1_0000, u16::MAX.into()),
            Self::Word => new(4, i64::MIN, i64::MAX),
            Self::Signed32 => new(4, i32::MIN.into(), i32::MAX.into()),
            Self::Unsigned32 => new(4, 0, u32::MAX.into()),
            Self::Quad => new(8, i64::MIN, i64::MAX),
            Self::None | Self::Arm(_) => return None,
        })
    }

    /// The addend that a REL relocation leaves in the field at the start of `bytes`.
    #[inline]
    pub fn addend(self, bytes: &[u8]) -> Option<i64> {
        match self {
            Self::Arm(encoding) => encoding.addend(bytes).map(i64::from),
            _ => self.integer().map_or(Some(0), |integer| integer.load(bytes)),
        }
    }

    /// Stores an addend, for relocatable output in the REL format.
    pub fn set_addend(self, bytes: &mut [u8], addend: i64) -> Result<(), Misfit> {
        match self {
            Self::Arm(encoding) => encoding.set_addend(bytes, addend as i32),
            _ => self.store(bytes, addend, Destination::default()),
        }
    }

    #[inline(always)]
    pub fn store(self, bytes: &mut [u8], value: i64, destination: Destination) -> Result<(), Misfit> {
        match self {
            Self::Arm(encoding) => encoding.store(bytes, value as i32, destination),
            _ => self.integer().map_or(Ok(()), |integer| integer.store(bytes, value)),
        }
    }
}

/// A little-endian field that takes the values from `min` to `min + span`.
#[derive(Clone, Copy)]
pub struct Integer {
    size: u8,
    min: i64,
    span: u64,
}

impl Integer {
    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> Option<i64> {
        Some(if self.size == 4 {
            i32::from_le_bytes(*bytes.first_chunk()?).into()
        } else {
            let (last, rest) = bytes.get(..self.size.into())?.split_last()?;
            rest.iter().rfold(last.cast_signed().into(), |high: i64, &low| high << 8 | i64::from(low))
        })
    }

    #[inline(always)]
    pub fn store(self, bytes: &mut [u8], value: i64) -> Result<(), Misfit> {
        let field = bytes.get_mut(..self.size.into()).ok_or(Misfit::Outside)?;
        // Two halves that may overlap serve both usual sizes, which spares a branch that is hard to predict.
        match field.len().checked_sub(4) {
            Some(last) => {
                field[..4].copy_from_slice(&(value as u32).to_le_bytes());
                field[last..].copy_from_slice(&(value.wrapping_shr(8 * last as u32) as u32).to_le_bytes());
            }
            None => field.iter_mut().zip(value.to_le_bytes()).for_each(|(slot, byte)| *slot = byte),
        }
        if value.wrapping_sub(self.min).cast_unsigned() <= self.span { Ok(()) } else { Err(Misfit::Range) }
    }
}

/// A piece of code that the linker makes: a PLT entry or a veneer.
#[derive(Debug)]
pub struct Stub {
    pub code: &'static [u8],
    pub fixups: &'static [Fixup],
    /// Mapping symbols, by offset, for processors that mix instruction sets and data.
    pub marks: &'static [(u8, &'static str)],
}

/// A field of a stub: its offset, then the terms of `operand + addend - base`.
#[derive(Debug)]
pub struct Fixup(pub u8, pub Field, pub Operand, pub i8, pub Base);

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// A PLT entry's GOT slot, or a veneer's destination.
    Target,
    GotBase,
    PltHeader,
    /// The position of a PLT entry's relocation in its table, as an index and in bytes.
    Index,
    RelocationOffset,
}

impl Stub {
    pub fn size(&self) -> u64 {
        self.code.len() as u64
    }

    /// Writes the stub at the start of `out`, which will be at `address`.
    pub fn write(
        &self,
        out: &mut [u8],
        address: u64,
        operand: impl Fn(Operand) -> u64,
    ) -> Result<(), Misfit> {
        out[..self.code.len()].copy_from_slice(self.code);
        self.fixups.iter().try_for_each(|&Fixup(at, field, what, addend, base)| {
            let base = match base {
                Base::Zero => 0,
                Base::Place => address + u64::from(at),
                Base::Got => operand(Operand::GotBase),
            };
            let value = operand(what).wrapping_add_signed(addend.into()).wrapping_sub(base);
            field.store(&mut out[at.into()..], value as i64, Destination::default())
        })
    }
}
