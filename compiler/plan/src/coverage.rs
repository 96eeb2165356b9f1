//! Decides whether a loop's writes cover a range completely, so that it needs no upload.
//!
//! Positions count the innermost elements of the array.

use crate::form::{FormVariable, LinearForm, product};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::{Access, IntType, Node, NodeId, Numbers, Operator, Step, Table};

/// A contiguous run of positions, `start..end`, which is repeated at each stride in `repeats`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StridedRun {
    /// A stride and the number of further copies, with the longest stride first.
    repeats: Vec<(i128, u64)>,
    start: i128,
    end: i128,
}

/// Whether the unconditional `writes` replace all of the outermost `elements`.
pub(crate) fn covers<'a>(
    table: &Table<'_>,
    numbers: &Numbers<'_>,
    writes: impl Iterator<Item = &'a Access<'a>>,
    shape: &[usize],
    elements: Interval,
) -> bool {
    let Ok(size) = size_of_part(&shape[1..]) else { return false };
    let runs = writes.filter_map(|write| {
        let mut space = IterationSpace::new(table, numbers);
        space.rectangular = true;
        space.strided_run(write.path, shape).ok()
    });
    let mut runs: Vec<_> = runs.collect();
    loop {
        let before = runs.len();
        runs.iter_mut().for_each(StridedRun::absorb_repeats);
        runs.sort_unstable();
        runs.dedup_by(|next, run| {
            let joins = run.repeats == next.repeats && next.start <= run.end;
            if joins {
                run.end = run.end.max(next.end);
            }
            joins
        });
        if runs.len() == before {
            break;
        }
    }
    let (start, end) = (elements.low * size, (elements.high + 1) * size);
    runs.iter().any(|run| run.start <= start && end <= run.end)
}

impl StridedRun {
    /// Merges into the run the repeats that touch or overlap it.
    fn absorb_repeats(&mut self) {
        while let Some((stride, copies)) =
            self.repeats.pop_if(|&mut (stride, _)| stride <= self.end - self.start)
        {
            self.end += stride * i128::from(copies);
        }
    }
}

impl IterationSpace<'_> {
    fn strided_run(&self, path: &[Step<'_>], shape: &[usize]) -> Evaluated<StridedRun> {
        if path.is_empty() || path.len() > shape.len() {
            return Err(NoValue::Unknown);
        }
        let (mut first, mut run) = (LinearForm::zero(), 0);
        for (depth, (&step, &length)) in path.iter().zip(shape).enumerate() {
            let (start, width) = self.start_and_width(step, length)?;
            let start = self.form(start, IntType::USIZE)?;
            // An overhang is harmless only in the outermost dimension. In any other, its flattened
            // positions would count as part of the next row.
            let last = self.tight_range(&start).high + width - 1;
            if width <= 0 || depth > 0 && last >= length as i128 {
                return Err(NoValue::Unknown);
            }
            let size = size_of_part(&shape[depth + 1..])?;
            first.add(&start, size)?;
            run = product(width.min(length as i128), size)?;
        }
        while self.descend(|| self.expand_innermost(&mut first))? {}
        if first.terms().iter().any(|term| term.variable == FormVariable::Free) {
            return Err(NoValue::Unknown);
        }
        let repeats = first.terms().iter().map(|term| (term.coefficient.abs().into(), term.span));
        let mut repeats: Vec<_> = repeats.collect();
        repeats.sort_unstable_by(|left, right| right.cmp(left));
        let start = first.range().low;
        Ok(StridedRun { repeats, start, end: start + run })
    }

    /// A step as a start and a constant width. Elements past the end of the array don't count.
    fn start_and_width(&self, step: Step<'_>, length: usize) -> Evaluated<(NodeId, i128)> {
        let constant = |id| self.interval(id, IntType::USIZE)?.as_point().ok_or(NoValue::Unknown);
        match step {
            Step::Index(index) => Ok((index, 1)),
            Step::Chunk { start, len } => Ok((start, constant(len)?)),
            Step::Range { start, end: None } => Ok((start, length as i128 - constant(start)?)),
            Step::Range { start, end: Some(mut end) } => {
                if let Node::Binary(Operator::Min, left, right) = self.node(end) {
                    let is_length = |id| constant(id) == Ok(length as i128);
                    let sides = [(left, right), (right, left)];
                    end = sides.iter().find(|side| is_length(side.1)).map_or(end, |side| side.0);
                }
                Ok((start, self.constant_distance(start, end, IntType::USIZE)?))
            }
            Step::Field(_) | Step::Unknown => Err(NoValue::Unknown),
        }
    }
}

/// The number of innermost elements in a part with these lengths.
fn size_of_part(lengths: &[usize]) -> Evaluated<i128> {
    let size = lengths.iter().try_fold(1i64, |size, &length| {
        size.checked_mul(i64::try_from(length).ok()?).filter(|&size| size < 1 << 60)
    });
    size.map(i128::from).ok_or(NoValue::Unknown)
}
