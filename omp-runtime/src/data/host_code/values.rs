//! Values that leave a place, and that the macro can't follow any further.

use super::{Lender, current, for_host_code, scalar};
use crate::data::mappable::Contents;
use crate::data::part::{Part, PartMut};
use crate::data::{activity, coherence, region, stand_in};
use crate::range_set::encloses;
use omp_front::Capture;
use std::ptr;

/// A value that has been moved or copied, and the address that it had.
pub struct Taken<T>(usize, T);

impl<T> Taken<T> {
    #[inline(always)]
    pub fn new(origin: usize, value: T) -> Self {
        Self(origin, value)
    }
}

impl Taken<()> {
    #[inline(always)]
    pub fn address<T: ?Sized>(place: &T) -> usize {
        ptr::from_ref(place).addr()
    }
}

impl<T: Capture> Taken<T> {
    /// Brings up to date what was copied, and lends what it points to.
    #[inline]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> T {
        let Self(origin, mut value) = self;
        let inside = Part::of(&value).addresses;
        for (mut array, is_borrowed) in Contents::mutable(&mut value) {
            let addresses = array.extent().addresses();
            if !encloses(&inside, &addresses) {
                for_host_code(|| lender.lend(&mut array.part()));
                if !is_borrowed {
                    region::allow_replacing(&addresses);
                }
            }
        }
        if !activity::is_idle() {
            let mut copies: Vec<_> = Contents::of(&value).parts().map(|it| it.extent()).collect();
            copies.retain(|copy| encloses(&inside, &copy.addresses()));
            for mut extent in copies {
                let offset = extent.address - inside.start;
                extent.address = origin + offset;
                let start = (&raw mut value).cast::<u8>().wrapping_add(offset);
                // SAFETY: these bytes of `value`, which is ours, are a copy of that array.
                let mut copy = unsafe { PartMut::of_copy(extent, start) };
                for_host_code(|| coherence::copy_results(&mut copy, None));
            }
        }
        value
    }
}

pub trait AnyTaken<T> {
    #[track_caller]
    fn get(self, lender: &Lender) -> T;
}

impl<T> AnyTaken<T> for Taken<T> {
    #[inline(always)]
    fn get(self, _: &Lender) -> T {
        self.1
    }
}

/// A value that is pointed at current values, if it is a shared reference.
pub struct Escaping<T>(pub T);

impl<'a, T> Escaping<&'a [T]> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self) -> &'a [T] {
        current(self.0)
    }
}

impl<'a, T: Capture> Escaping<&'a T> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self) -> &'a T {
        if activity::is_idle() { self.0 } else { for_host_code(|| stand_in::lasting(self.0)) }
    }
}

pub trait AnyEscaping<T> {
    fn get(self) -> T;
}

impl<T> AnyEscaping<T> for Escaping<T> {
    #[inline(always)]
    fn get(self) -> T {
        self.0
    }
}

/// What `get`, `first_mut` and the like give.
pub struct Item<T>(pub T);

impl<'a, T: ?Sized> Item<Option<&'a T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, _: &Lender) -> Option<&'a T> {
        Some(current(self.0?))
    }
}

impl<'a, T: ?Sized> Item<Option<&'a mut T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> Option<&'a mut T> {
        Some(lender.lent(self.0?))
    }
}

pub trait AnyItem<T> {
    fn get(self, lender: &Lender) -> T;
}

impl<T> AnyItem<T> for Item<T> {
    #[inline(always)]
    fn get(self, _: &Lender) -> T {
        self.0
    }
}

/// A place that a loop captures and only reads. A reference in it is replaced by one in a `slot`.
pub struct Captured<'a, T: ?Sized>(pub &'a T);

impl<'a, 'r, T: ?Sized> Captured<'a, &'r T> {
    #[inline(always)]
    #[track_caller]
    pub fn scalar(self, slot: &'a mut Option<&'r T>) -> &'a &'r T {
        slot.insert(scalar(*self.0))
    }
}

pub trait AnyCaptured<'a, T: ?Sized> {
    #[track_caller]
    fn scalar(self, slot: &mut Option<()>) -> &'a T;
}

impl<'a, T: ?Sized> AnyCaptured<'a, T> for Captured<'a, T> {
    #[inline(always)]
    fn scalar(self, _: &mut Option<()>) -> &'a T {
        scalar(self.0)
    }
}
