//! Arrays that the body writes.

use super::reduced::{self, Leaves};
use super::windowed::Windowed;
use super::{Level, Offloadable, View};
use crate::launch::{Gathered, Output, Staging, Window};
use omp_front::{DeviceCopy, DeviceType};
use omp_host::Operator;
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::ptr::{self, NonNull};
use std::slice;

/// Finds the slice behind a written place, through any references and vectors.
pub trait Writable {
    type View<'a>
    where
        Self: 'a;

    /// The name is what rustc shows when the place is not an array.
    fn array_written_by_a_marked_loop(&mut self) -> Self::View<'_>;
}

impl<T> Writable for [T] {
    type View<'a>
        = WrittenArray<'a, T>
    where
        T: 'a;

    #[inline(always)]
    fn array_written_by_a_marked_loop(&mut self) -> WrittenArray<'_, T> {
        WrittenArray { start: self.as_mut_ptr(), len: self.len(), borrow: PhantomData }
    }
}

/// Refuses a place that reaches a slice through `DerefMut` but may index it in its own way.
#[inline(always)]
pub fn plainly_indexed<P: PlainlyIndexed + ?Sized>(_: &P) {}

#[diagnostic::on_unimplemented(
    message = "a marked loop can't write the elements of a `{Self}`",
    label = "not a slice, a vector or an array",
    note = "borrow its elements as a slice before the loop, as in `let cells = grid.as_mut_slice();`"
)]
pub trait PlainlyIndexed {}

macro_rules! plainly_indexed {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> PlainlyIndexed for $ty {}
    )*};
}

plainly_indexed! {
    [T] [T];
    [T, const N: usize] [T; N];
    [T] Vec<T>;
    [T: DeviceCopy] crate::Mapped<T>;
    [P: PlainlyIndexed + ?Sized] &P;
    [P: PlainlyIndexed + ?Sized] &mut P;
    [P: PlainlyIndexed + ?Sized] Box<P>;
    [P: PlainlyIndexed + ?Sized] std::sync::Arc<P>;
    [P: PlainlyIndexed + ?Sized] std::cell::RefMut<'_, P>;
    [P: PlainlyIndexed + ?Sized] std::sync::MutexGuard<'_, P>;
    [P: PlainlyIndexed + ?Sized] std::sync::RwLockWriteGuard<'_, P>;
}

#[cfg(feature = "ndarray")]
plainly_indexed! {
    [T, D] ndarray::ArrayRef<T, D>;
    [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>;
}

/// A mutable borrow that all iterations share. It gives raw pointers, so that an iteration makes a
/// reference to no more than the part that is its own.
pub struct WrittenArray<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> Clone for WrittenArray<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for WrittenArray<'_, T> {}

// SAFETY: other threads write elements of their own, and may read the same ones.
unsafe impl<T: Send + Sync> Sync for WrittenArray<'_, T> {}

impl<T> WrittenArray<'_, T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn shape(&self) -> Level<T> {
        Level::outermost(self.len)
    }

    /// The address of `self[index]`.
    ///
    /// # Safety
    /// Unless `checked`, the index is in bounds.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I: Subscript<T>>(&self, index: I, checked: bool) -> *mut I::Part {
        // SAFETY: the index is checked, or the caller vouches for it.
        unsafe { index.locate(self.start, 0..self.len, checked) }
    }

    #[inline(always)]
    pub fn output(&self, capture: usize) -> Output {
        Output::new(self.start, capture)
    }

    /// The view for iterations that write to this window of the [`output`](Self::output).
    #[inline(always)]
    pub fn through(&self, window: Window) -> Windowed<T> {
        Windowed::new(window, self.len)
    }

    #[inline(always)]
    pub fn offloadable(&mut self) -> Offloadable<'_>
    where
        T: DeviceCopy,
    {
        Offloadable { ty: <&mut [T]>::device_type, view: self }
    }
}

impl<T: Leaves> WrittenArray<'_, T> {
    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Points at the first of `count` copies, and gives what merges them into the array.
    ///
    /// # Safety
    /// The view is used only while the result lives, and the result is called within the borrow.
    pub(crate) unsafe fn privatize<O: Operator<T::Leaf> + 'static>(
        &mut self,
        count: usize,
    ) -> Box<dyn FnOnce()> {
        let merge;
        // SAFETY: the contract is the same.
        (self.start, merge) = unsafe { reduced::copies::<O, T>(self.start, self.len, count) };
        merge
    }

    /// The copy with this number.
    ///
    /// # Safety
    /// The view has been pointed at more copies than that.
    #[inline(always)]
    pub unsafe fn copy(&self, number: usize) -> Self {
        // SAFETY: the copies lie side by side.
        Self { start: unsafe { self.start.add(number * self.len) }, ..*self }
    }
}

impl<T: DeviceCopy> View for WrittenArray<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        // SAFETY: this is the borrow that the view holds, and no iteration is running.
        gathered.written(unsafe { slice::from_raw_parts_mut(self.start, self.len) });
    }

    unsafe fn restage(&mut self, staging: &mut Staging) {
        let array = ptr::slice_from_raw_parts_mut(self.start, self.len);
        // SAFETY: the caller keeps the borrow for as long as `staging` lives.
        self.start = unsafe { staging.stage_written(array) }.cast();
    }
}

/// What a slice can be indexed by.
#[diagnostic::on_unimplemented(message = "an array can't be indexed by `{Self}`; use `usize`")]
pub trait Subscript<T> {
    type Part: ?Sized;

    /// # Safety
    /// The array ends with `held`, whose first element is at `start`. Unless `checked`, `self` is
    /// in bounds. If it is, what it names lies after `start`, in the same allocation.
    #[track_caller]
    unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut Self::Part;
}

/// A slice with no bytes, for std to check a subscript against in its own words.
#[inline(always)]
fn units<'a>(len: usize) -> &'a [()] {
    // SAFETY: any number of zero-sized values lie at any aligned address.
    unsafe { slice::from_raw_parts(NonNull::dangling().as_ptr(), len) }
}

impl<T> Subscript<T> for usize {
    type Part = T;

    #[inline(always)]
    unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut T {
        let len = held.end;
        if checked {
            let () = units(len)[self];
        }
        debug_assert!(self < len, "the launch proved this subscript");
        // SAFETY: it is in bounds.
        unsafe { start.add(self - held.start) }
    }
}

macro_rules! ranges {
    ($($ty:ty, |$range:pat_param| $first:expr;)*) => {$(
        impl<T> Subscript<T> for $ty {
            type Part = [T];

            #[inline(always)]
            unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut [T] {
                let len = held.end;
                let $range = &self;
                let first: usize = $first;
                // SAFETY: the range is checked, or the caller vouches for it.
                unsafe {
                    let part = if checked { &units(len)[self] } else { units(len).get_unchecked(self) };
                    ptr::slice_from_raw_parts_mut(start.add(first - held.start), part.len())
                }
            }
        }
    )*};
}

ranges! {
    Range<usize>, |range| range.start;
    RangeInclusive<usize>, |range| *range.start();
    RangeFrom<usize>, |range| range.start;
    RangeTo<usize>, |_| 0;
    RangeToInclusive<usize>, |_| 0;
    RangeFull, |_| 0;
}
