//! The slots in which threads leave their partial results of a loop's reductions.

use std::cell::UnsafeCell;
use std::marker::PhantomData;

use crate::Reducer;

/// Slot 0 is `first`, for iterations that run inline, so that an unshared loop allocates nothing.
/// The slots from 1 on are `partials`.
pub(crate) struct PartialResults<A, R> {
    first: UnsafeCell<A>,
    partials: Vec<UnsafeCell<A>>,
    reducer: PhantomData<fn() -> R>,
}

// SAFETY: shared access is only through `add`, whose caller guarantees one thread for each slot.
unsafe impl<A: Send, R> Sync for PartialResults<A, R> {}

impl<A: Copy, R: Reducer<A>> PartialResults<A, R> {
    #[inline]
    pub fn new() -> Self {
        Self { first: UnsafeCell::new(R::identity()), partials: Vec::new(), reducer: PhantomData }
    }

    #[inline]
    pub fn reserve(&mut self, partials: usize) {
        self.partials.resize_with(partials, || UnsafeCell::new(R::identity()));
    }

    /// # Safety
    ///
    /// No other thread may be using the slot.
    #[inline]
    pub unsafe fn add(&self, slot: usize, value: A) {
        let slot = if slot == 0 { self.first.get() } else { self.partials[slot - 1].get() };
        // SAFETY: our caller guarantees that no other thread uses the slot.
        unsafe { *slot = R::combine(*slot, value) };
    }

    #[inline]
    pub fn total(&mut self) -> A {
        let partials = self.partials.iter_mut().map(|partial| *partial.get_mut());
        partials.fold(*self.first.get_mut(), R::combine)
    }
}
