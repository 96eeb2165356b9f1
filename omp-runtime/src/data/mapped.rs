//! `Mapped`, a vector that owns its mapping: OpenMP's `target enter data` and `exit data`.

use super::entry::revocations;
use super::part::HostPartMut;
use super::residence::Residence;
use super::{ArrayName, HostSlice, Lender, MapType, activity, coherence, current};
use crate::device::WaitFor;
use crate::device::default_device;
use crate::error::OrPanic;
use crate::observe::Scope;
use omp_front::{Capture, DeviceCopy, DeviceType, Stager, Type, Visitor};
use std::ops::{Deref, DerefMut};
use std::panic::Location;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::{fmt, mem, ptr, slice};

/// A vector that stays present on a device, so that loops use it without copying.
///
/// It dereferences to its current values, as a vector does. Pass [`device`](Self::device) or
/// [`device_mut`](Self::device_mut) to `#[target]` functions: they copy nothing. Neither does a
/// marked loop that names the `Mapped` itself. Dropping it releases the device's memory.
///
/// If the device has no room or can't be opened, there is one warning and the vector stays on the
/// host, unless offload is mandatory.
///
/// ```
/// # use omp_runtime::Mapped;
/// let mut values = Mapped::to(vec![1.0f32; 1000]);
/// values[0] = 2.0;
/// assert_eq!(values[..2], [2.0, 1.0]);
/// assert_eq!(values.into_vec().len(), 1000);
/// ```
pub struct Mapped<T: DeviceCopy> {
    // Dropped before `values`, so that the mapping is gone before the allocator reuses the
    // addresses.
    residence: Residence,
    values: Vec<T>,
    /// `None` in a restaged bitwise copy, whose `values` are already current.
    access: Option<Box<HostAccess<T>>>,
}

/// The references that `Deref` and `DerefMut` have given to host code.
struct HostAccess<T> {
    /// The current values as `Deref` returned them, or null if it hasn't run since the last `&mut`
    /// method.
    current: AtomicPtr<T>,
    lender: Lender,
    /// The number of revocations when the values were last lent.
    lent_at: u64,
}

impl<T: DeviceCopy> Mapped<T> {
    /// Copies `values` to the default device.
    ///
    /// # Panics
    /// If offload is mandatory and the device can't take them.
    #[must_use]
    #[track_caller]
    pub fn to(values: Vec<T>) -> Self {
        Self::enter("Mapped::to", values, MapType::To)
    }

    /// Makes room for `values` on the default device without copying them, for an array that loops
    /// will fill. A loop that may read elements first has them copied then.
    ///
    /// ```
    /// # use omp_runtime::Mapped;
    /// let scratch = Mapped::create(vec![0u32; 64]);
    /// assert_eq!(*scratch, [0; 64]);
    /// ```
    ///
    /// # Panics
    /// If offload is mandatory and the device has no room.
    #[must_use]
    #[track_caller]
    pub fn create(values: Vec<T>) -> Self {
        Self::enter("Mapped::create", values, MapType::Alloc)
    }

    /// The array for a `#[target]` function to read, with no copy.
    ///
    /// Marked loops find the current values by its address. A plain function sees the host's copy
    /// as it is, which may be stale.
    #[must_use]
    pub fn device(&self) -> &[T] {
        self.access.iter().for_each(|access| access.lender.take_all_back());
        &self.values
    }

    /// The array for a `#[target]` function to change, with no copy.
    ///
    /// A plain function needs [`update_host`](crate::update_host) before it reads this, and
    /// [`update_device`](crate::update_device) after it writes. That is also the way to move only a
    /// few elements.
    pub fn device_mut(&mut self) -> &mut [T] {
        self.end_reads();
        self.access.iter().for_each(|access| access.lender.take_all_back());
        &mut self.values
    }

    /// The number of elements. It copies nothing.
    #[must_use]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The current values. Only what a device has changed since the last call is copied.
    ///
    /// Dereferencing gives the same values, but it has no `&mut` to update the vector with, so it
    /// keeps them in a second buffer.
    ///
    /// # Panics
    /// If the device fails, or an earlier `nowait` loop panicked.
    #[track_caller]
    pub fn host(&mut self) -> &[T] {
        let _scope = Scope::of_call("Mapped::host");
        if let Some(reference) = self.residence.reference() {
            let writers = WaitFor::WritersOf(reference.entry.extent.addresses());
            reference.device.report(&writers).or_panic();
        }
        coherence::fetch(&mut HostPartMut::of(self.device_mut())).or_panic();
        &self.values
    }

