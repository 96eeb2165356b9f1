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

    /// Removes the words that the kernel reported, and rebuilds the value if `is_valid`.
    fn read_if(words: &mut Words<'_>, is_valid: bool) -> Option<Self::Owned>;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy> Printable<()> for T {
    type Owned = T;

    fn read_if(words: &mut Words<'_>, is_valid: bool) -> Option<T> {
        words.read_if(is_valid)
    }
}

macro_rules! references {
    ($($ty:ty, $how:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<How, T: Printable<How>> Printable<$how> for $ty {
            type Owned = T::Owned;

            fn read_if(words: &mut Words<'_>, is_valid: bool) -> Option<T::Owned> {
                T::read_if(words, is_valid)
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

            fn read_if(words: &mut Words<'_>, is_valid: bool) -> Option<Self::Owned> {
                let present = words.take_presence();
                let payload = present.and_then(|it| <$payload>::read_if(words, is_valid && it));
                is_valid.then_some(payload)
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
    T::read_if(words, true).expect("a valid value is rebuilt")
}
