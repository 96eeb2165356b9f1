//! What a method is called on, once references and vectors have been looked through.

use crate::device_type::iterators;
use std::{iter, ops, slice};

/// A type at which the search for a method's companion ends.
pub trait Receiver {
    /// Which of the built-in methods it has.
    type Kind;
}

/// One of the kinds of receiver in `omp_syntax::builtin`.
pub struct Kind<const BIT: u8>;

/// Integers, floats and `bool`.
pub type NumberKind = Kind<1>;
/// Tuples and the user's types.
pub type RecordKind = Kind<16>;

/// Says that this kind is in a set of them.
#[diagnostic::on_unimplemented(
    message = "a kernel can't call this method",
    label = "not built in, and not marked `#[declare_target]`",
    note = "for a method of your own, put `#[declare_target]` on its `impl`",
    note = "the methods of std that kernels can call are listed in omp-offload's `docs/kernels.md`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub trait Among<const RECEIVERS: u8> {}

macro_rules! among {
    ($($bit:literal: $($set:literal)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Among<$set> for Kind<$bit> {}
    )*)*};
}

among! {
    1: 1 3 5 7 9 11 13 15 31;
    2: 2 3 6 7 10 11 14 15 31;
    4: 4 5 6 7 12 13 14 15 31;
    8: 8 9 10 11 12 13 14 15 31;
    16: 31;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Receiver for $ty {
            type Kind = NumberKind;
        }
    )*};
}

numbers!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 std::cmp::Ordering);

impl<T> Receiver for [T] {
    type Kind = Kind<2>;
}

impl<T> Receiver for Option<T> {
    type Kind = Kind<4>;
}

macro_rules! iterator_receivers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Receiver for $ty {
            type Kind = Kind<8>;
        }
    )*};
}
iterators!(iterator_receivers);

impl Receiver for str {
    type Kind = Kind<0>;
}

/// The types on which a user's trait could take over the name of a built-in method.
pub trait Standard {}

macro_rules! standard {
    ($([$($generics:tt)*] $ty:ty),*) => {$(impl<$($generics)*> Standard for $ty {})*};
}

standard! {
    [] bool, [] u8, [] u16, [] u32, [] u64, [] usize, [] i8, [] i16, [] i32, [] i64, [] isize,
    [] f32, [] f64, [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] Option<T>,
    [T: Standard + ?Sized] &T, [T: Standard + ?Sized] &mut T, [T: Standard + ?Sized] Box<T>
}
