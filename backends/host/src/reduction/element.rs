//! The elements of the arrays that a loop can reduce.

use super::Operator;

/// What a reduced array holds inside any nesting.
pub trait Number: Copy + 'static {}

macro_rules! numbers {
    ($($ty:ty)*) => {$(impl Number for $ty {})*};
}

numbers!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);
#[cfg(feature = "num-complex")]
numbers!(num_complex::Complex32 num_complex::Complex64);

/// A number, or nested arrays of one, which are reduced element by element.
#[diagnostic::on_unimplemented(
    message = "an array of `{Self}` can't be reduced",
    label = "not a number, a `bool` or an array of them",
    note = "arrays in a `reduction` clause hold numbers, `bool`, or arrays of them"
)]
pub trait Reducible: Copy + 'static {
    /// The number inside any nesting of arrays.
    type Leaf: Copy;

    /// The value with `leaf` in each place.
    fn splat(leaf: Self::Leaf) -> Self;

    /// Combines each leaf with that of `later`.
    fn absorb<O: Operator<Self::Leaf>>(&mut self, later: &Self);
}

#[diagnostic::do_not_recommend]
impl<T: Number> Reducible for T {
    type Leaf = T;

    fn splat(leaf: T) -> T {
        leaf
    }

    #[inline]
    fn absorb<O: Operator<T>>(&mut self, later: &T) {
        *self = O::combine(*self, *later);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reducible, const N: usize> Reducible for [T; N] {
    type Leaf = T::Leaf;

    fn splat(leaf: T::Leaf) -> Self {
        [T::splat(leaf); N]
    }

    #[inline]
    fn absorb<O: Operator<T::Leaf>>(&mut self, later: &Self) {
        self.iter_mut().zip(later).for_each(|(element, later)| element.absorb::<O>(later));
    }
}
