//! A stand-in for a value whose arrays are stale: a bitwise copy that points at current values.

use super::mappable::Contents;
use super::mirror::{self, Alias};
use super::{Extent, HostSlice, HostSliceMut, coherence};
use crate::check::Leaves;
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
    /// That of what is being staged.
    pub(crate) name: &'static str,
    pub(crate) failure: Option<Error>,
    /// Whether pointers that can be taken out of a restaged value are left as they are.
    keeps_shared: bool,
    aliases: Vec<Alias>,
    releases: Vec<Box<dyn FnOnce()>>,
    /// The addresses of each bitwise copy, and that of its original.
    moves: Vec<(Range<usize>, usize)>,
}

impl Copies {
    /// Where an array is present: one that lies inside a restaged value has moved with it.
    fn original<T: DeviceCopy>(&self, array: &[T]) -> Extent {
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
            self.aliases.push(Alias::new(copy.as_ptr().addr(), extent.addresses()));
        }
        let copy = Box::into_raw(copy);
        // SAFETY: it came from a box, and nothing uses it once `self` is dropped.
        self.releases.push(Box::new(move || drop(unsafe { Box::from_raw(copy) })));
        Some(copy)
    }

    fn reserve<T>(&mut self, original: &T) -> *mut MaybeUninit<T> {
        /// # Safety
        /// `room` came from a box of this type, and nothing uses it any more.
        unsafe fn release<T>(room: *mut ()) {
            // SAFETY: the caller vouches for it.
            drop(unsafe { Box::from_raw(room.cast::<MaybeUninit<T>>()) });
        }
        let (room, original) =
            (Box::into_raw(Box::<T>::new_uninit()), ptr::from_ref(original).addr());
        self.moves.push((room.addr()..room.addr() + size_of::<T>(), original));
        if self.keeps_shared && size_of::<T>() > 0 {
            self.aliases.push(Alias::new(room.addr(), original..original + size_of::<T>()));
        }
        // `T` may have lifetimes, which a boxed closure can't name.
        let (release, erased): (unsafe fn(*mut ()), _) = (release::<T>, room.cast::<()>());
        // SAFETY: as in `stage`.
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

/// To be read only while its original stays borrowed.
pub(super) struct StandIn<T> {
    value: *const T,
    copies: Copies,
}

// SAFETY: it acts as a `&T`, and owns only plain memory and `Send` owners.
unsafe impl<T: Sync> Send for StandIn<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for StandIn<T> {}

impl<T: Capture> StandIn<T> {
    /// Gives `None` if nothing in `value` is stale. What lies behind shared pointers is included
    /// only if `follows_shared`, and then no such pointer may be kept.
    pub(super) fn of(value: &T, follows_shared: bool) -> Result<Option<Self>> {
        let contents = Contents::of(value);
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

impl<T> StandIn<T> {
    /// # Safety
    /// The original has stayed borrowed.
    pub(super) unsafe fn get(&self) -> &T {
        // SAFETY: it points into the copies, and at what the original does.
        unsafe { &*self.value }
    }
}

/// A stand-in that is kept, with what tells it from another for the same addresses.
struct Lasting {
    value: *const (),
    _copies: Copies,
    type_name: &'static str,
    numbers: Vec<Vec<u64>>,
}

// SAFETY: the value is `Sync`, and the copies own only plain memory and `Send` owners.
unsafe impl Send for Lasting {}

/// The current value, for as long as `value` is borrowed.
pub(super) fn lasting<T: Capture>(value: &T) -> Result<&T> {
    let Some(StandIn { value: copy, mut copies }) = StandIn::of(value, false)? else {
        return Ok(value);
    };
    copies.aliases.clear();
    // SAFETY: it points into the copies, and at what `value` does.
    let contents = Contents::of(unsafe { &*copy });
    // Only what lies behind a shared pointer can still be stale.
    if contents.is_stale() {
        return Err(Error::Stale);
    }
    let originals = Contents::of(value);
    let numbers = contents.parts().zip(originals.parts()).map(|(part, original)| {
        let addresses = original.extent().addresses();
        [addresses.start as u64, addresses.end as u64]
            .into_iter()
            .chain(Leaves::values(part))
            .collect()
    });
    let numbers = numbers.chain([contents.words.clone()]).collect();
    let lasting =
        Lasting { value: copy.cast(), _copies: copies, type_name: type_name::<T>(), numbers };
    // It was stale and now is not, so it is borrowed for no longer than `value` is.
    let stale = originals.parts().find(|part| coherence::is_stale(&part.part()));
    let addresses = stale.map_or(0..0, |part| part.extent().addresses());
    let kept = mirror::retain_copy(addresses, lasting, |a, b| {
        (a.type_name, &a.numbers) == (b.type_name, &b.numbers)
    });
    // SAFETY: it is kept until that array is mutably borrowed, and equals the copy of `value`.
    Ok(unsafe { &*(*kept).value.cast() })
}
