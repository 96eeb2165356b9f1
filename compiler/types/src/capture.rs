//! Host values that a kernel can be given.

use crate::{DeviceCopy, DeviceType, MAX_BY_VALUE_BYTES};
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{ptr, slice};

/// A value from outside a kernel, which reaches it as words and arrays.
///
/// # Safety
///
/// `visit` gives exactly the words and arrays that the type's description calls for, in its order.
/// No part that a kernel can reach changes behind `&`.
#[diagnostic::on_unimplemented(
    message = "a kernel can't capture a value of type `{Self}`",
    label = "not available on a device",
    note = "kernels capture `bool`, numbers of up to 64 bits, tuples, `Option`, and slices, vectors and arrays of plain values",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it holds vectors",
    note = "in place of a `Vec<Vec<T>>`, use a `Vec<[T; N]>`, or one `Vec<T>` indexed by `row * width + column`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub unsafe trait Capture: DeviceType + Sync {
    /// Hands over its words and arrays.
    #[doc(hidden)]
    fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>);

    /// Hands over the arrays that can be written through `self`. `is_borrowed` says whether `self`
    /// lies behind a reference.
    #[doc(hidden)]
    fn visit_mut<'a>(&'a mut self, _is_borrowed: bool, _visitor: &mut impl Visitor<'a>) {}

    /// Points its arrays at staging copies, which have the values that the host's own lack.
    ///
    /// # Safety
    ///
    /// `self` is a bitwise copy of a value that stays borrowed. It is never dropped, and is only
    /// read, while the stager lives.
    #[doc(hidden)]
    unsafe fn restage(&mut self, stager: &mut impl Stager);

    /// A restaged copy of `self`, to be read while `self` is borrowed and the stager lives.
    #[doc(hidden)]
    fn restaged(&self, stager: &mut impl Stager) -> *const Self
    where
        Self: Sized,
    {
        let copy = stager.reserve(self).cast::<Self>();
        // SAFETY: `copy` is fresh memory for a `Self`, which the stager frees without dropping.
        unsafe {
            ptr::copy_nonoverlapping(self, copy, 1);
            (*copy).restage(stager);
        }
        copy
    }
}

/// [`Capture`], with the advice that suits a field.
#[diagnostic::on_unimplemented(
    message = "a kernel can't see a field of type `{Self}`",
    label = "not available on a device",
    note = "write `#[omp(skip)]` on a field that only the host uses",
    note = "the others hold plain values, or slices, vectors and arrays of them, or `DeviceView` structs",
    note = "in place of a `Vec<Vec<T>>`, use a `Vec<[T; N]>`, or one `Vec<T>` indexed by `row * width + column`"
)]
pub trait ViewField {}

#[diagnostic::do_not_recommend]
impl<T: Capture> ViewField for T {}

/// Receives the parts of a [`Capture`].
pub trait Visitor<'a> {
    /// Where values go.
    fn words(&mut self) -> &mut Vec<u64>;

    /// Takes an array.
    fn array<T: DeviceCopy>(&mut self, array: &'a [T]);

    /// Takes a value that travels as its words.
    fn value<T: DeviceCopy>(&mut self, value: &'a T) {
        value.to_words(self.words());
    }

    /// Takes an array from `visit_mut`. One that is borrowed outlives what was visited.
    fn array_mut<T: DeviceCopy>(&mut self, _array: &'a mut [T], _is_borrowed: bool) {}

    /// Notes a field that kernels don't see. It may change behind `&`.
    fn skipped_field(&mut self) {}
}

/// Owns the copies that a restaged [`Capture`] points to.
pub trait Stager {
    /// The array's current values, allocated as a `Box<[T]>` is, or `None` if the host's own are.
    fn stage<T: DeviceCopy>(&mut self, array: &[T]) -> Option<*mut [T]>;

    /// Room for a copy of `original`, which is freed and not dropped. An array that lies in the copy
    /// is staged as the original's is.
    fn reserve<T>(&mut self, original: &T) -> *mut MaybeUninit<T>;

    /// Drops `owner` when the copies are.
    fn keep(&mut self, owner: impl Send + 'static);

    /// Whether shared pointers may be pointed at copies. If not, a pointer that is taken out of a
    /// restaged value can outlive the stager.
    fn follows_shared(&self) -> bool;
}

/// `Capture::visit` for a `DeviceCopy` struct.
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
        // SAFETY: the staged array is as long as the one given, and lives as long as the stager.
        *value = unsafe { (*staged)[0] };
    }
}

