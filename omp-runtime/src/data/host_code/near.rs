//! Local copies of the struct fields and vector headers that a loop's direct version uses.
//!
//! Once the runtime has seen a struct's address, the optimizer must assume that any store to an
//! element may change the struct. It would load the fields again each time, and not vectorize.

use super::fields::{Aligned, Field};
use crate::view::atomic::Primitive;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::{Deref, DerefMut};
use std::ptr;

/// Probes a borrow of an array, or the address of a field.
pub struct Near<T>(pub T);

/// A bitwise copy of what is borrowed for `'a`.
pub struct Duplicate<'a, T>(ManuallyDrop<T>, PhantomData<&'a T>);

impl<T> Deref for Duplicate<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// A vector that is put back when this is dropped.
pub struct Removed<'a, T>(Vec<T>, &'a mut Vec<T>);

impl<T> Deref for Removed<'_, T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Removed<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Drop for Removed<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        mem::swap(&mut self.0, self.1);
    }
}

impl<'a, T> Near<&'a Vec<T>> {
    #[inline(always)]
    pub fn get(self) -> Duplicate<'a, Vec<T>> {
        // SAFETY: the copy is only read, while the original is borrowed, and is never dropped.
        Duplicate(ManuallyDrop::new(unsafe { ptr::read(self.0) }), PhantomData)
    }
}

impl<'a, T> Near<&'a mut Vec<T>> {
    #[inline(always)]
    pub fn get(self) -> Removed<'a, T> {
        Removed(mem::take(self.0), self.0)
    }
}

impl<T: Primitive> Near<*const T> {
    /// # Safety
    /// `&raw const` has just been taken of the field, which is initialized, and nothing borrows it
    /// mutably while the result is used.
    #[inline(always)]
    pub unsafe fn field<'a>(self) -> Duplicate<'a, T> {
        // SAFETY: our caller guarantees that the field is initialized and not borrowed mutably.
        Duplicate(ManuallyDrop::new(unsafe { self.0.read_unaligned() }), PhantomData)
    }
}

pub trait AnyNear<T> {
    fn get(self) -> T;
}

impl<T> AnyNear<T> for Near<T> {
    #[inline(always)]
    fn get(self) -> T {
        self.0
    }
}

pub trait AnyNearField<T> {
    /// # Safety
    /// `&raw const` has just been taken of the field, which is initialized, and nothing borrows it
    /// mutably while the result is used.
    unsafe fn field<'a>(self) -> Aligned<'a, T>;
}

impl<T> AnyNearField<T> for Near<*const T> {
    #[inline(always)]
    unsafe fn field<'a>(self) -> Aligned<'a, T> {
        // SAFETY: our caller guarantees an initialized field that nothing borrows mutably, and so
        // nothing changes, while the result is used.
        unsafe { Field(self.0).aligned() }
    }
}
