//! Expresses an affine subscript as a first value and a stride for each axis.

use crate::form::FormVariable;
use crate::space::IterationSpace;
use crate::{IntType, MAX_AXES, NodeId, Numbers, Table};

/// A subscript as `first`, plus each axis's stride for every trip along it. The sum wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lattice {
    /// The value in the first iteration.
    pub first: usize,
    /// Zero for an axis that the value doesn't depend on.
    pub strides: [usize; MAX_AXES],
}

impl Lattice {
    /// The value after these trips along the axes.
    #[inline]
    pub fn at(&self, trips: &[u64]) -> usize {
        let terms = self.strides.iter().zip(trips);
        terms.fold(self.first, |sum, (stride, &trips)| {
            sum.wrapping_add(stride.wrapping_mul(trips as usize))
        })
    }
}

/// The lattice of a subscript that depends on nothing but the axes, and on those linearly.
pub fn lattice(table: &Table<'_>, numbers: &Numbers<'_>, subscript: NodeId) -> Option<Lattice> {
    if numbers.is_empty() {
        return None;
    }
    let form = IterationSpace::new(table, numbers).form(subscript, IntType::USIZE).ok()?;
    let mut lattice = Lattice { first: form.constant() as usize, strides: [0; MAX_AXES] };
    for term in form.terms() {
        let FormVariable::Axis(axis) = term.variable else { return None };
        lattice.strides[usize::from(axis)] = term.coefficient as usize;
    }
    Some(lattice)
}
