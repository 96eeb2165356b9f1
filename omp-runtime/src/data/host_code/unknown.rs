//! Host code's calls of unknown methods and macros, which may read or change a present array.

use super::changed;
use super::elements::SliceLike;
use crate::data::part::HostPart;
use crate::data::{activity, coherence, entry::PresentEntry, shortcut};
use crate::device::Device;
use crate::error::Error;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;
use std::thread;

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

/// A `&mut` to an array. Method lookup tries this before [`Reborrow`](super::Reborrow), so
/// generated code can call it on a receiver that may not be mutable.
pub trait MutableArray {
    #[track_caller]
    fn __omp_changed(self);
}

impl<P: SliceLike + ?Sized> MutableArray for &mut P {
    #[inline(always)]
    fn __omp_changed(self) {
        self.elements_mut().map(changed);
    }
}

/// Probes a receiver whose type the macro can't see, and which it therefore can't wrap or borrow.
pub struct Receiver<T: ?Sized>(pub *const T);

/// A call of an unknown method on a present array, which is checked after it returns.
pub struct UnknownCall {
    entries: Vec<Arc<PresentEntry>>,
    addresses: Range<usize>,
    may_write: bool,
    /// `None` for a method of std, which never calls the runtime, though its arguments may.
    runtime_calls: Option<u64>,
    /// Whether host accesses to present data count as runtime calls.
    counts_accesses: bool,
}

impl<T: ?Sized> Receiver<T> {
    /// Begins a call on the `elements` of the receiver, unless nothing is present.
    ///
    /// # Safety
    /// `&raw const` has just been taken of the receiver, which is initialized. `is_aligned` says
    /// whether it is aligned.
    #[inline(always)]
    unsafe fn begin<E: ?Sized>(
        self,
        is_aligned: bool,
        elements: impl FnOnce(&T) -> &E,
        may_write: bool,
    ) -> Option<Box<UnknownCall>> {
        if activity::is_idle() || !is_aligned {
            return None;
        }
        // SAFETY: the pointer is aligned, and our caller has just taken it from an initialized
        // place that it may read. The borrow ends before this function returns.
        UnknownCall::begin(&HostPart::of(elements(unsafe { &*self.0 })), may_write)
    }
}

impl<P: SliceLike> Receiver<P> {
    /// # Safety
    /// `&raw const` has just been taken of the receiver, which is initialized.
    #[inline(always)]
    pub unsafe fn call(self, may_write: bool) -> Option<Box<UnknownCall>> {
        let is_aligned = self.0.is_aligned();
        // SAFETY: our caller has just taken the address of an initialized receiver.
        unsafe { self.begin(is_aligned, P::elements, may_write) }
    }
}

impl<T> Receiver<[T]> {
    /// # Safety
    /// `&raw const` has just been taken of the receiver, which is initialized.
    #[inline(always)]
    pub unsafe fn call(self, may_write: bool) -> Option<Box<UnknownCall>> {
        let is_aligned = self.0.cast::<T>().is_aligned();
        // SAFETY: our caller has just taken the address of an initialized receiver.
        unsafe { self.begin(is_aligned, |slice| slice, may_write) }
    }
}

impl<T> Receiver<T> {
    /// Prepares an element that can't be brought up to date for a method call, or panics if it is
    /// stale.
    ///
    /// # Safety
    /// `&raw const` has just been taken of the element, which is initialized.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn element(self) {
        let is_aligned = self.0.is_aligned();
        // SAFETY: our caller has just taken the address of an initialized element.
        called(unsafe { self.begin(is_aligned, |element| element, true) }, ());
    }
}

pub trait AnyReceiver: Sized {
    /// # Safety
    /// The caller owes nothing. It is `unsafe` only to match [`Receiver::element`].
    #[inline(always)]
    unsafe fn element(self) {}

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
        let runtime_calls = Some((!entries.is_empty()).then(|| runtime_calls(&entries, true))?);
        Some(Box::new(Self { entries, addresses, may_write, runtime_calls, counts_accesses: true }))
    }

    /// If the method never called the runtime, it used the host's copy as it was. That is an error
    /// if the copy is stale, and otherwise may have been a write.
    #[track_caller]
    fn end(&self) {
        if self
            .runtime_calls
            .is_none_or(|it| it == runtime_calls(&self.entries, self.counts_accesses))
        {
            self.note_host_use();
        }
    }

    #[track_caller]
    fn note_host_use(&self) {
        if self.entries.iter().any(|entry| entry.has_results_in(&self.addresses)) {
            Error::Stale.raise();
        }
        if self.may_write {
            self.entries.iter().for_each(|entry| entry.note_update(&self.addresses));
        }
    }
}

/// A counter of this thread's calls into the runtime: launches, uploads and perhaps host
/// accesses to present data.
fn runtime_calls(entries: &[Arc<PresentEntry>], counts_accesses: bool) -> u64 {
    let devices = entries.iter().map(|entry| entry.storage.open.device).chain([Device::host()]);
    let stats = devices.map(Device::stats).map(|it| it.launches + it.bytes_to_device);
    u64::from(counts_accesses) * shortcut::detours() + stats.sum::<u64>()
}

/// Prepares a call whose arguments may access present data, which must not be credited to the
/// method.
#[inline(always)]
pub fn with_arguments(mut call: Option<Box<UnknownCall>>) -> Option<Box<UnknownCall>> {
    if let Some(call) = &mut call {
        (call.counts_accesses, call.runtime_calls) =
            (false, Some(runtime_calls(&call.entries, false)));
    }
    call
}

/// Prepares a call of a slice's own method.
#[inline(always)]
pub fn of_std(mut call: Option<Box<UnknownCall>>) -> Option<Box<UnknownCall>> {
    call.iter_mut().for_each(|call| call.runtime_calls = None);
    call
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

/// An array whose elements a macro uses on the host. It must not be stale before the macro, nor
/// after it, since the macro may launch loops.
pub struct Watched(Option<Box<UnknownCall>>);

impl Watched {
    #[inline(always)]
    #[track_caller]
    pub fn begin(call: Option<Box<UnknownCall>>) -> Self {
        if let Some(call) = &call {
            call.note_host_use();
        }
        Self(call)
    }
}

impl Drop for Watched {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(call) = self.0.take().filter(|_| !thread::panicking()) {
            call.note_host_use();
        }
    }
}
