//! The `Capture` trait, which flattens a host value into the words and arrays that a kernel gets.
//!
//! It also restages values. Where the host's own memory is stale, restaging makes a bitwise copy of
//! a value whose arrays point to current copies.

use crate::{DeviceCopy, DeviceType, MAX_BY_VALUE_BYTES, Placement, Scattered};
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{ptr, slice};

/// A value from outside a kernel, which is passed to it as 64-bit words and arrays.
///
/// # Safety
///
/// `visit_parts` must report exactly the words and arrays that the type's description calls for, in that
/// order. No part that a kernel can reach may be mutable through `&`. If the type is plain, `Plain`
/// must have its layout and its valid values.
#[diagnostic::on_unimplemented(
    message = "a kernel can't capture a value of type `{Self}`",
    label = "not available on a device",
    note = "kernels capture `bool`, numbers, tuples, `Option`, `Result`, slices, vectors and arrays",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it holds vectors",
    note = "for a type parameter, add the bound `omp::DeviceView`",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half`, `ndarray` or `num-complex`, or copy its numbers into a struct of your own",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub unsafe trait Capture: DeviceType + Sync {
    /// The type itself if it is plain, which gives generic code the `DeviceCopy` bound.
    #[doc(hidden)]
    type Plain: DeviceCopy;
    /// Reports its words and arrays to `visitor`.
    #[doc(hidden)]
    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>);

    /// Reports the arrays that can be written through `self`. `is_borrowed` says whether `self` was
    /// reached through a reference.
    #[doc(hidden)]
    fn visit_parts_mut<'a>(&'a mut self, _is_borrowed: bool, _visitor: &mut impl Visitor<'a>) {}

    /// Repoints its arrays at staged copies, wherever the host's own values are stale.
    ///
    /// # Safety
    ///
    /// `self` must be a bitwise copy of a value that stays borrowed. The caller must never drop or
    /// write the copy, and may read it only while the stager lives.
    #[doc(hidden)]
    unsafe fn restage(&mut self, stager: &mut impl Stager);

    /// Returns a restaged copy of `self`, which may be read while `self` is borrowed and the stager
    /// lives.
    #[doc(hidden)]
    fn restaged(&self, stager: &mut impl Stager) -> *const Self
    where
        Self: Sized,
    {
        let copy = stager.reserve(self).cast::<Self>();
        // SAFETY: `copy` is fresh memory for a `Self`, and becomes a bitwise copy of the borrowed
        // `self`, as `restage` requires. The stager frees it without dropping it.
        unsafe {
            ptr::copy_nonoverlapping(self, copy, 1);
            (*copy).restage(stager);
        }
        copy
    }
}

/// A struct with `#[derive(DeviceView)]`.
pub trait ViewStruct: Capture {}

