//! The number types of `glam` and `half`.
//!
//! We can't put `#[declare_target]` on another crate's code. So the files here describe its types
//! and list their functions, and lowering implements each function by its name.

#[cfg(feature = "glam")]
pub mod glam;
#[cfg(feature = "half")]
pub mod half;

use crate::Callee;
use crate::callee::CallableInKernels;
use crate::overload::Plain;
use std::marker::PhantomData;

/// One of the other crates' types.
pub trait ForeignType {
    /// What its operators and methods are to lowering.
    fn callee() -> Callee;
}

/// The callee type of a function of `T`.
pub struct FunctionOf<T>(PhantomData<T>);

#[diagnostic::do_not_recommend]
impl<T: ForeignType, const RECEIVERS: u8> CallableInKernels<RECEIVERS> for FunctionOf<T> {
    fn callee() -> Callee {
        T::callee()
    }
}

/// A right operand that no user's crate owns, so that the operator is the other crate's own.
pub trait Operand {}

impl<T: Plain> Operand for T {}
impl<T, const N: usize> Operand for [T; N] {}
impl<A, B> Operand for (A, B) {}
impl<A, B, C> Operand for (A, B, C) {}
impl<A, B, C, D> Operand for (A, B, C, D) {}

/// Implements all that kernels need of a type, given its `fields`. `|value| parts` gives an array
/// of their values, and `|parts| value` is the reverse.
macro_rules! foreign_type {
    ($ty:ty: $callee:expr, $fields:expr, |$value:ident| $to:expr, |$parts:ident| $from:expr) => {
        const _: () = {
            use $crate::foreign::{ForeignType, Operand};
            use $crate::overload::{self, Operator, Overload, Plain};
            use $crate::{Callee, Capture, DeviceCopy, DeviceType, RecordKind, Traits, Type};
            use $crate::{Stager, Visitor, Words, dispatch, receiver};

            // SAFETY: it holds only numbers or `bool`s, so it is valid when zeroed.
            #[diagnostic::do_not_recommend]
            unsafe impl DeviceType for $ty {
                const IS_PLAIN: bool = true;

                fn device_type() -> Type {
                    let traits = Traits { dereferences: true, ..Traits::STANDARD };
                    Type::record::<Self>(RecordKind::Struct, $fields, traits)
                }
            }

            // SAFETY: it is described as a `DeviceCopy` struct, and `visit_struct` reports what
            // that description calls for.
            #[diagnostic::do_not_recommend]
            unsafe impl Capture for $ty {
                type Plain = Self;

                fn visit_parts<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
                    $crate::visit_struct(self, visitor);
                }

                unsafe fn restage(&mut self, stager: &mut impl Stager) {
                    $crate::restage_struct(self, stager);
                }
            }

            // SAFETY: it is valid for any valid values of its fields, and `to_words` lists them in
            // the description's order.
            #[diagnostic::do_not_recommend]
            unsafe impl DeviceCopy for $ty {
                fn to_words(&self, words: &mut Vec<u64>) {
                    let $value = *self;
                    $to.to_words(words);
                }

                fn from_words(words: &mut Words<'_>) -> Self {
                    let $parts = DeviceCopy::from_words(words);
                    $from
                }
            }

            impl receiver::Receiver for $ty {
                type Kind = receiver::ForeignKind;
            }

            impl dispatch::UserType for $ty {}

            impl dispatch::Owner for $ty {
                fn rival(_: &str) -> dispatch::Rival {
                    dispatch::Rival::Unknown
                }
            }

            impl ForeignType for $ty {
                fn callee() -> Callee {
                    Callee::Foreign($callee)
                }
            }

            impl Operand for $ty {}
            impl Operand for &$ty {}

            $crate::foreign::overloads! {
                $ty:
                [O: Operator, R: Operand] O, $ty, R;
                [O: Operator, R: Operand] O, &$ty, R;
                [O: Operator, L: Plain] O, L, $ty;
                [O: Operator, L: Plain] O, L, &$ty;
                [T, const N: usize] overload::From, [T; N], $ty;
                [A, B] overload::From, (A, B), $ty;
                [A, B, C] overload::From, (A, B, C), $ty;
                [A, B, C, D] overload::From, (A, B, C, D), $ty;
            }
        };
    };
}

macro_rules! overloads {
    ($ty:ty: $([$($generics:tt)*] $operator:ty, $left:ty, $right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Overload<$operator, $right> for $left {
            fn callee() -> Callee {
                <$ty as ForeignType>::callee()
            }
        }
    )*};
}

/// Declares traits of companions, each for the types that have all of its functions.
///
/// A companion for a function that a type lacks would answer for a user's trait method of that
/// name. So each function is also named here, where that fails to compile.
macro_rules! companions {
    ($(
        $name:ident for $types:tt $(as $callee:ident)? { $($receiver:tt: $($function:ident)*;)* }
    )*) => {
        $(companions!(@trait $name $types [$($callee)?] $($($receiver $function)*)*);)*

        /// The traits, for a glob import.
        pub mod traits {
            $(pub use super::$name as _;)*
        }
    };
    (@trait $name:ident [$($ty:ty),* $(,)?] $callee:tt $($receiver:tt $function:ident)*) => {
        /// Companions that `#[declare_target]` would have made.
        #[allow(clippy::wrong_self_convention, reason = "each companion takes `&self`")]
        pub trait $name: $crate::foreign::ForeignType + Sized {
            $(companions!(@companion $callee $receiver $function);)*
        }
        companions!(@implement $name [$($function)*] $($ty),*);
    };
    (@implement $name:ident $functions:tt $($ty:ty),*) => {$(
        impl $name for $ty {}
        companions!(@check $ty, $functions);
    )*};
    (@check $ty:ty, [map]) => {
        const _: fn($ty) -> $ty = |vector| vector.map(|it| it);
    };
    (@check $ty:ty, [$($function:ident)*]) => {
        const _: () = { $(let _ = <$ty>::$function;)* };
    };
    (@companion $callee:tt value $function:ident) => {
        companions!(@function $callee $function (Self, A));
    };
    (@companion $callee:tt reference $function:ident) => {
        companions!(@function $callee $function (&Self, A));
    };
    (@companion $callee:tt none $function:ident) => {
        companions!(@function $callee $function A);
    };
    (@function [] $function:ident $arguments:ty) => {
        companions!(@function [Self] $function $arguments);
    };
    (@function [$callee:ident] $function:ident $arguments:ty) => {
        pastey::paste! {
            #[doc(hidden)]
            fn [<$function _with_declare_target>]<A, R>(
                &self,
                _: $crate::witness::Slot<$arguments>,
            ) -> (R, $crate::foreign::FunctionOf<$callee>) {
                $crate::witness::never()
            }
        }
    };
}

use {companions, foreign_type, overloads};
