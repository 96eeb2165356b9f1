//! Asks about a type without a bound on it, by autoderef specialization.
//!
//! A method of [`Probe`] applies only to some types. For the rest, method lookup goes on through
//! `Deref` to [`AnyType`], whose method of the same name gives the general answer.

use super::approximate::Approximate;
use super::reach::Reach;
use super::read::ReadArray;
use super::value::{Borrowed, Copied};
use super::written::WrittenArray;
use crate::Mapped;
use omp_front::DeviceCopy;
use omp_plan::IntType;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

/// Chooses the view of a place that the loop only reads, and reads integers for the plan.
pub struct Probe<'a, T: ?Sized>(AnyType<'a, T>);

/// The fallback methods of a [`Probe`].
pub struct AnyType<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Probe<'a, T> {
    #[inline(always)]
    pub fn new(place: &'a T) -> Self {
        Self(AnyType(place))
    }
}

impl<'a, T: ?Sized> Deref for Probe<'a, T> {
    type Target = AnyType<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a, T: Copy> Probe<'a, T> {
    #[inline(always)]
    pub fn value(&self) -> Copied<'a, T> {
        Copied::new(self.0.0)
    }
}

impl<'a, T: AsSlice + ?Sized> Probe<'a, T> {
    #[inline(always)]
    pub fn indexed(&self) -> ReadArray<'a, T> {
        ReadArray::new(self.0.0)
    }
}

impl<T: Sync> Probe<'_, T> {
    #[inline(always)]
    pub fn is_sync(&self) -> bool {
        true
    }
}

impl Probe<'_, f32> {
    #[inline(always)]
    pub fn approximate(&self) -> Approximate {
        Approximate(*self.0.0)
    }
}

impl<T: Integer> Probe<'_, T> {
    #[inline(always)]
    pub fn integer(&self) -> Option<i128> {
        Some(self.0.0.value())
    }

    #[inline(always)]
    pub fn current_integer(&self) -> Option<i128> {
        Some(self.0.0.current_value())
    }

    #[inline(always)]
    pub fn integer_type(&self) -> Option<IntType> {
        Some(T::TYPE)
    }
}

impl<P: AsSlice<Element: Integer> + ?Sized> Probe<'_, ReadArray<'_, P>> {
    #[inline(always)]
    pub fn element(&self, index: Reach) -> Option<Reach> {
        let element = self.0.0.elements.get(usize::try_from(index.number()?).ok()?)?;
        Reach::of(Some(element.value()), Some(P::Element::TYPE))
    }
}

impl<T> Probe<'_, WrittenArray<'_, T>> {
    /// Whether a subscript is also the element's position in memory.
    #[inline(always)]
    pub fn is_written_slice(&self) -> bool {
        true
    }
}

impl<'a, T: ?Sized> AnyType<'a, T> {
    #[inline(always)]
    pub fn element(&self, _: Reach) -> Option<Reach> {
        None
    }

    #[inline(always)]
    pub fn is_written_slice(&self) -> bool {
        false
    }

    #[inline(always)]
    pub fn is_sync(&self) -> bool {
        false
    }

    /// Leaves the receiver as it is: only `f32` has approximations under `fast_math`.
    #[inline(always)]
    pub fn approximate(&self) -> &'a T {
        self.0
    }

    #[inline(always)]
    pub fn value(&self) -> Borrowed<'a, T> {
        Borrowed(self.0)
    }

    #[inline(always)]
    pub fn indexed(&self) -> Borrowed<'a, T> {
        Borrowed(self.0)
    }

    #[inline(always)]
    pub fn integer(&self) -> Option<i128> {
        None
    }

    #[inline(always)]
    pub fn current_integer(&self) -> Option<i128> {
        None
    }

    #[inline(always)]
    pub fn integer_type(&self) -> Option<IntType> {
        None
    }
}

/// A primitive integer, or a reference to one.
pub trait Integer {
    const TYPE: IntType;

    fn value(&self) -> i128;

