//! Restaging: making a bitwise copy of a value whose pointers lead to current copies of its arrays,
//! for code that can't write the stale originals.

use super::mappable::ValueContents;
use super::mirror::{self, AliasGuard};
use super::{HostExtent, HostSlice, HostSliceMut, coherence};
use crate::check::ArrayLeaves;
use crate::device::OpenDevice;
use crate::error::{Error, Result};
use omp_front::{Capture, DeviceCopy, Stager};
use std::any::type_name;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

/// Owns what restaged values point to.
#[derive(Default)]
pub(crate) struct Copies {
    /// The checking device, if the copies are to have its values.
    pub(crate) device: Option<&'static OpenDevice>,
    /// The name of the variable that is being restaged, for error messages.
    pub(crate) name: &'static str,
    pub(crate) failure: Option<Error>,
    /// Whether shared pointers are left pointing at their originals, because the user of the
    /// restaged value could copy them out and keep them.
    keeps_shared: bool,
    aliases: Vec<AliasGuard>,
    releases: Vec<Box<dyn FnOnce()>>,
    /// The address range of each bitwise copy, and the address of its original.
    moves: Vec<(Range<usize>, usize)>,
}

impl Copies {
    /// The extent under which `array` is present. An array that lies inside a restaged value was
    /// copied with it, so its address is translated back.
    fn original<T: DeviceCopy>(&self, array: &[T]) -> HostExtent {
        let mut extent = HostSlice::from(array).extent();
        let moved = self.moves.iter().find(|(copy, _)| copy.contains(&extent.address));
        if let Some((copy, original)) = moved {
            extent.address = original + (extent.address - copy.start);
        }
        extent
    }
}

impl Stager for Copies {
    fn stage<T: DeviceCopy>(&mut self, array: &[T]) -> Option<*mut [T]> {
        let extent = self.original(array);
        let device = self.device.filter(|device| device.holds_part_of(extent));
        let is_stale = || coherence::is_stale(&HostSlice::from(array).standing_for(extent).part());
        if device.is_none() && !is_stale() {
            return None;
        }
        let mut copy = Box::<[T]>::from(array);
        let slice = HostSliceMut::from(&mut *copy);
        let filled = match device {
            Some(device) => device.download_to_staging(self.name, extent, slice),
            None => coherence::copy_results(&mut slice.standing_for(extent).part(), None),
        };
        self.failure = self.failure.take().or(filled.err());
        if self.keeps_shared {
            self.aliases.push(AliasGuard::new(copy.as_ptr().addr(), extent.addresses()));
        }
        let copy = Box::into_raw(copy);
        // SAFETY: `copy` came from `Box::into_raw`, and this closure runs once, when `self` is
        // dropped and restaged values may no longer be used.
        self.releases.push(Box::new(move || drop(unsafe { Box::from_raw(copy) })));
        Some(copy)
    }

    fn reserve<T>(&mut self, original: &T) -> *mut MaybeUninit<T> {
        /// # Safety
        /// `room` came from a box of this type, and nothing uses it any more.
        unsafe fn release<T>(room: *mut ()) {
            // SAFETY: our caller guarantees that `room` is an unused `Box<MaybeUninit<T>>`.
            drop(unsafe { Box::from_raw(room.cast::<MaybeUninit<T>>()) });
        }
        let (room, original) =
            (Box::into_raw(Box::<T>::new_uninit()), ptr::from_ref(original).addr());
        self.moves.push((room.addr()..room.addr() + size_of::<T>(), original));
        if self.keeps_shared && size_of::<T>() > 0 {
            self.aliases.push(AliasGuard::new(room.addr(), original..original + size_of::<T>()));
        }
        // `T` may have lifetimes, which a boxed closure can't name.
        let (release, erased): (unsafe fn(*mut ()), _) = (release::<T>, room.cast::<()>());
        // SAFETY: `erased` came from a `Box<MaybeUninit<T>>`, and this closure runs once, when
        // `self` is dropped and restaged values may no longer be used.
        self.releases.push(Box::new(move || unsafe { release(erased) }));
        room
    }

    fn keep(&mut self, owner: impl Send + 'static) {
        self.releases.push(Box::new(move || drop(owner)));
    }

    fn follows_shared(&self) -> bool {
        !self.keeps_shared
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        self.aliases.clear();
        self.releases.drain(..).for_each(|release| release());
    }
}

