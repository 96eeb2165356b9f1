//! OpenMP's `target enter data`, for a struct, a static or a borrowed array.

use super::host_slice::HostExtent;
use super::mappable::ValueContents;
use super::residence::Residence;
use super::restaged::RestagedValue;
use super::{ArrayName, Lender, MapType, coherence};
use crate::device::WaitFor;
use crate::device::{Device, default_device};
use crate::error::{Error, OrPanic, Result};
use crate::observe::Scope;
use crate::range_set::encloses;
use omp_backend::Mutex;
use omp_front::Capture;
use std::fmt;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

/// Keeps all the arrays of a value present on a device, for as long as it lives.
///
/// The value is a `DeviceView` struct, or a reference to one or to an array, such as a static.
/// [`Mapped`](crate::Mapped) does the same for a single vector.
///
/// It dereferences to the value with its arrays current. Pass [`device`](Self::device) or
/// [`device_mut`](Self::device_mut) to `#[target]` functions: they copy nothing. Other fields are
/// passed at each launch. Dropping it releases the device's memory, and copies back only the arrays
/// that it borrows mutably.
///
/// ```
/// # use omp_runtime as omp;
/// static WEIGHTS: [f32; 3] = [0.25, 0.5, 0.25];
///
/// let weights = omp::Resident::to(&WEIGHTS);
/// assert!(omp::default_device().is_present(&WEIGHTS));
/// drop(weights);
/// ```
pub struct Resident<T: Capture> {
    /// A leaked box, since a mapped array that lies inside the value must not move.
    value: NonNull<T>,
    owns: PhantomData<T>,
    /// A copy that points at current values. The first `Deref` after a `&mut` method makes it, if
    /// the value is stale.
    restaged: OnceLock<Option<RestagedValue<T>>>,
    /// Whether the value has a host-only field. That may have interior mutability, so a
    /// bitwise copy can't replace the value.
    skips_fields: bool,
    /// Whether a destructor made it during a panic, which then says nothing of its results.
    was_panicking: bool,
    arrays: ResidentArrays,
}

// SAFETY: a `Resident` owns its value as a `Box<T>` does, and `T` is `Send`.
unsafe impl<T: Capture + Send> Send for Resident<T> {}
// SAFETY: `Capture` implies `Sync`. The only write through `&self` is in `make_current`, which runs
// under the `OnceLock` before any `&T` is given out.
unsafe impl<T: Capture> Sync for Resident<T> {}
impl<T: Capture + RefUnwindSafe> RefUnwindSafe for Resident<T> {}
impl<T: Capture + UnwindSafe> UnwindSafe for Resident<T> {}

/// The mappings and loans of a `Resident`'s arrays.
struct ResidentArrays {
    name: ArrayName,
    device: Device,
    lender: Lender,
    held: Mutex<Vec<(HostExtent, Residence)>>,
}

impl<T: Capture> Resident<T> {
    /// Copies the arrays of `value` to the default device, except those that are present already.
    ///
    /// # Panics
    /// If an array is partly present, or if offload is mandatory and the device can't take one.
    #[must_use]
    #[track_caller]
    pub fn to(value: T) -> Self {
        let (name, device) = (ArrayName::Resident(Location::caller()), default_device());
        let arrays =
            ResidentArrays { name, device, lender: Lender::of_owner(), held: Mutex::default() };
        let skips_fields = ValueContents::of(&value).skips_fields;
        let (value, restaged) = (NonNull::from(Box::leak(Box::new(value))), OnceLock::new());
        let was_panicking = std::thread::panicking();
        let this = Self { value, owns: PhantomData, restaged, skips_fields, was_panicking, arrays };
        let _scope = Scope::of_call("Resident::to");
        this.arrays.follow(this.host_value()).or_panic();
        this
    }

    /// The value for a `#[target]` function to read, with no copy.
    ///
    /// Marked loops find the current values by their addresses. A plain function sees the host's
    /// copies as they are, which may be stale. The exception to "no copy" is a value with a
    /// field that kernels don't see, which the first call after `device_mut` brings up to date.
    ///
    /// # Panics
    /// If the device fails.
    #[must_use]
    #[track_caller]
    pub fn device(&self) -> &T {
        if self.skips_fields {
            return self;
        }
        if self.restaged.get().is_none() {
            let _scope = Scope::of_call("Resident::device");
            self.arrays.follow(self.host_value()).or_panic();
        }
        self.host_value()
    }

    /// The value for a `#[target]` function to change, with no copy.
    ///
    /// A plain function needs [`update_host`](crate::update_host) before it reads one of the
    /// value's arrays, and [`update_device`](crate::update_device) after it writes one.
    ///
    /// # Panics
    /// If the device fails.
    #[track_caller]
    pub fn device_mut(&mut self) -> &mut T {
        let _scope = Scope::of_call("Resident::device_mut");
        self.arrays.follow(self.host_value()).or_panic();
        self.host_value_mut()
    }

