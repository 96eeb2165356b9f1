//! Bounds for generic kernels.

use num_traits::{NumAssign, NumCast, WrappingAdd, WrappingMul, WrappingSub};
use omp_front::DeviceCopy;
use omp_front::overload::Plain;
use omp_front::receiver::{NumberKind, Receiver};
use omp_host::{Arithmetic, Bits, Ordered};
use std::fmt::{Debug, Display};
use std::iter::{Product, Sum};
use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign};

/// What kernels and reductions need of a number. Nothing outside this crate can name it.
mod sealed {
    use super::{Arithmetic, NumberKind, Ordered, Plain, Receiver};

    pub trait Primitive: Plain + Receiver<Kind = NumberKind> + Arithmetic + Ordered {}
}

/// Any integer of up to 64 bits, `f32` or `f64`.
///
/// A kernel that is generic over `T: Num` can use arithmetic and comparisons, `T::zero()` and
/// `T::one()`, casts such as `T::from(x).unwrap()`, and reductions.
///
/// ```
/// use omp::prelude::*;
///
/// #[declare_target]
/// fn mean<T: omp::Num>(values: &[T]) -> T {
///     values.iter().copied().sum::<T>() / T::from(values.len()).unwrap()
/// }
///
/// assert_eq!(mean(&[1, 2, 6]), 3);
/// assert_eq!(mean(&[1.0, 2.0]), 1.5);
/// ```
pub trait Num:
    sealed::Primitive
    + DeviceCopy
    + NumAssign
    + NumCast
    + PartialOrd
    + Sum
    + Product
    + Default
    + Debug
    + Display
{
}

/// `f32` or `f64`, with the methods and constants of `num_traits::Float` and `FloatConst`.
///
/// ```
/// use omp::prelude::*;
///
/// #[declare_target]
/// fn sigmoid<T: omp::Float>(x: T) -> T {
///     T::one() / (T::one() + (-x).exp())
/// }
///
/// assert_eq!(sigmoid(0.0f32), 0.5);
/// ```
pub trait Float: Num + num_traits::Float + num_traits::FloatConst {}

/// Any integer of up to 64 bits, with the methods of `num_traits::PrimInt`.
///
/// ```
/// use omp::prelude::*;
///
/// #[declare_target]
/// fn distance<T: omp::Int>(a: T, b: T) -> u32 {
///     (a ^ b).count_ones()
/// }
///
/// assert_eq!(distance(0b1010u8, 0b0110), 2);
/// ```
pub trait Int:
    Num
    + num_traits::PrimInt
    + WrappingAdd
    + WrappingSub
    + WrappingMul
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + Bits
{
}

/// The hidden bound of a type parameter that a loop reduces. It has none of [`Num`]'s functions,
/// whose names the parameter's own bounds may have too.
#[diagnostic::on_unimplemented(
    message = "a generic loop can't reduce a `{Self}`",
    label = "not a primitive integer or float",
    note = "for a type parameter, add the bound `omp::Num`",
    note = "for another type, implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait ReducedNumber: Plain + Arithmetic + Ordered + DeviceCopy {}

#[diagnostic::do_not_recommend]
impl<T: Num> ReducedNumber for T {}

macro_rules! numbers {
    ($kind:ident: $($ty:ty)*) => {$(
        impl sealed::Primitive for $ty {}
        impl Num for $ty {}
        impl $kind for $ty {}
    )*};
}

numbers!(Int: u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
numbers!(Float: f32 f64);
