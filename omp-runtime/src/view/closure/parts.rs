//! The references that a marked closure's environment returns, as a list of nested pairs.

use super::registry;
use crate::view::View;
use crate::view::value::Borrowed;
use omp_front::{Capture, Type};

/// A captured value.
pub struct Data<'a, T>(pub &'a T);

/// A captured closure or function.
pub struct Code<'a, F>(pub &'a F);

/// The views of all the data that a closure leads to, in the order in which a kernel takes it.
///
/// Their lifetimes are erased, so the owner must keep the closure borrowed.
#[derive(Default)]
pub struct Leaves {
    pub(super) views: Vec<Box<dyn View>>,
    pub(super) has_unmarked: bool,
}

/// A part, or a list of parts.
pub trait Parts {
    fn types() -> Vec<Type>;

    fn collect(self, leaves: &mut Leaves);
}

impl<T: Capture> Parts for Data<'_, T> {
    fn types() -> Vec<Type> {
        vec![T::device_type()]
    }

    fn collect(self, leaves: &mut Leaves) {
        let view: Box<dyn View + '_> = Box::new(Borrowed(self.0));
        // SAFETY: only the lifetime changes. Each `Leaves` is in a `ClosureParts`, which borrows the
        // closure that holds or borrows this part.
        leaves
            .views
            .push(unsafe { std::mem::transmute::<Box<dyn View + '_>, Box<dyn View>>(view) });
    }
}

impl<F> Parts for Code<'_, F> {
    fn types() -> Vec<Type> {
        vec![registry::closure_type::<F>()]
    }

    fn collect(self, leaves: &mut Leaves) {
        registry::collect(self.0, leaves);
    }
}

impl Parts for () {
    fn types() -> Vec<Type> {
        Vec::new()
    }

    fn collect(self, _: &mut Leaves) {}
}

impl<First: Parts, Rest: Parts> Parts for (First, Rest) {
    fn types() -> Vec<Type> {
        [First::types(), Rest::types()].concat()
    }

    fn collect(self, leaves: &mut Leaves) {
        self.0.collect(leaves);
        self.1.collect(leaves);
    }
}
