//! An array as a marked loop runs over it: a list of parts, each of which is found by its number.

#![expect(missing_docs, reason = "only generated code names these items")]

use super::layout::{nth_index, nth_position};
use super::views::after_move;
use super::{Layout, Strided, items};
use crate::overload::{self, Overload};
use crate::receiver::{Receiver, UserTypeKind};
use crate::witness::in_place_of_foreign;
use crate::{Callee, Capture, DeviceCopy, DeviceType, Stager, Type, Visitor};
use ndarray::{ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dim, Dimension};
use omp_macros::DeviceCopy;
use std::ops::{Index, IndexMut};
use std::ptr;

type Ix<const N: usize> = Dim<[usize; N]>;

/// The views of an array's last `M` axes, in row-major order. If `M` is 0, they are its elements.
#[repr(transparent)]
pub struct Parts<T, const N: usize, const M: usize>(pub ArrayRef<T, Ix<N>>);

impl<T, const N: usize, const M: usize> Parts<T, N, M> {
    #[inline(always)]
    pub fn of(array: &ArrayRef<T, Ix<N>>) -> &Self {
        // SAFETY: `Parts` is transparent.
        unsafe { &*(ptr::from_ref(array) as *const Self) }
    }

    #[inline(always)]
    pub fn of_mut(array: &mut ArrayRef<T, Ix<N>>) -> &mut Self {
        // SAFETY: `Parts` is transparent.
        unsafe { &mut *(ptr::from_mut(array) as *mut Self) }
    }
}

impl<T, const N: usize, const M: usize> Parts<T, N, M>
where
    Ix<N>: Dimension,
    Ix<M>: Dimension,
{
    #[inline(always)]
    pub fn len(&self) -> usize {
        Layout::of(&self.0).count(N - M)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn indices(&self) -> Indices<N> {
        Indices(Layout::of(&self.0).shape)
    }

    /// The array's layout, once `number` is known to be that of a part.
    #[inline(always)]
    fn layout_for(&self, number: usize) -> Layout<N> {
        assert!(number < self.len(), "ndarray: index out of bounds");
        Layout::of(&self.0)
    }

    #[inline(always)]
    pub fn __omp_part(&self, number: usize) -> ArrayView<'_, T, Ix<M>> {
        let layout = self.layout_for(number);
        let lowest = self.0.as_ptr().wrapping_sub(layout.origin);
        // SAFETY: the part is within the borrowed array.
        unsafe { layout.part::<M>(number).view(lowest).deref_into_view() }
    }

    #[inline(always)]
    pub fn __omp_part_mut(&mut self, number: usize) -> ArrayViewMut<'_, T, Ix<M>> {
        let layout = self.layout_for(number);
        let lowest = self.0.as_mut_ptr().wrapping_sub(layout.origin);
        // SAFETY: the part is within the mutably borrowed array.
        unsafe { layout.part::<M>(number).view_mut(lowest).deref_into_view_mut() }
    }

    /// The distance from the first element to the one with this number.
    #[inline(always)]
    fn offset(&self, number: usize) -> isize {
        nth_position(Layout { origin: 0, ..self.layout_for(number) }, number) as isize
    }
}

/// Generated code calls these in place of the array's own, and then finds each item by its number.
impl<T, const N: usize> Parts<T, N, 0> {
    #[inline(always)]
    pub fn iter(&self) -> &Self {
        self
    }

    #[inline(always)]
    pub fn iter_mut(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    pub fn shared_item(&self, number: usize) -> &T
    where
        Ix<N>: Dimension,
    {
        &self[number]
    }
}

impl<T, const N: usize> Index<usize> for Parts<T, N, 0>
where
    Ix<N>: Dimension,
{
    type Output = T;

    #[inline(always)]
    fn index(&self, number: usize) -> &T {
        // SAFETY: `offset` leads to an element of the borrowed array.
        unsafe { &*self.0.as_ptr().offset(self.offset(number)) }
    }
}

impl<T, const N: usize> IndexMut<usize> for Parts<T, N, 0>
where
    Ix<N>: Dimension,
{
    #[inline(always)]
    fn index_mut(&mut self, number: usize) -> &mut T {
        let offset = self.offset(number);
        // SAFETY: `offset` leads to an element of the mutably borrowed array.
        unsafe { &mut *self.0.as_mut_ptr().offset(offset) }
    }
}

macro_rules! subscripts {
    ($($operator:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DeviceType, const N: usize> Overload<overload::$operator, usize> for Parts<T, N, 0> {
            fn callee() -> Callee {
                in_place_of_foreign(items::nth_element::with_declare_target::<T, N>)
            }
        }
    )*};
}

subscripts!(Index IndexMut);

impl<T, const N: usize, const M: usize> Receiver for Parts<T, N, M> {
    type Kind = UserTypeKind;
}

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType, const N: usize, const M: usize> DeviceType for Parts<T, N, M> {
    fn device_type() -> Type {
        Strided::<T, N>::device_type()
    }
}

macro_rules! captures {
    ($($parts:ty => $array:ty;)*) => {$(
        // SAFETY: it has the description of the reference to its array, and acts as that does.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy, const N: usize, const M: usize> Capture for $parts
        where
            Ix<N>: Dimension,
        {
            type Plain = ();

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                // SAFETY: `Parts` is transparent.
                unsafe { &*ptr::from_ref(self).cast::<$array>() }.visit_parts(visitor);
            }

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                // SAFETY: `Parts` is transparent, and our caller guarantees a bitwise copy that is
                // only read while the stager lives.
                unsafe { (*ptr::from_mut(self).cast::<$array>()).restage(stager) }
            }
        }
    )*};
}

