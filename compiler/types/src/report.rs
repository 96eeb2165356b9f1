//! Rebuilds the arguments of a kernel's `panic!` or `println!` on the host, for std to format.

use crate::witness::Slot;
use crate::{DeviceCopy, Words};

/// A value that a kernel can put in a message.
///
/// `How` only keeps the impls from overlapping, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "a kernel can't print a value of type `{Self}`",
    label = "not a plain value",
    note = "messages take numbers, `bool`, tuples, arrays, `Option` and `DeviceCopy` types",
    note = "print a slice's elements one at a time"
)]
pub trait Printable<How> {
    /// The type without its references, which formats the same.
    type Owned;

    /// Rebuilds the value from the words that the kernel reported.
    fn read(words: &mut Words<'_>) -> Self::Owned;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy> Printable<()> for T {
    type Owned = T;

    fn read(words: &mut Words<'_>) -> T {
        T::from_words(words)
    }
}

macro_rules! references {
    ($($ty:ty, $how:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<How, T: Printable<How>> Printable<$how> for $ty {
            type Owned = T::Owned;

            fn read(words: &mut Words<'_>) -> T::Owned {
                T::read(words)
            }
        }
    )*};
}

references! {
    &T, (How,);
    &mut T, [How; 1];
}

/// An `Option` of a plain value is plain itself, so only those with a reference are left.
macro_rules! options {
    ($($payload:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, How, T> Printable<Option<How>> for Option<$payload>
        where
            $payload: Printable<How>,
        {
            type Owned = Option<<$payload as Printable<How>>::Owned>;

            fn read(words: &mut Words<'_>) -> Self::Owned {
                let present = bool::from_words(words);
                Some(<$payload>::read(words)).filter(|_| present)
            }
        }
    )*};
}

options! {
    &'a T;
    &'a mut T;
    Option<&'a T>;
}

/// Reads the next argument, whose type is in the slot.
pub fn argument<How, T: Printable<How>>(_: Slot<T>, words: &mut Words<'_>) -> T::Owned {
    T::read(words)
}
