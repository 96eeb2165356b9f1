//! Takes claims in the host's closure. [`omp_lower::claims`] says how they work.

use super::prediction::misread;
use omp_backend::Mutex;
use omp_lower::claims::{self, MAX_OWNER, READ, SCOUTED, SHARED, STATE_BITS, WRITTEN};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The cells of earlier launches. New memory would cost a page fault for every thousand claims.
static SPARE: Mutex<Vec<Vec<u32>>> = Mutex::new(Vec::new());
const MOST_SPARE: usize = 4;

/// The cells for one array in one launch.
pub(crate) struct ClaimLease {
    cells: Vec<u32>,
    start: *mut u32,
    iterations: u32,
}

impl ClaimLease {
    /// There is none for more iterations than a claim can tell apart.
    pub(crate) fn new(len: usize, iterations: u64) -> Option<Self> {
        let iterations = u32::try_from(iterations).ok().filter(|&it| it <= MAX_OWNER)?;
        let (wanted, mut spare) = (claims::cells(len), SPARE.lock());
        spare.retain(|cells| cells[0] + iterations <= MAX_OWNER);
        let fitting = spare.iter().position(|cells| cells.len() >= wanted);
        let mut cells = fitting.map_or_else(|| vec![0; wanted], |it| spare.remove(it));
        Some(Self { start: cells.as_mut_ptr(), cells, iterations })
    }

    /// The first cell, which is the base. The others may be used as atomics while the lease lives.
    pub(crate) fn cells(&self) -> *mut u32 {
        self.start
    }
}

impl Drop for ClaimLease {
    fn drop(&mut self) {
        self.cells[0] += self.iterations;
        let mut spare = SPARE.lock();
        spare.push(std::mem::take(&mut self.cells));
        spare.sort_by_key(Vec::len);
        if spare.len() > MOST_SPARE {
            spare.remove(0);
        }
    }
}

/// The claims on an array in one launch.
pub struct Claims<T> {
    name: &'static str,
    array: *const [T],
    cells: *mut u32,
    base: u32,
}

impl<T> Clone for Claims<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Claims<T> {}

// SAFETY: the cells are only used as atomics, and the array only for its address and length.
unsafe impl<T> Sync for Claims<T> {}

/// The claims on an array, as one iteration takes them.
pub struct IterationClaims<T, const K: usize> {
    all: Claims<T>,
    me: u32,
    /// If the scout has found no conflict, the elements that are this iteration's own.
    own: Option<[Range<usize>; K]>,
}

/// An element, or a slice of them.
pub trait Claimed<T> {
    fn elements(part: *mut Self) -> *mut [T];
}

impl<T> Claimed<T> for T {
    #[inline(always)]
    fn elements(part: *mut T) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(part, 1)
    }
}

impl<T> Claimed<T> for [T] {
    #[inline(always)]
    fn elements(part: *mut [T]) -> *mut [T] {
        part
    }
}

impl<T> Claims<T> {
    /// The cells of an array that needs no claims.
    pub(crate) const SCOUTED_CELLS: *mut u32 = ptr::from_ref(&SCOUTED).cast_mut();

    /// # Safety
    /// `cells` must be those of a lease for `array` that outlives the result. Or else they are
    /// `SCOUTED_CELLS`, and the array's scout never gives two iterations the same element.
    pub(crate) unsafe fn new(name: &'static str, array: *const [T], cells: *mut u32) -> Self {
        // SAFETY: there is always a first cell, and no iteration writes it.
        Self { name, array, cells, base: unsafe { *cells } }
    }

    /// The claims for the iteration with this number and these counters.
    ///
    /// # Safety
    /// `scout` must give what the launch's did. It is made again from the body's own views, so that
    /// LLVM sees it compute the subscripts that the body does.
    #[inline(always)]
    pub unsafe fn of<const N: usize, const K: usize>(
        &self,
        iteration: u64,
        counters: [u64; N],
        scout: impl Fn([u64; N]) -> Option<[Range<usize>; K]>,
    ) -> IterationClaims<T, K> {
        IterationClaims {
            all: *self,
            me: self.base.wrapping_add(1).wrapping_add(iteration as u32),
            own: if self.base == SCOUTED { scout(counters) } else { None },
        }
    }
}

impl<T, const K: usize> IterationClaims<T, K> {
    /// Gives back `part`, a part of the array, once all its elements are claimed.
    #[inline(always)]
    #[track_caller]
    pub fn take<P: Claimed<T> + ?Sized>(&self, part: *mut P, writes: bool) -> *mut P {
        let elements = P::elements(part);
        let Some(first) = (elements.addr() - self.all.array.addr()).checked_div(size_of::<T>())
        else {
            return part;
        };
        let end = first + elements.len();
        if self.all.base == SCOUTED {
            let holds = |own: &Range<usize>| own.start <= first && end <= own.end;
            if first < end && !self.own.as_ref().is_some_and(|own| own.iter().any(holds)) {
                misread();
            }
        } else {
            // A locked instruction waits for earlier stores, so their lines must be on the way.
            prefetch(elements.cast());
            for element in first..end {
                self.take_one(element, writes);
            }
        }
        part
    }

    #[inline(always)]
    fn cell(&self, position: usize) -> &AtomicU32 {
        assert!(position < claims::cells(self.all.array.len()));
        // SAFETY: the lease has this cell, and all threads use it as an atomic.
        unsafe { AtomicU32::from_ptr(self.all.cells.add(position)) }
    }

    #[inline(always)]
    #[track_caller]
    fn take_one(&self, element: usize, writes: bool) {
        let (cell, spare) = (self.cell(1 + element), 1 + self.all.array.len() + element);
        let mine = |state| self.me << STATE_BITS | state;
        let replace = |seen, new| {
            cell.compare_exchange(seen, new, Relaxed, Relaxed).map_or_else(|found| found, |_| new)
        };
        let is_others =
            |seen: u32, state| seen & ((1 << STATE_BITS) - 1) == state && seen != mine(state);
        prefetch(cell.as_ptr().cast());
        let mut seen = cell.load(Relaxed);
        if seen >> STATE_BITS <= self.all.base {
            seen = replace(seen, mine(if writes { WRITTEN } else { READ }));
        }
        if writes && seen == mine(READ) {
            seen = replace(seen, mine(WRITTEN));
        } else if !writes && is_others(seen, READ) {
            self.cell(spare).store(seen, Relaxed);
            seen = replace(seen, mine(SHARED));
        }
        if if writes { seen != mine(WRITTEN) } else { is_others(seen, WRITTEN) } {
            let other =
                if seen >> STATE_BITS == self.me { self.cell(spare).load(Relaxed) } else { seen };
            conflict(
                self.all.name,
                element,
                [self.me, other >> STATE_BITS].map(|it| it - self.all.base - 1),
            );
        }
    }
}

#[cold]
#[track_caller]
fn conflict(array: &str, element: usize, iterations: [u32; 2]) -> ! {
    panic!("{}", claims::conflict(array, element as u64, iterations.map(u64::from)))
}

#[inline(always)]
fn prefetch(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_ET0 }>(_address)
    }
}