/// `visit_mut` for each way of holding an array, and whether that way is shared.
macro_rules! holding {
    (owned, $visit:expr) => {
        fn visit_mut<'a>(&'a mut self, is_borrowed: bool, visitor: &mut impl Visitor<'a>) {
            $visit(self, is_borrowed, visitor);
        }
    };
    (borrowed, $visit:expr) => {
        fn visit_mut<'a>(&'a mut self, _: bool, visitor: &mut impl Visitor<'a>) {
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

fn visit_array<'a, T: DeviceCopy>(
    array: &'a mut [T],
    is_borrowed: bool,
    visitor: &mut impl Visitor<'a>,
) {
    visitor.array_mut(array, is_borrowed);
}

/// Implements `Capture` for a type that dereferences to an array.
macro_rules! arrays {
    ($(impl[$($generics:tt)*] $ty:ty, $holding:ident,
       |$this:ident, $staged:ident, $stager:pat_param| $restage:expr;)*) => {$(
        // SAFETY: it is described as one array, and gives that.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceCopy, $($generics)*> Capture for $ty {
            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visitor.array(&self[..]);
            }

            holding!($holding, visit_array::<T>);

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if (!holding!(is_shared $holding) || stager.follows_shared())
                    && let Some($staged) = stager.stage(&self[..])
                {
                    let ($this, $stager) = (self, stager);
                    // SAFETY: the staged array is as long as this one and outlives this copy, which
                    // is overwritten without being dropped.
                    unsafe { $restage }
                }
            }
        }
    )*};
}

arrays! {
    impl[const N: usize] [T; N], owned, |this, staged, _| this.copy_from_slice(&*staged);
    impl[] &[T], shared, |this, staged, _| *this = &*staged;
    impl[] &mut [T], borrowed, |this, staged, _| *this = &mut *staged;
    impl[] Box<[T]>, owned, |this, staged, _| ptr::write(this, Box::from_raw(staged));
    impl[] Vec<T>, owned, |this, staged, _| ptr::write(this, Box::from_raw(staged).into_vec());
    impl[] Arc<[T]>, shared, |this, staged, stager| {
        let owner = Arc::<[T]>::from(&*staged);
        ptr::copy_nonoverlapping(&owner, this, 1);
        stager.keep(owner);
    };
}

/// Implements `Capture` for a type that points to a `Capture`.
macro_rules! pointers {
    ($($ty:ty, $holding:ident, |$copy:ident| $rebuild:expr;)*) => {$(
        // SAFETY: it is described as a reference to a `T`, and gives what that gives.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Capture> Capture for $ty {
            fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                T::visit(self, visitor);
            }

            holding!($holding, T::visit_mut);

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if holding!(is_shared $holding) && !stager.follows_shared() {
                    return;
                }
                let $copy = T::restaged(self, stager).cast_mut();
                // SAFETY: the pointee's copy outlives this one, which is overwritten without being
                // dropped, and neither is written afterwards.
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

// SAFETY: it is described as a reference to a `T`, which never changes once it is seen.
#[diagnostic::do_not_recommend]
unsafe impl<T: Capture + Send + 'static> Capture for Arc<T> {
    fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        T::visit(self, visitor);
    }

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        if !stager.follows_shared() {
            return;
        }
        let copy = T::restaged(self, stager).cast::<MaybeUninit<T>>();
        // SAFETY: the owner holds a bitwise copy of a `T` and won't drop it. It outlives this
        // `Arc`, which is never dropped.
        unsafe {
            let owner = Arc::new(copy.read());
            ptr::write(self, Arc::from_raw(Arc::as_ptr(&owner).cast()));
            stager.keep(owner);
        }
    }
}

// SAFETY: it gives a word for the variant, then the words of its payload or of a zeroed one.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceCopy> Capture for Option<T> {
    fn visit<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        // SAFETY: `DeviceCopy` types are valid when zeroed.
        let payload = self.unwrap_or(unsafe { std::mem::zeroed() });
        self.is_some().to_words(visitor.words());
        payload.to_words(visitor.words());
    }

    unsafe fn restage(&mut self, _: &mut impl Stager) {}
}
