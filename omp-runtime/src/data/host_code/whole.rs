//! Places that may hold arrays, as a vector does, and need not lie in one.
//!
//! An inherent method applies to the types that are known to hold arrays. For the rest, method
//! lookup goes on to a trait's method of the same name.

use super::elements::Elements;
use super::{Lender, change, changed, current, for_host_code, replaced};
use crate::data::mappable::Contents;
use crate::data::part::{Part, PartMut};
use crate::data::stand_in::StandIn;
use crate::data::{HostSliceMut, Name, activity, coherence, region};
use crate::error::Error;
use crate::range_set::encloses;
use omp_front::Capture;
use std::ops::Deref;

pub struct Whole<'a, T: ?Sized>(pub &'a T);
pub struct WholeMut<'a, T: ?Sized>(pub &'a mut T);

impl<'a, P: Elements + ?Sized> Whole<'a, P> {
    /// The receiver of a method that reads the elements.
    #[inline(always)]
    #[track_caller]
    pub fn elements(self) -> &'a [P::Element] {
        current(self.0.elements())
    }

    /// Refuses a mapped name that code which can't be seen has given other storage.
    #[inline]
    #[track_caller]
    pub fn require_mapped(self, name: &'static str) {
        if !activity::is_idle() && !region::may_be_held(&Part::of(self.0.elements()).addresses) {
            Error::Moved { name: Name::Variable(name) }.raise();
        }
    }

    /// Ends the loans of the elements, which this borrow shows to be over.
    #[inline(always)]
    pub fn take_back(self, lender: &Lender) {
        lender.take_back(&Part::of(self.0.elements()).addresses);
    }
}

impl<P: Elements<Element: Elements> + ?Sized> Whole<'_, P> {
    #[inline]
    #[track_caller]
    pub fn require_current_rows(self) {
        let is_stale = |row: &P::Element| coherence::is_stale(&Part::of(row.elements()));
        if !activity::is_idle() && self.0.elements().iter().any(is_stale) {
            Error::Stale.raise();
        }
    }
}

impl<'a, T: Capture> Whole<'a, T> {
    /// An operand that is only formatted or compared.
    #[inline]
    #[track_caller]
    pub fn operand(self) -> Operand<'a, T> {
        let is_active = !activity::is_idle();
        Operand(self.0, if is_active { for_host_code(|| StandIn::of(self.0, true)) } else { None })
    }

    /// Ends the loans of its arrays, which this borrow shows to be over.
    #[inline(always)]
    pub fn take_all_back(self, lender: &Lender) {
        let arrays = Contents::of(self.0).arrays;
        arrays.iter().for_each(|array| lender.take_back(&array.extent().addresses()));
    }

    /// Whether any of its arrays that a swap would leave in place is mapped.
    #[inline]
    pub fn holds_mapped(self) -> bool {
        let inside = Part::of(self.0).addresses;
        Contents::of(self.0).arrays.iter().any(|array| {
            let addresses = array.extent().addresses();
            !encloses(&inside, &addresses)
                && (region::is_held(&addresses) || !coherence::holders(&array.part()).is_empty())
        })
    }

    /// Refuses stale arrays, for a use that can't be given a copy.
    #[inline]
    #[track_caller]
    pub fn require_current(self) {
        if !activity::is_idle() && Contents::of(self.0).is_stale() {
            Error::Stale.raise();
        }
    }
}

pub struct Operand<'a, T>(&'a T, Option<StandIn<T>>);

impl<T> Deref for Operand<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the original is borrowed beside it.
        self.1.as_ref().map_or(self.0, |stand_in| unsafe { stand_in.get() })
    }
}

pub trait AnyWhole<'a, T: ?Sized>: Sized {
    #[track_caller]
    fn elements(self) -> &'a T;
    fn take_back(self, _: &Lender) {}
    fn take_all_back(self, _: &Lender) {}
    fn require_current_rows(self) {}
    fn require_mapped(self, _name: &'static str) {}
    fn holds_mapped(self) -> bool {
        false
    }
    #[track_caller]
    fn operand(self) -> &'a T;
    #[track_caller]
    fn require_current(self);
}

impl<'a, T: ?Sized> AnyWhole<'a, T> for Whole<'a, T> {
    #[inline(always)]
    fn elements(self) -> &'a T {
        super::scalar(self.0)
    }

    #[inline(always)]
    fn operand(self) -> &'a T {
        current(self.0)
    }

    #[inline(always)]
    fn require_current(self) {
        if !activity::is_idle() && coherence::is_stale(&Part::of(self.0)) {
            Error::Stale.raise();
        }
    }
}

