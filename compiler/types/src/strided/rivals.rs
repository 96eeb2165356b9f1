//! Refuses a call of one of `ndarray`'s methods that a trait's method would take.
//!
//! Most are methods of `ArrayRef`, which an array reaches only through `Deref`, so any trait of the
//! array's comes first. As in [`lookup`](crate::lookup), a decoy is called on each receiver type
//! that rustc tries earlier, where such a trait makes the call ambiguous.

#![expect(missing_docs, reason = "only generated code names these items")]

use crate::witness::never;
use ndarray::{ArrayBase, ArrayRef, Axis, RawData};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

/// Dead code that checks the call of `$method` on what the reference `$receiver` points to.
#[doc(hidden)]
#[macro_export]
macro_rules! refuse_rivals_of_ndarray {
    ($receiver:expr, $measures:literal, $method:ident $arguments:tt) => {
        $crate::refuse_rivals_of_ndarray!($receiver, $measures, $method $arguments, 0 1 2 3 4 5)
    };
    // All steps have one spelling, so that rustc reports a rival once.
    ($receiver:expr, $measures:literal, $method:ident $arguments:tt, $($step:tt)*) => {{
        let lookup = $crate::strided::rivals::lookup::<$measures, _>($receiver);
        {
            use $crate::strided::rivals::marked_loops_take_this_from_ndarray_so_rename_yours as _;
            use $crate::strided::rivals::{OnAnArray as _, OnAnotherType as _};
            let steps = (&&lookup).earlier_receivers();
            $(
                let receiver = steps.$step;
                (*receiver).$method $arguments;
            )*
        }
    }};
}

/// An array, behind any number of pointers. Only the methods that *measure* lie beyond `ArrayRef`.
pub trait PointsToArray<const MEASURES: bool> {
    type Array: ?Sized;
}

impl<S: RawData<Elem = T>, D, T, const MEASURES: bool> PointsToArray<MEASURES>
    for ArrayBase<S, D, T>
{
    type Array = Self;
}

impl<T, D> PointsToArray<true> for ArrayRef<T, D> {
    type Array = Self;
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<P: PointsToArray<MEASURES> + ?Sized, const MEASURES: bool> PointsToArray<MEASURES>
            for $pointer
        {
            type Array = P::Array;
        }
    )*};
}

pointers!(&P, &mut P, Box<P>, Rc<P>, Arc<P>);

pub struct Lookup<R: ?Sized, const MEASURES: bool>(PhantomData<R>);

pub fn lookup<const MEASURES: bool, R: ?Sized>(_: &R) -> Lookup<R, MEASURES> {
    never()
}

/// The types that rustc tries for a receiver `R` and for the array `A` that it points to.
type Steps<'a, R, A> = (&'a R, &'a &'a R, &'a &'a mut R, &'a A, &'a &'a A, &'a &'a mut A);

/// By autoref specialization, this wins over [`OnAnotherType`].
pub trait OnAnArray<R: ?Sized, A: ?Sized> {
    fn earlier_receivers<'a>(&self) -> Steps<'a, R, A> {
        never()
    }
}

impl<R: PointsToArray<MEASURES> + ?Sized, const MEASURES: bool> OnAnArray<R, R::Array>
    for &Lookup<R, MEASURES>
{
}

pub trait OnAnotherType {
    fn earlier_receivers<'a>(
        &self,
    ) -> (&'a Idle, &'a Idle, &'a Idle, &'a Idle, &'a Idle, &'a Idle) {
        never()
    }
}

impl<R: ?Sized, const MEASURES: bool> OnAnotherType for Lookup<R, MEASURES> {}

/// A receiver whose own methods win over any trait's.
pub struct Idle;

macro_rules! decoys {
    ($($name:ident)*) => {
        /// Its name is what rustc's error shows beside the user's trait.
        #[expect(non_camel_case_types)]
        #[allow(clippy::wrong_self_convention, reason = "each decoy takes `self`")]
        pub trait marked_loops_take_this_from_ndarray_so_rename_yours: Sized {
            $(fn $name(self) {})*

            fn len_of(self, _: Axis) {}
        }

        impl Idle {
            $(pub fn $name(self) {})*

            pub fn len_of(self, _: Axis) {}
        }
    };
}

decoys! {
    len is_empty ndim dim shape nrows ncols iter iter_mut indexed_iter
    indexed_iter_mut rows rows_mut columns columns_mut lanes lanes_mut outer_iter outer_iter_mut
    axis_iter axis_iter_mut row row_mut column column_mut index_axis index_axis_mut slice slice_mut
    windows
}

impl<T> marked_loops_take_this_from_ndarray_so_rename_yours for T {}
