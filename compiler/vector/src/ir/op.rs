//! The operations of the vector IR.
//!
//! Those that it shares with the kernel IR apply to each lane. In a target function none of them
//! can trap, and a lane whose operands are outside the kernel IR's limits gets an unspecified value.

use super::Value;
use omp_ir::{Array, Atomic, Binary, Buffer, Cell, Compare, Convert, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits in every lane.
    Constant(u64),
    /// A block's result, a loop's parameter, or the counter of a lane loop.
    Merge,
    /// The word at this position of the frame, which doesn't change during a call.
    Word(u32),
    Unary(Unary, Value),
    /// In a target function, a shift's count has the type of its first operand.
    Binary(Binary, Value, Value),
    Compare(Compare, Value, Value),
    /// `a * b + c`, rounded once.
    MulAdd(Value, Value, Value),
    Select(Value, Value, Value),
    Convert(Convert, Value),

    // In source functions.
    Read(Location),
    Atomic(Atomic, Location, Value),
    /// Has the expected value and the new one.
    Replace(Location, Value, Value),

    // In target functions.
    /// Each lane's number times this stride.
    Series(i64),
    /// The address of the frame.
    Frame,
    Special(Special, Value, Value),
    /// A scalar in every lane.
    Splat(Value),
    /// A mask with the other lane width.
    Resize(Value),
    /// Whether a mask has a lane on.
    Any(Value),
    /// Whether a mask has all lanes on.
    All(Value),
    /// An `I64` with a bit for each lane of a mask.
    Bits(Value),
    /// The position of the lowest set bit of an `I64`.
    LowestBit(Value),
    /// In each lane, the sum of a vector of integers up to and including that lane.
    PrefixSum(Value),
    /// The last lane of a vector of integers.
    Last(Value),
    Load(Access),
    /// Loads up to 16 bytes for each lane, as adjacent fields of this type's width.
    Rows(Access),
    /// The field of [`Op::Rows`] at this position.
    Field(Value, u8),
    /// Adds to a scalar atomically, and gives the old value.
    FetchAdd(Address, Value),
    /// Adds to a scalar that no other thread uses. It has no result.
    AddInPlace(Address, Value),
    /// Like [`Op::Replace`], on a scalar.
    CompareExchange(Address, Value, Value),
}

/// Operations that processors have and the kernel IR spells in several steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// `!a & b`.
    AndNot,
    MinS,
    MaxS,
    MinU,
    MaxU,
    /// `if a < b { a } else { b }` on floats.
    Lesser,
    /// `if a > b { a } else { b }` on floats.
    Greater,
    /// The product of the low halves of two `I64`s.
    MulHalves,
}

/// A place in a source function's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub memory: Memory,
    /// An `I64` count of bytes in a buffer, or an `I32` count of elements in an array.
    pub offset: Value,
    pub cell: Cell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Buffer(Buffer),
    Array(Array),
}

/// `base + index * scale + displacement`. An `I32` index is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    /// An `I64` scalar, or a vector under [`Layout::Scattered`].
    pub index: Option<Value>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    pub displacement: i32,
}

/// The memory of a load or a store in a target function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub address: Address,
    /// The size of one lane's value. Fewer than 4 are the low bytes of an `I32`.
    pub bytes: u8,
    pub layout: Layout,
    /// The lanes that touch memory, unless all do.
    pub mask: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// One scalar.
    Single,
    /// Lane 0 is at the address, and each next lane this many bytes on. A load may also read the
    /// bytes between its lanes.
    Strided(i32),
    /// Each lane has its own index.
    Scattered,
    /// Each lane's index is an `I32` in the list at this offset of the frame. Only loads have it.
    Listed(i32),
}

impl Address {
    pub fn at(base: Value, displacement: i32) -> Self {
        Self { base, index: None, scale: 1, displacement }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { displacement: self.displacement + bytes, ..self }
    }

