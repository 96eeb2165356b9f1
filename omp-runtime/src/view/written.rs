//! Arrays that the body writes.

use super::prediction::Prediction;
use super::reduced::{self, Reducible};
use super::subscript::SliceSubscript;
use super::windowed::{Replaced, Windowed};
use super::{ArrayLevel, Gathered, StagedArrays, View};
use crate::data::Lender;
use omp_front::gate::{Clear, Raised};
use omp_front::witness::{Slot, slot};
use omp_front::{DeviceCopy, ViewStruct};
use omp_host::{Operator, OutputArray, Window};
use std::marker::PhantomData;
use std::{ptr, slice};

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

/// Method lookup finds this before `DerefMut`, which would copy the array to the host.
impl<T: DeviceCopy> Writable for crate::Mapped<T> {
    type View<'a> = WrittenArray<'a, T>;

    #[inline(always)]
    fn array_written_by_a_marked_loop(&mut self) -> WrittenArray<'_, T> {
        self.device_mut().array_written_by_a_marked_loop()
    }
}

/// A written place. Its `plainly_indexed` refuses a type that is no array, or that derefs to a slice
/// but may have an `Index` of its own. The result is a flag of `omp_front::gate`.
pub struct WrittenPlace<'a, P: ?Sized>(pub &'a P);

/// The case of [`WrittenPlace`] for a type whose elements a loop can write.
pub trait IsPlainlyIndexed<K>: Sized {
    #[inline(always)]
    fn plainly_indexed(self) -> Slot<Clear> {
        slot()
    }
}

impl<P: PlainlyIndexed<K> + ?Sized, K> IsPlainlyIndexed<K> for WrittenPlace<'_, P> {}

/// The fallback that method lookup finds when [`IsPlainlyIndexed`] doesn't apply.
pub trait IsOtherwiseIndexed<P: ?Sized> {
    /// Draws the error. No gate has the flag's number.
    fn plainly_indexed(&self) -> Slot<Raised<0>>
    where
        Self: WritesElementsOf<P>,
    {
        slot()
    }
}

impl<P: ?Sized> IsOtherwiseIndexed<P> for WrittenPlace<'_, P> {}

/// Borrows a place mutably, or reborrows it if it holds a `&mut`.
pub trait Reborrow {
    #[inline(always)]
    fn reborrowed_by_a_marked_loop(&mut self) -> &mut Self {
        self
    }
}

impl<P: ?Sized> Reborrow for P {}

/// Implemented by no type. It words the error for a `P` that isn't [`PlainlyIndexed`]. As a bound on
/// `P` itself, it would draw rustc's advice to borrow.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't write the elements of a `{P}`",
    label = "not a slice, a vector, an array or a `DeviceView` struct",
    note = "borrow its elements as a slice before the loop, as in `let cells = grid.as_mut_slice();`",
    note = "for an array of `ndarray`, turn on omp-offload's feature `ndarray`"
)]
pub trait WritesElementsOf<P: ?Sized> {}

/// `K` only keeps the implementations from overlapping.
pub trait PlainlyIndexed<K> {}

impl<T: ViewStruct> PlainlyIndexed<[(); 0]> for T {}

macro_rules! plainly_indexed {
    (behind $($pointer:ty),*) => {$(
        impl<P: PlainlyIndexed<K> + ?Sized, K> PlainlyIndexed<(K,)> for $pointer {}
    )*};
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> PlainlyIndexed<()> for $ty {}
    )*};
}

plainly_indexed! {
    [T] [T];
    [T, const N: usize] [T; N];
    [T] Vec<T>;
    [T: DeviceCopy] crate::Mapped<T>;
}

plainly_indexed! {
    behind &P, &mut P, Box<P>, std::sync::Arc<P>, std::cell::RefMut<'_, P>,
    std::sync::MutexGuard<'_, P>, std::sync::RwLockWriteGuard<'_, P>
}

