//! Writes the values whose shapes rest on more than their operands, and the tests of that.
//!
//! A guard may fail though all is well. The group then only runs in a slower version.

use super::Vectorizer;
use crate::analysis::{Division, Shape, Treatment};
use crate::build::Dividend;
use crate::ir::*;
use omp_ir::{Binary, Compare, Type};

impl Vectorizer<'_> {
    pub fn assumed(&mut self, value: Value, treatment: Treatment) -> Value {
        if let (Treatment::Guarded(truth), Op::Select(condition, a, b)) =
            (treatment, self.function.op(value))
        {
            let holds = self.holds(condition, truth);
            let always = self.out.all(holds);
            self.guard(always);
            return self.held(if truth { a } else { b });
        }
        let (Op::Compare(_, a, b) | Op::Binary(_, a, b)) = self.function.op(value) else {
            unreachable!("only these have treatments")
        };
        match (treatment, self.function.op(value)) {
            (Treatment::Split(division), _) => self.split(value, division),
            (Treatment::OneQuotient(division), op) => {
                let ([quotient, rest], following) = self.divide_first_lane(value, division);
                let span = self.out.like(following, u64::from(self.lanes) - 1);
                let has_room = self.out.compare(Compare::LeU, span, following);
                self.guard(has_room);
                if matches!(op, Op::Binary(Binary::DivS, ..)) {
                    let (limit, signed_most) =
                        (self.span_limit(a), u64::MAX >> (65 - self.function.element(a).bits()));
                    let most = self.out.like(limit, signed_most);
                    let [first, room] = [self.held(a), self.out.sub(most, limit)];
                    let is_natural = self.out.compare(Compare::LeU, first, room);
                    self.guard(is_natural);
                }
                if division.is_remainder { rest } else { quotient }
            }
            (Treatment::ByDifference, Op::Compare(op, ..)) => {
                let [a, b] = [a, b].map(|it| self.held(it));
                let op = match op {
                    Compare::LtU => Compare::LtS,
                    Compare::LeU => Compare::LeS,
                    _ => op,
                };
                let difference = self.out.sub(a, b);
                self.out.compare_with(op, difference, 0)
            }
            (Treatment::Expected(truth), Op::Compare(op, ..)) => {
                let holds = self.in_all_lanes(op, [a, b], truth);
                self.guard(holds);
                self.out.literal(Ty::scalar(Type::Bool), truth.into())
            }
            (Treatment::Unanimous, Op::Compare(op, ..)) => {
                let [all, none] = [true, false].map(|truth| self.in_all_lanes(op, [a, b], truth));
                let agree = self.out.open_block();
                self.out.jump_if(all, agree);
                self.guard(none);
                self.out.close_block();
                all
            }
            _ => unreachable!("{treatment:?} assumes nothing"),
        }
    }

    fn guard(&mut self, holds: Value) {
        self.out.jump_unless(holds, self.restart.expect("only a fast version assumes"));
    }

    /// Guards that a float of the target function is below 2^31, or is NaN.
    pub fn guard_small(&mut self, size: Value) {
        let limit = self.out.float_like(size, (1u64 << 31) as f64);
        let mut is_large = self.out.compare(Compare::FLe, limit, size);
        if self.out.ty(is_large).is_vector() {
            is_large = self.out.and(is_large, self.mask());
        }
        let has_large = self.out.any(is_large);
        let are_small = self.out.not(has_large);
        self.guard(are_small);
    }

    /// How far the greatest lane of an affine value is from the least.
    fn span_limit(&mut self, affine: Value) -> Value {
        let stride = self.shape(affine).stride().expect("it is affine");
        self.out
            .literal(self.function.ty(affine), stride.unsigned_abs() * (u64::from(self.lanes) - 1))
    }

    /// Whether a comparison of an affine value with a uniform one gives `truth` in all lanes.
    ///
    /// The numbers for which it does are a run, which may wrap around. The test is that the lanes
    /// lie in that run.
    fn in_all_lanes(&mut self, op: Compare, [a, b]: [Value; 2], truth: bool) -> Value {
        use Compare::*;
        let is_first = self.shape(a) != Shape::Uniform;
        let (affine, bound) = if is_first { (a, b) } else { (b, a) };
        let (first, bound, span) = (self.held(affine), self.held(bound), self.span_limit(affine));
        let descends = self.shape(affine).stride().is_some_and(|it| it < 0);
        let least = if descends { self.out.sub(first, span) } else { first };
        let sign = if matches!(op, LtS | LeS) { 1 << (self.out.ty(first).bits - 1) } else { 0 };
        let (is_below, includes_bound) = (is_first == truth, matches!(op, LeS | LeU) == truth);
        let [bottom, top] = [sign, !sign].map(|it| self.out.like(first, it));
        // The run has `length` numbers, and one more if it includes the bound.
        let (start, length, includes_bound) = match op {
            Eq | Ne => {
                (self.out.binary_with(Binary::Add, bound, 1), self.out.like(first, u64::MAX), false)
            }
            _ if is_below => (bottom, self.out.sub(bound, bottom), includes_bound),
            _ => {
                let start = self.out.binary_with(Binary::Add, bound, (!includes_bound).into());
                (start, self.out.sub(top, bound), includes_bound)
            }
        };
        let taken = self.out.binary_with(Binary::Sub, span, includes_bound.into());
        let at_least = self.out.extreme(Special::MaxU, length, taken);
        let (room, position) = (self.out.sub(at_least, taken), self.out.sub(least, start));
        self.out.compare(LtU, position, room)
    }

    /// The quotient and the remainder of lane 0, and how many more numbers have that quotient.
    fn divide_first_lane(&mut self, value: Value, division: Division) -> ([Value; 2], Value) {
        let Op::Binary(_, a, b) = self.function.op(value) else { unreachable!("it is a division") };
        let dividend = self.held(a);
        let divisor = match division.power {
            Some(power) => self.out.like(dividend, power),
            None => self.held(b),
        };
        let quotient = self.out.divide(dividend, divisor, Dividend::Any);
        let rest = self.out.remainder(dividend, divisor, quotient);
        let (left, before_wrap) = (self.out.sub(divisor, rest), self.out.not(dividend));
        let following = self.out.binary_with(Binary::Sub, left, 1);
        ([quotient, rest], self.out.extreme(Special::MinU, following, before_wrap))
    }

    /// Divides at the start of a segment, and gives how many more iterations share the quotient.
    pub fn divide_at_start(&mut self, value: Value) -> Value {
        let Treatment::Split(division) = self.analysis.shapes.treatment(value) else {
            unreachable!("it is a split")
        };
        self.function.op(value).operands().for_each(|operand| self.define_early(operand));
        let (results, following) = self.divide_first_lane(value, division);
        self.quotients.insert((self.version(), value), results);
        following
    }

    /// Defines a value of the body ahead of it.
    fn define_early(&mut self, value: Value) {
        if self.bound[value.index()].is_some() || self.function.constant(value).is_some() {
            return;
        }
        match self.analysis.shapes.treatment(value) {
            Treatment::Known(_) | Treatment::Split(_) => {}
            Treatment::Chosen(arm) => self.define_early(arm),
            _ => self.function.op(value).operands().for_each(|operand| self.define_early(operand)),
        }
        self.define(value, &[]);
    }

    fn split(&mut self, value: Value, division: Division) -> Value {
        let [quotient, rest] = self.quotients[&(self.version(), value)];
        if !division.is_remainder {
            return quotient;
        }
        let segment = self.segment.expect("a segment is running");
        let [start, counter] =
            [segment.start, self.held(segment.counter)].map(|it| match self.out.element(rest) {
                Type::I64 => self.out.convert(omp_ir::Convert::SignExtend, it, Type::I64),
                _ => it,
            });
        let origin = self.out.sub(rest, start);
        self.out.add(origin, counter)
    }
}
