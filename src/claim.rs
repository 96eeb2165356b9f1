//! What rustc is asked about the types in a body, where the answer decides whether the host may
//! split the loop. A "no" is not an error: the loop then runs in order.
//!
//! A question is a method that applies only to some types. For the rest, method lookup goes on
//! through `Deref`, and finds one of the same name with the other answer.

#![expect(missing_docs, reason = "only generated code names these items")]

use num_traits::Float;
use omp_front::overload::Plain;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

/// An answer, or a list of answers that must all be yes.
pub trait Verdict {
    const HOLDS: bool;
}

pub struct Yes;
pub struct No;
/// A verdict that only matters if `DUE`.
pub struct If<const DUE: bool, V>(pub V);

impl Verdict for Yes {
    const HOLDS: bool = true;
}

impl Verdict for No {
    const HOLDS: bool = false;
}

impl<const DUE: bool, V: Verdict> Verdict for If<DUE, V> {
    const HOLDS: bool = !DUE || V::HOLDS;
}

impl<A: Verdict, B: Verdict> Verdict for (A, B) {
    const HOLDS: bool = A::HOLDS && B::HOLDS;
}

#[inline(always)]
pub fn holds<V: Verdict>(_: V) -> bool {
    V::HOLDS
}

/// Carries a verdict, by type inference, from dead code in the body to the launch before it.
pub struct Claim<V>(PhantomData<fn() -> V>);

impl<V> Clone for Claim<V> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A `move` closure of the body may hold the dead code.
impl<V> Copy for Claim<V> {}

impl<V: Verdict> Claim<V> {
    pub const OPEN: Self = Self(PhantomData);

    pub fn settle(&self, _: V) {}

    #[inline(always)]
    pub fn holds(&self) -> bool {
        V::HOLDS
    }
}

/// Makes two variables' types the same.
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

/// A pointer that has no operators or methods to hide those of its total.
#[diagnostic::on_unimplemented(
    message = "this is a `{Self}`, and not the value that the loop changes; write the `*` before it"
)]
pub trait Pointer {}

impl<T> Pointer for &mut T {}
impl<T> Pointer for Box<T> {}

pub fn only_points<P: Pointer>(_: &P) {}

/// Asks about `T`.
pub struct Ask<T: ?Sized>(Again<T>);
pub struct Again<T: ?Sized>(Otherwise<T>);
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
    /// Whether the operators on it are std's.
    is_number: Plain => Yes, else No;
    is_integer: Integer => Yes, else No;
    is_unsigned: Unsigned => Yes, else No;
    is_float: Real => Yes, else No;
    /// Whether `min` and `max` are std's. A second trait that has them would be ambiguous.
    has_std_min: StdOrd | StdFloat => Yes, else No;
    is_reference: Reference => Yes, else No;
    is_value: Reference => No, else Yes;
    /// Whether its subscripts are a slice's.
    is_slice: Slice => Yes, else No;
    /// Whether it is what [`LenOfStd`] gives.
    is_len_of_std: IsLenOfStd => Yes, else No;
    /// Whether dropping it does nothing.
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
    /// Looks through one reference, if it is one.
    pub fn referent(&self) -> Ask<T> {
        Ask::new()
    }
}

/// Wins a call of `len` on a type that only has a slice's, unless a trait of the program's takes it.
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
    /// What to try `len` on.
    pub fn measured(&self) -> &mut T {
        unreachable!("only dead code asks")
    }
}

impl<T: ?Sized> Otherwise<T> {
    /// Any other type has its own `len`, or is no slice.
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
    /// Leaves out an array, whose own `len` is called where the loop only reads it.
    pub fn unless_array(&self) -> Ask<T> {
        Ask::new()
    }
}

#[diagnostic::on_unimplemented(
    message = "a marked loop takes this array's length from std, but a trait has a method of that name",
    note = "call the trait's method before the loop, or rename it"
)]
pub trait IsLenOfStd {}

#[diagnostic::do_not_recommend]
impl IsLenOfStd for Yes {}

pub fn require_len_of_std(_: impl IsLenOfStd) {}

pub trait Integer {}
pub trait Unsigned {}
pub trait Real {}
pub trait StdOrd {}
pub trait StdFloat {}
pub trait Reference {}
pub trait Slice {}

macro_rules! implement {
    ($name:ident: $($ty:ty)*) => {$(impl $name for $ty {})*};
}

implement!(Integer: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
implement!(Unsigned: u8 u16 u32 u64 u128 usize);
implement!(Real: f32 f64);
implement!(Slice: str String);
impl<T: Ord + omp_host::Ordered> StdOrd for T {}
impl<T: Float + omp_host::Ordered> StdFloat for T {}
impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}
impl<T> Slice for [T] {}
impl<T, const N: usize> Slice for [T; N] {}
impl<T> Slice for Vec<T> {}
impl<T> Slice for Box<[T]> {}
impl<T> Slice for Arc<[T]> {}
