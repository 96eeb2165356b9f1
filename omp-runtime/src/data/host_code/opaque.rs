//! Refuses to read stale values through the references in an *opaque* value: a tuple, a `Result`, a
//! collection or an iterator that a plain function has returned.
//!
//! The name of such a type doesn't tell where its references lie, so they can't be redirected. A
//! part that is taken out of it is served as usual. Only std's code that reads it whole is refused,
//! and only while an array that the function may have been given is stale.

use crate::data::entry::PresentEntry;
use crate::data::type_names::{
    holds_references, innermost, is_opaque, may_be_opaque, may_borrow, may_refer_to,
    may_yield_tuples,
};
use crate::data::{Lender, activity, coherence, reach};
use crate::error::Error;
use crate::range_set::intersection;
use omp_backend::Mutex;
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::thread::{self, ThreadId};

const ALL_MEMORY: Range<usize> = 0..usize::MAX;

static BORROWS: Mutex<Vec<OpaqueBorrow>> = Mutex::new(Vec::new());
static HAS_BORROWS: AtomicBool = AtomicBool::new(false);

/// Part of a present array that an opaque value may refer to. It is forgotten when the function that
/// got the value returns.
struct OpaqueBorrow {
    entry: Weak<PresentEntry>,
    addresses: Range<usize>,
    /// The name of the value's type.
    holder: &'static str,
    /// Whether the value itself may live on, and not only its parts or its items.
    is_kept: bool,
    /// The address of that function's lender, and its thread.
    caller: (usize, ThreadId),
}

impl OpaqueBorrow {
    fn is_stale(&self) -> bool {
        self.entry.upgrade().is_some_and(|entry| entry.has_results_in(&self.addresses))
    }

    /// Whether a value of this type may be the holder, hold it, or have come out of it.
    fn may_lie_in(&self, name: &'static str) -> bool {
        let (name, holder) = (innermost(name), innermost(self.holder));
        match name.contains(holder) {
            true => self.is_kept,
            false if may_yield_tuples(holder) => is_mutable(holder) == is_mutable(name),
            false => holder.contains(name),
        }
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

/// Gives a call's result. With `is_kept`, that isn't used up or taken apart at once.
#[inline(always)]
pub fn returned<R>(handed: Handed<R>, result: R, (lender, is_kept): (&Lender, bool)) -> R {
    if may_be_opaque::<R>() && !handed.0.is_empty() {
        note_borrows(&handed.0, type_name::<R>(), lender, is_kept);
    }
    result
}

#[cold]
fn note_borrows(handed: &[Range<usize>], holder: &'static str, lender: &Lender, is_kept: bool) {
    let caller = (ptr::from_ref(lender).addr(), thread::current().id());
    for range in handed {
        let entries = coherence::entries(range).into_iter();
        for entry in entries.filter(|it| may_refer_to(holder, it.extent.type_name)) {
            let addresses = intersection(range, &entry.extent.addresses());
            let new =
                OpaqueBorrow { entry: Arc::downgrade(&entry), addresses, holder, is_kept, caller };
            if is_mutable(holder) || new.is_stale() {
                let key =
                    |it: &OpaqueBorrow| (it.addresses.clone(), it.holder, it.is_kept, it.caller);
                forget(|old| key(old) == key(&new));
                lender.expect_release();
                let mut borrows = BORROWS.lock();
                borrows.push(new);
                HAS_BORROWS.store(true, Relaxed);
            }
        }
    }
}

fn forget(is_over: impl Fn(&OpaqueBorrow) -> bool) {
    if HAS_BORROWS.load(Relaxed) {
        let mut borrows = BORROWS.lock();
        borrows.retain(|it| it.entry.strong_count() > 0 && !is_over(it));
        HAS_BORROWS.store(!borrows.is_empty(), Relaxed);
    }
}

/// Forgets the borrows of the function that has this lender.
pub(in crate::data) fn end_call(lender: &Lender) {
    forget(|it| it.caller.0 == ptr::from_ref(lender).addr());
}

/// Forgets the shared borrows that a write to `addresses` proves to be over.
pub(in crate::data) fn end_borrows(addresses: &Range<usize>) {
    forget(|it| !is_mutable(it.holder) && !intersection(&it.addresses, addresses).is_empty());
}

/// Panics if printing or comparing a `T` may read stale values.
#[inline(always)]
#[track_caller]
pub(super) fn require_readable<T: ?Sized>() {
    if may_be_opaque::<T>() && HAS_BORROWS.load(Relaxed) {
        let name = type_name::<T>();
        if is_opaque(name) && holds_references(name) {
            refuse_if_stale(&|it| it.may_lie_in(name));
        }
    }
}

/// `place`, whose fields a `#[parallel]` loop is about to use.
///
/// # Panics
/// If it holds a struct that may borrow a stale array.
#[inline(always)]
#[track_caller]
pub fn entered<T: ?Sized>(place: &T) -> &T {
    if may_be_opaque::<T>() && HAS_BORROWS.load(Relaxed) {
        refuse_if_stale(&|it| it.is_kept && type_name::<T>().contains(innermost(it.holder)));
    }
    place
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
fn refuse_if_stale(is_held: &dyn Fn(&OpaqueBorrow) -> bool) {
    let thread = thread::current().id();
    let is_stale =
        BORROWS.lock().iter().any(|it| it.caller.1 == thread && is_held(it) && it.is_stale());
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
        if may_borrow::<I::Item>() && HAS_BORROWS.load(Relaxed) {
            refuse_if_stale(&|it| it.is_kept && type_name::<I>().contains(it.holder));
        }
    }
}

pub trait AnyDrained: Sized {
    #[inline(always)]
    fn require_current(self) {}
}

impl<T: ?Sized> AnyDrained for Drained<'_, T> {}
