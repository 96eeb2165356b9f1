//! A thread's place in the loop that it is running.

use std::cell::Cell;

#[derive(Clone, Copy)]
struct Place {
    number: usize,
    /// Zero outside a loop.
    threads: usize,
}

thread_local! {
    static PLACE: Cell<Place> = const { Cell::new(Place { number: 0, threads: 0 }) };
}

/// This thread's number in its loop, below [`num_threads`]. The launching thread is 0.
pub fn thread_num() -> usize {
    PLACE.get().number
}

/// The number of threads that the running loop may use, however many it turns out to need.
///
/// It is 1 outside a loop, in a serial loop, and in a loop launched from inside another.
pub fn num_threads() -> usize {
    PLACE.get().threads.max(1)
}

#[inline]
pub(crate) fn is_in_loop() -> bool {
    PLACE.get().threads > 0
}

/// Gives the thread a place until it is dropped.
pub(crate) struct Membership {
    outer: Place,
}

impl Membership {
    #[inline]
    pub fn enter(number: usize, threads: usize) -> Self {
        Self { outer: PLACE.replace(Place { number, threads }) }
    }
}

impl Drop for Membership {
    #[inline]
    fn drop(&mut self) {
        PLACE.set(self.outer);
    }
}
