//! Runs random loops with Rust's wrapping arithmetic, and checks every claim against the run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use omp_plan::*;

use crate::model::{Loop, Parts, USIZE, Use};
use crate::random::random_loop;

/// A row, a column and a field.
type Place = (usize, usize, &'static str);

#[derive(Default)]
struct Trace {
    /// The iterations that touch a place, and whether any of them writes it.
    places: BTreeMap<Place, (BTreeSet<usize>, bool)>,
    certainly_written: BTreeSet<Place>,
    is_read: bool,
    /// `conditional`, of each access whose first step was out of bounds.
    out_of_bounds: BTreeSet<bool>,
    panics: bool,
}

struct Machine<'a> {
    parts: &'a Parts,
    shape: &'a [usize],
    iteration: usize,
    axes: Vec<i128>,
    inner: Vec<Option<i128>>,
    trace: Trace,
}

enum Stop {
    Panic,
    /// The access is inside this inner loop, which has this type.
    Enter(usize, IntType),
    TooLong,
}

impl Machine<'_> {
    fn value(&self, id: NodeId, ty: IntType) -> Result<i128, Stop> {
        let unwrapped = match self.parts.nodes[usize::from(id)] {
            Node::Literal(value) => value,
            Node::Parameter(at) => self.parts.parameters[usize::from(at)].unwrap(),
            Node::Axis(at) => self.axes[usize::from(at)],
            Node::Inner(at) => self.inner[usize::from(at)].ok_or(Stop::Enter(at.into(), ty))?,
            Node::Cast { operand, source } => {
                self.value(operand, self.parts.cast_sources[usize::from(source)].unwrap())?
            }
            Node::Binary(operator, left, right) => {
                let (left, right) = (self.value(left, ty)?, self.value(right, ty)?);
                let count = right & i128::from(ty.bits - 1);
                match operator {
                    Operator::Add => left + right,
                    Operator::Sub => left - right,
                    Operator::Mul => left.wrapping_mul(right),
                    Operator::Div => left.checked_div(right).ok_or(Stop::Panic)?,
                    Operator::Rem => left.checked_rem(right).ok_or(Stop::Panic)?,
                    Operator::Shl => left << count,
                    Operator::Shr => left >> count,
                    Operator::Min => left.min(right),
                    Operator::Max => left.max(right),
                }
            }
        };
        Ok((unwrapped.wrapping_sub(ty.min()) & ((1 << ty.bits) - 1)) + ty.min())
    }

    /// The positions of a step, or `None` if it is out of bounds.
    fn positions(&self, step: Step<'_>, length: usize) -> Result<Option<Range<usize>>, Stop> {
        let (value, last) = (|id| self.value(id, USIZE), length as i128);
        let (start, end) = match step {
            Step::Index(index) => (value(index)?, value(index)? + 1),
            Step::Range { start, end } => (value(start)?, end.map_or(Ok(last), value)?),
            Step::Chunk { start, len } => (value(start)?, last.min(value(start)? + value(len)?)),
            Step::Unknown | Step::Field(_) => (0, last),
        };
        Ok((start <= end && end <= last).then_some(start as usize..end as usize))
    }

    fn touch(&mut self, access: &Use) -> Result<(), Stop> {
        let step = |depth: usize| access.path.get(depth).copied().unwrap_or(Step::Unknown);
        let rows = self.positions(step(0), self.shape[0])?;
        let columns = self.positions(step(1), self.shape.get(1).copied().unwrap_or(1))?;
        if rows.is_none() {
            self.trace.out_of_bounds.insert(access.conditional);
        }
        let (rows, columns) = rows.zip(columns).ok_or(Stop::Panic)?;
        if rows.len() * columns.len() > 400 {
            return Err(Stop::TooLong);
        }
        let fields = match access.path.last() {
            Some(&Step::Field(name)) => vec![name],
            _ => vec!["x", "y"],
        };
        let certain = !access.conditional && !access.path.contains(&Step::Unknown);
        for place in places(rows, columns, &fields) {
            let (iterations, written) = self.trace.places.entry(place).or_default();
            iterations.insert(self.iteration);
            *written |= access.kind != AccessKind::Read;
            self.trace.is_read |= access.kind != AccessKind::Write;
            if certain {
                self.trace.certainly_written.insert(place);
            }
        }
        Ok(())
    }

    /// Runs the access, after entering the loops that `stop` asks for. Fails if that takes long.
    fn resume(&mut self, access: &Use, stop: Stop) -> Option<()> {
        let (at, ty) = match stop {
            Stop::Enter(at, ty) => (at, ty),
            Stop::TooLong => return None,
            Stop::Panic => {
                self.trace.panics |= !access.conditional;
                return Some(());
            }
        };
        let inner = self.parts.inner_loops[at];
        let range = self
            .value(inner.start, ty)
            .and_then(|start| Ok(start..self.value(inner.end, ty)? + i128::from(inner.inclusive)));
        let values = match range {
            Ok(range) if range.end - range.start > 20 => return None,
            Ok(range) => range,
            Err(stop) => return self.resume(access, stop),
        };
        let step = inner.step.and_then(|step| self.value(step, USIZE).ok()).unwrap_or(1);
        for value in values.step_by(step as usize) {
            self.inner[at] = Some(value);
            self.run(access)?;
        }
        self.inner[at] = None;
        Some(())
    }

    fn run(&mut self, access: &Use) -> Option<()> {
        self.touch(access).map_or_else(|stop| self.resume(access, stop), Some)
    }
}

