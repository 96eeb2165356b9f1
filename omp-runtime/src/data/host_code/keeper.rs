//! Frees the mirrors of an array that a region has left with no `&mut` to show that they are unused.

use super::elements::Elements;
use crate::data::part::Part;
use crate::data::{mirror, region};
use crate::range_set::encloses;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

static KEEPERS: AtomicU64 = AtomicU64::new(0);

/// Stands beside a variable, and lasts as long as any borrow through it can.
pub struct Keeper {
    /// Those of the variable, or of what it borrows mutably.
    addresses: Range<usize>,
    /// Zero until it has been left anything.
    number: AtomicU64,
}

impl Keeper {
    #[inline]
    pub fn of<T: ?Sized>(owner: &T) -> Self {
        Self { addresses: Part::of(owner).addresses, number: AtomicU64::new(0) }
    }
}

impl Drop for Keeper {
    #[inline]
    fn drop(&mut self) {
        if *self.number.get_mut() != 0 {
            // SAFETY: whoever began a watch has vouched that the borrows are over by now.
            unsafe { mirror::release_kept(*self.number.get_mut()) };
        }
    }
}

/// Lasts as long as a region. It then leaves an array's mirrors to a keeper, if the name still has it.
pub struct Watch<'k> {
    keeper: &'k Keeper,
    addresses: Range<usize>,
    strays: u64,
}

impl Drop for Watch<'_> {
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

/// An array that a region maps, whole or in part.
pub struct Owner<'a, T: ?Sized>(pub &'a T);

/// An array that is borrowed only through what holds it.
pub trait Exclusive: Elements {}

impl<T> Exclusive for [T] {}
impl<T, const N: usize> Exclusive for [T; N] {}
impl<T> Exclusive for Vec<T> {}
impl<T> Exclusive for Box<[T]> {}

impl<P: Exclusive + ?Sized> Owner<'_, P> {
    /// # Safety
    /// No borrow through the keeper's variable outlives it.
    pub unsafe fn watch(self, keeper: &Keeper) -> Option<Watch<'_>> {
        // A field that lies behind a pointer may be borrowed for longer.
        let is_inside = encloses(&keeper.addresses, &Part::of(self.0).addresses);
        let addresses = Part::of(self.0.elements()).addresses;
        is_inside.then(|| Watch { keeper, addresses, strays: region::strays() })
    }
}

pub trait AnyOwner: Sized {
    /// # Safety
    /// It must match the inherent method.
    #[inline(always)]
    unsafe fn watch(self, _: &Keeper) {}
}

impl<T: ?Sized> AnyOwner for Owner<'_, T> {}
