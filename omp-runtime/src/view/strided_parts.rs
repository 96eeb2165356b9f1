//! An `ndarray` array that a marked loop runs over with `iter_mut`, `rows_mut` or their like.

use super::prediction::Prediction;
use super::strided::WrittenStrided;
use super::windowed::Replaced;
use super::{ArrayLevel, Gathered, StagedArrays, View, Writable};
use crate::data::Lender;
use ndarray::{ArrayViewMut, Dim, Dimension};
use omp_front::DeviceCopy;
use omp_front::strided::{Parts, nth_position};
use omp_host::{OutputArray, Window};

impl<T, const N: usize, const M: usize> Writable for Parts<T, N, M>
where
    Dim<[usize; N]>: Dimension,
{
    type View<'a>
        = WrittenParts<'a, T, N, M>
    where
        T: 'a;

    #[inline(always)]
    fn array_written_by_a_marked_loop(&mut self) -> WrittenParts<'_, T, N, M> {
        let array = self.0.array_written_by_a_marked_loop();
        WrittenParts { array, len: array.layout.count(N - M) }
    }
}

/// A [`WrittenStrided`] that the plan sees as a list of `len` parts. Only generated code has
/// subscripts for it, so they need no comparison with the plan's.
pub struct WrittenParts<'a, T, const N: usize, const M: usize> {
    array: WrittenStrided<'a, T, N>,
    len: usize,
}

impl<T, const N: usize, const M: usize> Clone for WrittenParts<'_, T, N, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize, const M: usize> Copy for WrittenParts<'_, T, N, M> {}

impl<T, const N: usize, const M: usize> WrittenParts<'_, T, N, M> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(&mut self, lender: &Lender) {
        self.array.on_host(lender);
    }

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<()> {
        ArrayLevel::outermost(self.len)
    }

    /// Checks nothing: sharing this view among threads already needs `T: Sync`.
    #[inline(always)]
    pub fn share_elements(&self) {}

    /// The part with this number.
    ///
    /// # Safety
    /// No other iteration may touch the part, and the result must not outlive the view's borrow.
    #[inline(always)]
    pub unsafe fn part_mut<'i>(&self, number: usize) -> ArrayViewMut<'i, T, Dim<[usize; M]>>
    where
        Dim<[usize; M]>: Dimension,
    {
        assert!(number < self.len, "ndarray: index out of bounds");
        // SAFETY: the part is in the borrowed array, and our caller guarantees that it is its own.
        unsafe { self.array.layout.part(number).view_mut(self.array.lowest).deref_into_view_mut() }
    }
}

impl<T, const N: usize> WrittenParts<'_, T, N, 0> {
    /// The address of the element with this number.
    ///
    /// # Safety
    /// Unless `checked`, the number must be in bounds.
    #[inline(always)]
    pub unsafe fn at(&self, number: usize, checked: bool, _: [Prediction; 1]) -> *mut T {
        assert!(!checked || number < self.len, "ndarray: index out of bounds");
        let WrittenStrided { lowest, layout, in_rows, .. } = self.array;
        // SAFETY: the number is in bounds, so this is one of the array's elements.
        unsafe { lowest.add(if in_rows { number } else { nth_position(layout, number) }) }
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
}

impl<T: DeviceCopy, const N: usize, const M: usize> View for WrittenParts<'_, T, N, M> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.array.gather_by(N - M, gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: our caller keeps the view's mutable borrow for as long as `staging` lives.
        unsafe { self.array.restage_by(N - M, staging) };
    }
}
