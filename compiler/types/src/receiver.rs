//! Classifies method receivers, and chooses the type on which a method's companion is looked up.

use crate::device_type::{DeviceType, iterators};
use crate::witness::{Slot, never};
use std::marker::PhantomData;
use std::{iter, ops, slice};

/// A type at which auto-dereferencing stops in the search for a method's companion.
#[diagnostic::on_unimplemented(
    message = "a kernel can't index a value of type `{Self}`",
    label = "not a slice, a vector, an array, or a type that kernels know",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it holds vectors",
    note = "for another crate's type, turn on omp-offload's feature `glam` or `ndarray`, or borrow its elements as a slice before the loop"
)]
pub trait Receiver {
    /// Its [`Kind`], which decides the built-in methods that it has.
    type Kind;
}

/// A kind of receiver, by its bit in `omp_syntax::builtin`.
pub struct Kind<const BIT: u8>;

/// Integers, floats, `bool` and `char`.
pub type NumberKind = Kind<1>;
/// Iterators and ranges.
pub type IteratorKind = Kind<8>;
/// The user's types.
pub type UserTypeKind = Kind<16>;
/// Tuples and `Ordering`.
pub type ComparedKind = Kind<32>;

/// Implemented for a [`Kind`] whose bit is in the set `RECEIVERS`.
pub trait Among<const RECEIVERS: u8> {}

/// The kind of the types of `glam` and `half`. They have the built-in methods of the user's types.
pub struct ForeignKind;

impl<const RECEIVERS: u8> Among<RECEIVERS> for ForeignKind where UserTypeKind: Among<RECEIVERS> {}

/// Every kind but [`ForeignKind`], whose companions come from traits. In a call by path, those
/// would be ambiguous beside a stand-in.
pub trait TakesStandIns {}

impl<const BIT: u8> TakesStandIns for Kind<BIT> {}

macro_rules! among {
    ($($bit:literal: $($set:literal)*;)*) => {$($(
        impl Among<$set> for Kind<$bit> {}
    )*)*};
}

among! {
    1: 1 3 5 7 9 11 13 15 17 19 21 23 25 27 29 31 33 35 37 39 41 43 45 47 49 51 53 55 57 59 61 63;
    2: 2 3 6 7 10 11 14 15 18 19 22 23 26 27 30 31 34 35 38 39 42 43 46 47 50 51 54 55 58 59 62 63;
    4: 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 36 37 38 39 44 45 46 47 52 53 54 55 60 61 62 63;
    8: 8 9 10 11 12 13 14 15 24 25 26 27 28 29 30 31 40 41 42 43 44 45 46 47 56 57 58 59 60 61 62
        63;
    16: 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62
        63;
    32: 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62
        63;
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Receiver for $ty {
            type Kind = NumberKind;
        }
    )*};
}

numbers!(bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

impl Receiver for std::cmp::Ordering {
    type Kind = ComparedKind;
}

impl<T> Receiver for std::cmp::Reverse<T> {
    type Kind = ComparedKind;
}

impl<T, E> Receiver for Result<T, E> {
    type Kind = Kind<4>;
}

impl<B, C> Receiver for ops::ControlFlow<B, C> {
    type Kind = Kind<4>;
}

impl<T> Receiver for [T] {
    type Kind = Kind<2>;
}

impl<T> Receiver for Option<T> {
    type Kind = Kind<4>;
}

macro_rules! iterator_receivers {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Receiver for $ty {
            type Kind = IteratorKind;
        }
    )*};
}
iterators!(iterator_receivers);
iterator_receivers!([I] iter::Cloned<I>, [T] ops::Range<T>, [T] ops::RangeInclusive<T>);
#[cfg(feature = "ndarray")]
crate::strided::array_iterators!(iterator_receivers);

impl Receiver for str {
    type Kind = Kind<0>;
}

/// A std type on which a user's trait could take over the name of a built-in method.
pub trait Standard {
    /// Its [`Kind`], which decides the built-in methods that it has.
    type Kind;
}

/// A [`Standard`] type that is not a reference.
pub trait Referent: Standard {}

macro_rules! standard {
    ($($kind:literal: $([$($generics:tt)*] $ty:ty),*;)*) => {$($(
        impl<$($generics)*> Standard for $ty {
            type Kind = Kind<$kind>;
        }

        impl<$($generics)*> Referent for $ty {}
    )*)*};
}

standard! {
    1: [] bool, [] u8, [] u16, [] u32, [] u64, [] usize, [] i8, [] i16, [] i32, [] i64, [] isize;
    1: [] char, [] u128, [] i128, [] f32, [] f64;
    2: [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] Box<[T]>;
    4: [T] Option<T>, [T, E] Result<T, E>, [B, C] ops::ControlFlow<B, C>;
}

impl<T: Standard + ?Sized> Standard for &T {
    type Kind = T::Kind;
}

impl<T: Standard + ?Sized> Standard for &mut T {
    type Kind = T::Kind;
}

/// Chooses the type on which a method's companion is looked up. By autoref specialization, a call
/// picks the first that applies of [`StandardReceiver`], [`MutableReceiver`] and [`AnyReceiver`],
/// and then goes on to [`Undescribed`](crate::undescribed::Undescribed).
///
/// Companions take `self` or `&self`, and their fallbacks take `&mut self`. So a companion wins
/// wherever both exist, provided that lookup doesn't start at a `&mut`.
pub struct Probe<T: ?Sized, const RECEIVERS: u8, const BUILT_IN: bool>(PhantomData<T>);

/// The probe for the receiver in a slot, and a name that may be built in for `RECEIVERS`.
pub fn probe<const RECEIVERS: u8, const BUILT_IN: bool, T: ?Sized>(
    _: Slot<T>,
) -> Probe<T, RECEIVERS, BUILT_IN> {
    never()
}

/// The probe for a subscript's base.
pub fn probe_of<T: ?Sized>(_: &T) -> Probe<T, 0, false> {
    never()
}

/// Replaces a std receiver of kind `K`, and has no companions, so that only built-ins are found.
pub struct StdType<K>(PhantomData<K>);

impl<K> Receiver for StdType<K> {
    type Kind = K;
}

/// The case of [`Probe`] for a built-in method of a std type. It wins over a marked trait's method,
/// as it does on the host.
pub trait StandardReceiver<K>: Sized {
    /// See [`Probe`].
    fn receiver_in_a_kernel<'a>(self) -> &'a StdType<K> {
        never()
    }
}

impl<T, const RECEIVERS: u8> StandardReceiver<T::Kind> for Probe<T, RECEIVERS, true> where
    T: Standard<Kind: Among<RECEIVERS>> + ?Sized
{
}

/// The case of [`Probe`] for a `&mut` receiver, which is turned into `&`.
pub trait MutableReceiver<T: ?Sized> {
    /// See [`Probe`].
    fn receiver_in_a_kernel(&self) -> &&T {
        never()
    }
}

impl<T: DeviceType + ?Sized, const R: u8, const B: bool> MutableReceiver<T>
    for Probe<&mut T, R, B>
{
}
impl<T: DeviceType + ?Sized, const R: u8, const B: bool> MutableReceiver<T>
    for Probe<&&mut T, R, B>
{
}

/// The case of [`Probe`] for any other type that kernels use, which is left as it is.
pub trait AnyReceiver<T: ?Sized> {
    /// See [`Probe`].
    fn receiver_in_a_kernel(&mut self) -> &T {
        never()
    }
}

impl<T: DeviceType + ?Sized, const R: u8, const B: bool> AnyReceiver<T> for Probe<T, R, B> {}
