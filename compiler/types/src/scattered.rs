//! Arrays with gaps between their elements, such as a crop of an image.
//!
//! A gap may belong to another view, which another thread may be writing. So no reference covers
//! one, and the elements are reached in *runs* of neighbours.

use std::marker::PhantomData;
use std::ptr;

/// The borrowed elements of an array with gaps.
pub struct Scattered<'a, T> {
    /// The element whose subscripts are all 0.
    first: *const T,
    /// The length and the stride of each axis, outermost first, apart from one that forms the runs.
    axes: Vec<(usize, isize)>,
    run_len: usize,
    borrow: PhantomData<&'a [T]>,
}

/// Where a visitor has put the elements of a [`Scattered`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// They have stayed in their [span](Scattered::span).
    InPlace,
    /// They are in a copy, as [`Scattered::packed`] orders them.
    Packed,
}

impl<'a, T> Scattered<'a, T> {
    /// An axis with a stride of 0 repeats its elements, so it is left out.
    ///
    /// # Safety
    /// The axes must lead from `first` only to elements of one allocation that may be read for
    /// `'a`, and none may be empty.
    pub unsafe fn new(first: *const T, axes: impl Iterator<Item = (usize, isize)>) -> Self {
        let mut axes: Vec<_> = axes.filter(|&(len, stride)| len > 1 && stride != 0).collect();
        let run_len = axes.pop_if(|(_, stride)| *stride == 1).map_or(1, |(len, _)| len);
        Self { first, axes, run_len, borrow: PhantomData }
    }

    /// The memory from the lowest element to the highest, with the gaps.
    pub fn span(&self) -> *const [T] {
        let reaches = || self.axes.iter().map(|&(len, stride)| (len - 1) as isize * stride);
        let behind: isize = reaches().map(|reach| reach.min(0)).sum();
        let len = reaches().map(isize::unsigned_abs).sum::<usize>() + self.run_len;
        ptr::slice_from_raw_parts(self.first.wrapping_offset(behind), len)
    }

    /// Calls `visit` with the address of each run, in row-major order.
    pub fn for_each_address(&self, mut visit: impl FnMut(*const [T])) {
        self.walk(self.first, &self.axes, &mut visit);
    }

    fn walk(&self, first: *const T, axes: &[(usize, isize)], visit: &mut impl FnMut(*const [T])) {
        let run = |start| ptr::slice_from_raw_parts(start, self.run_len);
        let Some((&(len, stride), inner)) = axes.split_first() else { return visit(run(first)) };
        let starts = (0..len).map(|index| first.wrapping_offset(index as isize * stride));
        match inner {
            [] => starts.for_each(|start| visit(run(start))),
            _ => starts.for_each(|start| self.walk(start, inner, visit)),
        }
    }

    /// Calls `visit` with each run, in row-major order.
    pub fn for_each_run(&self, mut visit: impl FnMut(&'a [T])) {
        // SAFETY: a run holds only the array's own elements, which may be read for `'a`.
        self.for_each_address(|run| visit(unsafe { &*run }));
    }

    /// The elements in row-major order. `current` gives the values of a run.
    pub fn packed(&self, current: impl Fn(&'a [T]) -> &'a [T]) -> Vec<T>
    where
        T: Copy,
    {
        let runs: usize = self.axes.iter().map(|&(len, _)| len).product();
        let mut packed = Vec::with_capacity(runs * self.run_len);
        self.for_each_run(|run| match current(run) {
            [element] => packed.push(*element),
            elements => packed.extend_from_slice(elements),
        });
        packed
    }
}
