//! How the witness learns which function a call runs.
//!
//! `#[declare_target]` gives each function a companion, which takes a slot with the types of the
//! arguments and returns the result's type with one of the answers here.

use crate::receiver::{Among, Kind, Receiver};
use crate::witness::{Slot, conjure, never};
use crate::{Callee, Description, Fact};
use std::marker::PhantomData;

pub use crate::receiver::probe;

/// Fills the slots with the result of the real call, and with the answer of its companion.
pub fn call<R, C>(_: Slot<R>, _: Slot<C>, result: R, _companion: (R, C)) -> R {
    result
}

/// A companion's answer, for a name that is built in for `RECEIVERS`.
#[diagnostic::on_unimplemented(
    message = "a kernel can't call this",
    label = "not built in, and not marked `#[declare_target]`",
    note = "put `#[declare_target]` on your function or its `impl`, or call it before the loop",
    note = "what kernels can call of std is listed in omp-offload's `docs/kernels.md`",
    note = "to run any Rust on host threads, write `#[parallel]` instead of `#[target]`"
)]
pub trait CallableInKernels<const RECEIVERS: u8> {
    /// The function to run.
    fn callee() -> Callee {
        Callee::BuiltIn
    }
}

/// A `#[declare_target]` function, which the closure `F` gives.
pub struct Declared<F>(pub F);

/// A built-in method of `T`, if it has one of that name.
pub struct BuiltIn<T: ?Sized>(PhantomData<T>);

/// A function without a companion.
pub struct Function;

impl Function {
    /// Stands in for the companion.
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

/// It passes only if its name is that of a built-in one.
#[diagnostic::do_not_recommend]
impl<const LISTED: u8> CallableInKernels<LISTED> for Function where Kind<1>: Among<LISTED> {}

/// The fact of the second slot that [`call`] filled.
#[inline(always)]
pub fn callee_fact<const RECEIVERS: u8, C: CallableInKernels<RECEIVERS>>(_: Slot<C>) -> Fact {
    Fact::Callee(C::callee())
}

/// The function that a free function's companion stands for.
pub fn callee_of<A, R, F: Fn() -> Callee + Copy>(_: fn(Slot<A>) -> (R, Declared<F>)) -> Callee {
    conjure::<F>()()
}

/// [`callee_of`], for a function that runs in place of another crate's, whose name it doesn't have.
pub fn in_place_of_foreign<A, R, F: Fn() -> Callee + Copy>(
    _: fn(Slot<A>) -> (R, Declared<F>),
) -> Callee {
    Callee::Declared(|| match conjure::<F>()() {
        Callee::Declared(describe) => Description { identity: None, ..describe() },
        _ => unreachable!("a free function's companion describes it"),
    })
}

/// The fact of an operator that can only be a built-in one.
pub const BUILT_IN: Fact = Fact::Callee(Callee::BuiltIn);
