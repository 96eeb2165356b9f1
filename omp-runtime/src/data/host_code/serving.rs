//! Brings up to date whatever a value leads to, where it leaves the uses that the macro follows.
//!
//! These functions go by the type's name, so rustc need not have inferred it yet. For a type that
//! holds no pointer, they compile to nothing.

use super::opaque::require_readable;
use super::{Lender, current, moved_to};
use crate::data::reach::{self, Depth, Exclusive};
use crate::data::type_names::{is_array, is_number, may_point, may_point_at_array};
use crate::data::{activity, coherence, region};
use crate::error::Error;
use std::any::type_name;
use std::ptr;

#[inline(always)]
#[track_caller]
fn lend<T: ?Sized>(value: &mut T, depth: Depth, lender: &Lender) {
    if may_point::<T>() && !activity::is_idle() {
        reach::update(value, depth, Exclusive::Lent(lender));
    }
}

/// `value`, leading only to current values.
#[inline(always)]
#[track_caller]
pub fn served<T>(mut value: T, lender: &Lender) -> T {
    lend(&mut value, Depth::Everything, lender);
    value
}

/// [`served`], for a value that is used up before the next launch.
#[inline(always)]
#[track_caller]
pub fn served_briefly<T>(value: T) -> T {
    served(value, &Lender::new())
}

/// Brings up to date, and records a write to, the array that a variable leads to.
#[inline(always)]
#[track_caller]
pub fn changed_inside<T>(variable: &mut T) {
    lend(variable, Depth::Array, &Lender::new());
}

/// [`served`], for a variable. If that refers to one element, it was served when it was bound.
#[inline(always)]
#[track_caller]
pub fn served_variable<T>(value: T, lender: &Lender) -> T {
    if may_point_at_array::<T>() { served(value, lender) } else { value }
}

/// [`served`], but not for the rows of an array of arrays, whose uses the macro follows.
#[inline(always)]
#[track_caller]
pub fn iterable<T>(mut value: T, lender: &Lender) -> T {
    lend(&mut value, Depth::Array, lender);
    value
}

/// [`served`], but only if `value` refers to one element.
#[inline(always)]
#[track_caller]
pub fn element<T>(mut value: T, lender: &Lender) -> T {
    lend(&mut value, Depth::Element, lender);
    value
}

/// Prepares an argument of `mem::swap` or `replace`. An array behind a vector doesn't move, and so
/// is not fetched.
#[inline(always)]
#[track_caller]
pub fn exchanged<T>(value: T, lender: &Lender) -> T {
    if is_array::<T>() { served(value, lender) } else { value }
}

/// Lends the arrays that `place` leads to.
#[inline(always)]
#[track_caller]
pub fn lent_inside<'a, T: ?Sized>(place: &'a mut T, lender: &Lender) -> &'a mut T {
    require_readable::<T>();
    lend(place, Depth::Everything, lender);
    place
}

/// The current value of `place`, leading only to current values.
#[inline(always)]
#[track_caller]
pub fn inspected<T: ?Sized>(place: &T) -> &T {
    require_readable::<T>();
    if may_point::<T>() { redirected(place, Depth::Everything) } else { current(place) }
}

/// Panics if `place` is or leads to a stale array.
#[inline(always)]
#[track_caller]
pub fn require_current<T: ?Sized>(place: &T) {
    if !is_number::<T>() && !ptr::addr_eq(inspected(place), place) {
        Error::Stale.raise();
    }
}

/// [`inspected`], for a variable that no region maps, or for a value that is current itself.
#[inline(always)]
#[track_caller]
pub fn inspected_variable<T: ?Sized>(variable: &T) -> &T {
    require_readable::<T>();
    if may_point_at_array::<T>() { redirected(variable, Depth::Everything) } else { variable }
}

/// [`inspected`], for what a variable points at, which is current unless it is an array.
#[inline(always)]
#[track_caller]
pub fn inspected_pointee<T: ?Sized>(place: &T) -> &T {
    if is_array::<T>() { inspected(place) } else { inspected_variable(place) }
}

/// The current `elements`. Any that refer to single elements lead to current values.
#[inline(always)]
#[track_caller]
pub(super) fn with_referents<T>(elements: &[T]) -> &[T] {
    if may_point::<T>() { redirected(elements, Depth::Array) } else { current(elements) }
}

#[inline(always)]
#[track_caller]
fn redirected<T: ?Sized>(place: &T, depth: Depth) -> &T {
    if activity::is_idle() {
        return place;
    }
    // SAFETY: the copy is a valid `T`, and lasts as long as `place` is borrowed.
    reach::current(place, depth).map_or(place, |copy| unsafe { moved_to(place, copy) })
}

/// Fetches the arrays that `place` owns, and ends their mappings.
#[inline(always)]
#[track_caller]
pub(super) fn without_storage<T: ?Sized>(place: &mut T) -> &mut T {
    if may_point::<T>() && !(activity::is_idle() && region::holds_nothing()) {
        reach::update(place, Depth::Everything, Exclusive::Replaced);
    }
    place
}

/// Prepares the receiver of a method that may give a vector other storage, if it is a `&mut` to
/// one.
#[inline(always)]
#[track_caller]
pub fn resized<T>(mut receiver: T) -> T {
    if may_point::<T>() && !(activity::is_idle() && region::holds_nothing()) {
        reach::update(&mut receiver, Depth::Array, Exclusive::Resized);
    }
    receiver
}

/// Serves a part of a value that a pattern is about to read. `part` is a reference to it, and with
/// `is_array` all the elements that it leads to may be read.
///
/// # Panics
/// If the part leads to stale values, and lies behind a `&` that can't be redirected.
#[inline(always)]
#[track_caller]
pub fn early<R>(mut part: R, is_array: bool, lender: &Lender) -> R {
    let depth = if is_array { Depth::Array } else { Depth::Element };
    if type_name::<R>().starts_with("&mut ") {
        lend(&mut part, depth, lender);
    } else if !activity::is_idle() && reach::current(&part, depth).is_some() {
        Error::Stale.raise();
    }
    part
}

/// Panics if `place`, which is about to be copied, is or holds a stale array of a fixed size.
#[inline(always)]
#[track_caller]
pub fn require_current_copy<T>(place: *const T) {
    let addresses = place.addr()..place.addr() + size_of::<T>();
    if !activity::is_idle()
        && coherence::entries(&addresses).iter().any(|it| it.has_results_in(&addresses))
    {
        Error::Stale.raise();
    }
}

#[inline(always)]
pub fn is_reference<T: ?Sized>(_place: *const T) -> bool {
    type_name::<T>().starts_with('&')
}

/// Prepares the destination of `write!`, which may overwrite a slice or grow a vector.
#[inline(always)]
#[track_caller]
pub fn written_to<T: ?Sized>(destination: &mut T) {
    match is_array::<T>() {
        true => _ = super::served_briefly(destination),
        false => _ = resized(destination),
    }
}
