//! Mirrors: host buffers with the current values, for code that has only a `&` to a stale array.
//!
//! Nothing may be written behind that `&`, so such code is given a reference into a copy instead.
//! The reference lives as long as the borrow of the original. So the copy is freed only after a
//! `&mut` to the original has shown that the borrow is over.

use super::activity;
use crate::range_set::{RangeSet, encloses};
use omp_backend::Bytes;
use omp_backend::Mutex;
use std::alloc::{self, Layout};
use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Maps the start of each live copy to the addresses of its original.
static ALIASES: Mutex<BTreeMap<usize, Range<usize>>> = Mutex::new(BTreeMap::new());
static ALIAS_COUNT: AtomicUsize = AtomicUsize::new(0);
static RETAINED: Mutex<Vec<RetainedCopy>> = Mutex::new(Vec::new());
static RETAINED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// A heap buffer for a copy of a range of host memory, indexed by the original's addresses.
pub(super) struct Replica {
    start: NonNull<u8>,
    layout: Layout,
    origin: usize,
}

// SAFETY: a replica is the sole owner of its allocation, which holds only plain bytes.
unsafe impl Send for Replica {}

impl Replica {
    pub(super) fn new(addresses: &Range<usize>, align: usize) -> Self {
        let layout = Layout::from_size_align(addresses.len().max(1), align);
        let layout = layout.expect("the original has this layout");
        // SAFETY: the layout's size is at least one byte.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        let start = start.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        Self { start, layout, origin: addresses.start }
    }

    /// Where the copy of these bytes starts.
    pub(super) fn pointer(&self, addresses: &Range<usize>) -> *mut u8 {
        assert!(encloses(&(self.origin..self.origin + self.layout.size()), addresses));
        self.start.as_ptr().wrapping_add(addresses.start - self.origin)
    }

    pub(super) fn bytes(&self, addresses: &Range<usize>) -> &Bytes {
        // SAFETY: `pointer` checks the range, and writing needs `&mut self`.
        unsafe { slice::from_raw_parts(self.pointer(addresses).cast(), addresses.len()) }
    }

    /// # Safety
    /// Host code holds no live reference into this range of the replica.
    pub(super) unsafe fn bytes_mut(&mut self, addresses: &Range<usize>) -> &mut Bytes {
        // SAFETY: `pointer` checks the range, and our caller guarantees that nothing refers to it.
        unsafe { slice::from_raw_parts_mut(self.pointer(addresses).cast(), addresses.len()) }
    }
}

