//! `Capture` for arrays, slices and vectors.

use crate::capture::holding;
use crate::packed::MAX_LISTED;
use crate::{Capture, DeviceCopy, Stager, Visitor};
use std::alloc::{Layout, dealloc};
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{ptr, slice};

/// `elements` with the `DeviceCopy` bound, if they are plain.
fn plain<T: Capture>(elements: &[T]) -> Option<&[T::Plain]> {
    // SAFETY: a plain type has the layout and the values of its `Plain`.
    T::IS_PLAIN.then(|| unsafe { slice::from_raw_parts(elements.as_ptr().cast(), elements.len()) })
}

fn visit_slice<'a, T: Capture>(elements: &'a [T], visitor: &mut impl Visitor<'a>) {
    match plain(elements) {
        Some(array) => visitor.array(array),
        None => visitor.nested(elements),
    }
}

fn visit_slice_mut<'a, T: Capture>(
    elements: &'a mut [T],
    is_borrowed: bool,
    visitor: &mut impl Visitor<'a>,
) {
    if !T::IS_PLAIN {
        return elements
            .iter_mut()
            .for_each(|element| element.visit_parts_mut(is_borrowed, visitor));
    }
    let (start, len) = (elements.as_mut_ptr().cast::<T::Plain>(), elements.len());
    // SAFETY: a plain type has the layout and the values of its `Plain`.
    visitor.array_mut(unsafe { slice::from_raw_parts_mut(start, len) }, is_borrowed);
}

/// The memory of a boxed slice, which is freed without dropping the elements.
struct Allocation(*mut u8, Layout);

// SAFETY: it only frees memory, which any thread may.
unsafe impl Send for Allocation {}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.1.size() > 0 {
            // SAFETY: the memory comes from a box with this layout, and has no other owner.
            unsafe { dealloc(self.0, self.1) };
        }
    }
}

/// A copy with the current values, allocated like a `Box<[T]>`, unless `elements` has them.
fn stage<T: Capture>(elements: &[T], stager: &mut impl Stager) -> Option<*mut [T]> {
    if let Some(array) = plain(elements) {
        return stager.stage(array).map(|staged| staged as *mut [T]);
    }
    // SAFETY: the restaged copy is read bitwise, and neither it nor the result is ever dropped.
    let restaged = |it: &T| unsafe { it.restaged(stager).cast::<MaybeUninit<T>>().read() };
    let copies = Box::into_raw(elements.iter().map(restaged).collect::<Box<[_]>>());
    stager.keep(Allocation(copies.cast(), Layout::for_value(elements)));
    Some(copies as *mut [T])
}

// SAFETY: an array is reported as a slice, or element by element, as its description says.
#[diagnostic::do_not_recommend]
unsafe impl<T: Capture, const N: usize> Capture for [T; N] {
    type Plain = [T::Plain; N];

    fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        match T::IS_PLAIN || N > MAX_LISTED {
            true => visit_slice(self, visitor),
            false => visitor.listed(self),
        }
    }

    holding!(owned, visit_slice_mut::<T>);

    unsafe fn restage(&mut self, stager: &mut impl Stager) {
        if !T::IS_PLAIN {
            // SAFETY: what our caller guarantees of `self` holds for each element.
            self.iter_mut().for_each(|element| unsafe { element.restage(stager) });
        } else if let Some(staged) = stage(self, stager) {
            // SAFETY: the staged array has `N` plain elements.
            unsafe { ptr::copy_nonoverlapping(staged.cast(), self, 1) };
        }
    }
}

/// Implements `Capture` for a type that points to a slice.
macro_rules! slices {
    ($($bound:ident, $ty:ty, $holding:ident, |$this:ident, $staged:ident, $stager:pat_param| $restage:expr;)*) => {$(
        // SAFETY: each of these types is described as a slice, which is what `visit_parts` reports.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: $bound> Capture for $ty {
            type Plain = ();

            fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                visit_slice(self, visitor);
            }

            holding!($holding, visit_slice_mut::<T>);

            unsafe fn restage(&mut self, stager: &mut impl Stager) {
                if (!holding!(is_shared $holding) || stager.follows_shared())
                    && let Some($staged) = stage(self, stager)
                {
                    let ($this, $stager) = (self, stager);
                    // SAFETY: the staged array has this array's length, is allocated like a
                    // `Box<[T]>`, and lives as long as the stager. Our caller guarantees that
                    // `self` is a bitwise copy that is never dropped, so the memory isn't freed
                    // twice.
                    unsafe { $restage }
                }
            }
        }
    )*};
}

slices! {
    Capture, &[T], shared, |this, staged, _| *this = &*staged;
    Capture, &mut [T], borrowed, |this, staged, _| *this = &mut *staged;
    Capture, Box<[T]>, owned, |this, staged, _| ptr::write(this, Box::from_raw(staged));
    Capture, Vec<T>, owned, |this, staged, _| ptr::write(this, Box::from_raw(staged).into_vec());
    DeviceCopy, Arc<[T]>, shared, |this, staged, stager| {
        let owner = Arc::<[T]>::from(&*staged);
        ptr::copy_nonoverlapping(&owner, this, 1);
        stager.keep(owner);
    };
}
