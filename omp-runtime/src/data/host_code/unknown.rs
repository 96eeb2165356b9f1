//! Host code's calls of unknown methods, which may read or change a receiver that is present.

use super::changed;
use super::elements::SliceLike;
use crate::data::part::HostPart;
use crate::data::{activity, coherence, entry::PresentEntry, shortcut};
use crate::device::Device;
use crate::error::Error;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

/// `a[All]` is `a`, brought up to date. rustc picks `Index` or `IndexMut` to suit the method.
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

/// Probes a receiver whose type the macro can't see, and which it therefore can't wrap or borrow.
pub struct Receiver<T: ?Sized>(pub *const T);

/// A call of an unknown method on a present array, which is checked after it returns.
pub struct UnknownCall {
    entries: Vec<Arc<PresentEntry>>,
    addresses: Range<usize>,
    may_write: bool,
    runtime_calls: u64,
}

impl<P: SliceLike> Receiver<P> {
    /// # Safety
    /// `&raw const` has just been taken of the receiver, which is initialized.
    #[inline(always)]
    pub unsafe fn call(self, may_write: bool) -> Option<Box<UnknownCall>> {
        if activity::is_idle() || !self.0.is_aligned() {
            return None;
        }
        // SAFETY: the pointer is aligned, and our caller has just taken it from an initialized
        // place that it may read. The borrow ends before this function returns.
        UnknownCall::begin(&HostPart::of(unsafe { &*self.0 }.elements()), may_write)
    }
}

pub trait AnyReceiver: Sized {
    /// # Safety
    /// The caller owes nothing. It is `unsafe` only to match [`Receiver::call`].
    #[inline(always)]
    unsafe fn call(self, _may_write: bool) -> Option<Box<UnknownCall>> {
        None
    }
}

impl<T: ?Sized> AnyReceiver for Receiver<T> {}

impl UnknownCall {
    #[inline(never)]
    fn begin(elements: &HostPart<'_>, may_write: bool) -> Option<Box<Self>> {
        let (entries, addresses) = (coherence::holders(elements), elements.addresses.clone());
        let runtime_calls = (!entries.is_empty()).then(|| runtime_calls(&entries))?;
        Some(Box::new(Self { entries, addresses, may_write, runtime_calls }))
    }

    /// If the method never called the runtime, it used the host's copy as it was. That is an error
    /// if the copy is stale, and otherwise may have been a write.
    #[track_caller]
    fn end(&self) {
        if runtime_calls(&self.entries) != self.runtime_calls {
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

/// A counter of this thread's calls into the runtime: launches, uploads and host accesses to
/// present data.
fn runtime_calls(entries: &[Arc<PresentEntry>]) -> u64 {
    let devices = entries.iter().map(|entry| entry.storage.open.device).chain([Device::host()]);
    let stats = devices.map(Device::stats).map(|it| it.launches + it.bytes_to_device);
    shortcut::detours() + stats.sum::<u64>()
}

/// Returns a method's result, or panics if it may have been computed from stale values.
#[inline(always)]
#[track_caller]
pub fn called<T>(call: Option<Box<UnknownCall>>, result: T) -> T {
    if let Some(call) = call {
        call.end();
    }
    result
}
