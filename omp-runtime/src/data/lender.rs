//! Tracks loans: the `&mut` references into present arrays that host code has been given.

use super::entry::PresentEntry;
use super::host_code::opaque;
use super::part::{HostPart, HostPartMut};
use super::{HostSliceMut, activity, coherence, mirror};
use crate::error::{OrPanic, Result};
use crate::observe::Scope;
use crate::range_set::{RangeSet, hull};
use omp_backend::Mutex;
use omp_plan::Footprint;
use std::mem::{self, ManuallyDrop};
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Weak};

/// The ranges of one entry that are lent.
type Loan = (Weak<PresentEntry>, RangeSet);

/// The owner of a set of loans, which last until it takes them back or is dropped. It never ends a
/// loan that another `Lender` made.
#[doc(hidden)]
#[derive(Default)]
pub struct Lender {
    /// Whether this lender belongs to a `Mapped` or a `Resident`.
    is_owners: bool,
    has_loans: AtomicBool,
    /// Whether `loans` has ever been used. Dropping a lender tests only this, so that the optimizer
    /// can remove one that never lends.
    has_lent: AtomicBool,
    loans: ManuallyDrop<Mutex<Vec<Loan>>>,
}

impl Lender {
    #[inline(always)]
    pub const fn new() -> Self {
        Self {
            is_owners: false,
            has_loans: AtomicBool::new(false),
            has_lent: AtomicBool::new(false),
            loans: ManuallyDrop::new(Mutex::new(Vec::new())),
        }
    }

    pub(super) fn of_owner() -> Self {
        let mut lender = Self::new();
        lender.is_owners = true;
        lender
    }

    /// Brings `value` up to date and lends it, for host code that may keep writing through it.
    #[inline(always)]
    #[track_caller]
    pub fn lent<'a, T: ?Sized>(&self, value: &'a mut T) -> &'a mut T {
        if !activity::is_idle() {
            self.lend_to_host_code(&mut HostPartMut::of(value));
        }
        value
    }

    #[inline(never)]
    #[track_caller]
    fn lend_to_host_code(&self, part: &mut HostPartMut<'_>) {
        if !coherence::is_absent(&part.as_shared().addresses) {
            let _scope = Scope::of_call(super::HOST_CODE);
            self.lend(part).or_panic();
            coherence::note_step(part.as_shared(), false);
        }
    }

    /// [`lent`](Self::lent), unless `value` is an array, which a callee may use on a device.
    #[inline(always)]
    #[track_caller]
    pub fn handed<'a, T: ?Sized>(&self, value: &'a mut T) -> &'a mut T {
        if activity::is_idle() || HostPart::of(value).is_array() { value } else { self.lent(value) }
    }

    /// [`handed`](Self::handed), unless `value` is too large to be passed to a kernel by value.
    #[inline(always)]
    #[track_caller]
    pub fn scalar<'a, T: ?Sized>(&self, value: &'a mut T) -> &'a mut T {
        if super::host_code::is_small(value) { self.handed(value) } else { value }
    }

    /// Brings up to date what a host loop reads of an array, and lends what it writes.
    pub(crate) fn lend_to_loop(&self, mut array: HostSliceMut<'_>, used: &Footprint) -> Result<()> {
        let [touched, written] = [&hull(&used.touched, &used.written), &used.written]
            .map(|elements| array.extent().section(elements).addresses());
        if used.overwritten {
            coherence::note_write(&written, None);
        }
        coherence::fetch(&mut array.part().section(&touched))?;
        self.lend(&mut array.part().section(&written))
    }

    #[inline(never)]
    pub(super) fn lend(&self, part: &mut HostPartMut<'_>) -> Result<()> {
        coherence::fetch(part)?;
        let part = part.as_shared();
        for entry in coherence::holders(part) {
            let (weak, mut loans) = (Arc::downgrade(&entry), self.loans.lock());
            loans.retain(|(entry, _)| entry.strong_count() > 0);
            let position = loans.iter().position(|(known, _)| known.ptr_eq(&weak));
            let position = position.unwrap_or_else(|| {
                loans.push((weak, RangeSet::default()));
                loans.len() - 1
            });
            entry.lend(&part.addresses, &mut loans[position].1, self.is_owners);
            self.has_lent.store(true, Release);
            self.has_loans.store(true, Release);
        }
        mirror::release_retained(&part.addresses);
        Ok(())
    }

    /// Has the lender tell `opaque` when it is dropped.
    pub(super) fn expect_release(&self) {
        self.has_lent.store(true, Release);
    }

    #[inline(always)]
    pub fn has_loans(&self) -> bool {
        self.has_loans.load(Acquire)
    }

    #[inline(always)]
    pub(super) fn take_all_back(&self) {
        if self.has_loans() {
            self.take_back(&(0..usize::MAX));
        }
    }

    /// Ends this lender's loans within `addresses`, to which no earlier `&mut` is live.
    #[inline(never)]
    pub(super) fn take_back(&self, addresses: &Range<usize>) {
        let mut loans = self.loans.lock();
        loans.retain_mut(|(entry, lent)| {
            let Some(entry) = entry.upgrade() else { return false };
            lent.within(addresses).iter().for_each(|range| entry.end_loan(range, self.is_owners));
            lent.remove(addresses.clone());
            !lent.is_empty()
        });
        self.has_loans.store(!loans.is_empty(), Release);
    }

    #[cold]
    fn release(&mut self) {
        self.take_all_back();
        opaque::end_call(self);
        drop(mem::take(&mut *self.loans));
    }
}

impl Drop for Lender {
    #[inline(always)]
    fn drop(&mut self) {
        if *self.has_lent.get_mut() {
            self.release();
        }
    }
}
