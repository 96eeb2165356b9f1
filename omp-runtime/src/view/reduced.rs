//! Arrays in a `reduction` clause. On the host, each block of iterations updates a copy of its own.

use omp_host::Operator;
pub use omp_host::Reducible;
use std::slice;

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
