//! How each instantiation of a loop registers itself before `main`, without being run.

use super::RECORDED;
use crate::before_main::before_main;
use crate::iteration_space::{Axis, Counter};
use crate::launch::kernel::{LoopInstance, Signature};
use crate::launch::{Accumulators, Site};
use crate::view::Typed;
use omp_front::{Describe, Description, DeviceCopy, Type};
use omp_host::Reducer;
use omp_plan::IntType;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// What is the same in all launches of one instance.
#[derive(Clone, Copy)]
pub struct LoopConstants {
    pub site: &'static Site,
    /// An encoded `omp_inspect::Source`.
    pub source: &'static [u8],
    pub thread_limit: ThreadLimit,
    /// Whether there is a `num_teams` clause.
    pub chooses_teams: bool,
}

/// The `thread_limit` clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreadLimit {
    Absent,
    Constant(usize),
    /// Only a launch knows its value.
    Open,
}

impl ThreadLimit {
    pub fn constant(value: impl TryInto<usize>) -> Self {
        Self::Constant(value.try_into().unwrap_or(0).max(1))
    }
}

pub(super) struct Recorded {
    pub(super) constants: LoopConstants,
    pub(super) instance: LoopInstance,
}

/// Carries the type of a closure that gives a description, so that `register` can call it.
pub struct Describer<F>(PhantomData<F>);

impl<F: Fn() -> Description + Copy> Describer<F> {
    pub fn of(_: &F) -> Self {
        Self(PhantomData)
    }

    fn erased() -> Describe {
        omp_front::witness::erase(&conjure::<F>())
    }
}

/// A [`Describer`], or `()`.
pub trait OptionalDescriber {
    fn erased() -> Option<Describe> {
        None
    }
}

impl OptionalDescriber for () {}

impl<F: Fn() -> Description + Copy> OptionalDescriber for Describer<F> {
    fn erased() -> Option<Describe> {
        Some(Self::erased())
    }
}

/// The descriptions of a body and of its accumulators' operators, as a launch takes them.
pub fn erase<F, C>(_: &(Describer<F>, C)) -> (Describe, Option<Describe>)
where
    F: Fn() -> Description + Copy,
    C: OptionalDescriber,
{
    (Describer::<F>::erased(), C::erased())
}

/// Nested pairs of references, as a list with one `T` for the type of each member.
pub trait List<T> {
    fn items() -> Vec<T> {
        Vec::new()
    }
}

impl<T> List<T> for () {}

impl<V: Typed, Rest: List<fn() -> Type>> List<fn() -> Type> for (&V, Rest) {
    fn items() -> Vec<fn() -> Type> {
        [vec![V::TYPE], Rest::items()].concat()
    }
}

impl<T: Counter, Rest: List<IntType>> List<IntType> for (&Axis<T>, Rest) {
    fn items() -> Vec<IntType> {
        [vec![T::TYPE], Rest::items()].concat()
    }
}

/// Does nothing when it is called. Instantiating it adds a constructor that registers the instance.
#[inline(never)]
pub fn record<K, F, C, A, R, V, X>(_: K, _: &(Describer<F>, C), _: &Accumulators<A, R>, _: V, _: X)
where
    K: Fn() -> LoopConstants + Copy,
    F: Fn() -> Description + Copy,
    C: OptionalDescriber,
    A: DeviceCopy,
    R: Reducer<A>,
    V: List<fn() -> Type>,
    X: List<IntType>,
{
    // SAFETY: both functions are `extern "C"`, and only use the runtime's own statics. The other
    // lines add the section `omp_inspect::HOOK_SECTION`, and no instruction.
    #[allow(unused_unsafe, reason = "only some platforms have the assembly")]
    unsafe {
        before_main!(
            "00200" => register::<K, F, C, A, R, V, X>, "00201" => super::answer;
            ".pushsection .omp.hook, \"aR\", %progbits", ".byte 1", ".popsection"
        );
    }
}

#[allow(dead_code, reason = "only some platforms have the assembly that names it")]
extern "C" fn register<K, F, C, A, R, V, X>()
where
    K: Fn() -> LoopConstants + Copy,
    F: Fn() -> Description + Copy,
    C: OptionalDescriber,
    A: DeviceCopy,
    R: Reducer<A>,
    V: List<fn() -> Type>,
    X: List<IntType>,
{
    let constants = conjure::<K>()();
    let signature = Signature::new::<A, R>(Describer::<F>::erased(), C::erased());
    let instance = LoopInstance::new(constants.site, signature, V::items(), X::items());
    RECORDED.lock().push(Recorded { constants, instance });
}

/// The value of a closure that captures nothing.
fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` is zero-sized, so the read touches no memory. It is a `Copy` closure that
    // captures nothing, so it has no invariant.
    unsafe { NonNull::dangling().read() }
}
