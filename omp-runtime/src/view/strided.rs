//! `ndarray` arrays that the body writes.

use super::prediction::{Agreement, ElementSpan, Prediction, misread};
use super::windowed::Replaced;
use super::{Gathered, Offloadable, StagedArrays, View, Writable};
use crate::data::Lender;
use ndarray::{ArrayRef, Dim, Dimension, IntoDimension};
use omp_front::strided::{Layout, not_contiguous};
use omp_front::{DeviceCopy, Visitor};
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
            contiguous: whole.is_some(),
            in_rows,
            borrow: PhantomData,
        }
    }
}

/// A mutable borrow that all iterations share, like `WrittenArray`. Different subscripts of a
/// mutable `ndarray` are different elements, whatever its strides.
pub struct WrittenStrided<'a, T, const N: usize> {
    /// The element with the lowest address.
    lowest: *mut T,
    layout: Layout<N>,
    len: usize,
    contiguous: bool,
    /// Whether the layout is row-major and contiguous.
    in_rows: bool,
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
        } else if !crate::data::is_idle() {
            for number in 0..self.len {
                let (mut rest, mut index) = (number, [0; N]);
                for (at, len) in index.iter_mut().zip(self.layout.shape) {
                    (*at, rest) = (rest % len, rest / len);
                }
                let offset: isize =
                    (0..N).map(|axis| index[axis] as isize * self.layout.strides[axis]).sum();
                // SAFETY: `index` is within the shape, so this is one of the borrowed elements, and
                // no iteration is running.
                lender.lent(unsafe {
                    &mut *self.lowest.offset(self.layout.origin as isize + offset)
                });
            }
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
        let (index, Layout { origin, shape, strides }) = (index.axes(), self.layout);
        assert!((0..N).all(|axis| index[axis] < shape[axis]), "ndarray: index out of bounds");
        for axis in 0..N.min(STEPS) {
            if let Agreement::Contradicted =
                predicted[axis].compare(ElementSpan::Index(index[axis]))
            {
                misread();
            }
        }
        let offset: isize = (0..N).map(|axis| index[axis] as isize * strides[axis]).sum();
        // SAFETY: each subscript is in bounds, so this is one of the array's elements.
        unsafe { self.lowest.offset(origin as isize + offset) }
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

    #[inline(always)]
    pub fn offloadable(&mut self) -> Offloadable<'_>
    where
        T: DeviceCopy,
    {
        Offloadable::new(self)
    }

    fn elements(&self) -> *mut [T] {
        if !self.contiguous {
            not_contiguous();
        }
        ptr::slice_from_raw_parts_mut(self.lowest, self.len)
    }

    /// The number of elements under each outermost subscript, if the layout is row-major.
    fn row(&self) -> Option<usize> {
        self.in_rows.then(|| self.layout.shape.iter().skip(1).product())
    }
}

impl<T: DeviceCopy, const N: usize> View for WrittenStrided<'_, T, N> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        if !self.contiguous && gathered.tolerates_gaps() {
            return;
        }
        gathered.scale_footprint(self.row());
        // SAFETY: the view holds the mutable borrow of these elements, and no iteration is running.
        gathered.written(unsafe { &mut *self.elements() });
        gathered.copied(self.layout);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        staging.scale_footprint(self.row());
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        self.lowest = unsafe { staging.stage_written(self.elements()) }.cast();
    }
}

/// What an array of `N` dimensions can be indexed by.
#[diagnostic::on_unimplemented(
    message = "index this array with a `usize` for each axis, as in `a[[i, j]]`"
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

    /// What `len()` gives.
    #[inline(always)]
    pub fn length(&self) -> Option<i128> {
        Some(self.len as i128)
    }
}
