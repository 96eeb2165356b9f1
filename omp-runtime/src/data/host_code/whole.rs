//! Host code's uses of a whole place that may own arrays elsewhere in memory, as a vector does.
//!
//! An inherent method applies to the types that are known to hold arrays. For the rest, method
//! lookup goes on to a trait's method of the same name.

use super::elements::SliceLike;
use super::replacing::Replacing;
use super::resized;
use super::serving::{with_referents, without_storage};
use super::{
    Lender, Wrapper, change, changed, for_host_code, inspected, inspected_pointee, lent_inside,
    replaced, require_current,
};
use crate::data::mappable::ValueContents;
use crate::data::part::{HostPart, HostPartMut};
use crate::data::restaged::RestagedValue;
use crate::data::{ArrayName, HostSliceMut, activity, coherence, region, type_names};
use crate::error::Error;
use crate::range_set::encloses;
use omp_front::Capture;
use std::ops::Deref;

/// Probes a place that is read as a whole.
pub struct Whole<'a, T: ?Sized>(pub &'a T);
/// Probes a place that is written, swapped or borrowed mutably as a whole.
pub struct WholeMut<'a, T: ?Sized>(pub &'a mut T);

impl<'a, P: SliceLike + ?Sized> Whole<'a, P> {
    /// The current elements, as the receiver of a method that reads them.
    #[inline(always)]
    #[track_caller]
    pub fn elements(self) -> &'a [P::Element] {
        with_referents(self.0.elements())
    }

    /// Panics if code that the macro can't see has given a mapped variable other storage.
    #[inline]
    #[track_caller]
    pub fn require_mapped(self, name: &'static str) {
        if !activity::is_idle() && !region::may_be_held(&HostPart::of(self.0.elements()).addresses)
 // Nested data has no mapping of its own.
 && type_names::has_been_present::<P::Element>()
        {
            Error::Moved { name: ArrayName::Variable(name) }.raise();
        }
    }

    /// Ends the loans of the elements, which this borrow shows to be over.
    #[inline(always)]
    pub fn take_back(self, lender: &Lender) {
        lender.take_back(&HostPart::of(self.0.elements()).addresses);
    }
}

impl<P: SliceLike + ?Sized> Whole<'_, P> {
    /// Panics if a row of an array of arrays is stale, for a use that can't be given a copy.
    #[inline]
    #[track_caller]
    pub fn require_current_rows(self) {
        if type_names::may_point::<P::Element>() {
            require_current(self.0.elements());
        }
    }
}

impl<P: SliceLike + ?Sized> WholeMut<'_, P> {
    /// Lends each row of an array of arrays.
    #[inline]
    #[track_caller]
    pub fn lend_rows(self, lender: &Lender) {
        self.0.elements_mut().map(|rows| lent_inside(rows, lender));
    }
}

impl<'a, T: Capture> Whole<'a, T> {
    #[inline(always)]
    pub fn has_device_type(self) -> bool {
        true
    }

    /// The current value, for an operand that is only formatted or compared.
    #[inline]
    #[track_caller]
    pub fn operand(self) -> CurrentOperand<'a, T> {
        let is_active = !activity::is_idle();
        CurrentOperand(
            self.0,
            if is_active { for_host_code(|| RestagedValue::of(self.0, true)) } else { None },
        )
    }

    /// [`operand`](Self::operand), for a variable or what it points at. A number is current there.
    #[inline(always)]
    #[track_caller]
    pub fn variable(self) -> CurrentOperand<'a, T> {
        if type_names::is_number::<T>() { CurrentOperand(self.0, None) } else { self.operand() }
    }

    /// Ends the loans of its arrays, which this borrow shows to be over.
    #[inline(always)]
    pub fn take_all_back(self, lender: &Lender) {
        let arrays = ValueContents::of(self.0).arrays;
        arrays.iter().for_each(|array| lender.take_back(&array.extent().addresses()));
    }

    /// Whether the value points to a mapped array. Inline arrays don't count, since a swap moves
    /// them.
    #[inline]
    pub fn holds_mapped(self) -> bool {
        let inside = HostPart::of(self.0).addresses;
        ValueContents::of(self.0).arrays.iter().any(|array| {
            let addresses = array.extent().addresses();
            !encloses(&inside, &addresses)
                && (region::is_held(&addresses) || !coherence::holders(&array.part()).is_empty())
        })
    }

    /// Panics if any of the value's arrays is stale, for a use that can't be redirected to a copy.
    #[inline]
    #[track_caller]
    pub fn require_current(self) {
        if !activity::is_idle() && ValueContents::of(self.0).is_stale() {
            Error::Stale.raise();
        }
    }
}

pub struct CurrentOperand<'a, T>(&'a T, Option<RestagedValue<T>>);

impl<T> Deref for CurrentOperand<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: `self.0` keeps the original borrowed for as long as the restaged copy exists.
        self.1.as_ref().map_or(self.0, |restaged| unsafe { restaged.get() })
    }
}

