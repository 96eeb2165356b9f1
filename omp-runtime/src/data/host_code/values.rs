//! Values that are moved, copied or borrowed out of a place. The macro can't follow them further,
//! so they are brought up to date as they leave.

use super::elements::{SliceLike, kept};
use super::{Lender, current, for_host_code, inspected, iterable, readable, served};
use crate::data::mappable::ValueContents;
use crate::data::part::{HostPart, HostPartMut};
use crate::data::{activity, coherence, region, restaged};
use crate::range_set::encloses;
use omp_front::Capture;
use std::{ptr, slice};

/// Probes a value that has been moved or copied, together with its former address.
pub struct Taken<T>(usize, T);

impl<T> Taken<T> {
    #[inline(always)]
    pub fn new(origin: usize, value: T) -> Self {
        Self(origin, value)
    }
}

impl<T: Capture> Taken<T> {
    /// Brings the value's inline data up to date, and lends the arrays that it points to.
    #[inline]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> T {
        self.take(lender, true)
    }

    /// Like `get`, for a call's argument. Borrowed arrays are passed on as they are, since the
    /// callee may use them on a device.
    #[inline]
    #[track_caller]
    pub fn handed(self, lender: &Lender) -> T {
        self.take(lender, false)
    }

    #[inline]
    #[track_caller]
    fn take(self, lender: &Lender, lends_borrows: bool) -> T {
        let Self(origin, mut value) = self;
        if activity::is_idle() && region::holds_nothing() {
            return value;
        }
        let inside = HostPart::of(&value).addresses;
        for (mut array, is_borrowed) in ValueContents::mutable(&mut value) {
            let addresses = array.extent().addresses();
            if !encloses(&inside, &addresses) && (lends_borrows || !is_borrowed) {
                for_host_code(|| lender.lend(&mut array.part()));
                if !is_borrowed {
                    region::allow_replacing(&addresses);
                }
            }
        }
        if !activity::is_idle() {
            let mut copies: Vec<_> =
                ValueContents::of(&value).parts().map(|it| it.extent()).collect();
            copies.retain(|copy| encloses(&inside, &copy.addresses()));
            for mut extent in copies {
                let offset = extent.address - inside.start;
                extent.address = origin + offset;
                let start = (&raw mut value).cast::<u8>().wrapping_add(offset);
                // SAFETY: `start` points into `value`, which this function owns, at a copy of the
                // array that `extent` describes.
                let mut copy = unsafe { HostPartMut::of_copy(extent, start) };
                for_host_code(|| coherence::copy_results(&mut copy, None));
            }
        }
        value
    }
}

pub trait AnyTaken<T>: Sized {
    fn get(self, lender: &Lender) -> T;

    #[inline(always)]
    fn handed(self, lender: &Lender) -> T {
        self.get(lender)
    }
}

impl<T> AnyTaken<T> for Taken<T> {
    #[inline(always)]
    fn get(self, _: &Lender) -> T {
        self.1
    }
}

/// Probes a value that escapes the macro's view. A shared reference is redirected to current
/// values.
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
        if activity::is_idle() { self.0 } else { for_host_code(|| restaged::lasting(self.0)) }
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

/// Probes the result of `get`, `first_mut` and the like, or of a callee that was passed an array.
pub struct Item<T>(pub T);

impl<'a, T> Item<&'a [T]> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, _: &Lender) -> &'a [T] {
        current(self.0)
    }
}

impl<'a, T> Item<&'a Vec<T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, _: &Lender) -> &'a Vec<T> {
        self.0.current()
    }
}

impl<'a, T> Item<&'a mut [T]> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> &'a mut [T] {
        lender.lent(self.0)
    }
}

impl<'a, T> Item<&'a mut Vec<T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> &'a mut Vec<T> {
        lender.lent(self.0.as_mut_slice());
        self.0
    }
}

impl<'a, T: ?Sized> Item<Option<&'a T>> {
    #[inline(always)]
    #[track_caller]
    pub fn picked(self, _: &Lender) -> Option<&'a T> {
        Some(current(self.0?))
    }
}

impl<'a, T: ?Sized> Item<Option<&'a mut T>> {
    #[inline(always)]
    #[track_caller]
    pub fn picked(self, lender: &Lender) -> Option<&'a mut T> {
        Some(lender.lent(self.0?))
    }
}

impl<'a, T> Item<slice::Iter<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> slice::Iter<'a, T> {
        Items(self.0).on_host(lender)
    }
}

impl<'a, T> Item<slice::IterMut<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn get(self, lender: &Lender) -> slice::IterMut<'a, T> {
        Items(self.0).on_host(lender)
    }
}

impl<T, E> Item<Result<T, E>> {
    #[inline(always)]
    #[track_caller]
    pub fn opened(self, lender: &Lender) -> Result<T, E> {
        Ok(served(self.0?, lender))
    }

