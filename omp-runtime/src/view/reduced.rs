//! Arrays in a `reduction` clause. On the host, each block of iterations updates a copy of its own.

use super::atomic::Primitive;
use omp_host::Operator;
use std::slice;

/// A primitive, or nested arrays of one, which are reduced element by element.
#[diagnostic::on_unimplemented(
    message = "an array of `{Self}` can't be reduced",
    label = "not a number, a `bool` or an array of them",
    note = "arrays in a `reduction` clause hold numbers, `bool`, or arrays of them"
)]
pub trait Reducible: Copy + 'static {
    type Leaf: Copy;

    fn splat(leaf: Self::Leaf) -> Self;

    fn absorb<O: Operator<Self::Leaf>>(&mut self, later: &Self);
}

#[diagnostic::do_not_recommend]
impl<T: Primitive + 'static> Reducible for T {
    type Leaf = T;

    fn splat(leaf: T) -> T {
        leaf
    }

    #[inline]
    fn absorb<O: Operator<T>>(&mut self, later: &T) {
        *self = O::combine(*self, *later);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Reducible, const N: usize> Reducible for [T; N] {
    type Leaf = T::Leaf;

    fn splat(leaf: T::Leaf) -> Self {
        [T::splat(leaf); N]
    }

    #[inline]
    fn absorb<O: Operator<T::Leaf>>(&mut self, later: &Self) {
        self.iter_mut().zip(later).for_each(|(element, later)| element.absorb::<O>(later));
    }
}

/// The distance between copies of `len` elements. The gap keeps two threads off each other's cache
/// lines, which processors fetch in pairs.
#[inline(always)]
pub(super) fn stride<T>(len: usize) -> usize {
    len + 128usize.div_ceil(size_of::<T>().max(1))
}

/// Makes `count` copies of `len` identities, a [`stride`] apart. Gives their start, and a closure that owns
/// them and combines them into `original`, in order.
///
/// # Safety
/// The copies may be used only while the closure lives. When it is called, `original` must have
/// `len` elements that nothing else is using.
pub(super) unsafe fn copies<O: Operator<T::Leaf> + 'static, T: Reducible>(
    original: *mut T,
    len: usize,
    count: usize,
) -> (*mut T, Box<dyn FnOnce()>) {
    let mut copies = vec![T::splat(O::IDENTITY); count * stride::<T>(len)];
    let start = copies.as_mut_ptr();
    let merge = move || {
        // SAFETY: the caller of `copies` guarantees that `original` has `len` elements, which
        // nothing else uses during the merge.
        let original = unsafe { slice::from_raw_parts_mut(original, len) };
        for copy in copies.chunks(stride::<T>(len)) {
            original.iter_mut().zip(copy).for_each(|(element, later)| element.absorb::<O>(later));
        }
    };
    (start, Box::new(merge))
}
