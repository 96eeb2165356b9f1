//! Refuses to read stale values through the references in an *opaque* value: a tuple, a `Result`, a
//! collection or an iterator that a plain function has returned.
//!
//! The name of such a type doesn't tell where its references lie, so they can't be redirected. A
//! part that is taken out of it is served as usual. Only std's code that reads it whole is refused,
//! and only while an array that the function may have been given is stale.

use crate::data::entry::PresentEntry;
use crate::data::type_names::{holds_references, is_opaque, may_be_opaque};
use crate::data::{activity, coherence, reach};
use crate::error::Error;
use crate::range_set::intersection;
use omp_backend::Mutex;
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};

const ALL_MEMORY: Range<usize> = 0..usize::MAX;

static BORROWS: Mutex<Vec<OpaqueBorrow>> = Mutex::new(Vec::new());
static HAS_BORROWS: AtomicBool = AtomicBool::new(false);

/// Part of a present array that an opaque value may refer to.
struct OpaqueBorrow {
    entry: Weak<PresentEntry>,
    addresses: Range<usize>,
    /// The name of the value's type.
    holder: &'static str,
}

impl OpaqueBorrow {
    fn is_stale(&self) -> bool {
        self.entry.upgrade().is_some_and(|entry| entry.has_results_in(&self.addresses))
    }
}

/// Whether a loop may write through a value of this type, and so make the array stale later.
fn is_mutable(holder: &str) -> bool {
    holder.contains("&mut ") || holder.contains("Mut<")
}

/// The memory that is handed to a call whose result is an `R`. It is noted only if `R` is opaque.
pub struct Handed<R>(Vec<Range<usize>>, PhantomData<fn() -> R>);

impl<R> Handed<R> {
    #[inline(always)]
    pub fn nothing() -> Self {
        Self(Vec::new(), PhantomData)
    }

    #[inline(always)]
    pub fn and<T: ?Sized>(mut self, place: &T) -> Self {
        if Self::matters() {
            self.0.extend(reach::arrays(place).unwrap_or_else(|| vec![ALL_MEMORY]));
        }
        self
    }

    /// For an argument that can't be looked at beforehand.
    #[inline(always)]
    pub fn and_anything(mut self) -> Self {
        if Self::matters() {
            self.0.push(ALL_MEMORY);
        }
        self
    }

    #[inline(always)]
    fn matters() -> bool {
        may_be_opaque::<R>() && !activity::is_idle() && is_opaque(type_name::<R>())
    }
}

/// Gives a call's result, which may never come.
#[inline(always)]
pub fn returned<R>(handed: Handed<R>, result: R, _last: ()) -> R {
    if may_be_opaque::<R>() && !handed.0.is_empty() {
        note_borrows(&handed.0, type_name::<R>());
    }
    result
}

#[cold]
fn note_borrows(handed: &[Range<usize>], holder: &'static str) {
    for (range, entry) in handed
        .iter()
        .flat_map(|range| coherence::entries(range).into_iter().map(move |entry| (range, entry)))
    {
        let addresses = intersection(range, &entry.extent.addresses());
        let new = OpaqueBorrow { entry: Arc::downgrade(&entry), addresses, holder };
        if is_mutable(holder) || new.is_stale() {
            let mut borrows = BORROWS.lock();
            let is_new =
                |old: &OpaqueBorrow| (&old.addresses, old.holder) != (&new.addresses, holder);
            borrows.retain(|old| old.entry.strong_count() > 0 && is_new(old));
            borrows.push(new);
            HAS_BORROWS.store(true, Relaxed);
        }
    }
}

/// Forgets the shared borrows that a write to `addresses` proves to be over.
pub(in crate::data) fn end_borrows(addresses: &Range<usize>) {
    if HAS_BORROWS.load(Relaxed) {
        let mut borrows = BORROWS.lock();
        let lasts = |it: &OpaqueBorrow| {
            is_mutable(it.holder) || intersection(&it.addresses, addresses).is_empty()
        };
        borrows.retain(|it| it.entry.strong_count() > 0 && lasts(it));
        HAS_BORROWS.store(!borrows.is_empty(), Relaxed);
    }
}

/// Panics if printing or comparing a `T` may read stale values.
#[inline(always)]
#[track_caller]
pub(super) fn require_readable<T: ?Sized>() {
    if may_be_opaque::<T>() && HAS_BORROWS.load(Relaxed) {
        let name = type_name::<T>();
        // The value may also be an item or a part of what the function returned.
        let is_akin = |holder: &str| !is_mutable(holder) || is_mutable(name);
        if is_opaque(name) && holds_references(name) {
            refuse_if_stale(&is_akin);
        }
    }
}

/// `value`, which is about to be printed or compared.
#[inline(always)]
#[track_caller]
pub fn readable<T>(value: T) -> T {
    require_readable::<T>();
    value
}

#[cold]
#[track_caller]
fn refuse_if_stale(is_held: &dyn Fn(&str) -> bool) {
    let is_stale = BORROWS.lock().iter().any(|it| is_held(it.holder) && it.is_stale());
    if is_stale {
        Error::Stale.raise();
    }
}

/// Probes a variable whose items std's code is about to read, and that must keep its type.
pub struct Drained<'a, T: ?Sized>(pub &'a T);

impl<I: Iterator + ?Sized> Drained<'_, I> {
    #[inline(always)]
    #[track_caller]
    pub fn require_current(self) {
        if HAS_BORROWS.load(Relaxed) {
            refuse_if_stale(&|holder| type_name::<I>().contains(holder));
        }
    }
}

pub trait AnyDrained: Sized {
    #[inline(always)]
    fn require_current(self) {}
}

impl<T: ?Sized> AnyDrained for Drained<'_, T> {}
