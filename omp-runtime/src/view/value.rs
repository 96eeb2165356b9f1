//! Captured places that the body uses as a whole.

use super::{ArrayLevel, Gathered, StagedArrays, View};
use omp_front::Capture;
use std::mem::MaybeUninit;

/// A capture that the body reads through a reference.
pub struct Borrowed<'a, T: ?Sized>(pub(super) &'a T);

impl<T: ?Sized> Clone for Borrowed<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Borrowed<'_, T> {}

impl<'a, T: ?Sized> Borrowed<'a, T> {
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.0
    }

    #[inline(always)]
    pub fn original(&self) -> &'a T {
        self.0
    }

    /// The base of the body's subscripts. The captured type does its own bounds checks.
    ///
    /// # Safety
    /// The caller owes nothing. It is `unsafe` to match `ReadArray::subscripts`.
    #[inline(always)]
    pub unsafe fn subscripts(&self, _checked: bool) -> Self {
        *self
    }

    #[inline(always)]
    pub fn at<I>(&self, index: I) -> (&'a T, I) {
        (self.0, index)
    }

    /// The receiver for `len` and `is_empty`.
    #[inline(always)]
    pub fn measured(&self) -> &'a T {
        self.0
    }

    /// Does nothing. The macro also calls it on indexed captures that turn out not to be arrays.
    #[inline(always)]
    pub fn on_host(&mut self, _: &crate::data::Lender) {}

    #[inline(always)]
    pub fn shape(&self) -> ArrayLevel<()> {
        ArrayLevel::NONE
    }
}

impl<T: Capture> View for Borrowed<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.0.visit_parts(gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: the result is the original or a copy that `staging` owns, and our caller stops
        // using the view before it drops `staging`.
        self.0 = unsafe { &*self.0.restaged(staging) };
    }
}

type InlineStorage = MaybeUninit<[u64; 4]>;

/// A `Copy` capture. A small one is held in the view itself, so that it stays in registers.
#[derive(Clone, Copy)]
pub struct Copied<'a, T> {
    original: Borrowed<'a, T>,
    copy: InlineStorage,
}

impl<'a, T: Copy> Copied<'a, T> {
    const FITS: bool = size_of::<T>() <= size_of::<InlineStorage>()
        && align_of::<T>() <= align_of::<InlineStorage>();

    #[inline(always)]
    pub(super) fn new(original: &'a T) -> Self {
        let mut copy = InlineStorage::uninit();
        if Self::FITS {
            // SAFETY: `FITS` shows that `copy` is large and aligned enough for a `T`.
            unsafe { copy.as_mut_ptr().cast::<T>().write(*original) };
        }
        Self { original: Borrowed(original), copy }
    }

    #[inline(always)]
    pub fn get(&self) -> &T {
        // SAFETY: `new` stored a `T` if one fits.
        if Self::FITS { unsafe { &*self.copy.as_ptr().cast() } } else { self.original.0 }
    }

    #[inline(always)]
    pub fn original(&self) -> &'a T {
        self.original.0
    }
}

impl<T: Capture + Copy> View for Copied<'_, T> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.original.gather(gathered);
    }

    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        // SAFETY: our caller stops using this view, and so `original`, before it drops `staging`.
        unsafe { self.original.restage(staging) };
        *self = Self::new(self.original.0);
    }
}