impl<'a, P: Elements + ?Sized> WholeMut<'a, P> {
    /// Lends the elements to code that may keep writing them.
    #[inline(always)]
    #[track_caller]
    pub fn lend(self, lender: &Lender) -> &'a mut P {
        if let Some(elements) = self.0.elements_mut() {
            lender.lent(elements);
        }
        self.0
    }

    /// The same, if all of them are about to be replaced.
    #[inline(always)]
    #[track_caller]
    pub fn lend_to_replace(self, lender: &Lender) {
        if let Some(elements) = self.0.elements_mut() {
            lender.lent(replaced(elements));
        }
    }

    /// For two elements that are about to be swapped. The swap itself checks the positions.
    #[inline(always)]
    #[track_caller]
    pub fn swap(self, one: &usize, other: &usize) {
        if let Some(elements) = self.0.elements_mut() {
            elements.get_mut(*one).map(changed);
            elements.get_mut(*other).map(changed);
        }
    }
}

impl<T> WholeMut<'_, Vec<T>> {
    /// Ends the mapping of a vector whose length or place is about to change.
    #[inline]
    #[track_caller]
    pub fn resize(self) {
        let addresses = Part::of(changed(self.0.as_mut_slice())).addresses;
        if region::is_on(&addresses) {
            region::forget_storage(&addresses);
        }
    }
}

impl<'a, T: Capture> WholeMut<'a, T> {
    /// For a place that is assigned, which frees the arrays that it owns.
    #[inline]
    #[track_caller]
    pub fn assigned(self) -> &'a mut T {
        for_each_own(replaced(self.0), |mut array, is_inline| {
            coherence::note_host_write(array.part().as_shared());
            if !is_inline {
                region::forget_storage(&array.extent().addresses());
            }
        })
    }

    /// For a place that has been assigned, and that may have held nothing before. Its arrays may lie
    /// where freed ones did.
    #[inline]
    pub fn arrived(self) {
        if !activity::is_idle() {
            for_each_own(replaced(self.0), |mut array, _| {
                coherence::note_host_write(array.part().as_shared());
            });
        }
    }

    /// For a place that is swapped. An array behind a pointer stays where it is.
    #[inline]
    #[track_caller]
    pub fn swapped(self) -> &'a mut T {
        if activity::is_idle() {
            return self.0;
        }
        for_each_own(changed(self.0), |mut array, is_inline| {
            if is_inline {
                change(&mut array.part());
            }
        })
    }

    /// For a place whose value is taken out and replaced.
    #[inline]
    #[track_caller]
    pub fn emptied(self) -> &'a mut T {
        for_each_own(changed(self.0), |mut array, is_inline| {
            change(&mut array.part());
            if !is_inline {
                region::forget_storage(&array.extent().addresses());
            }
        })
    }

    /// Lends all the arrays to code that may do anything with them.
    #[inline]
    #[track_caller]
    pub fn lend_all(self, lender: &Lender) -> &'a mut T {
        if !activity::is_idle() {
            for (mut array, _) in Contents::mutable(lender.lent(self.0)) {
                for_host_code(|| lender.lend(&mut array.part()));
            }
            Whole(&*self.0).require_current();
        }
        self.0
    }

    /// Brings all the arrays up to date, for code that reads them through something else.
    #[inline]
    #[track_caller]
    pub fn fetch(self) {
        if !activity::is_idle() {
            for (mut array, _) in Contents::mutable(self.0) {
                for_host_code(|| coherence::fetch(&mut array.part()));
            }
            Whole(&*self.0).require_current();
        }
    }
}

/// Shows `visit` each array that `value` owns, and whether it lies in the value itself.
#[inline]
fn for_each_own<T: Capture>(
    value: &mut T,
    mut visit: impl FnMut(HostSliceMut<'_>, bool),
) -> &mut T {
    let inside = PartMut::of(value).as_shared().addresses.clone();
    for (array, _) in Contents::mutable(value).into_iter().filter(|(_, is_borrowed)| !is_borrowed) {
        let is_inline = encloses(&inside, &array.extent().addresses());
        visit(array, is_inline);
    }
    value
}

pub trait AnyWholeMut<'a, T: ?Sized + 'a>: Sized {
    fn lend(self, _: &Lender) -> &'a mut T;
    fn lend_to_replace(self, _: &Lender) {}
    fn swap<I, J>(self, _: &I, _: &J) {}
    fn resize(self) {}
    fn assigned(self) -> &'a mut T;
    fn arrived(self) {
        self.assigned();
    }
    #[track_caller]
    fn swapped(self) -> &'a mut T;
    #[track_caller]
    fn emptied(self) -> &'a mut T {
        self.swapped()
    }
    #[track_caller]
    fn lend_all(self, lender: &Lender) -> &'a mut T;
    #[track_caller]
    fn fetch(self);
}

impl<'a, T: ?Sized> AnyWholeMut<'a, T> for WholeMut<'a, T> {
    #[inline(always)]
    fn assigned(self) -> &'a mut T {
        replaced(self.0)
    }

    #[inline(always)]
    fn swapped(self) -> &'a mut T {
        changed(self.0)
    }

    #[inline(always)]
    fn lend(self, _: &Lender) -> &'a mut T {
        self.0
    }

    #[inline(always)]
    fn lend_all(self, lender: &Lender) -> &'a mut T {
        lender.lent(self.0)
    }

    #[inline(always)]
    fn fetch(self) {
        for_host_code(|| coherence::fetch(&mut PartMut::of(self.0)));
    }
}
