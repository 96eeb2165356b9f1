//! `#[atomic]` on the host. The functions have the names and meanings of `omp_front::intrinsic`.

use omp_front::intrinsic::Components;
use omp_host::{Arithmetic, Bits, Ordered};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{mem, ptr};

/// A `bool` or a number.
///
/// # Safety
/// The type must have 1, 2, 4 or 8 bytes, and no padding.
#[diagnostic::on_unimplemented(
    message = "`#[atomic]` can't apply to a `{Self}`",
    label = "not a `bool` or a number of up to 64 bits",
    note = "make a statement atomic for each field"
)]
pub unsafe trait Primitive: Components<Number = Self> + PartialEq {
    const IS_FLOAT: bool;
}

macro_rules! primitives {
    ($is_float:literal: $($ty:ty)*) => {$(
        // SAFETY: each is a primitive of up to 64 bits.
        unsafe impl Primitive for $ty {
            const IS_FLOAT: bool = $is_float;
        }
    )*};
}

primitives!(false: bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
primitives!(true: f32 f64);

/// The right operand of an atomic update: a primitive or a reference to one, so that the operator
/// is sure to be std's. `Passing` keeps the two implementations from overlapping.
#[diagnostic::on_unimplemented(
    message = "`#[atomic]` can't apply an operator to a `{Self}`",
    label = "not a number or `bool`",
    note = "write `*` before a reference, or convert it to a number in a statement before; to add a \
            vector, compute it in a `let` first"
)]
pub trait AtomicOperand<Passing> {
    type Value;

    fn value(self) -> Self::Value;
}

macro_rules! operands {
    ($name:ident: $bound:ident) => {
        #[diagnostic::do_not_recommend]
        impl<T: $bound> $name<()> for T {
            type Value = T;

            #[inline(always)]
            fn value(self) -> T {
                self
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound> $name<&()> for &T {
            type Value = T;

            #[inline(always)]
            fn value(self) -> T {
                *self
            }
        }
    };
}

operands!(AtomicOperand: Primitive);

#[inline(always)]
pub fn operand<E: AtomicOperand<Passing>, Passing>(operand: E) -> E::Value {
    operand.value()
}

#[inline(always)]
pub fn primitive<E: AtomicOperand<()>>(operand: E) -> E::Value {
    operand.value()
}

/// Like [`AtomicOperand`], for a sum that may be of vectors.
#[diagnostic::on_unimplemented(
    message = "`#[atomic]` can't apply an operator to a `{Self}`",
    label = "not a number or a vector of glam's",
    note = "write `*` before a reference, or convert it to a number in a statement before"
)]
pub trait AtomicSummand<Passing> {
    type Value;

    fn value(self) -> Self::Value;
}

operands!(AtomicSummand: Components);

#[inline(always)]
pub fn summand<E: AtomicSummand<Passing>, Passing>(operand: E) -> E::Value {
    operand.value()
}

/// A primitive or a vector that several threads access at once.
pub struct AtomicLocation<T>(*mut T);

impl<T: Components> AtomicLocation<T> {
    /// # Safety
    /// `place` must stay valid while the result lives, and meanwhile be accessed only atomically.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn new(place: *mut T) -> Self {
        assert!(
            place.addr().is_multiple_of(size_of::<T::Number>()),
            "an atomic access must be aligned"
        );
        Self(place)
    }
}

/// Evaluates `$body` on the atomic integer of `T`'s size, and converts the result to a `T`. In it,
/// `$cell` is that atomic, and `$bits` converts a `T` to its integer.
macro_rules! on_bits {
    ($location:ident, |$cell:ident, $bits:ident| $body:expr) => {
        match size_of::<T>() {
            1 => on_bits!(AtomicU8, u8, $location, $cell, $bits, $body),
            2 => on_bits!(AtomicU16, u16, $location, $cell, $bits, $body),
            4 => on_bits!(AtomicU32, u32, $location, $cell, $bits, $body),
            _ => on_bits!(AtomicU64, u64, $location, $cell, $bits, $body),
        }
    };
    ($atomic:ty, $integer:ty, $location:ident, $cell:ident, $bits:ident, $body:expr) => {{
        // SAFETY: `AtomicLocation::new` checked the alignment, and its caller guarantees that all
        // accesses are atomic. The `match` chose the atomic of `T`'s size.
        let $cell = unsafe { <$atomic>::from_ptr($location.0.cast()) };
        // SAFETY: a `Primitive` has no padding, and this integer has its size.
        let $bits = |value: T| unsafe { mem::transmute_copy::<T, $integer>(&value) };
        let result: $integer = $body;
        // SAFETY: `result` was read from the location, where each operation stores a valid `T`.
        unsafe { ptr::from_ref(&result).cast::<T>().read() }
    }};
}

#[inline(always)]
pub fn atomic_load<T: Primitive>(location: AtomicLocation<T>) -> T {
    on_bits!(location, |cell, _bits| cell.load(Relaxed))
}

#[inline(always)]
pub fn atomic_update<T: Primitive>(location: AtomicLocation<T>, new: impl Fn(T) -> T) -> T {
    on_bits!(location, |cell, bits| {
        // SAFETY: `old` was read from the location, where each operation stores a valid `T`.
        let new =
            |old| Some(bits(new(unsafe { mem::transmute_copy(&old) }))).filter(|&new| new != old);
        cell.fetch_update(Relaxed, Relaxed, new).unwrap_or_else(|unchanged| unchanged)
    })
}

macro_rules! operations {
    ($($name:ident: $($bound:ident)?, $native:ident $(, $float:ident)?;)*) => {$(
        #[inline(always)]
        pub fn $name<T: Primitive $(+ $bound)?>(location: AtomicLocation<T>, value: T) -> T {
            $(if T::IS_FLOAT {
                return atomic_update(location, |old| old.$float(value));
            })?
            on_bits!(location, |cell, bits| cell.$native(bits(value), Relaxed))
        }
    )*};
}

operations! {
    atomic_swap: , swap;
    add_number: Arithmetic, fetch_add, modular_add;
    subtract_number: Arithmetic, fetch_sub, modular_sub;
    atomic_and: Bits, fetch_and;
    atomic_or: Bits, fetch_or;
    atomic_xor: Bits, fetch_xor;
}

macro_rules! sums {
    ($($name:ident: $each:ident;)*) => {$(
        #[inline(always)]
        pub fn $name<T>(location: AtomicLocation<T>, mut value: T) -> T
        where
            T: Components<Number: Primitive + Arithmetic>,
        {
            let (shared, own) = (location.0.cast::<T::Number>(), (&raw mut value).cast::<T::Number>());
            for at in 0..T::LEN {
                // SAFETY: both start with `LEN` numbers, and each of the location's is as valid and
                // as aligned as the first. Each term is replaced by the old number.
                unsafe { *own.add(at) = $each(AtomicLocation(shared.add(at)), *own.add(at)) };
            }
            value
        }
    )*};
}

sums! {
    atomic_add: add_number;
    atomic_sub: subtract_number;
}

#[inline(always)]
pub fn atomic_min<T: Primitive + Ordered>(location: AtomicLocation<T>, value: T) -> T {
    atomic_update(location, |old| old.lesser_of(value))
}

#[inline(always)]
pub fn atomic_max<T: Primitive + Ordered>(location: AtomicLocation<T>, value: T) -> T {
    atomic_update(location, |old| old.greater_of(value))
}

#[inline(always)]
pub fn atomic_compare_exchange<T: Primitive>(
    location: AtomicLocation<T>,
    expected: T,
    new: T,
) -> T {
    atomic_update(location, |old| if old == expected { new } else { old })
}
