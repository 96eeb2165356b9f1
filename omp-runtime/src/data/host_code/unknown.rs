//! The receivers of methods that the macro doesn't know.

use super::changed;
use super::elements::Elements;
use crate::data::part::Part;
use crate::data::{activity, coherence, entry::Entry, shortcut};
use crate::device::Device;
use crate::error::Error;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

/// `a[All]` is `a`, up to date. rustc decides whether the method reads or changes it.
pub struct All;

macro_rules! sequences {
    ($($ty:ty)*) => {$(
        impl<T> Index<All> for $ty {
            type Output = Self;

            #[inline(always)]
            #[track_caller]
            fn index(&self, _: All) -> &Self {
                self.current()
            }
        }

        impl<T> IndexMut<All> for $ty {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, _: All) -> &mut Self {
                changed(&mut self[..]);
                self
            }
        }
    )*};
}

sequences!([T] Vec<T>);

/// A receiver whose type is not evident, so that it can't be borrowed in the method's stead.
pub struct Receiver<T: ?Sized>(pub *const T);

/// A call of such a method on a present array.
pub struct Call {
    entries: Vec<Arc<Entry>>,
    addresses: Range<usize>,
    may_write: bool,
    services: u64,
}

impl<P: Elements> Receiver<P> {
    /// # Safety
    /// `&raw const` has just been taken of the receiver, which is initialized.
    #[inline(always)]
    pub unsafe fn call(self, may_write: bool) -> Option<Box<Call>> {
        if activity::is_idle() || !self.0.is_aligned() {
            return None;
        }
        // SAFETY: the caller may borrow it.
        Call::begin(&Part::of(unsafe { &*self.0 }.elements()), may_write)
    }
}

pub trait AnyReceiver: Sized {
    /// # Safety
    /// It must match the inherent method.
    #[inline(always)]
    unsafe fn call(self, _may_write: bool) -> Option<Box<Call>> {
        None
    }
}

impl<T: ?Sized> AnyReceiver for Receiver<T> {}

impl Call {
    #[inline(never)]
    fn begin(elements: &Part<'_>, may_write: bool) -> Option<Box<Self>> {
        let (entries, addresses) = (coherence::holders(elements), elements.addresses.clone());
        let services = (!entries.is_empty()).then(|| services(&entries))?;
        Some(Box::new(Self { entries, addresses, may_write, services }))
    }

    /// A method that has asked nothing of the runtime has used the host's copy as it was.
    #[track_caller]
    fn end(&self) {
        if services(&self.entries) != self.services {
            return;
        }
        if self.entries.iter().any(|entry| entry.has_results_in(&self.addresses)) {
            Error::Stale.raise();
        }
        if self.may_write {
            self.entries.iter().for_each(|entry| entry.note_update(&self.addresses));
        }
    }
}

/// Grows with each launch and copy of this thread, and with its host code's uses of present data.
fn services(entries: &[Arc<Entry>]) -> u64 {
    let devices = entries.iter().map(|entry| entry.storage.open.device).chain([Device::host()]);
    let stats = devices.map(Device::stats).map(|it| it.launches + it.bytes_to_device);
    shortcut::detours() + stats.sum::<u64>()
}

/// Gives the result of a method, unless that can have been computed from stale values.
#[inline(always)]
#[track_caller]
pub fn called<T>(call: Option<Box<Call>>, result: T) -> T {
    if let Some(call) = call {
        call.end();
    }
    result
}