#[cfg(feature = "ndarray")]
plainly_indexed! {
    [T, D] ndarray::ArrayRef<T, D>;
    [S: ndarray::RawData, D] ndarray::ArrayBase<S, D>;
    [T, const N: usize, const M: usize] omp_front::strided::Parts<T, N, M>;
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

// SAFETY: each thread touches only its own elements, which needs `Send`. If iterations may share
// one, generated code calls `share_elements`, which needs `Sync`.
unsafe impl<T: Send> Sync for WrittenArray<'_, T> {}

impl<T> WrittenArray<'_, T> {
    /// Brings the array up to date, for a loop of a `#[parallel]` function.
    #[inline(always)]
    #[track_caller]
    pub fn on_host(&mut self, lender: &Lender) {
        // SAFETY: the view holds the mutable borrow of these elements, and no iteration is running.
        lender.lent(unsafe { slice::from_raw_parts_mut(self.start, self.len) });
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<T> {
        ArrayLevel::outermost(self.len)
    }

    /// Requires `T: Sync`, for an array in which several iterations may touch one element.
    #[inline(always)]
    pub fn share_elements(&self)
    where
        T: Sync,
    {
    }

    /// The address of `self[index]`.
    ///
    /// # Safety
    /// Unless `checked`, the predicted index must be in bounds. No other thread may touch the
    /// element, unless [`share_elements`](Self::share_elements) has been called.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<I: SliceSubscript<T>>(
        &self,
        index: I,
        checked: bool,
        [predicted]: [Prediction; 1],
    ) -> *mut I::Part {
        // SAFETY: the view borrows the whole array, and our caller guarantees that an unchecked
        // prediction is in bounds.
        unsafe { index.claim(self.start, 0..self.len, checked, predicted) }
    }

    /// The elements that claims are numbered by.
    #[inline(always)]
    pub fn memory(&self) -> *const [T] {
        ptr::slice_from_raw_parts(self.start, self.len)
    }

    /// The array as a candidate for streaming stores.
    #[inline(always)]
    pub fn output(&self, capture: usize) -> OutputArray {
        OutputArray::new(self.start, capture)
    }

    /// The view for iterations that write to this window of the [`output`](Self::output).
    #[inline(always)]
    pub fn through(&self, window: Window) -> Replaced<Windowed<T>, T> {
        Replaced::new(Windowed::new(window, self.len))
    }
}

impl<T: Reducible> WrittenArray<'_, T> {
    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Points the view at the first of `count` private copies. The result owns them, and merges
    /// them into the array when it is called.
    ///
    /// # Safety
    /// The view may be used only while the result lives. The result must be called within the
    /// array's borrow, when no iteration is running.
    pub(crate) unsafe fn privatize<O: Operator<T::Leaf> + 'static>(
        &mut self,
        count: usize,
    ) -> Box<dyn FnOnce()> {
        let merge;
        // SAFETY: `start` has `len` elements that the view borrows. Our caller uses the copies only
        // while `merge` lives, and calls it within that borrow.
        (self.start, merge) = unsafe { reduced::copies::<O, T>(self.start, self.len, count) };
        merge
    }

    /// The view of the private copy with this number.
    ///
    /// # Safety
    /// `number` must be 0, or below the `count` that the view was privatized with.
    #[inline(always)]
    pub unsafe fn copy(&self, number: usize) -> Self {
        // SAFETY: the copies are one allocation, and our caller guarantees that this one exists.
        Self { start: unsafe { self.start.add(number * reduced::stride::<T>(self.len)) }, ..*self }
    }

    /// The address of the first element, and the bytes from one private copy to the next.
    pub(crate) fn placement(&self) -> (u64, u64) {
        let stride = reduced::stride::<T>(self.len) * size_of::<T>();
        (self.start.expose_provenance() as u64, stride as u64)
    }
}

impl<T: DeviceCopy> View for WrittenArray<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        // SAFETY: the view holds the mutable borrow of these elements, and no iteration is running.
        gathered.written(unsafe { slice::from_raw_parts_mut(self.start, self.len) });
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        let array = ptr::slice_from_raw_parts_mut(self.start, self.len);
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        self.start = unsafe { staging.stage_written(array) }.cast();
    }
}
