//! Bounds-check elimination: decides which checks a launch can skip.

use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::{Access, IntType, Node, NodeId, Numbers, Operator, Step, Table};

/// The accesses that still need their bounds check.
///
/// This covers only the first step of a path, and only if that is a [`Step::Index`], a
/// [`Step::Range`] or a [`Step::Chunk`]. Every other subscript always stays checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Checks {
    /// Every access is in bounds.
    None,
    /// Unconditional accesses are in bounds, but a conditional one may not be.
    Conditional,
    /// An unconditional access may be out of bounds.
    All,
}

/// Finds out which accesses are in bounds in every iteration.
pub fn bounds(table: &Table<'_>, numbers: &Numbers<'_>) -> Checks {
    let mut checks = Checks::None;
    if numbers.is_empty() {
        return checks;
    }
    for access in table.accesses {
        if access.conditional && checks == Checks::Conditional {
            continue;
        }
        match IterationSpace::new(table, numbers).is_in_bounds(access) {
            Ok(true) | Err(NoValue::Never) => {}
            _ if access.conditional => checks = Checks::Conditional,
            _ => return Checks::All,
        }
    }
    checks
}

impl IterationSpace<'_> {
    #[inline]
    fn is_in_bounds(&self, access: &Access<'_>) -> Evaluated<bool> {
        let length = self.numbers.shape(access.array).first().ok_or(NoValue::Unknown);
        let length = length.map(|&length| length as i128);
        match access.path.first() {
            Some(&(Step::Index(start) | Step::Chunk { start, .. })) => {
                self.is_at_most(start, length? - 1)
            }
            Some(&Step::Range { start, end: None }) => self.is_at_most(start, length?),
            Some(&Step::Range { start, end: Some(end) }) => Ok(self.is_at_most(end, length?)?
                && self.excess(start, end, IntType::USIZE)? <= 0
                && !self.may_include_the_maximum(end)?),
            Some(Step::Field(_) | Step::Unknown) | None => Ok(true),
        }
    }

    /// `..=usize::MAX` is out of bounds, although its `end` wraps to zero.
    fn may_include_the_maximum(&self, end: NodeId) -> Evaluated<bool> {
        Ok(match self.node(end) {
            Node::Binary(Operator::Add, _, one) if self.node(one) == Node::Literal(1) => {
                self.interval(end, IntType::USIZE)?.low == 0
            }
            _ => false,
        })
    }

    #[inline]
    fn is_at_most(&self, id: NodeId, limit: i128) -> Evaluated<bool> {
        let values = self.interval(id, IntType::USIZE)?;
        Ok(values.high <= limit || self.tight_maximum(id, values)? <= limit)
    }

    fn tight_maximum(&self, id: NodeId, values: Interval) -> Evaluated<i128> {
        Ok(self.tight_range(&self.form_within(id, IntType::USIZE, values)?).high)
    }
}
