//! What the macro rewrites atomics and teams into.
//!
//! Only witnesses call these functions. Lowering knows each by its name and gives it its meaning.

use crate::witness::never;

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

/// The new value of a compare-and-swap, which is evaluated even if another thread then wins.
pub fn speculative<T>(_value: T) -> T {
    never()
}

/// The right operand of an atomic operator, by value.
pub fn operand<T: Operand<Passing>, Passing>(_operand: T) -> T::Value {
    never()
}

/// The same, where it can't be a reference.
pub fn primitive<T>(_operand: T) -> T {
    never()
}

/// A plain value if `Passing` is `()`, and otherwise a reference to one.
pub trait Operand<Passing> {
    /// The plain value's type.
    type Value;
}

impl<T: crate::DeviceCopy> Operand<()> for T {
    type Value = T;
}

impl<T: crate::DeviceCopy> Operand<&()> for &T {
    type Value = T;
}

/// The initializer of a thread's share of `variable`, for the [`team_loop`] that comes next. After
/// that loop the share holds the variable's new value.
pub fn team_share<T>(
    _variable: T,
    _identity: T,
    _operator: u32,
    _is_scanned: bool,
    _combine: impl Fn(T, T) -> T,
) -> T {
    never()
}

/// What a team's inner loop runs over. The team's threads may share `depth` nested loops, if the
/// user vouches for that or their iterations are found not to conflict. It ends in a barrier.
pub fn team_loop<I>(_items: I, _number: u32, _depth: u32, _is_vouched: bool) -> I {
    never()
}
