//! A thread's number in the loop that it is running, for `thread_num` and nested launches.

use std::cell::Cell;

#[derive(Clone, Copy)]
struct ThreadPosition {
    number: usize,
    /// Zero outside a loop.
    threads: usize,
}

thread_local! {
    static POSITION: Cell<ThreadPosition> = const { Cell::new(ThreadPosition { number: 0, threads: 0 }) };
}

/// This thread's number in its loop, below [`num_threads`]. The launching thread is 0.
pub fn thread_num() -> usize {
    POSITION.get().number
}

/// The number of threads that the running loop may use, however many it turns out to need.
///
/// It is 1 outside a loop, in a serial loop, and in a loop launched from inside another.
pub fn num_threads() -> usize {
    POSITION.get().threads.max(1)
}

#[inline]
pub(crate) fn is_in_loop() -> bool {
    POSITION.get().threads > 0
}

/// Sets the thread's position, and restores the outer loop's when it is dropped.
pub(crate) struct Membership {
    outer: ThreadPosition,
}

impl Membership {
    #[inline]
    pub fn enter(number: usize, threads: usize) -> Self {
        Self { outer: POSITION.replace(ThreadPosition { number, threads }) }
    }
}

impl Drop for Membership {
    #[inline]
    fn drop(&mut self) {
        POSITION.set(self.outer);
    }
}
