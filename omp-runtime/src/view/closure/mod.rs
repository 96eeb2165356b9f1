//! Closures that a loop captures.
//!
//! A *marked* closure holds nothing but its *environment*: a second closure, which has captured the
//! user's variables and returns references to them, its *parts*. So a loop that knows only the type
//! `F` can find the parts, and `registry` gives it the closure's description by that type. Host
//! threads call the closure itself. A marked function has a description and no parts, and any other
//! callee has neither.

mod marking;
mod parts;
mod registry;

pub use marking::{Marking, detached, within};
pub use parts::{Code, Data, Parts};

use super::{Gathered, StagedArrays, Typed, View};
use omp_front::Type;
use parts::Leaves;
use std::marker::PhantomData;

/// The view through which the body calls a captured closure.
pub struct Called<'a, F>(&'a F);

impl<F> Clone for Called<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Called<'_, F> {}

// SAFETY: the caller of `new` lets other threads use the view only if the closure can be shared.
unsafe impl<F> Send for Called<'_, F> {}
// SAFETY: as for `Send`.
unsafe impl<F> Sync for Called<'_, F> {}

impl<'a, F> Called<'a, F> {
    /// # Safety
    /// Other threads may use the view only if `F` is `Sync`, or [`ClosureParts::are_all_known`].
    #[inline(always)]
    pub unsafe fn new(closure: &'a F) -> Self {
        Self(closure)
    }

    #[inline(always)]
    pub fn get(&self) -> &'a F {
        self.0
    }

    #[inline(always)]
    pub fn original(&self) -> &'a F {
        self.0
    }

    pub fn parts(&self) -> ClosureParts<'a, F> {
        let mut leaves = Leaves::default();
        registry::collect(self.0, &mut leaves);
        ClosureParts { leaves, closure: PhantomData }
    }
}

/// What a kernel gets of a closure: views of its parts, and of those of the closures among them.
pub struct ClosureParts<'a, F> {
    leaves: Leaves,
    closure: PhantomData<&'a F>,
}

impl<F> ClosureParts<'_, F> {
    /// Whether the closure and all that it calls are marked. They then use only `Capture` types,
    /// which threads can share.
    pub fn are_all_known(&self) -> bool {
        !self.leaves.has_unmarked
    }
}

impl<F> View for ClosureParts<'_, F> {
    fn gather<'v>(&'v mut self, gathered: &mut Gathered<'v>) {
        self.leaves.views.iter_mut().for_each(|view| view.gather(gathered));
    }

    /// Only vector code reads the staged parts. The closure itself is host code, and fetches
    /// current values as it runs.
    unsafe fn restage(&mut self, staging: &mut StagedArrays) {
        for view in &mut self.leaves.views {
            // SAFETY: our caller stops using `self`, and so its views, before it drops `staging`.
            unsafe { view.restage(staging) };
        }
    }
}

/// Each `F` has a function of its own, so two closures never share a loop's instance.
impl<F> Typed for ClosureParts<'_, F> {
    const TYPE: fn() -> Type = registry::closure_type::<F>;
}

/// For `cargo omp`, which sees the views that the body gets.
impl<F> Typed for Called<'_, F> {
    const TYPE: fn() -> Type = registry::closure_type::<F>;
}
