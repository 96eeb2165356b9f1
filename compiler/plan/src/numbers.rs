//! The inputs of the analysis that are known only at launch: ranges, parameters and array shapes.

/// The run-time numbers that a [`Table`](crate::Table) refers to.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    /// The parallel loops, outermost first.
    pub axes: &'a [Axis],
    /// The value of each parameter, or `None` if it turned out not to be an integer.
    pub parameters: &'a [Option<i128>],
    /// The type of each cast's operand, or `None` if it is not an integer.
    pub cast_sources: &'a [Option<IntType>],
    /// The lengths of each array, outermost first, as far as they are known. They are empty for
    /// something that can be indexed but is not an array.
    pub shapes: &'a [&'a [usize]],
    /// For each array, whether reaching a part of an element may run a user's `Deref` or `Index`,
    /// or cross a union. Different fields may then overlap, and atomic accesses can conflict.
    pub opaque: &'a [bool],
}

impl Numbers<'_> {
    /// Whether the launch has no iteration.
    pub(crate) fn is_empty(&self) -> bool {
        self.axes.iter().any(|axis| axis.count == 0)
    }

    pub(crate) fn is_opaque(&self, array: u16) -> bool {
        self.opaque[usize::from(array)]
    }

    pub(crate) fn shape(&self, array: u16) -> &[usize] {
        self.shapes[usize::from(array)]
    }
}

/// The values of one parallel loop's variable: `start`, `start + step`, and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The first value.
    pub start: i128,
    /// Negative for a loop that runs downwards, and never zero.
    pub step: i128,
    /// The number of values.
    pub count: u64,
}

/// A primitive integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// Its width, from 8 to 64.
    pub bits: u32,
    /// Whether it has negative values.
    pub signed: bool,
}

impl IntType {
    /// The type of subscripts.
    pub const USIZE: Self = Self { bits: usize::BITS, signed: false };

    /// The least value.
    pub const fn min(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    /// The greatest value.
    #[inline]
    pub const fn max(self) -> i128 {
        (1 << (self.bits - self.signed as u32)) - 1
    }
}
