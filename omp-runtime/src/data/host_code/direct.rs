//! Whether an unmarked loop may use a place as it stands, with no check for each element.

use super::whole::Elements;
use crate::data::part::Part;
use crate::data::{activity, coherence, region};
use omp_front::DeviceCopy;

/// A place that the loop only subscripts, and whether it writes any element.
pub struct Indexed<'a, T: ?Sized>(pub &'a T, pub bool);

impl<P: Elements<Element: DeviceCopy> + ?Sized> Indexed<'_, P> {
    #[inline]
    pub fn is_direct(self) -> bool {
        let elements = Part::of(self.0.elements());
        match self.1 {
            _ if activity::is_idle() => true,
            true => coherence::holders(&elements).is_empty(),
            false => !coherence::is_stale(&elements),
        }
    }
}

/// A place that the loop reads or assigns whole. It may be a field of a packed struct.
pub struct Value<T: ?Sized>(pub *const T);

impl<T: DeviceCopy> Value<T> {
    #[inline]
    pub fn is_direct(self) -> bool {
        activity::is_idle()
            || coherence::is_absent(&(self.0.addr()..self.0.addr() + size_of::<T>()))
    }
}

/// Any other type may own arrays, which could be anywhere.
pub trait AnyDirect: Sized {
    #[inline]
    #[expect(clippy::wrong_self_convention, reason = "it must match the inherent methods")]
    fn is_direct(self) -> bool {
        activity::is_idle() && region::holds_nothing()
    }
}

impl<T: ?Sized> AnyDirect for Indexed<'_, T> {}
impl<T: ?Sized> AnyDirect for Value<T> {}
