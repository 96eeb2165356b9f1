//! Fields, to which there may be no reference if their struct is packed.

use super::{WholeMut, change, copied};
use crate::data::part::PartMut;
use crate::data::{activity, region};
use std::mem::ManuallyDrop;
use std::ops::Deref;

/// Shows `work` a field that is about to be written, or else sees to its bytes itself.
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
        // SAFETY: the caller may borrow it mutably.
        true => work(WholeMut(unsafe { &mut *field })),
        // SAFETY: as above.
        false => change(&mut unsafe { PartMut::of_unaligned(field) }),
    }
}

/// A field that is read.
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
    /// As for [`AnyField::aligned`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn aligned<'a>(self) -> Aligned<'a, T> {
        if self.0.is_aligned() {
            // SAFETY: the caller may borrow it.
            return Aligned::InPlace(unsafe { &*self.0 });
        }
        // SAFETY: the caller may read it, and the copy is never dropped.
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
        // SAFETY: the caller may borrow it, and a field without a size has no use but by reference.
        unsafe { &*self.0 }
    }
}