    pub fn indexed(self, index: Value, scale: u8) -> Self {
        Self { index: Some(index), scale, ..self }
    }
}

impl Access {
    pub fn single(address: Address, bytes: u8) -> Self {
        Self { address, bytes, layout: Layout::Single, mask: None }
    }

    /// All lanes, one after another.
    pub fn consecutive(address: Address, bytes: u8) -> Self {
        Self { address, bytes, layout: Layout::Strided(bytes.into()), mask: None }
    }

    pub fn is_consecutive(&self) -> bool {
        self.layout == Layout::Strided(self.bytes.into())
    }

    pub(super) fn operands(&self) -> [Option<Value>; 4] {
        [Some(self.address.base), self.address.index, self.mask, None]
    }
}

impl Op {
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let some = |a, b, c| [Some(a), b, c, None];
        let operands = match self {
            Self::Constant(_) | Self::Merge | Self::Word(_) | Self::Series(_) | Self::Frame => {
                [None; 4]
            }
            Self::Unary(_, a)
            | Self::Convert(_, a)
            | Self::Read(Location { offset: a, .. })
            | Self::Field(a, _)
            | Self::Splat(a)
            | Self::Resize(a)
            | Self::Any(a)
            | Self::All(a)
            | Self::Bits(a)
            | Self::PrefixSum(a)
            | Self::Last(a)
            | Self::LowestBit(a) => some(a, None, None),
            Self::Binary(_, a, b)
            | Self::Compare(_, a, b)
            | Self::Special(_, a, b)
            | Self::Atomic(_, Location { offset: a, .. }, b) => some(a, Some(b), None),
            Self::MulAdd(a, b, c)
            | Self::Select(a, b, c)
            | Self::Replace(Location { offset: a, .. }, b, c) => some(a, Some(b), Some(c)),
            Self::Load(access) | Self::Rows(access) => access.operands(),
            Self::FetchAdd(address, a) | Self::AddInPlace(address, a) => {
                some(address.base, address.index, Some(a))
            }
            Self::CompareExchange(address, a, b) => {
                [Some(address.base), address.index, Some(a), Some(b)]
            }
        };
        operands.into_iter().flatten()
    }

    /// A source function's operation, with each operand replaced.
    pub fn with_operands(self, map: impl Fn(Value) -> Value) -> Self {
        let at = |location: Location| Location { offset: map(location.offset), ..location };
        match self {
            Self::Unary(op, a) => Self::Unary(op, map(a)),
            Self::Binary(op, a, b) => Self::Binary(op, map(a), map(b)),
            Self::Compare(op, a, b) => Self::Compare(op, map(a), map(b)),
            Self::MulAdd(a, b, c) => Self::MulAdd(map(a), map(b), map(c)),
            Self::Select(a, b, c) => Self::Select(map(a), map(b), map(c)),
            Self::Convert(op, a) => Self::Convert(op, map(a)),
            Self::Read(from) => Self::Read(at(from)),
            Self::Atomic(op, to, a) => Self::Atomic(op, at(to), map(a)),
            Self::Replace(to, a, b) => Self::Replace(at(to), map(a), map(b)),
            _ => self,
        }
    }

    /// The memory that a source function's operation accesses.
    pub fn location(self) -> Option<Location> {
        match self {
            Self::Read(at) | Self::Atomic(_, at, _) | Self::Replace(at, ..) => Some(at),
            _ => None,
        }
    }

    /// Whether it must run even if its result is unused.
    pub fn has_effect(self) -> bool {
        matches!(
            self,
            Self::Atomic(..)
                | Self::Replace(..)
                | Self::FetchAdd(..)
                | Self::AddInPlace(..)
                | Self::CompareExchange(..)
        )
    }

    /// Whether its operands alone decide its result.
    pub fn is_pure(self) -> bool {
        !self.has_effect()
            && !matches!(self, Self::Merge | Self::Read(_) | Self::Load(_) | Self::Rows(_))
    }
}
