//! The intrinsics into which the macro rewrites atomic updates and team loops.
//!
//! Lowering implements each by its name. Those that only witnesses call never run.

use crate::witness::never;

macro_rules! atomic_operations {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        ///
        /// Returns the old value. `place` is a primitive in a written capture or a team's local.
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

/// `*place = new(*place)`, where `new` may run more than once. Returns the old value.
pub fn atomic_update<T>(_place: &mut T, _new: impl Fn(T) -> T) -> T {
    never()
}

/// `if *place == expected { *place = new }`. Returns the old value.
pub fn atomic_compare_exchange<T>(_place: &mut T, _expected: T, _new: T) -> T {
    never()
}

/// Marks the new value of a compare-and-swap, which is evaluated even if another thread then wins.
pub fn speculative<T>(_value: T) -> T {
    never()
}

/// Marks a value that the serial loop may skip where a thread, with its partial total, does not.
pub fn skippable<T>(_value: T) -> T {
    never()
}

/// Makes a kernel run its iterations in order if the constant `condition` holds. The host also
/// calls it, to no effect.
#[inline(always)]
pub fn in_order_if(_condition: bool) {}

/// The right operand of an atomic operator, dereferenced if it is a reference.
pub fn operand<T: Operand<Passing>, Passing>(_operand: T) -> T::Value {
    never()
}

/// Like [`operand`], for an operand that may not be a reference.
pub fn primitive<T>(_operand: T) -> T {
    never()
}

/// Like [`operand`], for a sum that may be of vectors.
pub fn summand<T: Operand<Passing>, Passing>(_operand: T) -> T::Value {
    never()
}

/// A primitive, or a vector to which an atomic update adds component by component.
///
/// # Safety
/// It must start with an array of `LEN` numbers, and be valid for any that they may have.
#[diagnostic::on_unimplemented(
    message = "`#[atomic]` can't apply to a `{Self}`",
    label = "not a `bool` or a number of up to 64 bits",
    note = "make a statement atomic for each field"
)]
pub unsafe trait Components: Copy {
    /// The type of each.
    type Number;
    /// How many there are.
    const LEN: usize;
}

macro_rules! primitives {
    ($($ty:ty)*) => {$(
        // SAFETY: it is its own only component.
        #[diagnostic::do_not_recommend]
        unsafe impl Components for $ty {
            type Number = Self;
            const LEN: usize = 1;
        }
    )*};
}

primitives!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

/// An iterator of `len` items, which `item` computes from their positions. `item` must have no
/// effects, since it is called in any order, and only for the items that are used.
pub fn computed_items<Item>(_len: usize, _item: impl Fn(usize) -> Item) -> ComputedItems<Item> {
    never()
}

/// What [`computed_items`] gives, in place of another crate's iterator.
pub struct ComputedItems<Item>(std::marker::PhantomData<Item>);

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

/// Initializes a thread's partial accumulator for `variable`, for the [`team_loop`] that follows.
/// After that loop the accumulator holds the variable's new value. `is_spread` says that the host's
/// closure spreads the variable over lanes, if it is a float.
pub fn team_share<T>(
    _variable: T,
    _identity: T,
    _operator: u32,
    _is_scanned: bool,
    _is_spread: bool,
    _combine: impl Fn(T, T) -> T,
) -> T {
    never()
}

/// Wraps the iterator of a team's inner loop. The team's threads may split `depth` nested loops
/// among them, if the user asserts independence (`is_vouched`) or lowering proves it. The loop ends
/// in a barrier.
pub fn team_loop<I>(_items: I, _number: u32, _depth: u32, _is_vouched: bool) -> I {
    never()
}