    /// The value that a kernel would get, which for a reference may lie on a device.
    #[inline(always)]
    fn current_value(&self) -> i128 {
        self.value()
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            const TYPE: IntType = IntType { bits: <$ty>::BITS, signed: <$ty>::MIN != 0 };

            #[inline(always)]
            fn value(&self) -> i128 {
                *self as i128
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// A type that holds a slice, and whose indexing is that slice's.
pub trait AsSlice {
    type Element;
    /// The receiver on which `len` resolves as it does on `Self`. For an array that is the array:
    /// it has no inherent `len`, so a trait's would win over the slice's.
    type Measured: ?Sized;

    fn elements(&self) -> &[Self::Element];

    fn measured<'a>(&'a self, elements: &'a [Self::Element]) -> &'a Self::Measured;
}

macro_rules! slices {
    ($([$($generics:tt)*] $ty:ty => $element:ty, $measured:ty,
        |$this:ident, $all:pat_param| $elements:expr, $receiver:expr;)*) => {$(
        impl<$($generics)*> AsSlice for $ty {
            type Element = $element;
            type Measured = $measured;

            #[inline(always)]
            fn elements(&self) -> &[$element] {
                let $this = self;
                $elements
            }

            #[inline(always)]
            fn measured<'a>(&'a self, $all: &'a [$element]) -> &'a $measured {
                let $this = self;
                $receiver
            }
        }
    )*};
}

slices! {
    [T] [T] => T, [T], |_slice, all| _slice, all;
    [T, const N: usize] [T; N] => T, [T; N], |array, _| array, array;
    [T] Vec<T> => T, [T], |_vector, all| _vector, all;
    [T: DeviceCopy] Mapped<T> => T, [T], |_mapped, all| _mapped.device(), all;
}

macro_rules! pointers {
    ($($ty:ty)*) => {slices! {$(
        [P: AsSlice + ?Sized] $ty => P::Element, P::Measured,
            |pointer, all| P::elements(pointer), P::measured(pointer, all);
    )*}};
}

pointers!(&P &mut P Box<P> Arc<P>);

macro_rules! references {
    ($($ty:ty)*) => {$(
        impl<T: Integer> Integer for $ty {
            const TYPE: IntType = T::TYPE;

            #[inline(always)]
            fn value(&self) -> i128 {
                T::value(self)
            }

            #[inline(always)]
            fn current_value(&self) -> i128 {
                T::current_value(crate::data::current(&**self))
            }
        }
    )*};
}

references!(&T &mut T);

/// The lengths of nested arrays, down to the depth whose elements are `T`s. `inner` goes one level
/// deeper if `T` is an array.
pub struct ArrayLevel<T>(AnyArrayLevel, PhantomData<fn() -> T>);

/// The fallback methods of an [`ArrayLevel`].
#[derive(Clone, Copy)]
pub struct AnyArrayLevel {
    lengths: [usize; ArrayLevel::MAX_DEPTH],
    depth: usize,
}

impl ArrayLevel<()> {
    /// The plan gets no lengths below this depth, and assumes nothing of subscripts there.
    const MAX_DEPTH: usize = 8;

    /// The level of a capture that is not an array.
    pub(super) const NONE: Self =
        Self(AnyArrayLevel { lengths: [0; Self::MAX_DEPTH], depth: 0 }, PhantomData);
}

impl<T> ArrayLevel<T> {
    #[inline(always)]
    pub(super) fn outermost(len: usize) -> Self {
        ArrayLevel::NONE.0.push(len)
    }
}

impl<T> Deref for ArrayLevel<T> {
    type Target = AnyArrayLevel;

    #[inline(always)]
    fn deref(&self) -> &AnyArrayLevel {
        &self.0
    }
}

impl<T, const N: usize> ArrayLevel<[T; N]> {
    #[inline(always)]
    pub fn inner(&self) -> ArrayLevel<T> {
        self.0.push(N)
    }
}

impl AnyArrayLevel {
    #[inline(always)]
    pub fn inner(&self) -> ArrayLevel<()> {
        ArrayLevel(*self, PhantomData)
    }

    /// The lengths that are known, outermost first.
    #[inline(always)]
    pub fn lengths(&self) -> &[usize] {
        &self.lengths[..self.depth]
    }

    /// The outermost length, as a parameter of the plan.
    #[inline(always)]
    pub fn length(&self) -> Option<i128> {
        self.lengths().first().map(|&len| len as i128)
    }

    #[inline(always)]
    fn push<T>(mut self, len: usize) -> ArrayLevel<T> {
        if let Some(slot) = self.lengths.get_mut(self.depth) {
            *slot = len;
            self.depth += 1;
        }
        ArrayLevel(self, PhantomData)
    }
}
