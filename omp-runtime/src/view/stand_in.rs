//! What a written array's name means inside a macro's arguments, which we leave as they are.
//!
//! Whatever the macro makes of them, it can reach only the elements that the plan knows of.

use super::prediction::{Agreement, Prediction, misread};
use super::subscript::SliceSubscript;
use std::ops::{Index, IndexMut};

/// The elements of an array that one of `N` subscripts names.
pub struct ArrayStandIn<T, const N: usize> {
    elements: *mut [T],
    /// Each with whether its elements may be written.
    allowed: [(Prediction, bool); N],
}

/// The address of an array, which may turn out to be immutable.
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
    /// The array stays borrowed while the result is used. No other iteration writes what is
    /// `allowed`, or touches what is allowed to be written.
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
        // SAFETY: the array is borrowed, and the subscript is checked.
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
        // SAFETY: no other iteration writes it.
        unsafe { &*self.find(index, false) }
    }
}

impl<T, I: SliceSubscript<T>, const N: usize> IndexMut<I> for ArrayStandIn<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut I::Part {
        // SAFETY: no other iteration touches it.
        unsafe { &mut *self.find(index, true) }
    }
}
