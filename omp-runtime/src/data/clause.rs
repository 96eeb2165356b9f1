//! The `map` clause.

use std::ops::Range;

/// What a `map` clause copies.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    To,
    From,
    ToFrom,
    Alloc,
    Present,
}

impl MapType {
    pub(crate) fn copies_in(self) -> bool {
        matches!(self, Self::To | Self::ToFrom)
    }

    pub(crate) fn copies_back(self) -> bool {
        matches!(self, Self::From | Self::ToFrom)
    }
}

/// A `map` clause on a loop, for one array.
#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub(crate) map_type: MapType,
    pub(crate) always: bool,
    /// The elements that it names, which are in bounds. `None` means all.
    pub(crate) section: Option<Range<usize>>,
}
