//! What host statements call where they name an array that may be present.
//!
//! The macro sees no types, so each of these takes any type, and gives back what it was given unless
//! that is stale. While nothing is present, each costs one relaxed load.

#![expect(missing_docs, reason = "only generated code names these items")]

mod direct;
mod elements;
mod fields;
mod keeper;
mod near;
mod source;
#[cfg(feature = "ndarray")]
mod strided;
mod subscript;
mod unknown;
mod values;
mod whole;

pub use super::Lender;
pub use direct::{Calls, Claimed, Flat, Indexed, Need, Pace, Value};
pub use fields::{Field, writing};
pub use keeper::{Keeper, Owner};
pub use near::Near;
pub use source::Source;
pub use subscript::At;
pub use unknown::{All, Receiver, called};
pub use values::{Captured, Escaping, Item, Items, Rebound, Taken};
pub use whole::{Whole, WholeMut};

/// The methods of all types, and those that a probe has for the types that it doesn't know.
pub mod methods {
    pub use super::Reborrow as _;
    pub use super::direct::{AnyCalls as _, AnyDirect as _, AnyView as _, ArrayCalls as _};
    pub use super::fields::AnyField as _;
    pub use super::keeper::AnyOwner as _;
    pub use super::near::{AnyNear as _, AnyNearField as _};
    pub use super::source::AnySource as _;
    pub use super::unknown::AnyReceiver as _;
    pub use super::values::{
        AnyCaptured as _, AnyEscaping as _, AnyItem as _, AnyItems as _, AnyRebound as _,
        AnyTaken as _,
    };
    pub use super::whole::{AnyWhole as _, AnyWholeMut as _};
}

use super::part::{Part, PartMut};
use super::shortcut::{self, Standing};
use super::{HOST_CODE, activity, coherence};
use crate::error::{OrPanic, Result};
use crate::observe::Scope;
use std::any::type_name;
use std::ptr;

/// The current value, for as long as `value` is borrowed.
#[inline(always)]
#[track_caller]
pub fn current<T: ?Sized>(value: &T) -> &T {
    if activity::is_idle() || is_current(ptr::from_ref(value).addr(), size_of_val(value)) {
        return value;
    }
    let Some(copy) = mirrored(&Part::of(value)) else { return value };
    let mut pointer = ptr::from_ref(value);
    // Stable Rust can't join an address to a slice's length unless it knows that it is a slice.
    let address = (&raw mut pointer).cast::<*const u8>();
    // SAFETY: a pointer is at least one word, and the assertion shows that this one is its address.
    unsafe {
        assert_eq!(address.read().addr(), ptr::from_ref(value).addr());
        address.write(copy);
    }
    // SAFETY: the copy is an aligned and valid `T`, and lasts as long as the borrow of `value`.
    unsafe { &*pointer }
}

#[inline(never)]
#[track_caller]
fn mirrored(part: &Part<'_>) -> Option<*const u8> {
    shortcut::reflection_of(&part.addresses, part.type_name).or_else(|| look_up(part))
}

#[cold]
#[track_caller]
fn look_up(part: &Part<'_>) -> Option<*const u8> {
    let copy = for_host_code(|| coherence::current(part));
    coherence::note_step(part, false);
    copy
}

/// [`current`], unless `value` is an array, which a callee may use on a device.
#[inline(always)]
#[track_caller]
pub fn handed<T: ?Sized>(value: &T) -> &T {
    if activity::is_idle() || Part::of(value).is_array() { value } else { current(value) }
}

/// [`current`], unless `value` would reach a device as an array.
#[inline(always)]
#[track_caller]
pub fn scalar<T: ?Sized>(value: &T) -> &T {
    if is_small(value) { handed(value) } else { value }
}

/// [`changed`], unless `value` is an array.
#[inline(always)]
#[track_caller]
pub fn changed_scalar<T: ?Sized>(value: &mut T) {
    if !activity::is_idle() && !Part::of(value).is_array() {
        changed(value);
    }
}

#[inline(always)]
pub(super) fn is_small<T: ?Sized>(value: &T) -> bool {
    size_of_val(value) <= omp_front::MAX_BY_VALUE_BYTES
}

/// For a place that is read and written before any loop starts.
#[inline(always)]
#[track_caller]
pub fn changed<T: ?Sized>(value: &mut T) -> &mut T {
    if !activity::is_idle() {
        change(&mut PartMut::of(value));
    }
    value
}

#[inline(never)]
#[track_caller]
fn change(part: &mut PartMut<'_>) {
    if !shortcut::is_known(&part.as_shared().addresses, Standing::Newer) {
        for_host_code(|| coherence::fetch(part));
        coherence::note_host_write(part.as_shared());
    }
}

/// For a place that is assigned.
#[inline(always)]
pub fn replaced<T: ?Sized>(value: &mut T) -> &mut T {
    if !activity::is_idle() {
        coherence::note_host_write(&Part::of(value));
    }
    value
}

#[inline(always)]
pub fn address<T: ?Sized>(place: *const T) -> usize {
    place.addr()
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
            // SAFETY: the mirror has a valid `T` there, which is plain data.
            Some(copy) => unsafe { (&raw mut value).write(copy.cast::<T>().read_unaligned()) },
            None => update_copy(&mut PartMut::of(&mut value).copied_from(origin)),
        }
    }
    value
}

#[inline(never)]
fn is_current(address: usize, len: usize) -> bool {
    shortcut::is_known(&(address..address + len), Standing::Current)
}

#[inline(never)]
fn mirror_of(address: usize, len: usize, type_name: &'static str) -> Option<*const u8> {
    shortcut::reflection_of(&(address..address + len), type_name)
}

#[cold]
#[track_caller]
fn update_copy(copy: &mut PartMut<'_>) {
    for_host_code(|| coherence::copy_results(copy, None));
    coherence::note_step(copy.as_shared(), false);
}

/// Gives `value`, which was evaluated after `_first`. Unlike a block, it keeps temporaries alive.
#[inline(always)]
pub fn after<F, T>(_first: F, value: T) -> T {
    value
}

/// Gives `value`, which was evaluated before `_second`.
#[inline(always)]
pub fn before<T>(value: T, _second: ()) -> T {
    value
}

#[track_caller]
fn for_host_code<R>(work: impl FnOnce() -> Result<R>) -> R {
    let _scope = Scope::of_call(HOST_CODE);
    work().or_panic()
}

/// Method calls look through one reference, and so borrow a variable that is itself a borrow.
pub trait Reborrow {
    #[inline(always)]
    fn __omp_shared(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn __omp_mutable(&mut self) -> &mut Self {
        self
    }

    /// What a marked loop runs over and writes. `Mapped` has a method of its own with this name.
    #[inline(always)]
    fn __omp_source_mut(&mut self) -> &mut Self {
        self
    }

    #[inline(always)]
    fn __omp_value(self) -> Self
    where
        Self: Sized,
    {
        self
    }
}

impl<T: ?Sized> Reborrow for T {}
