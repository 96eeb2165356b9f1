//! Frees an array's mirrors when its variable goes out of scope, in case no `&mut` after the region
//! ever proves that they are unused.

use super::elements::SliceLike;
use crate::data::part::HostPart;
use crate::data::{mirror, region};
use crate::range_set::encloses;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

static KEEPERS: AtomicU64 = AtomicU64::new(0);

/// A guard that is declared beside a variable, and outlives every borrow through that variable.
pub struct Keeper {
    /// The addresses of the variable, or of what it borrows mutably.
    addresses: Range<usize>,
    /// The keeper's unique number, or zero until it has been given a mirror.
    number: AtomicU64,
}

impl Keeper {
    #[inline]
    pub fn of<T: ?Sized>(owner: &T) -> Self {
        Self { addresses: HostPart::of(owner).addresses, number: AtomicU64::new(0) }
    }
}

impl Drop for Keeper {
    #[inline]
    fn drop(&mut self) {
        if *self.number.get_mut() != 0 {
            // SAFETY: only `Owner::watch` gives mirrors to a keeper, and its caller guarantees that
            // no borrow of them outlives the keeper.
            unsafe { mirror::release_kept(*self.number.get_mut()) };
        }
    }
}

/// A guard that lives as long as a region. It then hands an array's mirrors to a keeper, provided
/// that the variable still has the same storage.
pub struct RegionWatch<'k> {
    keeper: &'k Keeper,
    addresses: Range<usize>,
    strays: u64,
}

impl Drop for RegionWatch<'_> {
    fn drop(&mut self) {
        if region::strays() != self.strays {
            return;
        }
        let number = match self.keeper.number.load(Relaxed) {
            0 => KEEPERS.fetch_add(1, Relaxed) + 1,
            known => known,
        };
        if mirror::leave_to(number, &self.addresses) {
            self.keeper.number.store(number, Relaxed);
        }
    }
}

/// Probes an array that a region maps, whole or in part.
pub struct Owner<'a, T: ?Sized>(pub &'a T);

/// An array type with no shared ownership, so that every borrow of it goes through its variable.
pub trait Exclusive: SliceLike {}

impl<T> Exclusive for [T] {}
impl<T, const N: usize> Exclusive for [T; N] {}
impl<T> Exclusive for Vec<T> {}
impl<T> Exclusive for Box<[T]> {}

impl<P: Exclusive + ?Sized> Owner<'_, P> {
    /// # Safety
    /// No borrow through the keeper's variable outlives the keeper.
    pub unsafe fn watch(self, keeper: &Keeper) -> Option<RegionWatch<'_>> {
        // A field that lies behind a pointer may be borrowed for longer.
        let is_inside = encloses(&keeper.addresses, &HostPart::of(self.0).addresses);
        let addresses = HostPart::of(self.0.elements()).addresses;
        is_inside.then(|| RegionWatch { keeper, addresses, strays: region::strays() })
    }
}

pub trait AnyOwner: Sized {
    /// # Safety
    /// The caller owes nothing. It is `unsafe` only to match [`Owner::watch`].
    #[inline(always)]
    unsafe fn watch(self, _: &Keeper) {}
}

impl<T: ?Sized> AnyOwner for Owner<'_, T> {}
