//! Host code's uses of struct fields. They go through raw pointers, since a packed struct's fields
//! can't be borrowed.

use super::{AnyWholeMut, WholeMut, change, copied};
use crate::data::part::HostPartMut;
use crate::data::{activity, region};
use std::mem::ManuallyDrop;
use std::ops::Deref;

/// Passes a field that is about to be written to `work`. An unaligned field can't be borrowed, so
/// it is fetched and marked as changed instead.
///
/// # Safety
/// `&raw mut` has just been taken of the field, which is initialized.
#[inline(always)]
#[track_caller]
pub unsafe fn writing<T>(field: *mut T, work: impl FnOnce(WholeMut<'_, T>)) {
    if activity::is_idle() && region::holds_nothing() {
        return;
    }
    match field.is_aligned() {
        // SAFETY: the field is aligned, and our caller has exclusive access to it.
        true => work(WholeMut(unsafe { &mut *field })),
        // SAFETY: our caller has exclusive access to the field, which is initialized.
        false => change(&mut unsafe { HostPartMut::of_unaligned(field) }),
    }
}

/// A place that may be unaligned.
#[repr(C, packed)]
pub struct Unaligned<T>(pub T);

/// Prepares a field for assignment, and gives it back, for a place that can't be evaluated twice.
///
/// # Safety
/// `&raw mut` has just been taken of the field, which is initialized, and is assigned at once.
#[inline(always)]
#[track_caller]
pub unsafe fn written<'a, T>(field: *mut T) -> &'a mut Unaligned<T> {
    // SAFETY: our caller has exclusive access to the field, which is initialized.
    unsafe { writing(field, |whole| _ = AnyWholeMut::assigned(whole)) };
    // SAFETY: `Unaligned<T>` is a `T` at any address, and our caller has exclusive access to it.
    unsafe { &mut *field.cast() }
}

/// Probes a field that is read.
pub struct Field<T: ?Sized>(pub *const T);

pub enum Aligned<'a, T> {
    InPlace(&'a T),
    Copied(Box<ManuallyDrop<T>>),
}

impl<T> Deref for Aligned<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        match self {
            Self::InPlace(field) => field,
            Self::Copied(copy) => copy,
        }
    }
}

impl<T> Field<T> {
    /// # Safety
    /// `&raw const` has just been taken of the field, which is initialized, and nothing changes it
    /// while the result is used.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn aligned<'a>(self) -> Aligned<'a, T> {
        if self.0.is_aligned() {
            // SAFETY: the field is aligned, and our caller keeps it initialized and unchanged for
            // `'a`.
            return Aligned::InPlace(unsafe { &*self.0 });
        }
        // SAFETY: our caller guarantees an initialized field. The copy is never dropped, so the
        // field remains the only owner.
        let copy = copied(self.0.addr(), unsafe { self.0.read_unaligned() });
        Aligned::Copied(Box::new(ManuallyDrop::new(copy)))
    }
}

pub trait AnyField<T: ?Sized> {
    /// # Safety
    /// `&raw const` has just been taken of the field, which is initialized, and nothing changes it
    /// while the result is used.
    unsafe fn aligned<'a>(self) -> &'a T;
}

impl<T: ?Sized> AnyField<T> for Field<T> {
    #[inline(always)]
    unsafe fn aligned<'a>(self) -> &'a T {
        // SAFETY: our caller keeps the field initialized and unchanged for `'a`. Only unsized
        // fields get here, and a valid program can use those only by reference, so they are
        // aligned.
        unsafe { &*self.0 }
    }
}
