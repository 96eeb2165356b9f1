//! What generic code needs in order to use a value whose type is a parameter.
//!
//! Such a type is no [`Receiver`], so the methods that its bounds from std give it are looked up on
//! a [`Parameter`] instead. Lowering knows the real type.

use crate::decoy::Nothing;
use crate::overload::{self, Operands, Overload};
use crate::receiver::{Kind, Receiver, Standard};
use crate::witness::{Slot, never};
use crate::{Callee, Capture, DeviceType, Fact};
use std::marker::PhantomData;
use std::ops::Deref;

/// A value that kernels can read.
///
/// That is any [`DeviceCopy`](crate::DeviceCopy) type, a struct with `#[derive(DeviceView)]`, and
/// the references, vectors, arrays and tuples of these. Write it as the bound of a type parameter
/// where the compiler asks for it.
#[diagnostic::on_unimplemented(
    message = "a kernel can't read a value of type `{Self}`",
    label = "not `DeviceView`",
    note = "for a type parameter, add the bound `omp::DeviceView`",
    note = "for a type of your own, add `#[derive(DeviceCopy)]`, or `#[derive(DeviceView)]` if it holds vectors"
)]
pub trait DeviceView: Capture {}

#[diagnostic::do_not_recommend]
impl<T: Capture> DeviceView for T {}

/// [`Overload`] of `From` as a bound on the source, which an `impl Into<T>` can have.
pub trait KernelInto<Target> {
    /// The conversion's function.
    fn conversion() -> Callee;
}

impl<Source, Target: Overload<overload::From, Source>> KernelInto<Target> for Source {
    fn conversion() -> Callee {
        Target::callee()
    }
}

/// The fact of a conversion, in code that has the bound `Into`.
pub fn conversion_fact<Target, Source: KernelInto<Target>>(
    _: Slot<Operands<Target, Source>>,
) -> Fact {
    Fact::Callee(Source::conversion())
}

/// Replaces a receiver whose type is a parameter. It has the built-in methods of kind `BIT`.
pub struct Parameter<const BIT: u8>;

impl<const BIT: u8> Standard for Parameter<BIT> {
    type Kind = Kind<BIT>;
}

/// Implemented by the types that have the trait of std that the marker `M` stands for.
pub trait Implements<M> {}

macro_rules! markers {
    ($($name:ident: $bound:path,)*) => {$(
        #[doc = concat!("Stands for `", stringify!($bound), "`.")]
        pub struct $name;

        impl<T: $bound> Implements<$name> for T {}
    )*};
}

markers! {
    OfClone: Clone,
    OfOrd: Ord,
    OfPartialOrd: PartialOrd,
    OfIntoIterator: IntoIterator,
}

/// Asks whether the receiver `R`, which is `T` behind its references, is a parameter with the trait
/// `M`.
pub struct Question<const BIT: u8, M, R: ?Sized, T: ?Sized>(PhantomData<(M, Slot<R>, Slot<T>)>);

/// The question about the receiver in a slot.
pub fn ask<const BIT: u8, M, R: ?Sized>(_: M, _: Slot<R>) -> Question<BIT, M, R, R> {
    never()
}

macro_rules! cases {
    ($method:ident: $($(#[$doc:meta])* $name:ident [$($generics:tt)*] $asked:ty => $answer:ty;)*) => {$(
        $(#[$doc])*
        pub trait $name<Answer> {
            /// By autoref specialization, a call picks the first of these traits that applies.
            fn $method(&self) -> Answer {
                never()
            }
        }

        impl<const B: u8, M, R: ?Sized, $($generics)*> $name<$answer> for $asked {}
    )*};
}

/// The traits whose methods put a [`Question`].
pub mod methods {
    use super::{Deref, DeviceType, Implements, Nothing, Parameter, Question};
    use super::{Receiver, Slot, Standard, never};

    cases! {
        behind_reference:
        /// A shared reference is followed.
        Referenced [T: ?Sized] &Question<B, M, R, &T> => Question<B, M, R, T>;
        /// Any other type stays.
        Unreferenced [T: ?Sized] Question<B, M, R, T> => Question<B, M, R, T>;
    }

    // An answer is the receiver for the companion, and that for a decoy.
    cases! {
        receivers:
        /// A type that has companions or built-in methods of its own.
        Classified [T: Receiver + ?Sized] &&&&Question<B, M, R, T> => (Slot<R>, Slot<Nothing>);
        /// One of std's.
        OfStd [T: Standard + ?Sized] &&&Question<B, M, R, T> => (Slot<R>, Slot<Nothing>);
        /// A pointer, through which method lookup goes on.
        Pointer [T: Deref + ?Sized] &&Question<B, M, R, T> => (Slot<R>, Slot<Nothing>);
        /// What is left of the types that kernels use are parameters.
        Bounded [T: Implements<M> + DeviceType] &Question<B, M, R, T> => (Slot<Parameter<B>>, Slot<T>);
        /// A parameter without the trait.
        Unbounded [T: ?Sized] Question<B, M, R, T> => (Slot<R>, Slot<Nothing>);
    }
}
