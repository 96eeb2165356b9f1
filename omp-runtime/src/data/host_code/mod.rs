//! The functions that the macros wrap around host code's uses of places that may be present.
//!
//! A macro sees no types, so each function takes any type, and returns its argument unless that is
//! stale. While nothing is present, each costs one relaxed load.
//!
//! Where behaviour depends on a type that rustc has inferred already, generated code wraps the
//! place in a probe, such as [`Whole`], and calls a method on it. An inherent method applies to the
//! types that it knows. For the rest, method lookup falls back to the method of the same name in an
//! `Any...` trait. Elsewhere it calls a function such as [`served`], which goes by the type's name.

#![expect(missing_docs, reason = "only generated code names these items")]

mod direct;
mod elements;
mod enclosing;
mod fields;
mod items;
mod keeper;
mod mapping_adaptor;
mod near;
pub(super) mod opaque;
mod replacing;
mod serving;
mod source;
#[cfg(feature = "ndarray")]
mod strided;
mod subscript;
mod unknown;
mod values;
mod whole;
mod wrapper;

pub use super::Lender;
pub use direct::{Calls, Claimed, Flat, Indexed, Need, Pace, Value};
pub use enclosing::Enclosing;
pub use fields::{Field, writing, written};
pub use items::{Cloned, Iterated, Owned};
pub use keeper::{Keeper, Owner};
pub use near::Near;
pub use opaque::{Drained, Handed, entered, readable, returned};
pub use serving::{
    changed_inside, early, element, exchanged, inspected, inspected_pointee, inspected_variable,
    is_reference, iterable, lent_inside, require_current, require_current_copy, resized, served,
    served_briefly, served_variable, written_to,
};
pub use source::Source;
pub use subscript::{At, Container, Key};
pub use unknown::{All, Receiver, Watched, called, of_std, with_arguments};
pub use values::{Captured, Escaping, Item, Items, Rebound, Taken};
pub use whole::{AnyWholeMut, Whole, WholeMut};
pub use wrapper::{Strided, Wrapper};

/// The traits that generated code imports: [`Reborrow`], and each probe's fallback.
pub mod methods {
    pub use super::Reborrow as _;
    pub use super::direct::{AnyCalls as _, AnyDirect as _, AnyView as _, ArrayCalls as _};
    pub use super::enclosing::AnyEnclosing as _;
    pub use super::fields::AnyField as _;
    pub use super::items::{AnyCloned as _, AnyIterated as _, AnyOwned as _};
    pub use super::keeper::AnyOwner as _;
    pub use super::near::{AnyNear as _, AnyNearField as _};
    pub use super::opaque::AnyDrained as _;
    pub use super::source::AnySource as _;
    pub use super::subscript::{AnyContainer as _, AnyKey as _};
    pub use super::unknown::{AnyReceiver as _, MutableArray as _};
    pub use super::values::{
        AnyCaptured as _, AnyEscaping as _, AnyItem as _, AnyItems as _, AnyRebound as _,
        AnyTaken as _,
    };
    pub use super::whole::{AnyWhole as _, AnyWholeMut as _};
    pub use super::wrapper::{AnyStrided as _, AnyWrapper as _};
}

use super::part::{HostPart, HostPartMut};
use super::shortcut::{self, Permission};
use super::{HOST_CODE, activity, coherence, mirror, type_names};
use crate::error::{Error, OrPanic, Result};
use crate::observe::Scope;
use std::any::type_name;
use std::ptr;

/// A reference to the current value: `value` itself, or a copy in a mirror if `value` is stale.
#[inline(always)]
#[track_caller]
pub fn current<T: ?Sized>(value: &T) -> &T {
    if activity::is_idle() || is_current(ptr::from_ref(value).addr(), size_of_val(value)) {
        return value;
    }
    // SAFETY: a mirror holds a valid `T`, and lasts as long as the borrow of `value`.
    mirrored(&HostPart::of(value)).map_or(value, |copy| unsafe { moved_to(value, copy) })
}

/// # Safety
/// `copy` points at an aligned and valid `T` of the size of `value`, which lasts as long as `value`
/// is borrowed.
#[inline(always)]
unsafe fn moved_to<T: ?Sized>(value: &T, copy: *const u8) -> &T {
    let mut pointer = ptr::from_ref(value);
    // Stable Rust can't give a `?Sized` pointer a new address and provenance while keeping its
    // metadata, so overwrite the address word in place.
    let address = (&raw mut pointer).cast::<*const u8>();
    // SAFETY: a pointer has at least one word, and the assertion shows that the first is its
    // address.
    unsafe {
        assert_eq!(address.read().addr(), ptr::from_ref(value).addr());
        address.write(copy);
    }
    // SAFETY: our caller guarantees a valid `T` that lasts as long as the borrow of `value`.
    unsafe { &*pointer }
}

#[inline(never)]
#[track_caller]
pub(super) fn mirrored(part: &HostPart<'_>) -> Option<*const u8> {
    shortcut::find_in_mirror(&part.addresses, part.type_name).or_else(|| look_up(part))
}

#[cold]
#[track_caller]
fn look_up(part: &HostPart<'_>) -> Option<*const u8> {
    let copy = for_host_code(|| coherence::current(part));
    coherence::note_step(part, false);
    copy
}

/// [`current`], unless `value` is an array, which a callee may use on a device.
#[inline(always)]
#[track_caller]
pub fn handed<T: ?Sized>(value: &T) -> &T {
    if activity::is_idle() || HostPart::of(value).is_array() { value } else { current(value) }
}

