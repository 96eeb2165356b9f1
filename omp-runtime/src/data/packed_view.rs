//! The copy that a device gets of an array with gaps, such as a crop of an `ndarray` array.

use super::{HostSlice, HostSliceMut, activity, coherence, current};
use omp_front::{DeviceCopy, Scattered};
use std::ops::Range;

/// The elements of an array with gaps, packed for one launch.
pub(crate) trait PackedView {
    fn as_shared(&self) -> HostSlice<'_>;

    fn as_mutable(&mut self) -> HostSliceMut<'_>;

    /// Copies the runs that hold these elements of the packed copy back to the array.
    fn write_back(&self, written: &Range<usize>);
}

struct Packing<'a, T> {
    elements: Vec<T>,
    /// The array, if the loop writes it.
    original: Option<Scattered<'a, T>>,
}

/// Packs an array that the loop only reads.
pub(crate) fn for_reading<'a, T: DeviceCopy>(array: &Scattered<'a, T>) -> Box<dyn PackedView + 'a> {
    Box::new(Packing { elements: array.packed(current), original: None })
}

/// Packs an array that the loop writes.
///
/// # Safety
/// `array` must come from a mutable borrow, which nothing else uses for `'a`.
#[cfg(feature = "ndarray")]
pub(crate) unsafe fn for_writing<'a, T: DeviceCopy>(
    array: Scattered<'a, T>,
) -> Box<dyn PackedView + 'a> {
    Box::new(Packing { elements: array.packed(current), original: Some(array) })
}

impl<T: DeviceCopy> PackedView for Packing<'_, T> {
    fn as_shared(&self) -> HostSlice<'_> {
        self.elements[..].into()
    }

    fn as_mutable(&mut self) -> HostSliceMut<'_> {
        (&mut self.elements[..]).into()
    }

    fn write_back(&self, written: &Range<usize>) {
        let Some(original) = &self.original else { return };
        let mut start = 0;
        original.for_each_address(|run| {
            let packed = start..start + run.len();
            start = packed.end;
            if packed.end <= written.start || written.end <= packed.start {
                return;
            }
            // SAFETY: the caller of `for_writing` has lent us the array's elements, and a run holds
            // no others.
            let run = unsafe { &mut *run.cast_mut() };
            run.copy_from_slice(&self.elements[packed]);
            if !activity::is_idle() {
                coherence::note_write(&HostSlice::from(&*run).extent().addresses(), None);
            }
        });
    }
}
