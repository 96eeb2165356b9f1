//! What a written array's name is bound to around a macro call, whose arguments aren't rewritten.
//!
//! Whatever the macro expands to, it can reach only the elements that the plan knows of.

use super::prediction::{Agreement, Prediction, misread};
use super::subscript::SliceSubscript;
use std::ops::{Index, IndexMut};

/// An array that can be indexed only by `N` predicted subscripts.
pub struct ArrayStandIn<T, const N: usize> {
    elements: *mut [T],
    /// Each prediction, with whether its elements may be written.
    allowed: [(Prediction, bool); N],
}

/// A `*mut` or `*const` slice. The macro doesn't know whether the array is mutable.
pub trait ArrayPointer<T> {
    const IS_MUTABLE: bool;

    fn address(self) -> *mut [T];
}

impl<T> ArrayPointer<T> for *mut [T] {
    const IS_MUTABLE: bool = true;

    fn address(self) -> Self {
        self
    }
}

impl<T> ArrayPointer<T> for *const [T] {
    const IS_MUTABLE: bool = false;

    fn address(self) -> *mut [T] {
        self.cast_mut()
    }
}

impl<T, const N: usize> ArrayStandIn<T, N> {
    /// # Safety
    /// The array must stay borrowed while the result is used. No other iteration may write an
    /// `allowed` element, or touch one that is allowed to be written.
    #[inline(always)]
    pub unsafe fn new<E: ArrayPointer<T>>(elements: E, allowed: [(Prediction, bool); N]) -> Self {
        let allowed = allowed.map(|(predicted, writes)| (predicted, writes && E::IS_MUTABLE));
        Self { elements: elements.address(), allowed }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    #[inline(always)]
    #[track_caller]
    fn find<I: SliceSubscript<T>>(&self, index: I, writes: bool) -> *mut I::Part {
        let span = index.span();
        // SAFETY: the caller of `new` keeps the array borrowed, and `true` has the subscript
        // checked.
        let part = unsafe { index.locate(self.elements.cast(), 0..self.len(), true) };
        let mut agreeing = (self.allowed.iter())
            .filter(|(predicted, _)| !matches!(predicted.compare(span), Agreement::Contradicted));
        if agreeing.clone().next().is_none() {
            misread();
        }
        assert!(
            agreeing.any(|&(_, may_write)| may_write || !writes),
            "omp: a macro writes an element that the loop's race check took to be read; borrow it \
             first, as in `let element = &mut a[i];`"
        );
        part
    }
}

impl<T, I: SliceSubscript<T>, const N: usize> Index<I> for ArrayStandIn<T, N> {
    type Output = I::Part;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Part {
        // SAFETY: `find` gives only allowed elements, which the caller of `new` guarantees that no
        // other iteration writes.
        unsafe { &*self.find(index, false) }
    }
}

impl<T, I: SliceSubscript<T>, const N: usize> IndexMut<I> for ArrayStandIn<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut I::Part {
        // SAFETY: `find` gives only writable elements, which the caller of `new` guarantees that no
        // other iteration touches.
        unsafe { &mut *self.find(index, true) }
    }
}