/// [`handed`], unless `value` is too large to be passed to a kernel by value.
#[inline(always)]
#[track_caller]
pub fn scalar<T: ?Sized>(value: &T) -> &T {
    if is_small(value) { handed(value) } else { value }
}

/// [`changed`], unless `value` is an array.
#[inline(always)]
#[track_caller]
pub fn changed_scalar<T: ?Sized>(value: &mut T) {
    if !activity::is_idle() && !HostPart::of(value).is_array() {
        changed(value);
    }
}

#[inline(always)]
pub(super) fn is_small<T: ?Sized>(value: &T) -> bool {
    size_of_val(value) <= omp_front::MAX_BY_VALUE_BYTES
}

/// Brings `value` up to date and records a host write, for a place that is updated before the next
/// loop starts.
#[inline(always)]
#[track_caller]
pub fn changed<T: ?Sized>(value: &mut T) -> &mut T {
    if !activity::is_idle() {
        change(&mut HostPartMut::of(value));
    }
    value
}

#[inline(never)]
#[track_caller]
pub(super) fn change(part: &mut HostPartMut<'_>) {
    if !shortcut::is_known(&part.as_shared().addresses, Permission::Newer) {
        for_host_code(|| coherence::fetch(part));
        coherence::note_host_write(part.as_shared());
    }
}

/// Records a host write without fetching the old value, for a place that is assigned.
#[inline(always)]
pub fn replaced<T: ?Sized>(value: &mut T) -> &mut T {
    if !activity::is_idle() {
        coherence::note_host_write(&HostPart::of(value));
    }
    value
}

#[inline(always)]
pub fn address<T: ?Sized>(place: *const T) -> usize {
    place.addr()
}

/// A pointer to compare with others. If it leads into a mirror, it gets the original's address.
#[inline(always)]
pub fn original<T: ?Sized>(pointer: *const T) -> *const T {
    pointer.map_addr(mirror::original_address)
}

/// [`original`], for what may be a raw pointer. Any other value stays as it is.
#[inline(always)]
pub fn original_if_pointer<T>(mut value: T) -> T {
    if type_name::<T>().starts_with('*') && size_of::<T>() == size_of::<*const u8>() {
        let pointer = (&raw mut value).cast::<*const u8>();
        // SAFETY: the name and the size show that `value` is a thin raw pointer.
        unsafe { pointer.write(original(pointer.read())) };
    }
    value
}

#[inline(always)]
pub fn are_alike<const N: usize>(answers: [bool; N]) -> bool {
    answers == [true; N] || answers == [false; N]
}

/// Brings up to date a value that was copied from the address `origin`.
#[inline(always)]
#[track_caller]
pub fn copied<T>(origin: usize, mut value: T) -> T {
    if !activity::is_idle() && !is_current(origin, size_of::<T>()) {
        match mirror_of(origin, size_of::<T>(), type_name::<T>()) {
            // SAFETY: the shortcut matched the name, size and position of a `T` in a present array,
            // so the mirror holds a valid `T` there, and `T` is `Copy`.
            Some(copy) => unsafe { (&raw mut value).write(copy.cast::<T>().read_unaligned()) },
            None => update_copy(&mut HostPartMut::of(&mut value).copied_from(origin)),
        }
    }
    value
}

/// [`copied`], for a field of a struct that lies in no present array, but may hold one.
#[inline(always)]
#[track_caller]
pub fn copied_array<T>(origin: usize, value: T) -> T {
    if type_names::is_array::<T>() { copied(origin, value) } else { value }
}

#[inline(never)]
fn is_current(address: usize, len: usize) -> bool {
    shortcut::is_known(&(address..address + len), Permission::Current)
}

#[inline(never)]
fn mirror_of(address: usize, len: usize, type_name: &'static str) -> Option<*const u8> {
    shortcut::find_in_mirror(&(address..address + len), type_name)
}

#[cold]
#[track_caller]
fn update_copy(copy: &mut HostPartMut<'_>) {
    if coherence::encloses_stale_array(copy.as_shared()) {
        Error::Stale.raise();
    }
    for_host_code(|| coherence::copy_results(copy, None));
    coherence::note_step(copy.as_shared(), false);
}

/// Gives `value`, which was evaluated after `_first`. Unlike a block, it keeps temporaries alive.
#[inline(always)]
pub fn after<F, T>(_first: F, value: T) -> T {
    value
}

/// [`after`], for a value that may diverge.
#[inline(always)]
pub fn between<F, T>(_first: F, value: T, _last: ()) -> T {
    value
}

/// Gives `value`, which was evaluated before `_second`.
#[inline(always)]
pub fn before<T>(value: T, _second: ()) -> T {
    value
}

#[track_caller]
pub(super) fn for_host_code<R>(work: impl FnOnce() -> Result<R>) -> R {
    let _scope = Scope::of_call(HOST_CODE);
    work().or_panic()
}

/// Reborrows by method call. Auto-deref looks through a reference, so a variable that is itself a
/// reference yields its referent.
pub trait Reborrow {
    #[inline(always)]
    fn __omp_shared(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn __omp_mutable(&mut self) -> &mut Self {
        self
    }

    /// The array that a marked loop iterates over mutably. `Mapped` has an inherent method of this
    /// name, which avoids the copy that `DerefMut` would make.
    #[inline(always)]
    fn __omp_source_mut(&mut self) -> &mut Self {
        self
    }

    /// The fallback of `MutableArray`.
    #[inline(always)]
    fn __omp_changed(&self) {}

    #[inline(always)]
    fn __omp_value(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}
