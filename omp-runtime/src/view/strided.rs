//! `ndarray` arrays that the body writes.

use super::prediction::{Agreement, ElementSpan, Prediction, misread};
use super::windowed::Replaced;
use super::{Gathered, StagedArrays, View, Writable};
use crate::data::Lender;
use ndarray::{ArrayRef, ArrayView, ArrayViewMut, Dim, Dimension, IntoDimension, RawArrayView};
use omp_front::strided::Layout;
use omp_front::{DeviceCopy, Placement, Scattered};
use omp_host::{OutputArray, Window};
use std::marker::PhantomData;
use std::ptr;

impl<T, const N: usize> Writable for ArrayRef<T, Dim<[usize; N]>>
where
    Dim<[usize; N]>: Dimension,
{
    type View<'a>
        = WrittenStrided<'a, T, N>
    where
        T: 'a;

    #[inline(always)]
    fn array_written_by_a_marked_loop(&mut self) -> WrittenStrided<'_, T, N> {
        let (layout, len, in_rows) = (Layout::of(self), self.len(), self.is_standard_layout());
        let whole = self.as_slice_memory_order_mut().map(<[T]>::as_mut_ptr);
        let lowest = whole.unwrap_or_else(|| self.as_mut_ptr().wrapping_sub(layout.origin));
        WrittenStrided {
            lowest,
            layout,
            len,
            contiguous: whole.is_some() || len == 0,
            in_rows,
            borrow: PhantomData,
        }
    }
}

/// A mutable borrow that all iterations share, like `WrittenArray`. Different subscripts of a
/// mutable `ndarray` are different elements, whatever its strides.
pub struct WrittenStrided<'a, T, const N: usize> {
    /// The element with the lowest address.
    pub(super) lowest: *mut T,
    pub(super) layout: Layout<N>,
    len: usize,
    contiguous: bool,
    /// Whether the layout is row-major and contiguous.
    pub(super) in_rows: bool,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T, const N: usize> Clone for WrittenStrided<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for WrittenStrided<'_, T, N> {}

// SAFETY: the plan lets only one iteration write an element, which needs `Send`. Several may read
// one, which needs `Sync`.
unsafe impl<T: Send + Sync, const N: usize> Sync for WrittenStrided<'_, T, N> {}

impl<T, const N: usize> WrittenStrided<'_, T, N> {
    /// Brings the array up to date, for a loop of a `#[parallel]` function.
    #[inline(always)]
    #[track_caller]
    pub fn on_host(&mut self, lender: &Lender) {
        if self.contiguous {
            // SAFETY: the view holds the mutable borrow of these elements, and no iteration is
            // running.
            lender.lent(unsafe { &mut *self.elements() });
        } else {
            self.for_each_present_run(|run| _ = lender.lent(run));
        }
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
    pub fn shape(&self) -> StridedLengths<N> {
        StridedLengths { lengths: self.layout.shape, len: self.len }
    }

    /// Checks nothing: sharing this view among threads already needs `T: Sync`.
    #[inline(always)]
    pub fn share_elements(&self) {}

    /// The address of `self[index]`.
    ///
    /// # Safety
    /// The caller owes nothing, since the index is always checked. It is `unsafe` to match
    /// `WrittenArray::at`.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn at<const STEPS: usize>(
        &self,
        index: impl Position<N>,
        _checked: bool,
        predicted: [Prediction; STEPS],
    ) -> *mut T {
        let index = index.axes();
        self.confirm(index.map(ElementSpan::Index), predicted);
        // SAFETY: each subscript is in bounds, so this is one of the array's elements.
        unsafe { self.lowest.add(omp_front::strided::position(self.layout, index)) }
    }

    /// Panics unless each subscript is the one that the plan assumed, and each index is in bounds.
    #[inline(always)]
    #[track_caller]
    fn confirm<const K: usize, const STEPS: usize>(
        &self,
        index: [ElementSpan; K],
        predicted: [Prediction; STEPS],
    ) {
        let is_outside = |axis: usize| matches!(index[axis], ElementSpan::Index(it) if it >= self.layout.shape[axis]);
        assert!(!(0..K).any(is_outside), "ndarray: index out of bounds");
        for axis in 0..K.min(STEPS) {
            if let Agreement::Contradicted = predicted[axis].compare(index[axis]) {
                misread();
            }
        }
    }

    /// The elements that claims are numbered by, gaps included.
    #[inline(always)]
    pub fn memory(&self) -> *const [T] {
        let Layout { shape, strides, .. } = self.layout;
        let reach = (0..N).map(|axis| shape[axis].saturating_sub(1) * strides[axis].unsigned_abs());
        ptr::slice_from_raw_parts(
            self.lowest,
            if self.contiguous { self.len } else { reach.sum::<usize>() + 1 },
        )
    }

    /// An `ndarray` is never streamed.
    #[inline(always)]
    pub fn output(&self, _capture: usize) -> OutputArray {
        OutputArray::NONE
    }

    #[inline(always)]
    pub fn through(&self, _: Window) -> Replaced<Self, T> {
        Replaced::new(*self)
    }

    /// The elements, if they are contiguous.
    fn elements(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(self.lowest, self.len)
    }

    /// The elements, if they have gaps.
    fn scattered(&mut self) -> Scattered<'_, T> {
        // SAFETY: the view borrows these elements, and an empty array counts as contiguous.
        unsafe { self.layout.scattered(self.lowest) }
    }

    /// Calls `visit` with each run of an array with gaps, unless nothing is present anywhere.
    fn for_each_present_run(&mut self, mut visit: impl FnMut(&mut [T])) {
        if !crate::data::is_idle() {
            // SAFETY: the view holds the mutable borrow of each run, and no iteration is running.
            self.scattered().for_each_address(|run| visit(unsafe { &mut *run.cast_mut() }));
        }
    }

    /// The number of elements under each subscript of the first `axes` axes, if a device gets them
    /// in row-major order.
    fn row(&self, axes: usize) -> Option<usize> {
        (self.in_rows || !self.contiguous).then(|| self.layout.shape.iter().skip(axes).product())
    }
}

