//! Locates an element or a range of an array by pointer, without a reference to the rest.

use super::prediction::{Agreement, ElementSpan, Prediction, misread};
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::ptr::{self, NonNull};
use std::slice;

/// What a slice can be indexed by.
#[diagnostic::on_unimplemented(
    message = "an array can't be indexed by `{Self}`; use `usize`",
    label = "not a `usize` or a range of them"
)]
pub trait SliceSubscript<T>: Sized {
    type Part: ?Sized;

    fn span(&self) -> ElementSpan;

    /// The address of the part that `self` names. `start` is the address of element `held.start`,
    /// and `held.end` is the array's length.
    ///
    /// # Safety
    /// Unless `checked`, `self` must be in bounds. If it is in bounds, its part must lie at or
    /// after `start`, in the same allocation.
    #[track_caller]
    unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut Self::Part;

    /// Panics in std's words if `self` is out of bounds.
    #[track_caller]
    fn check(self, len: usize);

    /// [`locate`](Self::locate) in an array that other iterations write. It panics if `self`
    /// contradicts the prediction, on which the race check relied.
    ///
    /// # Safety
    /// Unless `checked`, the `predicted` subscript must be in bounds. The part that `self` names
    /// must lie at or after `start` in the same allocation, if it is in bounds and may be the
    /// predicted one.
    #[inline(always)]
    #[track_caller]
    unsafe fn claim(
        self,
        start: *mut T,
        held: Range<usize>,
        checked: bool,
        predicted: Prediction,
    ) -> *mut Self::Part {
        let checked = match predicted.compare(self.span()) {
            Agreement::Confirmed => checked,
            Agreement::Unknown => true,
            Agreement::Contradicted => {
                self.check(held.end);
                misread()
            }
        };
        // SAFETY: `self` is checked, or equals the prediction that our caller guarantees to be in
        // bounds.
        unsafe { self.locate(start, held, checked) }
    }
}

/// A slice of `()` with this length, so that std's own bounds check and message apply.
#[inline(always)]
fn units<'a>(len: usize) -> &'a [()] {
    // SAFETY: any number of zero-sized values lie at any aligned address.
    unsafe { slice::from_raw_parts(NonNull::dangling().as_ptr(), len) }
}

impl<T> SliceSubscript<T> for usize {
    type Part = T;

    #[inline(always)]
    fn span(&self) -> ElementSpan {
        ElementSpan::Index(*self)
    }

    /// It avoids `get_unchecked`, whose assumption about the bound costs extra vector instructions.
    #[inline(always)]
    unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut T {
        if checked {
            let () = units(held.end)[self];
        }
        debug_assert!(self < held.end, "the launch proved this subscript");
        // SAFETY: the index was checked above, or our caller guarantees that it is in bounds. The
        // caller also guarantees that its element lies in the allocation at `start`.
        unsafe { start.add(self - held.start) }
    }

    #[inline(always)]
    fn check(self, len: usize) {
        let () = units(len)[self];
    }
}

macro_rules! ranges {
    ($($ty:ty, |$range:pat_param| $first:expr, $end:expr;)*) => {$(
        impl<T> SliceSubscript<T> for $ty {
            type Part = [T];

            #[inline(always)]
            fn span(&self) -> ElementSpan {
                let $range = self;
                ElementSpan::Range($first, $end)
            }

            #[inline(always)]
            unsafe fn locate(self, start: *mut T, held: Range<usize>, checked: bool) -> *mut [T] {
                let len = held.end;
                let $range = &self;
                let first: usize = $first;
                // SAFETY: the range is checked here, or our caller guarantees that it is in bounds.
                // The caller also guarantees that it lies in the allocation at `start`.
                unsafe {
                    let part = if checked { &units(len)[self] } else { units(len).get_unchecked(self) };
                    ptr::slice_from_raw_parts_mut(start.add(first - held.start), part.len())
                }
            }

            #[inline(always)]
            fn check(self, len: usize) {
                let _ = &units(len)[self];
            }
        }
    )*};
}

ranges! {
    Range<usize>, |range| range.start, Some(range.end);
    RangeInclusive<usize>, |range| *range.start(), Some(range.end().wrapping_add(1));
    RangeFrom<usize>, |range| range.start, None;
    RangeTo<usize>, |_range| 0, Some(_range.end);
    RangeToInclusive<usize>, |_range| 0, Some(_range.end.wrapping_add(1));
    RangeFull, |_| 0, None;
}

/// `[start..][rest]`, which never refers to the elements beyond its part.
pub struct Resliced<I>(usize, I);

impl Resliced<()> {
    /// Checks `[start..]`, which Rust does before it evaluates the rest.
    #[inline(always)]
    #[track_caller]
    pub fn tail(start: usize, len: usize) -> Self {
        let _ = &units(len)[start..];
        Self(start, ())
    }

    #[inline(always)]
    pub fn then<I>(self, rest: I) -> Resliced<I> {
        Resliced(self.0, rest)
    }
}

impl<T, I: SliceSubscript<T>> SliceSubscript<T> for Resliced<I> {
    type Part = I::Part;

    #[inline(always)]
    fn span(&self) -> ElementSpan {
        let moved = |offset: usize| self.0.wrapping_add(offset);
        match self.1.span() {
            ElementSpan::Index(index) => ElementSpan::Index(moved(index)),
            ElementSpan::Range(start, end) => ElementSpan::Range(moved(start), end.map(moved)),
        }
    }

    #[inline(always)]
    unsafe fn locate(self, start: *mut T, held: Range<usize>, _: bool) -> *mut I::Part {
        let (Self(first, rest), skipped) = (self, held.start);
        let tail = skipped.saturating_sub(first)..units(held.end)[first..].len();
        let start = start.wrapping_add(first.saturating_sub(skipped));
        // SAFETY: `start` and `tail` describe the same memory from element `first` on.
        unsafe { rest.locate(start, tail, true) }
    }

    #[inline(always)]
    fn check(self, len: usize) {
        self.1.check(units(len)[self.0..].len());
    }
}
