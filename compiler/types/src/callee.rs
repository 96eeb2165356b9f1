//! Resolves the calls in a witness to the functions that a kernel runs.
//!
//! `#[declare_target]` gives each function a hidden companion. The companion takes a slot with the
//! argument types, and returns the result type paired with one of the callee types here:
//! [`Declared`], [`BuiltIn`] or [`Function`].

use crate::gate::Missing;
use crate::receiver::{Among, Kind, Receiver};
use crate::witness::{Slot, conjure, never};
use crate::{Callee, Description, Fact};
use std::marker::PhantomData;

pub use crate::receiver::{probe, probe_of};

/// Fills the first slot with the real call's result type, and the second with the callee type that
/// its companion returns.
pub fn call<R, C>(_: Slot<R>, _: Slot<C>, result: R, _companion: (R, C)) -> R {
    result
}

/// A companion's callee type that kernels can call. `RECEIVERS` is the set of receiver kinds on
/// which the called name is built in.
#[diagnostic::on_unimplemented(
    message = "a kernel can't call this",
    label = "not built in, and not marked `#[declare_target]`",
    note = "put `#[declare_target]` on your function or its `impl`, or call it before the loop",
    note = "for another crate's function, such as a random generator, write what you need of it in a marked function",
    note = "what kernels can call of std is listed in omp-offload's `docs/kernels.md`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub trait CallableInKernels<const RECEIVERS: u8> {
    /// The function to run.
    fn callee() -> Callee {
        Callee::BuiltIn
    }
}

/// The callee type of a `#[declare_target]` function. The closure `F` returns its [`Callee`].
pub struct Declared<F>(pub F);

/// The callee type of a method without a companion. It is callable if the name is built in for `T`.
pub struct BuiltIn<T: ?Sized>(PhantomData<T>);

/// The callee type of a free function without a companion.
pub struct Function;

impl Function {
    /// The fallback that a call resolves to when the function has no companion.
    pub fn with_declare_target<A, R>(_arguments: Slot<A>) -> (R, Self) {
        never()
    }
}

#[diagnostic::do_not_recommend]
impl<F: Fn() -> Callee + Copy, const RECEIVERS: u8> CallableInKernels<RECEIVERS> for Declared<F> {
    fn callee() -> Callee {
        conjure::<F>()()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Receiver + ?Sized, const RECEIVERS: u8> CallableInKernels<RECEIVERS> for BuiltIn<T> where
    T::Kind: Among<RECEIVERS>
{
}

/// An unmarked free function is callable only if the table of built-ins lists its name.
#[diagnostic::do_not_recommend]
impl<const LISTED: u8> CallableInKernels<LISTED> for Function where Kind<1>: Among<LISTED> {}

#[diagnostic::do_not_recommend]
impl<const RECEIVERS: u8> CallableInKernels<RECEIVERS> for Missing {}

/// Implemented by no type. A stand-in with this bound is never found, but gives the error its text.
/// rustc leaves out the path of a name that is this long.
#[diagnostic::on_unimplemented(
    message = "a kernel can't call this function of `{Self}`",
    label = "not built in, and not marked `#[declare_target]`",
    note = "put `#[declare_target]` on your `impl` and on its trait, or call the function before the loop",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half`, `ndarray` or `num-complex`, or copy its numbers into a struct of your own",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub trait TypeWhoseFunctionIsMarkedForKernels {}

macro_rules! features {
    ($($name:ident $feature:literal)*) => {$(
        #[doc = concat!("Implemented by every type without the feature `", $feature, "`.")]
        #[diagnostic::on_unimplemented(
            message = "a kernel can't call this function of `{Self}`",
            label = "not among those that kernels know",
            note = "they are listed in omp-offload's `docs/kernels.md`; call others before the loop"
        )]
        pub trait $name {}

        #[cfg(not(feature = $feature))]
        impl<T: ?Sized> $name for T {}
    )*};
}

features!(WithoutGlam "glam" WithoutHalf "half" WithoutNdarray "ndarray" WithoutComplex "num-complex");

/// The [`Callee`] that a free function's companion describes.
pub fn callee_of<A, R, F: Fn() -> Callee + Copy>(_: fn(Slot<A>) -> (R, Declared<F>)) -> Callee {
    conjure::<F>()()
}

/// Like [`callee_of`], for our replacement of another crate's function. Its identity is cleared,
/// since it can't match the function that the host calls.
pub fn in_place_of_foreign<A, R, F: Fn() -> Callee + Copy>(
    _: fn(Slot<A>) -> (R, Declared<F>),
) -> Callee {
    Callee::Declared(|| match conjure::<F>()() {
        Callee::Declared(describe) => Description { identity: None, ..describe() },
        _ => unreachable!("a free function's companion describes it"),
    })
}

/// The fact of an operator that is always built in.
pub const BUILT_IN: Fact = Fact::Callee(Callee::BuiltIn);