impl<T, const N: usize> WrittenStrided<'_, T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// The receiver for `dim` and its like, which gives no access to the elements.
    #[inline(always)]
    pub fn measured(&self) -> RawArrayView<T, Dim<[usize; N]>> {
        // SAFETY: this is the layout of the borrowed array.
        unsafe { self.layout.view(self.lowest) }
    }

    /// The whole array, for the body to narrow down to the part at `index`.
    ///
    /// # Safety
    /// The caller may use only that part, which the plan has given to this iteration, and only
    /// within the view's borrow.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn around_mut<'i, const K: usize>(
        &self,
        index: [ElementSpan; K],
        predicted: [Prediction; K],
    ) -> ArrayViewMut<'i, T, Dim<[usize; N]>> {
        self.confirm(index, predicted);
        // SAFETY: a view holds only a pointer, and our caller touches only its own elements.
        unsafe { self.layout.view_mut(self.lowest).deref_into_view_mut() }
    }

    /// Like [`around_mut`](Self::around_mut), for reading.
    ///
    /// # Safety
    /// The caller may use only the part at `index`, which no other iteration writes, and only
    /// within the view's borrow.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn around<'i, const K: usize>(
        &self,
        index: [ElementSpan; K],
        predicted: [Prediction; K],
    ) -> ArrayView<'i, T, Dim<[usize; N]>> {
        self.confirm(index, predicted);
        // SAFETY: a view holds only a pointer, and our caller reads only elements that it may.
        unsafe { self.measured().deref_into_view() }
    }
}

/// In these, a footprint counts the subscripts of the first `axes` axes.
impl<T: DeviceCopy, const N: usize> WrittenStrided<'_, T, N> {
    pub(super) fn gather_by<'v>(&'v mut self, axes: usize, gathered: &mut Gathered<'v>) {
        let layout = self.layout;
        gathered.scale_footprint(self.row(axes));
        let placement = if self.contiguous {
            // SAFETY: the view holds the mutable borrow of these elements, and no iteration is running.
            gathered.written(unsafe { &mut *self.elements() });
            Placement::InPlace
        } else {
            // SAFETY: the view holds the mutable borrow of these elements, and is borrowed for `'v`.
            unsafe { gathered.written_with_gaps(self.scattered()) }
        };
        layout.visit_placed(placement, gathered);
    }

    /// # Safety
    /// The view must not be used once `staging` is dropped, and its borrow must outlast `staging`.
    pub(super) unsafe fn restage_by(&mut self, axes: usize, staging: &mut StagedArrays) {
        if !self.contiguous {
            return self.for_each_present_run(|run| staging.lend_run(run));
        }
        staging.scale_footprint(self.row(axes));
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        self.lowest = unsafe { staging.stage_written(self.elements()) }.cast();
    }
}

impl<T: DeviceCopy, const N: usize> View for WrittenStrided<'_, T, N> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.gather_by(1, gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        unsafe { self.restage_by(1, staging) };
    }
}

/// What an array of `N` dimensions can be indexed by.
#[diagnostic::on_unimplemented(
    message = "index this array with a `usize` for each axis, as in `a[[i, j]]`",
    label = "not a `usize` for each axis"
)]
pub trait Position<const N: usize> {
    fn axes(self) -> [usize; N];
}

impl<I: IntoDimension<Dim = Dim<[usize; N]>>, const N: usize> Position<N> for I
where
    Dim<[usize; N]>: Dimension,
{
    #[inline(always)]
    fn axes(self) -> [usize; N] {
        let position = self.into_dimension();
        std::array::from_fn(|axis| position[axis])
    }
}

/// An `ndarray`'s lengths for the plan, with the methods of an `ArrayLevel`.
#[derive(Clone, Copy)]
pub struct StridedLengths<const N: usize> {
    lengths: [usize; N],
    len: usize,
}

impl<const N: usize> StridedLengths<N> {
    #[inline(always)]
    pub fn inner(&self) -> Self {
        *self
    }

    #[inline(always)]
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    #[inline(always)]
    pub fn axis_length(&self, axis: usize) -> Option<i128> {
        self.lengths.get(axis).map(|&len| len as i128)
    }

    /// What `len()` gives.
    #[inline(always)]
    pub fn length(&self) -> Option<i128> {
        Some(self.len as i128)
    }
}
