//! Method calls on a receiver that is no `DeviceType`, such as another crate's type.
//!
//! Such a type has neither companions nor stand-ins, and rustc's error would name those. So it is
//! replaced by an [`Unusable`], on which any call compiles. The value has already drawn an error
//! where it was captured or made.

use crate::Callee;
use crate::callee::{BuiltIn, CallableInKernels};
use crate::receiver::{Probe, Receiver};
use crate::witness::never;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// Where method lookup goes on if no case of [`Probe`] applies.
pub struct Undescribed<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized, const R: u8, const B: bool> Deref for Probe<T, R, B> {
    type Target = Undescribed<T>;

    fn deref(&self) -> &Self::Target {
        never()
    }
}

impl<T: ?Sized, const R: u8, const B: bool> DerefMut for Probe<T, R, B> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        never()
    }
}

/// Replaces a receiver of type `T`, and has only stand-ins.
pub struct Unusable<T: ?Sized>(PhantomData<T>);

impl<T: Index<I> + ?Sized, I> Index<I> for Unusable<T> {
    type Output = T::Output;

    fn index(&self, _: I) -> &T::Output {
        never()
    }
}

impl<T: IndexMut<I> + ?Sized, I> IndexMut<I> for Unusable<T> {
    fn index_mut(&mut self, _: I) -> &mut T::Output {
        never()
    }
}

/// The kind of an [`Unusable`], on which nothing is built in.
pub struct UnusableKind;

impl<T: ?Sized> Receiver for Unusable<T> {
    type Kind = UnusableKind;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, const RECEIVERS: u8> CallableInKernels<RECEIVERS> for BuiltIn<Unusable<T>> {
    fn callee() -> Callee {
        Callee::Unmarked
    }
}

macro_rules! cases {
    ($(
        $(#[$doc:meta])*
        $name:ident($($borrow:tt)*) [$($bound:tt)*] $($ty:ty),* => $receiver:ty;
    )*) => {$(
        $(#[$doc])*
        pub trait $name<T: ?Sized>: Sized {
            /// See [`Probe`].
            fn receiver_in_a_kernel<'a>($($borrow)* self) -> &'a $receiver {
                never()
            }
        }

        cases!(@implement $name [$($bound)*] $($ty),*);
    )*};
    (@implement $name:ident $bound:tt $($ty:ty),*) => { $(cases!(@one $name $bound $ty);)* };
    (@one $name:ident [$($bound:tt)*] $ty:ty) => {
        impl<T: $($bound)* ?Sized> $name<T> for Undescribed<$ty> {}
    };
}

// Autoref specialization: the first two are tried first, and exclude each other.
cases! {
    /// A type that has methods in kernels all the same, such as a struct that holds a closure.
    KnownReceiver() [Receiver +] T => T;
    /// A reference to one.
    KnownReferent() [Receiver +] &T, &mut T => T;
    /// A reference to any other type.
    UnusableReferent(&) [] &T, &mut T => Unusable<T>;
    /// Any other type.
    UnusableReceiver(&mut) [] T => Unusable<T>;
}