fn places(rows: Range<usize>, columns: Range<usize>, fields: &[&'static str]) -> Vec<Place> {
    let cells = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
    cells.flat_map(|(row, column)| fields.iter().map(move |&field| (row, column, field))).collect()
}

fn trace(Loop { parts, shape, uses }: &Loop, lattices: &[(NodeId, Lattice)]) -> Option<Trace> {
    let inner = vec![None; parts.inner_loops.len()];
    let mut machine =
        Machine { parts, shape, iteration: 0, axes: Vec::new(), inner, trace: Trace::default() };
    for iteration in 0..parts.axes.iter().map(|axis| axis.count).product() {
        let values = parts.axes.iter().scan(iteration, |rest, axis| {
            let trips = *rest % axis.count;
            *rest /= axis.count;
            Some(axis.start + axis.step * i128::from(trips))
        });
        (machine.iteration, machine.axes) = (iteration as usize, values.collect());
        let trips =
            machine.axes.iter().zip(&parts.axes).map(|(at, axis)| (at - axis.start) / axis.step);
        let trips: Vec<_> = trips.map(|trips| trips as u64).collect();
        for &(subscript, lattice) in lattices {
            if let Ok(value) = machine.value(subscript, USIZE) {
                assert_eq!(lattice.at(&trips), value as usize, "{subscript} in {parts:?}");
            }
        }
        uses.iter().try_for_each(|access| machine.run(access))?;
    }
    Some(machine.trace)
}

/// Checks the claims, and says which of them were made of a loop with some real parallel work.
fn check(case: &Loop) -> [bool; 3] {
    let (conflict, checks) = (case.ask(races), case.ask(bounds));
    let Footprint { touched, written, overwritten } =
        case.ask(|table, numbers| footprint(table, numbers, 0));
    let lattices = case.uses.iter().filter_map(|access| {
        let Step::Index(subscript) = *access.path.first()? else { return None };
        Some((subscript, case.ask(|table, numbers| lattice(table, numbers, subscript))?))
    });
    let Some(trace) = trace(case, &lattices.collect::<Vec<_>>()) else { return [false; 3] };
    let mut writers = BTreeSet::<usize>::new();
    for (&(row, ..), (iterations, is_written)) in &trace.places {
        assert!(touched.contains(&row), "{row} is touched in {case:?}");
        if *is_written {
            assert!(written.contains(&row), "{row} is written in {case:?}");
            assert!(conflict.is_some() || iterations.len() == 1, "a race at {row} in {case:?}");
            writers.extend(iterations);
        }
    }
    for &conditional in &trace.out_of_bounds {
        let is_checked = checks == Checks::All || conditional && checks == Checks::Conditional;
        assert!(is_checked, "out of bounds in {case:?}");
    }
    if overwritten && !trace.panics {
        let all = places(touched, 0..case.shape.get(1).copied().unwrap_or(1), &["x", "y"]);
        let is_covered = all.iter().all(|place| trace.certainly_written.contains(place));
        assert!(is_covered && !trace.is_read, "not overwritten in {case:?}");
    }
    [conflict.is_none(), checks == Checks::None, overwritten].map(|made| made && writers.len() > 1)
}

#[test]
fn every_claim_holds() {
    let mut made = [0; 3];
    for seed in 0..20_000 {
        for (count, claim) in made.iter_mut().zip(check(&random_loop(seed))) {
            *count += u32::from(claim);
        }
    }
    assert!(made.iter().all(|&count| count > 100), "too few claims to mean much: {made:?}");
}
