//! What the macro rewrites atomics, scans and teams into.
//!
//! Only witnesses call these functions. Lowering knows each by its name and gives it its meaning.

use crate::witness::never;
use std::ops::Range;

macro_rules! atomic_operations {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        ///
        /// It gives the old value. `place` is a primitive in a written capture or a team's local.
        pub fn $name<T>(_place: &mut T, _value: T) -> T {
            never()
        }
    )*};
}

atomic_operations! {
    /// `*place = value`.
    atomic_swap
    /// `*place += value`, which wraps.
    atomic_add
    /// `*place -= value`, which wraps.
    atomic_sub
    /// `*place &= value`.
    atomic_and
    /// `*place |= value`.
    atomic_or
    /// `*place ^= value`.
    atomic_xor
    /// `*place = place.min(value)`.
    atomic_min
    /// `*place = place.max(value)`.
    atomic_max
}

/// Reads `place` atomically.
pub fn atomic_load<T>(_place: &mut T) -> T {
    never()
}

/// `*place = new(*place)`, where `new` may run more than once. It gives the old value.
pub fn atomic_update<T>(_place: &mut T, _new: impl Fn(T) -> T) -> T {
    never()
}

/// `if *place == expected { *place = new }`. It gives the old value.
pub fn atomic_compare_exchange<T>(_place: &mut T, _expected: T, _new: T) -> T {
    never()
}

/// Whether a scan's body is only asked for this iteration's contribution.
pub fn is_first_pass() -> bool {
    never()
}

/// The initializer of a team's local that an inner loop writes. A reference is left as it is.
pub fn team_shared<T>(_value: T) -> T {
    never()
}

/// What a `for` runs over to share `count` iterations among the team's threads. It ends in a
/// barrier. Unless `parallel`, one thread runs them all in order.
pub fn team_range(_count: u64, _parallel: bool) -> Range<u64> {
    never()
}

/// As [`team_range`], but each thread runs a contiguous part, and the parts are in order.
pub fn team_chunk(_count: u64, _parallel: bool) -> Range<u64> {
    never()
}

/// Combines every thread's `share` in a fixed order, and gives all threads the result.
pub fn team_total<T>(_share: T, _combine: impl Fn(T, T) -> T) -> T {
    never()
}

/// Combines `start` with the shares of all lower-numbered threads, in order.
pub fn team_prefix<T>(_share: T, _start: T, _combine: impl Fn(T, T) -> T) -> T {
    never()
}

/// Tells the host that the inner loop with this number failed its race check.
pub fn note_race(_number: u32) {
    never()
}
