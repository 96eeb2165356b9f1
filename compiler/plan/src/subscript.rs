//! The positions that one step of a path can touch.

use crate::form::{FormVariable, LinearForm};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::{IntType, NodeId, Step};

const USIZE: IntType = IntType::USIZE;

/// The positions that a step can touch along one dimension. Positions out of bounds are left out,
/// since they panic and touch nothing.
pub(crate) struct PositionSet {
    pub hull: Interval,
    /// Each position is a value of this form.
    pub form: LinearForm,
}

impl IterationSpace<'_> {
    pub fn subscript(&self, step: Step<'_>, length: usize) -> Evaluated<PositionSet> {
        let (first, width) = match step {
            Step::Index(index) => return self.element(index, length),
            Step::Range { start, end: Some(end) } => {
                let start = self.unclamp(start, end);
                let mut first = self.element(start, length)?;
                first.hull.high = self.interval(end, USIZE)?.high - 1;
                (first, self.excess(end, start, USIZE)?)
            }
            Step::Range { start, end: None } => {
                let mut first = self.element(start, length)?;
                first.hull.high = length as i128;
                (first, length as i128)
            }
            Step::Chunk { start, len } => {
                let mut first = self.element(start, length)?;
                let width = self.interval(len, USIZE)?.high;
                first.hull.high += width - 1;
                (first, width)
            }
            Step::Field(_) | Step::Unknown => return Err(NoValue::Unknown),
        };
        let PositionSet { hull, mut form } = first;
        let hull =
            hull.intersect(Interval::below(length)).filter(|_| width > 0).ok_or(NoValue::Never)?;
        let offsets = Interval::new(0, (width - 1).min(hull.high - hull.low));
        form.add_variable((FormVariable::Free, self.side), offsets, 1)?;
        Ok(PositionSet { hull: hull.intersect(form.range()).ok_or(NoValue::Never)?, form })
    }

    fn element(&self, index: NodeId, length: usize) -> Evaluated<PositionSet> {
        let values = self.interval(index, USIZE)?;
        let values = values.intersect(Interval::below(length)).ok_or(NoValue::Never)?;
        let form = self.form_within(index, USIZE, values)?;
        Ok(PositionSet { hull: values.intersect(form.range()).ok_or(NoValue::Never)?, form })
    }
}