captures! {
    &Parts<T, N, M> => &ArrayRef<T, Ix<N>>;
    &mut Parts<T, N, M> => &mut ArrayRef<T, Ix<N>>;
}

/// The elements of a view that a loop takes by value.
pub struct Viewed<'a, T, const N: usize>(pub ArrayView<'a, T, Ix<N>>);

impl<T, const N: usize> Viewed<'_, T, N>
where
    Ix<N>: Dimension,
{
    #[inline(always)]
    pub fn elements(&self) -> &Parts<T, N, 0> {
        Parts::of(&self.0)
    }

    /// # Safety
    /// The caller owes nothing. It is `unsafe` so that generated code can call every `sole_item`
    /// alike.
    #[inline(always)]
    pub unsafe fn sole_item(&self, number: usize) -> &T {
        &self.elements()[number]
    }
}

/// The subscripts of an array of this shape.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Indices<const N: usize>(pub [usize; N]);

impl<const N: usize> Indices<N>
where
    Ix<N>: Dimension,
{
    #[inline(always)]
    pub fn __omp_pattern(&self, number: usize) -> <Ix<N> as Dimension>::Pattern {
        let (index, mut pattern) = (nth_index(self.0, N, number), Ix::<N>::zeros(N));
        (0..N).for_each(|axis| pattern[axis] = index[axis]);
        pattern.into_pattern()
    }
}

/// A view whose axes are in the order in which a loop runs over them. Its last `M` form one item.
pub struct Arranged<V, const M: usize>(V);

impl<S: Data, const N: usize, const M: usize> Arranged<ArrayBase<S, Ix<N>>, M>
where
    Ix<N>: Dimension,
    Ix<M>: Dimension,
{
    fn new(view: ArrayBase<S, Ix<N>>, Axis(from): Axis, to: usize) -> Self {
        assert!(from < N, "ndarray: there is no axis {from}");
        let mut order = view.raw_dim();
        (0..N).for_each(|place| order[place] = after_move(place, from, to));
        Self(view.permuted_axes(order))
    }

    pub fn parts(&self) -> &Parts<S::Elem, N, M> {
        Parts::of(&self.0)
    }

    pub fn parts_mut(&mut self) -> &mut Parts<S::Elem, N, M>
    where
        S: DataMut,
    {
        Parts::of_mut(&mut self.0)
    }
}

macro_rules! traversals {
    ($($name:ident $name_mut:ident [$($own:tt)*] ($($parameter:ident)?) -> $rank:tt $bounds:tt => $from:expr, $to:expr;)*) => {
        /// What generated code calls in place of each method that gives an iterator.
        pub trait Traversal<T, const N: usize>
        where
            Ix<N>: Dimension,
        {
            fn __omp_array(&self) -> &ArrayRef<T, Ix<N>>;

            fn __omp_array_mut(&mut self) -> &mut ArrayRef<T, Ix<N>>;

            $(
                traversals!($name [$($own)*] ($($parameter)?) $rank $bounds $from, $to, ArrayView __omp_array view);
                traversals!($name_mut [$($own)*] ($($parameter)?) $rank $bounds $from, $to, ArrayViewMut __omp_array_mut view_mut mut);
            )*
        }
    };
    ($name:ident [$($own:tt)*] ($($parameter:ident)?) $rank:tt [$($bounds:tt)*] $from:expr, $to:expr,
        $ty:ident $array:ident $view:ident $($mutability:tt)?) => {
        fn $name<$($own)*>(&$($mutability)? self $(, $parameter: Axis)?) -> Arranged<$ty<'_, T, Ix<N>>, $rank>
        where
            $($bounds)*
        {
            Arranged::<_, $rank>::new(self.$array().$view(), $from, $to)
        }
    };
}

traversals! {
    __omp_indexed_iter __omp_indexed_iter_mut [] () -> 0 [] => Axis(0), 0;
    __omp_rows __omp_rows_mut [] () -> 1 [] => Axis(0), 0;
    __omp_columns __omp_columns_mut [] () -> 1 [] => Axis(0), N - 1;
    __omp_lanes __omp_lanes_mut [] (axis) -> 1 [] => axis, N - 1;
    __omp_outer_iter __omp_outer_iter_mut [const M: usize] () -> M
        [Ix<N>: Dimension<Smaller = Ix<M>>, Ix<M>: Dimension] => Axis(0), 0;
    __omp_axis_iter __omp_axis_iter_mut [const M: usize] (axis) -> M
        [Ix<N>: Dimension<Smaller = Ix<M>>, Ix<M>: Dimension] => axis, 0;
}

impl<T, const N: usize> Traversal<T, N> for ArrayRef<T, Ix<N>>
where
    Ix<N>: Dimension,
{
    fn __omp_array(&self) -> &Self {
        self
    }

    fn __omp_array_mut(&mut self) -> &mut Self {
        self
    }
}

/// One of the iterators that [`Traversal`] replaces.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not the iterator that `ndarray`'s method of this name gives",
    note = "loop over a range, and find each item in the body"
)]
pub trait ArrayIterator {}

macro_rules! are_array_iterators {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ArrayIterator for $ty {}
    )*};
}

items::array_iterators!(are_array_iterators);

/// Compiles only if the method that the user's loop calls is `ndarray`'s.
pub fn is_of_ndarray(_: impl ArrayIterator) {}
