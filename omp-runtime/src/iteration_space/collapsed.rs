//! What rustc must confirm of a collapsed loop's inner items, which are found only once.

use std::ops::{Range, RangeInclusive};

/// Compiles only if evaluating the items changes no variable.
pub fn has_the_same_items_in_each_row(_: impl Fn()) {}

/// Items that can be compared in full after the loop.
#[diagnostic::on_unimplemented(
    message = "a collapsed loop's items can't depend on what the body changes",
    label = "not a range or a slice",
    note = "compute them before the loops, or collapse fewer"
)]
pub trait ComparedItems {}

impl<T> ComparedItems for Range<T> {}
impl<T> ComparedItems for RangeInclusive<T> {}

/// Compiles only if the items are a range.
pub fn is_a_range(_: &impl ComparedItems) {}
