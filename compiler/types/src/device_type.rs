//! The `DeviceType` trait, for every type that a value in a kernel may have.

use crate::Type;
use crate::receiver::{IteratorKind, Receiver};
use std::sync::Arc;
use std::{iter, ops, slice};

/// A type that values in a kernel can have.
///
/// # Safety
///
/// If `IS_ZEROABLE` is true, the type must be valid when zeroed.
#[diagnostic::on_unimplemented(
    message = "a kernel can't use a value of type `{Self}`",
    label = "not available on a device",
    note = "kernels use `bool`, numbers, tuples, arrays, slices, references, `Option` and `Result`",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it is not `Copy`",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half`, `ndarray` or `num-complex`, or copy its numbers into a struct of your own",
    note = "for a type parameter, add the bound `omp::DeviceCopy`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub unsafe trait DeviceType {
    /// Whether it is `DeviceCopy`.
    #[doc(hidden)]
    const IS_PLAIN: bool = false;
    /// Whether it is plain, and zeros are a value of it. An enum may have no variant for them.
    #[doc(hidden)]
    const IS_ZEROABLE: bool = Self::IS_PLAIN;
    /// Whether it is `&mut`.
    #[doc(hidden)]
    const IS_MUTABLE_REFERENCE: bool = false;

    /// Its description.
    #[doc(hidden)]
    fn device_type() -> Type;

    /// Some value of a plain type, which must have its own unless it is zeroable.
    #[doc(hidden)]
    fn any_valid_value() -> Self
    where
        Self: Sized,
    {
        crate::variants::zero()
    }

    /// Whether dropping the value runs code. For `Cloned`, whether dropping an item does.
    #[doc(hidden)]
    fn needs_drop() -> bool {
        std::mem::needs_drop::<Self>()
    }
}

/// An iterator that kernels support. `#[declare_target]` adds this bound wherever a function has
/// the bound `Iterator`.
#[diagnostic::on_unimplemented(
    message = "a kernel can't use the iterator `{Self}`",
    label = "not available on a device",
    note = "the adaptors that kernels know are listed in omp-offload's `docs/kernels.md`"
)]
pub trait KernelIterator: DeviceType + Receiver<Kind = IteratorKind> {}

#[diagnostic::do_not_recommend]
impl<I: DeviceType + Receiver<Kind = IteratorKind>> KernelIterator for I {}

macro_rules! device_types {
    ($(impl[$($generics:tt)*] $ty:ty => $description:expr;)*) => {$(
        // SAFETY: it is not said to be plain.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> DeviceType for $ty {
            fn device_type() -> Type {
                $description
            }
        }
    )*};
}

fn of<T: DeviceType + ?Sized>() -> Arc<Type> {
    Arc::new(T::device_type())
}

device_types! {
    impl[T: DeviceType] [T] => Type::Slice(of::<T>());
    impl[T: DeviceType] Vec<T> => Type::Slice(of::<T>());
    impl[T: DeviceType + ?Sized] &T => Type::Reference(of::<T>());
    impl[T: DeviceType + ?Sized] Box<T> => Type::Reference(of::<T>());
    impl[T: DeviceType + ?Sized] Arc<T> => Type::Reference(of::<T>());
}

// SAFETY: an array is only its elements.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const IS_PLAIN: bool = T::IS_PLAIN;
    const IS_ZEROABLE: bool = T::IS_ZEROABLE;

    fn any_valid_value() -> Self {
        std::array::from_fn(|_| T::any_valid_value())
    }

    fn device_type() -> Type {
        Type::Array(of::<T>(), N)
    }
}

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType + ?Sized> DeviceType for &mut T {
    const IS_MUTABLE_REFERENCE: bool = true;

    fn device_type() -> Type {
        <&T>::device_type()
    }
}

/// Calls `$then!` with every supported iterator type except `Cloned`, whose items may need
/// dropping, and the ranges that can be captured.
macro_rules! iterators {
    ($then:ident) => {
        $then! {
            [T] ops::RangeFrom<T>,
            [T] slice::Iter<'_, T>, [T] slice::IterMut<'_, T>, [T] slice::Windows<'_, T>,
            [T] slice::Chunks<'_, T>, [T] slice::ChunksMut<'_, T>,
            [T] slice::ChunksExact<'_, T>, [T] slice::ChunksExactMut<'_, T>,
            [T, const N: usize] std::array::IntoIter<T, N>,
            [I] iter::Enumerate<I>, [I] iter::Rev<I>, [I] iter::StepBy<I>, [I] iter::Skip<I>,
            [I] iter::Take<I>, [I] iter::Copied<I>, [I] iter::Cycle<I>, [I: Iterator] iter::Peekable<I>,
            [A, B] iter::Zip<A, B>, [I, F] iter::Map<I, F>, [I, F] iter::Filter<I, F>,
            [A, B] iter::Chain<A, B>, [I, S, F] iter::Scan<I, S, F>,
            [I, F] iter::TakeWhile<I, F>, [I, F] iter::SkipWhile<I, F>,
            [I, F] iter::FilterMap<I, F>, [I, U: IntoIterator, F] iter::FlatMap<I, U, F>,
            [I: Iterator<Item: IntoIterator>] iter::Flatten<I>,
            [T] slice::RChunks<'_, T>, [T] slice::RChunksMut<'_, T>,
            [T] ops::RangeTo<T>, [T] ops::RangeToInclusive<T>,
            [T] std::option::Iter<'_, T>, [T] std::option::IntoIter<T>,
            [T] std::result::Iter<'_, T>, [T] std::result::IntoIter<T>,
            [I, F] iter::MapWhile<I, F>, [I, F] iter::Inspect<I, F>, [I] iter::Fuse<I>,
            [T, F] iter::Successors<T, F>, [F] iter::FromFn<F>,
            [T] iter::Once<T>, [T] iter::Repeat<T>, [T] iter::RepeatN<T>,
            [F] iter::RepeatWith<F>, [F] iter::OnceWith<F>, [T] iter::Empty<T>,
            [T, F: FnMut(&T) -> bool] slice::Split<'_, T, F>, [T, F] slice::ChunkBy<'_, T, F>
        }
    };
}
pub(crate) use iterators;

macro_rules! opaque {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        // SAFETY: it is not said to be plain.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> DeviceType for $ty {
            fn device_type() -> Type {
                Type::Opaque
            }

            // An iterator holds only values whose own types have already been checked.
            fn needs_drop() -> bool {
                false
            }
        }
    )*};
}
iterators!(opaque);
opaque!([Item] crate::intrinsic::ComputedItems<Item>);
#[cfg(feature = "ndarray")]
crate::strided::array_iterators!(opaque);

// SAFETY: it is not said to be plain.
#[diagnostic::do_not_recommend]
unsafe impl<I> DeviceType for iter::Cloned<I>
where
    Self: Iterator,
{
    fn device_type() -> Type {
        Type::Opaque
    }

    fn needs_drop() -> bool {
        std::mem::needs_drop::<<Self as Iterator>::Item>()
    }
}