    /// Brings the value up to date, releases the device's memory, and gives the value back.
    ///
    /// ```
    /// # use omp_runtime as omp;
    /// let values = omp::Resident::to([1, 2, 3]);
    /// assert_eq!(omp::Resident::into_inner(values), [1, 2, 3]);
    /// ```
    ///
    /// # Panics
    /// If the device fails, if an earlier `nowait` loop panicked, or if results would be lost
    /// because their array is shared.
    #[must_use]
    #[track_caller]
    pub fn into_inner(mut this: Self) -> T {
        let _scope = Scope::of_call("Resident::into_inner");
        fetch(this.device_mut(), |_| true).and_then(|()| this.arrays.check_fetched()).or_panic();
        let this = ManuallyDrop::new(this);
        // SAFETY: `this` is never dropped and its `arrays` are not used again, so they are dropped
        // once. `restaged` doesn't leak, since `device_mut` has emptied it.
        drop(unsafe { ptr::read(&this.arrays) });
        // SAFETY: `to` made the pointer from a box, and the destructor that would free it won't
        // run.
        *unsafe { Box::from_raw(this.value.as_ptr()) }
    }

    fn host_value(&self) -> &T {
        // SAFETY: the box lives as long as `self`. `make_current` writes to it only before any
        // other `&self` method has returned a reference.
        unsafe { self.value.as_ref() }
    }

    fn host_value_mut(&mut self) -> &mut T {
        self.restaged.take();
        // SAFETY: the box is live, and `self` is borrowed mutably.
        unsafe { self.value.as_mut() }
    }

    fn make_current(&self) -> Result<Option<RestagedValue<T>>> {
        self.arrays.follow(self.host_value())?;
        if !self.skips_fields {
            return RestagedValue::of(self.host_value(), false);
        }
        // SAFETY: nothing borrows the value. With skipped fields, each `&self` method that returns
        // a reference first waits for this function, which runs once after each `&mut self` method.
        fetch(unsafe { &mut *self.value.as_ptr() }, |_| true).map(|()| None)
    }
}

/// Brings up to date the mutable arrays of `value` for which `is_chosen(is_borrowed)` holds.
fn fetch(value: &mut impl Capture, is_chosen: fn(bool) -> bool) -> Result<()> {
    let mut chosen =
        ValueContents::mutable(value).into_iter().filter(|(_, borrowed)| is_chosen(*borrowed));
    chosen.try_for_each(|(mut array, _)| coherence::fetch(&mut array.part()))
}

impl ResidentArrays {
    /// Ends the loans, and remaps the value's arrays, since host code may have replaced any of
    /// them.
    fn follow(&self, value: &impl Capture) -> Result<()> {
        let (arrays, mut held) = (ValueContents::of(value).arrays, self.held.lock());
        let has = |held: HostExtent, array: HostExtent| {
            encloses(&held.addresses(), &array.addresses()) && held.has_type_of(array)
        };
        let is_gone = |held: HostExtent| !arrays.iter().any(|array| has(held, array.extent()));
        let is_evicted = |it: &Residence| it.reference().is_some_and(|it| it.count() == 0);
        let gone: Vec<_> =
            held.extract_if(.., |(held, it)| is_gone(*held) || is_evicted(it)).collect();
        let mut references = gone.iter().filter_map(|(_, residence)| residence.reference());
        if references.any(|it| it.count() == 1 && it.entry.has_results()) {
            return Err(Error::Moved { name: self.name });
        }
        drop(gone);
        self.lender.take_all_back();
        for array in arrays {
            if !held.iter().any(|(held, _)| has(*held, array.extent())) {
                let residence =
                    Residence::enter(self.device, self.name, MapType::To, false, array)?;
                held.push((array.extent(), residence));
            }
        }
        Ok(())
    }

    fn check_fetched(&self) -> Result<()> {
        let held = self.held.lock();
        for (extent, residence) in held.iter() {
            let Some(reference) = residence.reference() else { continue };
            reference.device.report(&WaitFor::WritersOf(extent.addresses()))?;
            if reference.count() == 1 && reference.entry.has_results_in(&extent.addresses()) {
                return Err(Error::ResultsUnread { name: self.name });
            }
        }
        Ok(())
    }
}

impl<T: Capture> Deref for Resident<T> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        let _scope = Scope::of_call("Resident::deref");
        match self.restaged.get_or_init(|| self.make_current().or_panic()) {
            // SAFETY: the value has not been borrowed mutably since the copy was made, because each
            // `&mut self` method drops the copy.
            Some(restaged) => unsafe { restaged.get() },
            None => self.host_value(),
        }
    }
}

impl<T: Capture> DerefMut for Resident<T> {
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        let _scope = Scope::of_call("Resident::deref_mut");
        self.device_mut();
        // SAFETY: the box is live, and `self` is borrowed mutably.
        let value = unsafe { self.value.as_mut() };
        for (mut array, _) in ValueContents::mutable(value) {
            self.arrays.lender.lend(&mut array.part()).or_panic();
        }
        value
    }
}

impl<T: Capture> Drop for Resident<T> {
    fn drop(&mut self) {
        self.restaged.take();
        // SAFETY: `to` made the pointer from a box, and `self` is not used again.
        let mut value = unsafe { Box::from_raw(self.value.as_ptr()) };
        // Dropped before `value`, so that the mappings are gone before the allocator reuses the
        // addresses.
        let _held = mem::take(&mut *self.arrays.held.lock());
        for (array, _) in ValueContents::mutable(&mut *value) {
            coherence::note_exclusive(&array.extent().addresses());
        }
        if self.was_panicking || !std::thread::panicking() {
            fetch(&mut *value, |is_borrowed| is_borrowed).or_panic();
        }
    }
}

/// Leaves out the value, so that it copies nothing.
impl<T: Capture> fmt::Debug for Resident<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arrays = self.arrays.held.lock().len();
        f.debug_struct("Resident").field("arrays", &arrays).finish_non_exhaustive()
    }
}