pub trait AnyWhole<'a, T: ?Sized>: Sized {
    #[track_caller]
    fn elements(self) -> &'a T;
    fn take_back(self, _: &Lender) {}
    fn take_all_back(self, _: &Lender) {}
    fn require_current_rows(self) {}
    fn has_device_type(self) -> bool {
        false
    }
    fn sequence(self) -> &'static [()] {
        &[]
    }
    fn require_mapped(self, _name: &'static str) {}
    fn holds_mapped(self) -> bool {
        false
    }
    #[track_caller]
    fn operand(self) -> &'a T;
    #[track_caller]
    fn variable(self) -> &'a T;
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
        inspected(self.0)
    }

    #[inline(always)]
    fn variable(self) -> &'a T {
        inspected_pointee(self.0)
    }

    #[inline(always)]
    fn require_current(self) {
        if !activity::is_idle() && coherence::is_stale(&HostPart::of(self.0)) {
            Error::Stale.raise();
        }
    }
}

impl<'a, P: SliceLike + ?Sized> WholeMut<'a, P> {
    /// Lends the elements to code that may keep writing them.
    #[inline(always)]
    #[track_caller]
    pub fn lend(self, lender: &Lender) -> &'a mut P {
        if let Some(elements) = self.0.elements_mut() {
            lender.lent(elements);
        }
        self.0
    }

    /// An empty `Wrapper`, since an array is no user's type that dereferences to one.
    #[inline(always)]
    pub fn wrapper(self) -> Wrapper<()> {
        Wrapper(())
    }

    /// Prepares two elements for a swap. Indices out of bounds are left for the swap to report.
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
    /// Fetches a vector that is about to be resized, and ends its regions' mappings. A `Resident`'s
    /// ends only if the vector `may_grow`.
    #[inline]
    #[track_caller]
    pub fn resize(self, may_grow: bool) {
        let addresses = HostPart::of(changed(self.0.as_mut_slice())).addresses;
        if (may_grow && !activity::is_idle()) || region::is_on(&addresses) {
            region::forget_storage(&addresses);
        }
    }
}

impl<'a, T: Capture> WholeMut<'a, T> {
    /// Prepares a place for assignment, which frees the arrays that it owns and so ends their
    /// mappings.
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

    /// Records a host write after an assignment to a place that may have been uninitialized. The
    /// new arrays may reuse the addresses of freed ones that are still present.
    #[inline]
    pub fn arrived(self) {
        if !activity::is_idle() {
            for_each_own(replaced(self.0), |mut array, _| {
                coherence::note_host_write(array.part().as_shared());
            });
        }
    }

    /// Prepares a place for a swap. An array behind a pointer doesn't move, and so is not fetched.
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

    /// Prepares a place whose value is taken out and replaced: fetches its arrays, and ends their
    /// mappings.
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
            for (mut array, _) in ValueContents::mutable(lender.lent(self.0)) {
                for_host_code(|| lender.lend(&mut array.part()));
            }
            Whole(&*self.0).require_current();
        }
        self.0
    }

    /// Brings all the arrays up to date in place, for code that reads them through another
    /// reference.
    #[inline]
    #[track_caller]
    pub fn fetch(self) {
        if !activity::is_idle() {
            for (mut array, _) in ValueContents::mutable(self.0) {
                for_host_code(|| coherence::fetch(&mut array.part()));
            }
            Whole(&*self.0).require_current();
        }
    }
}

/// Calls `visit` with each array that `value` owns, and whether the array is stored inline.
#[inline]
fn for_each_own<T: Capture>(
    value: &mut T,
    mut visit: impl FnMut(HostSliceMut<'_>, bool),
) -> &mut T {
    let inside = HostPartMut::of(value).as_shared().addresses.clone();
    for (array, _) in
        ValueContents::mutable(value).into_iter().filter(|(_, is_borrowed)| !is_borrowed)
    {
        let is_inline = encloses(&inside, &array.extent().addresses());
        visit(array, is_inline);
    }
    value
}

pub trait AnyWholeMut<'a, T: ?Sized + 'a>: Sized {
    fn lend(self, _: &Lender) -> &'a mut T;
    fn wrapper(self) -> Wrapper<&'a mut T>;
    fn replacing(self, _is_of_slices: bool, _: &Lender) -> Replacing {
        Replacing::NOTHING
    }
    fn swap<I, J>(self, _: &I, _: &J) {}
    fn lend_rows(self, _: &Lender) {}
    #[track_caller]
    fn resize(self, _may_grow: bool);
    #[track_caller]
    fn assigned(self) -> &'a mut T;
    fn arrived(self);
    #[track_caller]
    fn swapped(self) -> &'a mut T;
    #[track_caller]
    fn emptied(self) -> &'a mut T;
    #[track_caller]
    fn lend_all(self, lender: &Lender) -> &'a mut T;
    #[track_caller]
    fn fetch(self);
}

impl<'a, T: ?Sized> AnyWholeMut<'a, T> for WholeMut<'a, T> {
    #[inline(always)]
    fn assigned(self) -> &'a mut T {
        without_storage(replaced(self.0))
    }

    #[inline(always)]
    fn arrived(self) {
        replaced(self.0);
    }

    #[inline(always)]
    fn resize(self, _: bool) {
        resized(self.0);
    }

    #[inline(always)]
    fn emptied(self) -> &'a mut T {
        without_storage(changed(self.0))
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
    fn wrapper(self) -> Wrapper<&'a mut T> {
        Wrapper(self.0)
    }

    #[inline(always)]
    fn lend_all(self, lender: &Lender) -> &'a mut T {
        lent_inside(lender.lent(self.0), lender)
    }

    #[inline(always)]
    fn fetch(self) {
        for_host_code(|| coherence::fetch(&mut HostPartMut::of(self.0)));
    }
}
