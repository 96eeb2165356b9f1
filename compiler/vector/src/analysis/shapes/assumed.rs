//! Chooses what a group may assume of selections, comparisons and divisions, to keep them simple.

use super::{DEPTH, Division, Shape, Treatment, Walk};
use crate::analysis::Range;
use crate::ir::*;
use omp_ir::{Binary, Compare, Unary};

/// A condition is assumed to be the same in all lanes if its drift is at most this, or is small beside
/// the affine value's range. With more, it would change within too many of a segment's groups.
const SMALL_DRIFT: u64 = 8;
/// The factor by which one range exceeds another, if most of it is above that.
const FAR_ABOVE: i64 = 8;
/// The least divisor that ends segments, if the result is an index and if it isn't.
const LEAST_PERIOD: [i64; 2] = [8, 128];
/// The least divisor whose quotient is assumed not to change within a group.
const LEAST_ASSUMED_PERIOD: i64 = 32;

impl Walk<'_> {
    pub(super) fn select(
        &mut self,
        value: Value,
        condition: Value,
        arms: [Value; 2],
    ) -> (Shape, Treatment) {
        let shapes = arms.map(|arm| self.of(arm));
        let known = self.ranges.operands(value)[0].exact().map(|it| it != 0);
        let matters = self.is_index[value.index()] || self.is_bound[value.index()];
        if let Some(truth) = self
            .likely_outcome(value, condition, arms)
            .filter(|_| matters && known.is_none() && self.can_assume())
        {
            if self.is_unanimous(condition) {
                self.expect(condition, truth, DEPTH);
            } else if !self.is_data[condition.index()]
                && shapes[usize::from(!truth)] == Shape::Uniform
            {
                return (Shape::Uniform, Treatment::Guarded(truth));
            }
        }
        match known.or_else(|| self.outcome(condition, DEPTH)) {
            Some(truth) => {
                (shapes[usize::from(!truth)], Treatment::Chosen(arms[usize::from(!truth)]))
            }
            None if self.of(condition) == Shape::Uniform => {
                (shapes[0].join(shapes[1]), Treatment::Plain)
            }
            None => (Shape::Varying, Treatment::Plain),
        }
    }

    /// The outcome that a selection between a uniform value and another has in most groups.
    ///
    /// A clamp or a wrap mostly does nothing. But the lesser of a small number and one that ranges far
    /// above it is mostly the small one, as with the length of a chunk.
    fn likely_outcome(&self, value: Value, condition: Value, arms: [Value; 2]) -> Option<bool> {
        use Compare::*;
        let shapes = arms.map(|arm| self.of(arm));
        let own = shapes
            .iter()
            .position(|&it| it != Shape::Uniform)
            .filter(|own| shapes[1 - own] == Shape::Uniform)?;
        let is_least = match self.source.function.op(condition) {
            Op::Compare(LtU | LeU | LtS | LeS, a, b) => [a, b] == arms,
            _ => false,
        };
        let [_, ranges @ ..] = self.ranges.operands(value);
        match is_least && ranges[1 - own].hi <= ranges[own].hi / FAR_ABOVE {
            true => Some(own == 1),
            false => (shapes[own] != Shape::Varying).then_some(own == 0),
        }
    }

    pub(super) fn compare(
        &self,
        value: Value,
        op: Compare,
        [a, b]: [Value; 2],
    ) -> (Shape, Treatment) {
        let (ty, [x, y, _]) = (self.source.function.element(a), self.ranges.operands(value));
        let is_steady = self.is_steady(value, [a, b]);
        let treatment = match (self.of(a), self.of(b)) {
            (Shape::Affine(first), Shape::Affine(second)) if first == second => {
                let is_ordered = Range::binary(Binary::Sub, ty, x, y).is_some()
                    && (matches!(op, Compare::LtS | Compare::LeS) || x.join(y).is_natural());
                (is_ordered || matches!(op, Compare::Eq | Compare::Ne))
                    .then_some(Treatment::ByDifference)
            }
            (Shape::Affine(_), Shape::Uniform) | (Shape::Uniform, Shape::Affine(_))
                if self.can_assume() =>
            {
                match (op, self.expected[value.index()]) {
                    (Compare::Eq | Compare::Ne, _) => {
                        is_steady.then_some(Treatment::Expected(op == Compare::Ne))
                    }
                    (_, Some(truth)) => Some(Treatment::Expected(truth)),
                    (_, None) => is_steady.then_some(Treatment::Unanimous),
                }
            }
            _ => None,
        };
        treatment.map_or((Shape::Varying, Treatment::Plain), |it| (Shape::Uniform, it))
    }

    /// Whether the place at which the operands of `value` meet moves little as inner loops run.
    fn is_steady(&self, value: Value, [a, b]: [Value; 2]) -> bool {
        let affine = self.ranges.operands(value)[usize::from(self.of(a) == Shape::Uniform)];
        let drift = self.drifts[a.index()].saturating_add(self.drifts[b.index()]);
        drift <= SMALL_DRIFT.max(affine.width().min(1 << 16) / FAR_ABOVE as u64)
    }

    /// Whether a condition is made of comparisons that guards make uniform.
    fn is_unanimous(&self, condition: Value) -> bool {
        self.of(condition) == Shape::Uniform
    }

    /// Asks the comparisons that `condition` is made of to have the outcomes that give it `truth`.
    pub(super) fn expect(&mut self, condition: Value, truth: bool, depth: u32) {
        match (self.source.function.op(condition), truth) {
            _ if depth == 0 => {}
            (Op::Unary(Unary::Not, a), _) => self.expect(a, !truth, depth - 1),
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                [a, b].into_iter().for_each(|it| self.expect(it, truth, depth - 1));
            }
            (Op::Compare(..), _) if self.expected[condition.index()].is_none() => {
                (self.expected[condition.index()], self.has_changed) = (Some(truth), true);
                if self.shapes.treatment(condition) == Treatment::Unanimous {
                    self.shapes.treatments[condition.index()] = Treatment::Expected(truth);
                }
            }
            _ => {}
        }
    }

    /// What a condition is known or assumed to be.
    fn outcome(&self, condition: Value, depth: u32) -> Option<bool> {
        match (self.shapes.treatment(condition), self.source.function.op(condition)) {
            (Treatment::Known(number), _) => Some(number != 0),
            (Treatment::Expected(truth), _) => Some(truth),
            _ if depth == 0 => None,
            (_, Op::Unary(Unary::Not, a)) => self.outcome(a, depth - 1).map(|it| !it),
            (_, Op::Binary(op @ (Binary::And | Binary::Or), a, b))
                if self.is_unanimous(condition) =>
            {
                let (decisive, both) =
                    (op == Binary::Or, [a, b].map(|it| self.outcome(it, depth - 1)));
                if both.contains(&Some(decisive)) { Some(decisive) } else { both[0].and(both[1]) }
            }
            _ => None,
        }
    }

    /// The shape of a division of consecutive numbers, if all lanes can be made to share a quotient.
    pub(super) fn division(&self, value: Value) -> Option<(Shape, Treatment)> {
        let function = &self.source.function;
        let Op::Binary(op, a, b) = function.op(value) else { return None };
        let [dividend, divisor, _] = self.ranges.operands(value);
        let power = match op {
            Binary::DivU | Binary::RemU | Binary::DivS => None,
            Binary::ShrU => Some(1u64 << function.constant(b)?.bits.min(63)),
            Binary::And => {
                Some(function.constant(b)?.bits.checked_add(1).filter(|it| it.is_power_of_two())?)
            }
            _ => return None,
        };
        let least = power.map_or(divisor.lo, |it| it.min(1 << 32) as i64);
        let division =
            Division { is_remainder: matches!(op, Binary::RemU | Binary::And), power, least };
        let fits = power.is_none_or(|it| it.ilog2() < function.element(a).bits());
        if (self.of(a), self.of(b)) != (Shape::Affine(1), Shape::Uniform) || !fits {
            return None;
        }
        let is_index = self.is_index[value.index()];
        let treatment = if self.shapes.is_early[a.index()]
            && self.shapes.is_early[b.index()]
            && self.source.kernel.team_size == 1
            && (op != Binary::DivS || dividend.is_natural())
            && least >= LEAST_PERIOD[usize::from(!is_index)]
        {
            Treatment::Split(division)
        } else if is_index
            && self.can_assume()
            && self.is_steady(value, [a, b])
            && least >= LEAST_ASSUMED_PERIOD
        {
            Treatment::OneQuotient(division)
        } else {
            return None;
        };
        Some((if division.is_remainder { Shape::Affine(1) } else { Shape::Uniform }, treatment))
    }
}
