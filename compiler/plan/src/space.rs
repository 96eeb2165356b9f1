//! Evaluates index expressions to intervals, over the iterations of one launch.

use std::cell::Cell;

use crate::form::Side;
use crate::interval::{Interval, multiply};
use crate::{Axis, InnerLoop, IntType, Node, NodeId, Numbers, Operator, Table};

/// The budget of each space, since shared nodes can stand for an exponentially large expression.
const STEPS: u32 = 1 << 13;
const DEPTH: u32 = 96;

/// Why the analysis has no result for an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoValue {
    /// It is never evaluated: its inner loop is always empty, say, or it divides by zero.
    Never,
    /// Nothing is known about its value, which may not even be an integer.
    Unknown,
}

pub(crate) type Evaluated<T> = Result<T, NoValue>;

/// A set of iterations in which to evaluate the expressions of one access.
pub(crate) struct IterationSpace<'a> {
    pub table: &'a Table<'a>,
    pub numbers: &'a Numbers<'a>,
    pub axes: &'a [Axis],
    pub side: Side,
    /// Rejects inner loops whose trip count varies, so that every value of a form really occurs.
    pub rectangular: bool,
    steps: Cell<u32>,
    depth: Cell<u32>,
}

impl<'a> IterationSpace<'a> {
    /// All iterations of a launch, which must not be empty.
    pub fn new(table: &'a Table<'a>, numbers: &'a Numbers<'a>) -> Self {
        Self::over(table, numbers, numbers.axes, Side::Writer)
    }

    pub fn over(
        table: &'a Table<'a>,
        numbers: &'a Numbers<'a>,
        axes: &'a [Axis],
        side: Side,
    ) -> Self {
        let (steps, depth) = (Cell::new(STEPS), Cell::new(DEPTH));
        Self { table, numbers, axes, side, rectangular: false, steps, depth }
    }

    /// Takes one step of a recursion, if the budget allows it.
    #[inline]
    pub fn descend<T>(&self, step: impl FnOnce() -> Evaluated<T>) -> Evaluated<T> {
        let depth = self.depth.get();
        self.steps.set(self.steps.get().checked_sub(1).ok_or(NoValue::Unknown)?);
        self.depth.set(depth.checked_sub(1).ok_or(NoValue::Unknown)?);
        let result = step();
        self.depth.set(depth);
        result
    }

    pub fn node(&self, id: NodeId) -> Node {
        self.table.nodes[usize::from(id)]
    }

    pub fn inner_loop(&self, position: u16) -> InnerLoop {
        self.table.inner_loops[usize::from(position)]
    }

    /// Bounds on the value of a node of type `ty`, after any wrapping.
    #[inline(always)]
    pub fn interval(&self, id: NodeId, ty: IntType) -> Evaluated<Interval> {
        let values = match self.node(id) {
            Node::Literal(_) | Node::Parameter(_) => Interval::point(self.leaf(id)?),
            Node::Axis(axis) => values_of(self.axes[usize::from(axis)]).ok_or(NoValue::Unknown)?,
            node => return self.compound_interval(node, ty),
        };
        Interval::of_type(ty).contains(values).then_some(values).ok_or(NoValue::Unknown)
    }

    fn compound_interval(&self, node: Node, ty: IntType) -> Evaluated<Interval> {
        self.descend(|| match node {
            Node::Inner(position) => self.inner_interval(position, ty),
            Node::Cast { operand, source } => {
                Ok(self.interval(operand, self.cast_source(source)?)?.wrap(ty))
            }
            Node::Binary(operator, left, right) => {
                // The left operand goes first, to show that it is an integer: only an integer
                // division by zero is sure to stop the iteration.
                let left = self.interval(left, ty)?;
                let right = match operator {
                    Operator::Shl | Operator::Shr => Interval::point(self.leaf(right)?),
                    _ => self.interval(right, ty)?,
                };
                if matches!(operator, Operator::Div | Operator::Rem) && right.as_point() == Some(0)
                {
                    return Err(NoValue::Never);
                }
                Ok(left.apply(operator, right, ty))
            }
            Node::Literal(_) | Node::Parameter(_) | Node::Axis(_) => Err(NoValue::Unknown),
        })
    }

    pub fn inner_interval(&self, position: u16, ty: IntType) -> Evaluated<Interval> {
        let inner = self.inner_loop(position);
        let start = self.interval(inner.start, ty)?;
        let mut high = self.interval(inner.end, ty)?.high - i128::from(!inner.inclusive);
        if high < start.low {
            return Err(NoValue::Never);
        }
        let step = self.step(inner);
        if self.rectangular {
            let length = self.constant_distance(inner.start, inner.end, ty)?;
            if step.is_none() || length + i128::from(inner.inclusive) <= 0 {
                return Err(NoValue::Unknown);
            }
        }
        if let (Some(start), Some(step @ 2..)) = (start.as_point(), step) {
            high -= (high - start) % step;
        }
        Ok(Interval::new(start.low, high))
    }

    /// The step of an inner loop, if it is a positive constant.
    pub fn step(&self, inner: InnerLoop) -> Option<i128> {
        let Some(step) = inner.step else { return Some(1) };
        self.interval(step, IntType::USIZE).ok()?.as_point().filter(|&step| step > 0)
    }

    pub fn cast_source(&self, position: u16) -> Evaluated<IntType> {
        self.numbers.cast_sources[usize::from(position)].ok_or(NoValue::Unknown)
    }

    /// The value of a literal or a parameter, whatever its type.
    #[inline]
    pub fn leaf(&self, id: NodeId) -> Evaluated<i128> {
        match self.node(id) {
            Node::Literal(value) => Ok(value),
            Node::Parameter(at) => self.numbers.parameters[usize::from(at)].ok_or(NoValue::Unknown),
            _ => Err(NoValue::Unknown),
        }
    }
}

#[inline]
fn values_of(axis: Axis) -> Option<Interval> {
    let last = axis.start.checked_add(multiply(axis.step, i128::from(axis.count) - 1)?)?;
    Some(Interval::new(axis.start.min(last), axis.start.max(last)))
}
