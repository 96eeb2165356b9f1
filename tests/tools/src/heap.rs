//! Counting what a test takes from the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);
static FREED_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static OWN_ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// A `#[global_allocator]` that keeps totals.
#[derive(Debug)]
pub struct Heap;

impl Heap {
    /// How often any thread has allocated.
    pub fn allocations() -> usize {
        ALLOCATIONS.load(Relaxed)
    }

    /// How often the calling thread has allocated.
    pub fn own_allocations() -> usize {
        OWN_ALLOCATIONS.get()
    }

    /// The bytes that were ever allocated.
    pub fn allocated_bytes() -> usize {
        ALLOCATED_BYTES.load(Relaxed)
    }

    /// The bytes that have not been freed.
    pub fn live_bytes() -> usize {
        let freed = FREED_BYTES.load(Relaxed);
        Self::allocated_bytes() - freed
    }

    fn count(layout: Layout) -> Layout {
        OWN_ALLOCATIONS.set(OWN_ALLOCATIONS.get() + 1);
        ALLOCATIONS.fetch_add(1, Relaxed);
        ALLOCATED_BYTES.fetch_add(layout.size(), Relaxed);
        layout
    }
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: our caller guarantees that `layout` has a nonzero size.
        unsafe { System.alloc(Self::count(layout)) }
    }

    // The default would touch every page.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: our caller guarantees that `layout` has a nonzero size.
        unsafe { System.alloc_zeroed(Self::count(layout)) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        FREED_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: our caller got `memory` from us, and so from `System`, with this `layout`.
        unsafe { System.dealloc(memory, layout) }
    }
}
