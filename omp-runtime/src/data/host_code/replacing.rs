//! Host code's calls of `fill` and `copy_from_slice`, which need none of the old values.

use super::elements::SliceLike;
use super::{Container, Lender, Whole, WholeMut};
use crate::data::part::HostPart;
use crate::data::{activity, coherence};
use crate::iteration_space::OfSlices;
use std::ops::Range;
use std::thread;

/// Records that the host has replaced these addresses, once the call has returned. A call that
/// panics has written nothing, so the device's results stay.
pub struct Replacing {
    addresses: Option<Range<usize>>,
    /// Whether the call is made by a destructor during a panic.
    was_panicking: bool,
}

impl Replacing {
    pub(super) const NOTHING: Self = Self { addresses: None, was_panicking: false };
}

impl Drop for Replacing {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(addresses) = &self.addresses
            && thread::panicking() == self.was_panicking
        {
            coherence::note_write(addresses, None);
        }
    }
}

impl<'a, P: SliceLike + ?Sized> WholeMut<'a, P> {
    /// Begins the call. `is_of_slices` is false for a user's method of the same name, which may
    /// read the elements or leave some.
    #[inline(always)]
    #[track_caller]
    pub fn replacing(self, is_of_slices: bool, lender: &Lender) -> Replacing {
        let Some(elements) = self.0.elements_mut().filter(|_| !activity::is_idle()) else {
            return Replacing::NOTHING;
        };
        if !is_of_slices {
            lender.lent(elements);
        }
        let addresses = is_of_slices.then(|| HostPart::of(elements).addresses);
        Replacing { addresses, was_panicking: thread::panicking() }
    }
}

impl<'a, P: SliceLike + ?Sized> Whole<'a, P> {
    /// The array itself. Generated code calls the method on it in dead code, to learn whether rustc
    /// resolves it to the slice's method or to a user's.
    pub fn sequence(self) -> &'a P {
        self.0
    }
}

impl Container<OfSlices> {
    #[inline(always)]
    pub fn found_slice_method(self) -> bool {
        true
    }
}
