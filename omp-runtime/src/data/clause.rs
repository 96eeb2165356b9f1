//! The `map` clause.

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
