//! What generated code calls where it makes a marked closure.

use super::parts::Parts;
use super::registry;
use crate::before_main::before_main;
use omp_front::Description;
use omp_front::witness::never;
use std::marker::PhantomData;

/// Holds three types for inference to fill in: those of a marked closure, of its environment, and
/// of the closure that gives its description.
pub struct Marking<F, Environment, D>(PhantomData<fn(F, Environment, D)>);

impl<F, Environment, D> Clone for Marking<F, Environment, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, Environment, D> Copy for Marking<F, Environment, D> {}

impl<F, Environment, D> Marking<F, Environment, D> {
    pub const OPEN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn environment<R>(self, environment: Environment) -> Environment
    where
        Environment: Fn() -> R,
    {
        environment
    }

    /// The closure, for code that is never run.
    pub fn closure(self) -> F {
        never()
    }

    /// The parts that a kernel gets, for code that is never run.
    pub fn parts<P, HostParts>(self) -> P
    where
        Environment: Fn() -> (P, HostParts),
    {
        never()
    }

    pub fn described_by(self, _: &D) {}

    /// # Safety
    /// `F` must be a closure that captures the environment, or else the environment must have no
    /// size. The closure must use no more of it than the parts, as the description does.
    pub unsafe fn register<P: Parts, HostParts>(self)
    where
        Environment: Fn() -> (P, HostParts),
        D: Fn() -> Description + Copy,
    {
        // SAFETY: our caller guarantees that an `F` holds the environment.
        unsafe { registry::register::<F, Environment, P, HostParts, D>() }
    }

    /// Like `register`, for the copy of a program that `cargo omp` inspects. Instantiating it adds a
    /// constructor that registers the closure before the loops that may call it.
    ///
    /// # Safety
    /// As for [`Self::register`].
    #[inline(never)]
    pub unsafe fn register_before_main<P: Parts, HostParts>(self)
    where
        Environment: Fn() -> (P, HostParts),
        D: Fn() -> Description + Copy,
    {
        // SAFETY: the function is `extern "C"`, and its contract is ours.
        #[allow(unused_unsafe, reason = "only some platforms have the assembly")]
        unsafe {
            before_main!("00199" => registry::register::<F, Environment, P, HostParts, D>);
        }
    }
}

/// Lets a `move` environment return a reference into itself, which a closure's type can't express.
///
/// # Safety
/// The result may be used only while the environment is borrowed, as [`within`] ensures.
#[inline(always)]
pub unsafe fn detached<'any, T>(part: &T) -> &'any T {
    // SAFETY: our caller doesn't use the reference for longer than `part` is valid.
    unsafe { &*std::ptr::from_ref(part) }
}

/// Limits a part's lifetime to a borrow of its environment.
#[inline(always)]
pub fn within<'a, Environment, T>(_: &'a Environment, part: &'a T) -> &'a T {
    part
}
