//! The type that a value has after a coercion.

use crate::witness::{Slot, slot, type_fact};
use crate::{DeviceType, Fact};

/// Implemented for the slot of a reference, or of an array of them. No other type can be the
/// target of a coercion that changes a kernel's value.
pub trait CoercedToReference {
    /// The fact of the reference's type.
    fn coercion_fact(self) -> Fact;
}

macro_rules! references {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T: DeviceType + ?Sized, $($generics)*> CoercedToReference for Slot<$ty> {
            fn coercion_fact(self) -> Fact {
                type_fact(slot::<&T>())
            }
        }
    )*};
}

references!([] &T, [] &mut T, [const N: usize] [&T; N], [const N: usize] [&mut T; N]);

/// The fallback that method lookup finds when [`CoercedToReference`] doesn't apply.
pub trait NotCoerced {
    /// [`Fact::Uncoerced`].
    fn coercion_fact(&self) -> Fact {
        Fact::Uncoerced
    }
}

impl<T> NotCoerced for Slot<T> {}
