//! Compile-time questions about the types in a loop's body, whose answers decide whether the host
//! may split the loop among threads. A "no" is not an error: the loop then runs in order.
//!
//! The questions use deref specialization. Each is a method of `Ask<T>` that exists only under a
//! trait bound. For other types, method lookup follows `Deref` to a method of the same name that
//! returns the opposite answer.

#![expect(missing_docs, reason = "only generated code names these items")]

use num_traits::Float;
use omp_front::decoy::Nothing;
use omp_front::overload::Plain;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

/// A type-level boolean: an answer, or nested pairs of answers that must all be yes.
pub trait TypeVerdict {
    const HOLDS: bool;
}

pub struct Yes;
pub struct No;
/// A verdict that only matters if `DUE`.
pub struct If<const DUE: bool, V>(pub V);

impl TypeVerdict for Yes {
    const HOLDS: bool = true;
}

impl TypeVerdict for No {
    const HOLDS: bool = false;
}

impl<const DUE: bool, V: TypeVerdict> TypeVerdict for If<DUE, V> {
    const HOLDS: bool = !DUE || V::HOLDS;
}

impl<A: TypeVerdict, B: TypeVerdict> TypeVerdict for (A, B) {
    const HOLDS: bool = A::HOLDS && B::HOLDS;
}

#[inline(always)]
pub fn holds<V: TypeVerdict>(_: V) -> bool {
    V::HOLDS
}

/// Carries a verdict, by type inference, from dead code in the loop's body to the launch before it.
pub struct Claim<V>(PhantomData<fn() -> V>);

impl<V> Clone for Claim<V> {
    fn clone(&self) -> Self {
        *self
    }
}

/// `Copy`, because the dead code may be inside a `move` closure of the body.
impl<V> Copy for Claim<V> {}

impl<V: TypeVerdict> Claim<V> {
    pub const OPEN: Self = Self(PhantomData);

    pub fn settle(&self, _: V) {}

    #[inline(always)]
    pub fn holds(&self) -> bool {
        V::HOLDS
    }
}

/// Unifies the types of the variables that are passed to `bind`, which may be in different scopes.
pub struct Tie<T>(PhantomData<fn() -> T>);

impl<T> Clone for Tie<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Tie<T> {}

impl<T> Tie<T> {
    pub const OPEN: Self = Self(PhantomData);

    pub fn bind(&self, _: &T) {}
}

/// A pointer with no operators or methods of its own, so none can hide those of the value that the
/// loop updates through it.
#[diagnostic::on_unimplemented(
    message = "this is a `{Self}`, and not the value that the loop changes; write the `*` before it",
    label = "not a plain reference"
)]
pub trait PlainPointer {}

impl<T: ?Sized> PlainPointer for &mut T {}
impl<T: ?Sized> PlainPointer for Box<T> {}

pub fn only_points<P: PlainPointer>(_: &P) {}

/// The receiver of questions about `T`, and the first tier of method lookup.
pub struct Ask<T: ?Sized>(Again<T>);
/// The second tier, for questions that have two alternative bounds.
pub struct Again<T: ?Sized>(Otherwise<T>);
/// The last tier, which answers for every type.
pub struct Otherwise<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Ask<T> {
    pub fn about(_: &T) -> Self {
        Self::new()
    }

    fn new() -> Self {
        Self(Again(Otherwise(PhantomData)))
    }
}

impl<T: ?Sized> Deref for Ask<T> {
    type Target = Again<T>;

    fn deref(&self) -> &Again<T> {
        &self.0
    }
}

impl<T: ?Sized> Deref for Again<T> {
    type Target = Otherwise<T>;

    fn deref(&self) -> &Otherwise<T> {
        &self.0
    }
}

macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident: $($bound:ident)|+ => $answer:ident, else $other:ident;)*) => {$(
        questions!(@tiers $name $answer: $($bound)+);

        impl<T: ?Sized> Otherwise<T> {
            $(#[$doc])*
            pub fn $name(&self) -> $other {
                $other
            }
        }
    )*};
    (@tiers $name:ident $answer:ident: $first:ident $($second:ident)?) => {
        questions!(@tier Ask $name $answer $first);
        $(questions!(@tier Again $name $answer $second);)?
    };
    (@tier $tier:ident $name:ident $answer:ident $bound:ident) => {
        impl<T: $bound + ?Sized> $tier<T> {
            pub fn $name(&self) -> $answer {
                $answer
            }
        }
    };
}

questions! {
    /// Whether the operators on `T` are std's.
    is_number: Plain => Yes, else No;
    is_integer: IsInteger => Yes, else No;
    is_unsigned: IsUnsigned => Yes, else No;
    is_float: IsFloat => Yes, else No;
    /// Whether `min` and `max` are std's. A second trait that has them would be ambiguous.
    has_std_min: StdOrd | StdFloat => Yes, else No;
    is_reference: IsReference => Yes, else No;
    is_value: IsReference => No, else Yes;
    /// Whether indexing `T` is a slice's indexing.
    is_slice: IsSlice => Yes, else No;
    /// Whether `T` is the result type of [`LenOfStd`]'s methods.
    is_len_of_std: IsLenOfStd => Yes, else No;
    /// Whether `T` is `Copy`, so that dropping it does nothing.
    is_copy: Copy => Yes, else No;
    has_own_fields: Deref => No, else Yes;
}

