//! Checks for `fill` and `copy_from_slice` in a `#[kernels]` block, which become marked loops.

/// Panics as `copy_from_slice` does if the lengths differ, and copies nothing.
#[inline]
#[track_caller]
pub fn check_copy<T: Copy>(to: &mut [T], from: &[T]) {
    if to.len() != from.len() {
        to.copy_from_slice(from);
    }
}

/// Probes for which method a call resolves to. Method lookup finds these just before a slice's own,
/// so it finds them only if no type on the way has a method of that name.
pub trait SliceMethods {
    fn iter_mut(&self) -> OfSlices {
        OfSlices
    }

    fn fill(&self, (): ()) -> OfSlices {
        OfSlices
    }

    fn copy_from_slice(&self, (): ()) -> OfSlices {
        OfSlices
    }
}

impl<T> SliceMethods for [T] {}
impl<P: SliceMethods + ?Sized> SliceMethods for &mut P {}

pub struct OfSlices;

/// Compiles only if both calls have found [`SliceMethods`].
pub fn are_of_slices(_: impl BothOfSlices) {}

#[diagnostic::on_unimplemented(
    message = "`#[kernels]` runs only the methods of slices, and this type has its own",
    label = "this method or `iter_mut` is not a slice's",
    note = "call it on the elements as a slice, as in `grid.cells.fill(x)`, or outside the block"
)]
pub trait BothOfSlices {}

#[diagnostic::do_not_recommend]
impl BothOfSlices for (OfSlices, OfSlices) {}