    /// The current values, for changing, as `DerefMut` gives them.
    ///
    /// The whole array is copied to the device before a loop next reads it. If a loop is given the
    /// returned slice itself, it also copies back what it writes.
    ///
    /// # Panics
    /// If the device fails, or an earlier `nowait` loop panicked.
    #[inline]
    #[track_caller]
    pub fn host_mut(&mut self) -> &mut [T] {
        self.end_reads();
        if let Some(access) = &mut self.access
            && !activity::is_idle()
            && !(access.lender.has_loans() && access.lent_at == revocations())
        {
            let _scope = Scope::of_call("Mapped::host_mut");
            access.lent_at = revocations();
            access.lender.lend(&mut HostPartMut::of(&mut self.values[..])).or_panic();
        }
        &mut self.values
    }

    /// Brings the values up to date, and releases the device's memory.
    ///
    /// # Panics
    /// If the device fails, or an earlier `nowait` loop panicked.
    #[must_use]
    #[track_caller]
    pub fn into_vec(mut self) -> Vec<T> {
        self.host();
        mem::take(&mut self.values)
    }

    #[doc(hidden)]
    pub fn __omp_source_mut(&mut self) -> &mut [T] {
        self.device_mut()
    }

    #[track_caller]
    fn enter(function: &'static str, values: Vec<T>, map_type: MapType) -> Self {
        let (name, slice) = (ArrayName::Mapped(Location::caller()), HostSlice::from(&*values));
        let (device, _scope) = (default_device(), Scope::of_call(function));
        let residence = Residence::enter(device, name, map_type, false, slice).or_panic();
        let access =
            HostAccess { current: AtomicPtr::default(), lender: Lender::of_owner(), lent_at: 0 };
        Self { residence, values, access: Some(Box::new(access)) }
    }

    /// Forgets the pointer that `Deref` cached. `&mut self` proves that nothing borrows it.
    #[inline]
    fn end_reads(&mut self) {
        let Some(access) = &mut self.access else { return };
        let given = mem::take(access.current.get_mut());
        if !given.is_null() && !ptr::eq(given, self.values.as_ptr()) {
            coherence::note_exclusive(&HostSlice::from(&*self.values).extent().addresses());
        }
    }
}

impl<T: DeviceCopy> Deref for Mapped<T> {
    type Target = [T];

    #[inline]
    #[track_caller]
    fn deref(&self) -> &[T] {
        let Some(access) = &self.access else { return &self.values };
        let known = access.current.load(Acquire);
        if known.is_null() {
            let values = current(self.device());
            access.current.store(values.as_ptr().cast_mut(), Release);
            return values;
        }
        // SAFETY: the pointer came from `current`, so it is valid until the vector is borrowed
        // mutably, and each method that does so first clears it with `end_reads`.
        unsafe { slice::from_raw_parts(known, self.values.len()) }
    }
}

impl<T: DeviceCopy> DerefMut for Mapped<T> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut [T] {
        self.host_mut()
    }
}

impl<T: DeviceCopy> Drop for Mapped<T> {
    fn drop(&mut self) {
        if !activity::is_idle() {
            coherence::note_exclusive(&HostSlice::from(&*self.values).extent().addresses());
        }
    }
}

// SAFETY: `IS_PLAIN` stays false.
unsafe impl<T: DeviceCopy> DeviceType for Mapped<T> {
    fn device_type() -> Type {
        Vec::<T>::device_type()
    }
}

// SAFETY: `device_type` describes a `Vec<T>`, and each method visits or restages exactly the one
// array that a `Vec<T>` would.
unsafe impl<T: DeviceCopy> Capture for Mapped<T> {
    type Plain = ();
    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        visitor.array(self.device());
    }

    fn visit_parts_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
        visitor.array_mut(self.device_mut(), is_borrowed);
    }

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        self.access.iter().for_each(|access| access.lender.take_all_back());
        // `self` is a bitwise copy, and the original still owns the box.
        mem::forget(self.access.take());
        // SAFETY: our caller guarantees that `self` is a bitwise copy, so `values` is one too.
        unsafe { self.values.restage(stager) };
    }
}

/// Leaves out the values, so that it copies nothing.
impl<T: DeviceCopy> fmt::Debug for Mapped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.residence.reference().map(|reference| reference.device.device);
        f.debug_struct("Mapped")
            .field("len", &self.values.len())
            .field("device", &device.unwrap_or(crate::Device::host()))
            .finish_non_exhaustive()
    }
}
