//! What `+` can reduce: the numbers, and a program's own types.

use crate::{Arithmetic, Grouping, Overflow};

/// A value that `+` can reduce. `#[declare_target]` implements it beside a type's `AddAssign`, for
/// which the provided items are right.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced with `+` or `*`",
    label = "not a primitive integer or float",
    note = "`+` also sums a type that has `DeviceCopy`, and `#[declare_target]` on its `AddAssign`",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half` or `num-complex`"
)]
pub trait Summand: Copy + Send {
    /// The value from which each part of a sum starts.
    const ZERO: Self;
    /// How sums may be regrouped.
    const GROUPING: Grouping = Grouping::Lanes;
    /// How sums overflow, as far as a tally must know.
    const OVERFLOW: Overflow = Overflow::Never;

    /// `self + other`. A number's overflow panics if `is_checked`, and wraps if not.
    fn plus(self, other: Self, is_checked: bool) -> Self;

    /// Whether parts of a sum that starts at `self` may start from [`ZERO`](Self::ZERO).
    /// `adds_whole_values` says whether each update is `+=` with a value of this type.
    fn adds_in_parts(self, adds_whole_values: bool) -> bool;

    /// `self as i128`, for a type that overflows [`Outside`](Overflow::Outside) a range.
    fn widened(self) -> Option<i128> {
        None
    }

    /// The inverse of [`widened`](Self::widened).
    fn narrowed(_wide: i128) -> Option<Self> {
        None
    }
}

impl<T: Arithmetic> Summand for T {
    const ZERO: Self = T::SUM_IDENTITY;
    const GROUPING: Grouping = T::ARITHMETIC_GROUPING;
    const OVERFLOW: Overflow = <T as Arithmetic>::OVERFLOW;

    #[inline(always)]
    fn plus(self, other: Self, is_checked: bool) -> Self {
        if is_checked { self.guarded_add(other) } else { self.modular_add(other) }
    }

    #[inline(always)]
    fn adds_in_parts(self, _: bool) -> bool {
        true
    }

    #[inline(always)]
    fn widened(self) -> Option<i128> {
        Some(self.to_wide())
    }

    #[inline(always)]
    fn narrowed(wide: i128) -> Option<Self> {
        Some(T::from_wide(wide))
    }
}
