//! Uses the bounds of inner loops that depend on other variables, as in a triangular nest.

use crate::form::{FormVariable, InnerTerm, LinearForm, product};
use crate::interval::Interval;
use crate::space::{Evaluated, IterationSpace, NoValue};
use crate::{IntType, Node, NodeId, Operator};

impl IterationSpace<'_> {
    /// The range of a form, tightened by facts such as `j <= i` in a triangular loop.
    pub fn tight_range(&self, form: &LinearForm) -> Interval {
        let mut negated = LinearForm::zero();
        match negated.add(form, -1) {
            Ok(()) => Interval::new(-self.maximum(&negated), self.maximum(form)),
            Err(_) => form.range(),
        }
    }

    fn maximum(&self, form: &LinearForm) -> i128 {
        let plain = form.range().high;
        let mut rest = form.clone();
        let Some(term) = rest.take_innermost(self.side) else { return plain };
        let inner = self.inner_loop(term.position);
        let bounded = if term.coefficient > 0 {
            let beyond = if inner.inclusive { 0 } else { term.coefficient };
            self.maximum_at(&rest, term, inner.end, Operator::Min).map(|high| high - beyond)
        } else {
            self.maximum_at(&rest, term, inner.start, Operator::Max)
        };
        bounded.map_or(plain, |bounded| bounded.min(plain))
    }

    /// The maximum of `rest + term` with the loop's variable set to `bound`. If `bound` applies the
    /// operator `tighten` (a `min` or a `max`), each operand is a bound too, and the best is taken.
    fn maximum_at(
        &self,
        rest: &LinearForm,
        term: InnerTerm,
        bound: NodeId,
        tighten: Operator,
    ) -> Evaluated<i128> {
        self.descend(|| match self.node(bound) {
            Node::Binary(operator, left, right) if operator == tighten => {
                let left = self.maximum_at(rest, term, left, tighten)?;
                Ok(left.min(self.maximum_at(rest, term, right, tighten)?))
            }
            _ => {
                let mut form = rest.clone();
                self.substitute(&mut form, term, bound)?;
                Ok(self.maximum(&form))
            }
        })
    }

    fn substitute(&self, form: &mut LinearForm, term: InnerTerm, value: NodeId) -> Evaluated<()> {
        form.add_constant(self.inner_interval(term.position, term.ty)?.low, -term.coefficient)?;
        form.add(&self.form(value, term.ty)?, term.coefficient)
    }

    /// Rewrites the innermost inner loop's variable as `start + step * trips`. Returns whether the
    /// form had such a variable.
    pub fn expand_innermost(&self, form: &mut LinearForm) -> Evaluated<bool> {
        let Some(term) = form.take_innermost(self.side) else { return Ok(false) };
        let inner = self.inner_loop(term.position);
        let start =
            if inner.inclusive { inner.start } else { self.unclamp(inner.start, inner.end) };
        let last = self.excess(inner.end, start, term.ty)? - i128::from(!inner.inclusive);
        if last < 0 {
            return Err(NoValue::Never);
        }
        let step = self.step(inner).unwrap_or(1);
        self.substitute(form, term, start)?;
        let trips = (FormVariable::Trip(term.position), self.side);
        form.add_variable(trips, Interval::new(0, last / step), product(step, term.coefficient)?)?;
        Ok(true)
    }

    /// Simplifies the start of `a.min(n)..b.min(n)` to `a`, which it equals unless the range is
    /// empty. Any other start is returned unchanged.
    pub fn unclamp(&self, start: NodeId, end: NodeId) -> NodeId {
        let (Node::Binary(Operator::Min, a, b), Node::Binary(Operator::Min, c, d)) =
            (self.node(start), self.node(end))
        else {
            return start;
        };
        let unclamped = [(a, b), (b, a)].into_iter().find(|&(_, limit)| limit == c || limit == d);
        unclamped.map_or(start, |(value, _)| value)
    }

    /// An upper bound on `left - right`, without wrapping.
    pub fn excess(&self, left: NodeId, right: NodeId, ty: IntType) -> Evaluated<i128> {
        let excess = |left, right| self.excess(left, right, ty);
        self.descend(|| match (self.node(left), self.node(right)) {
            (_, Node::Binary(Operator::Min, a, b)) => Ok(excess(left, a)?.max(excess(left, b)?)),
            (Node::Binary(Operator::Max, a, b), _) => Ok(excess(a, right)?.max(excess(b, right)?)),
            (Node::Binary(Operator::Min, a, b), _) => Ok(excess(a, right)?.min(excess(b, right)?)),
            (_, Node::Binary(Operator::Max, a, b)) => Ok(excess(left, a)?.min(excess(left, b)?)),
            _ => {
                let plain = self.interval(left, ty)?.high - self.interval(right, ty)?.low;
                let difference = self.difference(left, right, ty);
                Ok(difference.map_or(plain, |form| self.maximum(&form).min(plain)))
            }
        })
    }
}