impl Drop for Replica {
    fn drop(&mut self) {
        // SAFETY: `new` allocated `start` with `layout`, and only this destructor frees it.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// Registers a copy until it is dropped, so that the present tables look up slices of the copy
/// under the original's addresses.
pub(super) struct AliasGuard(usize);

impl AliasGuard {
    pub(super) fn new(copy: usize, original: Range<usize>) -> Self {
        ALIASES.lock().insert(copy, original);
        ALIAS_COUNT.fetch_add(1, Relaxed);
        Self(copy)
    }
}

impl Drop for AliasGuard {
    fn drop(&mut self) {
        ALIASES.lock().remove(&self.0);
        ALIAS_COUNT.fetch_sub(1, Relaxed);
    }
}

/// Translates an address in a registered copy to the original's. Other addresses are unchanged.
#[inline]
pub(super) fn origin_of(address: usize) -> usize {
    if ALIAS_COUNT.load(Relaxed) == 0 {
        return address;
    }
    match ALIASES.lock().range(..=address).next_back() {
        Some((copy, original)) if address - copy < original.len() => {
            original.start + address - copy
        }
        _ => address,
    }
}

/// Like [`origin_of`], but also for the replicas that belong to no entry.
#[inline]
pub(super) fn original_address(address: usize) -> usize {
    if RETAINED_COUNT.load(Relaxed) == 0 {
        return origin_of(address);
    }
    let in_replica = |RetainedCopy { copy, .. }: &RetainedCopy| {
        let named = || copy.downcast_ref::<(&str, Replica)>().map(|it| &it.1);
        let replica = copy.downcast_ref::<Replica>().or_else(named)?;
        let offset = address.wrapping_sub(replica.start.addr().get());
        (offset < replica.layout.size()).then(|| replica.origin + offset)
    };
    let retained = RETAINED.lock().iter().find_map(in_replica);
    retained.unwrap_or_else(|| origin_of(address))
}

/// The mirror of one entry, which is filled piece by piece.
pub(super) struct Mirror {
    /// The ranges into which the device's results have been downloaded.
    pub(super) cached: RangeSet,
    /// What host code may hold references to. These bytes are current, and must not be written.
    pub(super) exposed: RangeSet,
    // Dropped before `replica`, so that the alias is gone before the allocator reuses the
    // addresses.
    alias: AliasGuard,
    pub(super) replica: Replica,
}

impl Mirror {
    pub(super) fn new(addresses: Range<usize>, align: usize) -> Self {
        let replica = Replica::new(&addresses, align);
        let alias = AliasGuard::new(replica.pointer(&addresses).addr(), addresses);
        Self { cached: RangeSet::default(), exposed: RangeSet::default(), alias, replica }
    }

    /// Notes that these addresses are no longer borrowed.
    pub(super) fn hide(&mut self, addresses: &Range<usize>) {
        if self.exposed.meets(addresses) {
            self.exposed.remove(addresses.clone());
            activity::note_change();
        }
    }

    /// Frees the mirror, or retains its memory if host code may still hold references into it.
    pub(super) fn retire(self) {
        activity::note_change();
        drop(self.alias);
        if !self.exposed.is_empty() {
            retain(&mut RETAINED.lock(), self.exposed, None, Box::new(self.replica));
        }
    }
}

/// A copy that belongs to no entry, and that host code may still read.
struct RetainedCopy {
    exposed: RangeSet,
    /// The original's addresses, if the copy was made for a single borrow of all of them.
    whole: Option<Range<usize>>,
    copy: Box<dyn Any + Send>,
    /// The number of the `Keeper` that frees the copy, unless a `&mut` to the original does so
    /// first.
    keeper: Option<u64>,
}

fn retain(
    retained: &mut Vec<RetainedCopy>,
    exposed: RangeSet,
    whole: Option<Range<usize>>,
    copy: Box<dyn Any + Send>,
) {
    retained.push(RetainedCopy { exposed, whole, copy, keeper: None });
    RETAINED_COUNT.store(retained.len(), Relaxed);
}

/// Keeps `copy` alive for as long as `original` is borrowed, and returns a pointer to it. An equal
/// copy that is already retained is reused.
pub(super) fn retain_copy<C: Any + Send>(
    original: Range<usize>,
    copy: C,
    are_equal: impl Fn(&C, &C) -> bool,
) -> *const C {
    let mut retained = RETAINED.lock();
    // A copy that has a keeper can't be reused, since it may be freed before this borrow ends.
    let is_alike = |it: &&RetainedCopy| it.whole.as_ref() == Some(&original) && it.keeper.is_none();
    let earlier = retained.iter().rev().filter(is_alike);
    if let Some(earlier) = earlier.filter_map(|it| it.copy.downcast_ref()).next()
        && are_equal(earlier, &copy)
    {
        return earlier;
    }
    retain(&mut retained, RangeSet::default(), Some(original), Box::new(copy));
    retained.last().and_then(|it| it.copy.downcast_ref::<C>()).expect("it was just added")
}

/// Makes `keeper` responsible for the retained copies whose originals lie in `addresses`. Returns
/// whether there were any.
pub(super) fn leave_to(keeper: u64, addresses: &Range<usize>) -> bool {
    if RETAINED_COUNT.load(Relaxed) == 0 {
        return false;
    }
    let mut retained = RETAINED.lock();
    let lies_inside = |it: &&mut RetainedCopy| {
        it.exposed.iter().chain(it.whole.clone()).all(|part| encloses(addresses, &part))
    };
    retained.iter_mut().filter(lies_inside).map(|it| it.keeper = Some(keeper)).count() > 0
}

/// # Safety
/// Nothing borrows the copies that were left to this keeper.
pub(super) unsafe fn release_kept(keeper: u64) {
    let mut retained = RETAINED.lock();
    retained.retain(|it| it.keeper != Some(keeper));
    RETAINED_COUNT.store(retained.len(), Relaxed);
}

/// Whether host code may still read a retained copy of some of these addresses.
pub(super) fn is_retained(addresses: &Range<usize>) -> bool {
    RETAINED.lock().iter().any(|it| match &it.whole {
        Some(whole) => !crate::range_set::intersection(whole, addresses).is_empty(),
        None => it.exposed.meets(addresses),
    })
}

/// Frees the retained copies that a `&mut` to `addresses` proves to be unborrowed.
pub(super) fn release_retained(addresses: &Range<usize>) {
    if RETAINED_COUNT.load(Relaxed) == 0 {
        return;
    }
    let mut retained = RETAINED.lock();
    retained.retain_mut(|it| match &it.whole {
        Some(whole) => crate::range_set::intersection(whole, addresses).is_empty(),
        None => {
            it.exposed.remove(addresses.clone());
            !it.exposed.is_empty()
        }
    });
    RETAINED_COUNT.store(retained.len(), Relaxed);
}