/// Receives the parts of a [`Capture`].
pub trait Visitor<'a> {
    /// Receives a plain value that is not in the visited value's memory.
    fn copied<T: DeviceCopy>(&mut self, value: T);

    /// Receives an array.
    fn array<T: DeviceCopy>(&mut self, array: &'a [T]);

    /// Receives a plain value, which is passed as its words.
    fn value<T: DeviceCopy>(&mut self, value: &'a T) {
        self.copied(*value);
    }

    /// Receives a slice whose elements are not plain.
    fn nested<T: Capture>(&mut self, nested: &'a [T])
    where
        Self: Sized,
    {
        self.listed(nested);
    }

    /// Receives a short array of such elements, which a kernel gets one by one.
    fn listed<T: Capture>(&mut self, elements: &'a [T])
    where
        Self: Sized,
    {
        elements.iter().for_each(|element| element.visit_parts(self));
    }

    /// Receives a writable array from `visit_parts_mut`. A borrowed array outlives the visited value.
    fn array_mut<T: DeviceCopy>(&mut self, _array: &'a mut [T], _is_borrowed: bool) {}

    /// Receives an array with gaps between its elements.
    fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'a, T>) -> Placement;

    /// Notes a field that kernels don't see, and which may change through `&`.
    fn skipped_field(&mut self) {}
}

/// Owns the copies that a restaged [`Capture`] points to.
pub trait Stager {
    /// A copy of the array's current values, allocated like a `Box<[T]>`, or `None` if the host's
    /// values are already current.
    fn stage<T: DeviceCopy>(&mut self, array: &[T]) -> Option<*mut [T]>;

    /// Allocates memory for a copy of `original`, which is later freed without being dropped. An
    /// array stored inline in that copy is staged like the corresponding array of the original.
    fn reserve<T>(&mut self, original: &T) -> *mut MaybeUninit<T>;

    /// Keeps `owner` alive until the staged copies are freed.
    fn keep(&mut self, owner: impl Send + 'static);

    /// Whether `&` and `Arc` pointers may be repointed at staged copies. They may not if such a
    /// pointer could be copied out of the restaged value and outlive the stager.
    fn follows_shared(&self) -> bool;
}

/// `Capture::visit_parts` for a `DeviceCopy` struct.
pub fn visit_struct<'a, T: DeviceCopy>(value: &'a T, visitor: &mut impl Visitor<'a>) {
    if size_of::<T>() <= MAX_BY_VALUE_BYTES {
        visitor.value(value);
    } else {
        visitor.array(slice::from_ref(value));
    }
}

/// `Capture::restage` for a `DeviceCopy` value, which may lie in a present array.
pub fn restage_struct<T: DeviceCopy>(value: &mut T, stager: &mut impl Stager) {
    if let Some(staged) = stager.stage(slice::from_ref(value)) {
        // SAFETY: `stage` returns a copy of the one-element slice, which lives as long as the
        // stager.
        *value = unsafe { (*staged)[0] };
    }
}

/// Defines `visit_parts_mut` for an `owned`, mutably `borrowed` or `shared` holder. The `is_shared` form
/// expands to whether the holder is shared.
macro_rules! holding {
    (owned, $visit:expr) => {
        fn visit_parts_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
            $visit(self, is_borrowed, visitor);
        }
    };
    (borrowed, $visit:expr) => {
        fn visit_parts_mut<'a>(&'a mut self, _: bool, visitor: &mut impl Visitor<'a>) {
            $visit(self, true, visitor);
        }
    };
    (shared, $visit:expr) => {};
    (is_shared shared) => {
        true
    };
    (is_shared $other:ident) => {
        false
    };
}

/// Implements `Capture` for a type that points to a `Capture`.
macro_rules! pointers {
    ($($ty:ty, $holding:ident, |$copy:ident| $rebuild:expr;)*) => {$(
        // SAFETY: each of these types is described as a reference to a `T`, and `visit_parts` forwards to
        // that `T`.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Capture> Capture for $ty {
            type Plain = ();

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                T::visit_parts(self, visitor);
            }

            holding!($holding, T::visit_parts_mut);

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if holding!(is_shared $holding) && !stager.follows_shared() {
                    return;
                }
                let $copy = T::restaged(self, stager).cast_mut();
                // SAFETY: the pointee's restaged copy lives as long as the stager. Our caller
                // guarantees that `self` is never dropped, and is only read while the stager lives.
                unsafe { ptr::write(self, $rebuild) }
            }
        }
    )*};
}

pointers! {
    &T, shared, |copy| &*copy;
    &mut T, borrowed, |copy| &mut *copy;
    Box<T>, owned, |copy| Box::from_raw(copy);
}

// SAFETY: an `Arc<T>` is described as a reference to a `T`, and `visit_parts` forwards to that `T`. The
// pointee can't change while this `Arc` is borrowed.
#[diagnostic::do_not_recommend]
unsafe impl<T: Capture + Send + 'static> Capture for Arc<T> {
    type Plain = ();

    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        T::visit_parts(self, visitor);
    }

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        if !stager.follows_shared() {
            return;
        }
        let copy = T::restaged(self, stager).cast::<MaybeUninit<T>>();
        // SAFETY: `owner` holds the restaged `T` in a `MaybeUninit`, which has the same layout and
        // never drops it. The stager keeps `owner` alive, and our caller never drops `self`, so the
        // uncounted `Arc` written here is never released.
        unsafe {
            let owner = Arc::new(copy.read());
            ptr::write(self, Arc::from_raw(Arc::as_ptr(&owner).cast()));
            stager.keep(owner);
        }
    }
}

pub(crate) use holding;