/// A restaged copy of a stale value. It may be read only while the original stays borrowed.
pub(super) struct RestagedValue<T> {
    value: *const T,
    copies: Copies,
}

// SAFETY: it gives out only `&T`, which `T: Sync` allows on any thread, and it owns only plain
// memory and `Send` owners.
unsafe impl<T: Sync> Send for RestagedValue<T> {}
// SAFETY: `&self` gives access only to a `&T`, and `T` is `Sync`.
unsafe impl<T: Sync> Sync for RestagedValue<T> {}

impl<T: Capture> RestagedValue<T> {
    /// Restages `value`, or returns `None` if nothing in it is stale. Arrays behind shared pointers
    /// are copied only if `follows_shared`, and then the caller must not let such a pointer escape.
    pub(super) fn of(value: &T, follows_shared: bool) -> Result<Option<Self>> {
        let contents = ValueContents::of(value);
        if !contents.is_stale() {
            return Ok(None);
        }
        if contents.skips_fields {
            return Err(Error::Stale);
        }
        let mut copies = Copies::default();
        copies.keeps_shared = !follows_shared;
        let value = value.restaged(&mut copies);
        copies.failure.take().map_or(Ok(Some(Self { value, copies })), Err)
    }
}

impl<T> RestagedValue<T> {
    /// # Safety
    /// The original has stayed borrowed since `of`, and stays so while the result is used.
    pub(super) unsafe fn get(&self) -> &T {
        // SAFETY: the value lives in `copies`. Its pointers lead into `copies` or to the original's
        // data, which our caller keeps borrowed.
        unsafe { &*self.value }
    }
}

/// A restaged value that outlives the call that made it. Its type and `numbers` decide whether a
/// later request for the same addresses can reuse it.
struct RetainedValue {
    value: *const (),
    _copies: Copies,
    type_name: &'static str,
    numbers: Vec<Vec<u64>>,
}

// SAFETY: the value is `Sync`, and the copies own only plain memory and `Send` owners.
unsafe impl Send for RetainedValue {}

/// The current value, for as long as `value` is borrowed.
pub(super) fn lasting<T: Capture>(value: &T) -> Result<&T> {
    // SAFETY: no shared pointer is followed.
    unsafe { retained(value, false) }
}

/// [`lasting`], which may also copy what lies behind shared pointers.
///
/// # Safety
/// With `follows_shared`, `value` must lead to one array and through no `Arc`. The copy then lasts
/// as long as that array is borrowed, and so as long as any pointer that is taken out of it.
pub(super) unsafe fn retained<T: Capture>(value: &T, follows_shared: bool) -> Result<&T> {
    let Some(RestagedValue { value: copy, mut copies }) = RestagedValue::of(value, follows_shared)?
    else {
        return Ok(value);
    };
    copies.aliases.clear();
    // SAFETY: `copy` lives in `copies`. Its pointers lead into `copies` or to the data of `value`,
    // which is borrowed.
    let contents = ValueContents::of(unsafe { &*copy });
    // Only what lies behind a shared pointer can still be stale.
    if contents.is_stale() {
        return Err(Error::Stale);
    }
    let originals = ValueContents::of(value);
    let numbers = contents.parts().zip(originals.parts()).map(|(part, original)| {
        let addresses = original.extent().addresses();
        [addresses.start as u64, addresses.end as u64]
            .into_iter()
            .chain(ArrayLeaves::values(part))
            .collect()
    });
    let numbers = numbers.chain([contents.words.clone()]).collect();
    let lasting =
        RetainedValue { value: copy.cast(), _copies: copies, type_name: type_name::<T>(), numbers };
    // Retain the copy under the addresses of an array that was restaged. That array is not behind an
    // `Arc`, so it can't be borrowed mutably while `value` is borrowed.
    let stale = originals.parts().find(|part| coherence::is_stale(&part.part()));
    let addresses = stale.map_or(0..0, |part| part.extent().addresses());
    let kept = mirror::retain_copy(addresses, lasting, |a, b| {
        (a.type_name, &a.numbers) == (b.type_name, &b.numbers)
    });
    // SAFETY: the retained value lives until that array is borrowed mutably, which ends the borrow
    // of `value`. It is our copy, or an earlier one with the same type and contents.
    Ok(unsafe { &*(*kept).value.cast() })
}