impl<T: ?Sized> Ask<&T> {
    pub fn referent(&self) -> Ask<T> {
        Ask::new()
    }
}

impl<T: ?Sized> Ask<&mut T> {
    pub fn referent(&self) -> Ask<T> {
        Ask::new()
    }
}

impl<T: ?Sized> Otherwise<T> {
    /// Asks about the referent if `T` is a reference, and otherwise about `T` itself.
    pub fn referent(&self) -> Ask<T> {
        Ask::new()
    }
}

/// Detects a user's trait that would capture a call of `len` on a type that only has the slice's.
/// These methods take `&mut self`, so they win over the slice's, but not over such a trait's.
pub trait LenOfStd {
    fn len(&mut self) -> Yes {
        Yes
    }

    fn is_empty(&mut self) -> Yes {
        Yes
    }
}

impl<T, const N: usize> LenOfStd for [T; N] {}
impl<T> LenOfStd for Box<[T]> {}
impl<T> LenOfStd for Arc<[T]> {}
impl LenOfStd for Yes {}

impl<T: LenOfStd> Ask<T> {
    /// The receiver on which generated code tries `len`.
    pub fn measured(&self) -> &mut T {
        unreachable!("only dead code asks")
    }
}

impl<T: ?Sized> Otherwise<T> {
    /// A receiver that always passes, since any other type has an inherent `len` or is no slice.
    pub fn measured(&self) -> &mut Yes {
        unreachable!("only dead code asks")
    }
}

impl<T, const N: usize> Ask<[T; N]> {
    pub fn unless_array(&self) -> Ask<()> {
        Ask::new()
    }
}

impl<T: ?Sized> Otherwise<T> {
    /// Exempts `[T; N]` from the check: if a loop only reads an array, it calls the same `len` as
    /// the serial program.
    pub fn unless_array(&self) -> Ask<T> {
        Ask::new()
    }
}

#[diagnostic::on_unimplemented(
    message = "a marked loop takes this array's length from std, but a trait has a method of that name",
    label = "not std's method",
    note = "call the trait's method before the loop, or rename it"
)]
pub trait IsLenOfStd {}

#[diagnostic::do_not_recommend]
impl IsLenOfStd for Yes {}

pub fn require_len_of_std(_: impl IsLenOfStd) {}

pub trait IsInteger {}
pub trait IsUnsigned {}
pub trait IsFloat {}
pub trait StdOrd {}
pub trait StdFloat {}
pub trait IsReference {}
pub trait IsSlice {}

macro_rules! implement {
    ($name:ident: $($ty:ty)*) => {$(impl $name for $ty {})*};
}

implement!(IsInteger: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
implement!(IsUnsigned: u8 u16 u32 u64 u128 usize);
implement!(IsFloat: f32 f64);
implement!(IsSlice: str String);
impl<T: Ord + omp_host::Ordered> StdOrd for T {}
impl<T: Float + omp_host::Ordered> StdFloat for T {}
impl<T: ?Sized> IsReference for &T {}
impl<T: ?Sized> IsReference for &mut T {}
impl<T> IsSlice for [T] {}
impl<T, const N: usize> IsSlice for [T; N] {}
impl<T> IsSlice for Vec<T> {}
impl<T> IsSlice for Box<[T]> {}
impl<T> IsSlice for Arc<[T]> {}

/// An array that a `#[serial]` block reaches as a slice.
pub trait Sliced {
    /// The type that method lookup tries before the slice, if there is one that may have a method.
    type Owner;
}

impl<T> Sliced for Vec<T> {
    type Owner = Self;
}

impl<T, const N: usize> Sliced for [T; N] {
    type Owner = Self;
}

impl<T> Sliced for [T] {
    type Owner = Nothing;
}

impl<T: crate::DeviceCopy> Sliced for crate::Mapped<T> {
    type Owner = Nothing;
}

impl<A: Sliced + ?Sized> Sliced for &mut A {
    type Owner = A::Owner;
}

impl<A: Sliced + ?Sized> Sliced for Box<A> {
    type Owner = A::Owner;
}

/// The receiver of a decoy, in code that is never run.
pub fn owner_of<'a, A: Sliced + ?Sized>(_: &A) -> &'a mut A::Owner {
    omp_front::witness::never()
}

#[diagnostic::on_unimplemented(
    message = "this block changes the array, and so sees only its elements, not this method",
    label = "not a slice's method",
    note = "call a method of the slice, as in `a[..].name()`, or call this one outside the block"
)]
pub trait PassedOver {}

#[diagnostic::do_not_recommend]
impl PassedOver for omp_front::lookup::Decoy {}

pub fn is_decoy(_: impl PassedOver) {}