    #[inline(always)]
    #[track_caller]
    pub fn printed(self, lender: &Lender) -> Result<T, E> {
        self.opened(lender).map(readable).map_err(|error| readable(served(error, lender)))
    }
}

impl<A, B> Item<(A, B)> {
    #[inline(always)]
    #[track_caller]
    pub fn opened(self, lender: &Lender) -> (A, B) {
        (served(self.0.0, lender), served(self.0.1, lender))
    }

    #[inline(always)]
    #[track_caller]
    pub fn printed(self, lender: &Lender) -> (A, B) {
        let (first, second) = self.opened(lender);
        (readable(first), readable(second))
    }
}

pub trait AnyItem<T>: Sized {
    #[track_caller]
    fn get(self, lender: &Lender) -> T;

    #[track_caller]
    fn opened(self, lender: &Lender) -> T;

    #[inline(always)]
    #[track_caller]
    fn printed(self, lender: &Lender) -> T {
        readable(self.opened(lender))
    }

    #[inline(always)]
    #[track_caller]
    fn picked(self, lender: &Lender) -> T {
        self.get(lender)
    }
}

impl<T> AnyItem<T> for Item<T> {
    #[inline(always)]
    fn get(self, lender: &Lender) -> T {
        iterable(self.0, lender)
    }

    #[inline(always)]
    fn opened(self, lender: &Lender) -> T {
        served(self.0, lender)
    }
}

/// Probes a place that a loop of a `#[parallel]` function only reads. If it holds a reference, a
/// reference to the current values is stored in `slot` and used instead.
pub struct Captured<'a, T: ?Sized>(pub &'a T);

impl<'a, 'r, T: ?Sized> Captured<'a, &'r T> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(self, slot: &'a mut Option<&'r T>) -> &'a &'r T {
        slot.insert(inspected(*self.0))
    }
}

impl<'a, 'r, T: ?Sized> Captured<'a, &'r mut T> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(self, slot: &'a mut Option<&'a T>) -> &'a &'r mut T {
        let shared: &'a &'a T = slot.insert(inspected(&**self.0));
        // SAFETY: `&T` and `&mut T` have the same layout. Behind a `&`, a `&mut T` allows only what
        // a `&T` does, and only for `'a`.
        unsafe { &*ptr::from_ref(shared).cast() }
    }
}

impl<'a, 'r, T: ?Sized> Captured<'a, Option<&'r T>> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(self, slot: &'a mut Option<Option<&'r T>>) -> &'a Option<&'r T> {
        slot.insert(self.0.map(inspected))
    }
}

pub trait AnyCaptured<'a, T: ?Sized> {
    #[track_caller]
    fn on_host(self, slot: &mut Option<()>) -> &'a T;
}

impl<'a, T: ?Sized> AnyCaptured<'a, T> for Captured<'a, T> {
    #[inline(always)]
    fn on_host(self, _: &mut Option<()>) -> &'a T {
        inspected(self.0)
    }
}

/// Probes a variable that holds a `&`, together with a local that refers to its current values.
pub struct Rebound<'v, 'l, T>(pub &'v T, pub &'l T);

/// A loop may keep borrows of an array's elements beyond the local's scope, so the reference is
/// stored for as long as the array is borrowed.
impl<'v, 'r, P: SliceLike + ?Sized> Rebound<'v, '_, &'r P> {
    #[inline(always)]
    pub fn get(self) -> &'v &'r P {
        if ptr::addr_eq(*self.0, *self.1) { self.0 } else { kept(P::elements(self.0), *self.1) }
    }
}

pub trait AnyRebound<'l, T> {
    fn get(self) -> &'l T;
}

impl<'l, T> AnyRebound<'l, T> for Rebound<'_, 'l, T> {
    #[inline(always)]
    fn get(self) -> &'l T {
        self.1
    }
}

/// Probes the iterator of a loop in a `#[parallel]` function, whose type only rustc knows.
pub struct Items<I>(pub I);

impl<'a, T> Items<slice::Iter<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(self, _: &Lender) -> slice::Iter<'a, T> {
        current(self.0.as_slice()).iter()
    }
}

impl<'a, T> Items<slice::IterMut<'a, T>> {
    #[inline(always)]
    #[track_caller]
    pub fn on_host(self, lender: &Lender) -> slice::IterMut<'a, T> {
        lender.lent(self.0.into_slice()).iter_mut()
    }
}

macro_rules! pieces {
    ($($iterator:ident)*) => {$(
        impl<'a, T> Items<slice::$iterator<'a, T>> {
            #[track_caller]
            pub fn on_host(self, _: &Lender) -> std::vec::IntoIter<&'a [T]> {
                Vec::from_iter(self.0.map(current)).into_iter()
            }
        }
    )*};
}

pieces!(Chunks ChunksExact RChunks Windows);

pub trait AnyItems<I> {
    fn on_host(self, lender: &Lender) -> I;
}

impl<I> AnyItems<I> for Items<I> {
    #[inline(always)]
    fn on_host(self, _: &Lender) -> I {
        self.0
    }
}
