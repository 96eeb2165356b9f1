//! Finds the range of each integer, in the lanes that compute it.
//!
//! A walk follows the branches, each of which narrows the values that it compares. A loop's
//! parameters start from their first values, and are widened until a walk changes none of them.

use super::Range;
use crate::import::Source;
use crate::ir::*;
use omp_ir::{Binary, Compare, Convert, Type, Unary};

/// The steps by which a bound is widened. Each leaves room for some arithmetic in its type.
const STEPS: [i64; 5] = [0, 1 << 30, i32::MAX as i64, 1 << 62, i64::MAX];
/// After this many walks, a parameter that still changes gets its whole type.
const PATIENCE: usize = 8;
/// The walks that tighten the parameters again.
const TIGHTENINGS: usize = 2;
/// How many operations deep a condition or a float is followed.
const DEPTH: u32 = 4;

pub struct Ranges {
    /// The range of each value where it is defined.
    of: Vec<Range>,
    /// The ranges of its operands there.
    operands: Vec<[Range; 3]>,
    /// The casts from floats that are assumed to fit an `i32`.
    pub small_casts: Vec<Value>,
}

impl Ranges {
    pub fn new(source: &Source, small_casts: Vec<Value>) -> Self {
        let function = &source.function;
        let start = |(value, it): (Value, &Definition)| match function.constant(value) {
            Some(constant) if constant.ty == Type::Bool => Range::of(constant.bits as i64),
            Some(constant) if constant.ty.is_integer() => Range::of(constant.signed()),
            _ => Range::whole(it.ty.element),
        };
        let of: Vec<_> = function.values.iter().map(start).collect();
        let mut walk = Walk {
            source,
            here: of.clone(),
            merged: vec![None; of.len()],
            ranges: Self { operands: vec![[Range::ANY; 3]; of.len()], of, small_casts },
            narrowed: Vec::new(),
            orders: Vec::new(),
            phase: Phase::Widening,
            has_changed: true,
        };
        let mut walks = 0;
        while std::mem::take(&mut walk.has_changed) {
            walk.phase = if walks < PATIENCE { Phase::Widening } else { Phase::GivingUp };
            walk.region(&function.body);
            walks += 1;
        }
        walk.phase = Phase::Tightening;
        // A walk uses the parameters that the one before it left.
        for _ in 0..=TIGHTENINGS {
            walk.region(&function.body);
            if !std::mem::take(&mut walk.has_changed) {
                break;
            }
        }
        walk.ranges
    }

    pub fn of(&self, value: Value) -> Range {
        self.of[value.index()]
    }

    pub fn operands(&self, value: Value) -> [Range; 3] {
        self.operands[value.index()]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Widening,
    GivingUp,
    Tightening,
}

struct Walk<'a> {
    source: &'a Source,
    ranges: Ranges,
    /// The range of each value under the current branches.
    here: Vec<Range>,
    /// What has flowed into each merge so far.
    merged: Vec<Option<Range>>,
    /// The entries of `here` that branches have narrowed, with their former ranges.
    narrowed: Vec<(Value, Range)>,
    /// Pairs whose second is known to exceed the first by at least the number.
    orders: Vec<(Value, Value, i64)>,
    phase: Phase,
    has_changed: bool,
}

impl Walk<'_> {
    fn here(&self, value: Value) -> Range {
        self.here[value.index()]
    }

    fn define(&mut self, value: Value, range: Range) {
        (self.ranges.of[value.index()], self.here[value.index()]) = (range, range);
    }

    /// Runs `inner`, and then forgets what it assumed.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (narrowed, orders) = (self.narrowed.len(), self.orders.len());
        let result = inner(self);
        self.narrowed.drain(narrowed..).rev().for_each(|(it, range)| self.here[it.index()] = range);
        self.orders.truncate(orders);
        result
    }

    fn region(&mut self, region: &[Node]) {
        self.scoped(|this| region.iter().for_each(|node| this.node(node)));
    }

    fn node(&mut self, node: &Node) {
        let function = &self.source.function;
        match node {
            &Node::Let(value) => {
                for (position, operand) in function.op(value).operands().enumerate() {
                    self.ranges.operands[value.index()][position] = self.here(operand);
                }
                let range = self.evaluate(value, true);
                self.define(value, range);
            }
            Node::If(condition, then) => {
                if self.here(*condition).hi != 0 {
                    self.scoped(|this| {
                        this.assume(*condition, true, DEPTH);
                        this.region(then);
                    });
                } else {
                    self.forget(then);
                }
                self.assume(*condition, false, DEPTH);
            }
            Node::Block(label, body) => {
                function.merges(*label).iter().for_each(|it| self.merged[it.index()] = None);
                self.region(body);
                for &result in function.merges(*label) {
                    let whole = Range::whole(function.element(result));
                    self.define(result, self.merged[result.index()].unwrap_or(whole));
                }
            }
            Node::Jump(edge) => {
                let Jump { label, arguments } = &function.jumps[*edge];
                for (result, &argument) in function.merges(*label).iter().zip(arguments) {
                    let (known, range) = (self.merged[result.index()], self.here(argument));
                    self.merged[result.index()] = Some(known.map_or(range, |it| it.join(range)));
                }
            }
            Node::Loop(it) => self.repeat(it),
            Node::Lanes(it) => {
                let (lo, hi) = (self.here(it.begin).lo, self.here(it.end).hi - 1);
                self.define(it.counter, Range { lo, hi: hi.max(lo) });
                self.region(&it.body);
            }
            _ => {}
        }
    }

    /// Drops what an earlier walk found in a region that this one shows to be unreachable.
    fn forget(&mut self, region: &[Node]) {
        visit(region, &mut |node| {
            if let Node::Let(value) = *node {
                self.ranges.operands[value.index()] = [Range::ANY; 3];
                self.define(value, Range::whole(self.source.function.element(value)));
            }
        });
    }

    fn repeat(&mut self, Loop { label, first, next, body }: &Loop) {
        let parameters = self.source.function.merges(*label);
        let first: Vec<_> = first.iter().map(|&it| self.here(it)).collect();
        for (&parameter, &first) in parameters.iter().zip(&first) {
            self.define(
                parameter,
                self.merged[parameter.index()].map_or(first, |it| it.join(first)),
            );
        }
        let next: Vec<_> = self.scoped(|this| {
            body.iter().for_each(|node| this.node(node));
            next.iter().flatten().map(|&it| this.here(it)).collect()
        });
        for ((&parameter, first), next) in parameters.iter().zip(first).zip(next) {
            let (old, whole) =
                (self.ranges.of(parameter), Range::whole(self.source.function.element(parameter)));
            let new = match self.phase {
                Phase::Tightening => old.meet(first.join(next)),
                _ if next.is_within(old) => old,
                Phase::Widening => widened(old, next).meet(whole),
                Phase::GivingUp => whole,
            };
            self.has_changed |= new != old;
            self.merged[parameter.index()] = Some(new);
        }
    }

    fn narrow(&mut self, value: Value, range: Range) {
        self.narrowed.push((value, self.here(value)));
        self.here[value.index()] = self.here(value).meet(range);
        match self.source.function.op(value) {
            Op::Binary(Binary::Add, rest, last)
                if self.here(last).exact().is_some() && self.is_exact(value) =>
            {
                let ty = self.source.function.element(value);
                Range::binary(Binary::Sub, ty, self.here(value), self.here(last))
                    .inspect(|&it| self.narrow(rest, it));
            }
            Op::Convert(Convert::SignExtend, narrow) => self.narrow(narrow, self.here(value)),
            Op::Convert(Convert::ZeroExtend, narrow) if self.here(value).is_within(Range::I32) => {
                self.narrow(narrow, self.here(value));
            }
            _ => {}
        }
    }

    fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        use Compare::*;
        self.narrow(condition, Range::of(truth.into()));
        let function = &self.source.function;
        match (function.op(condition), truth) {
            _ if depth == 0 => {}
            (Op::Unary(Unary::Not, a), _) => self.assume(a, !truth, depth - 1),
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                [a, b].into_iter().for_each(|it| self.assume(it, truth, depth - 1));
            }
            (Op::Compare(op @ (LtS | LeS | LtU | LeU), a, b), _) => {
                let (less, greater) = if truth { (a, b) } else { (b, a) };
                let gap = i64::from(matches!(op, LtS | LtU) == truth);
                if matches!(op, LtU | LeU) {
                    if !self.here(greater).is_natural() {
                        return;
                    }
                    self.narrow(less, Range::up_to(i64::MAX));
                }
                self.narrow(
                    less,
                    Range { hi: self.here(greater).hi.saturating_sub(gap), ..Range::ANY },
                );
                self.narrow(
                    greater,
                    Range { lo: self.here(less).lo.saturating_add(gap), ..Range::ANY },
                );
                self.orders.push((less, greater, gap));
            }
            (Op::Compare(op @ (Eq | Ne), a, b), _) => {
                let (range, other) = (self.here(a), self.here(b));
                match other.exact() {
                    _ if (op == Eq) == truth => self.narrow(a, other),
                    Some(it) if it == range.lo => {
                        self.narrow(a, Range { lo: it.saturating_add(1), ..range })
                    }
                    Some(it) if it == range.hi => {
                        self.narrow(a, Range { hi: it.saturating_sub(1), ..range })
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// The range of `a - b` in unbounded integers, saturated.
    fn difference(&self, a: Value, b: Value) -> Range {
        let (x, y) = (self.here(a), self.here(b));
        let plain = Range { lo: x.lo.saturating_sub(y.hi), hi: x.hi.saturating_sub(y.lo) };
        let opposite = |end: i64| if end == i64::MAX { i64::MIN } else { end.saturating_neg() };
        let negated = |it: Range| Range { lo: opposite(it.hi), hi: opposite(it.lo) };
        let known = |(a, b)| {
            let mut recent = self.orders.iter().rev().take(32);
            let ordered =
                recent.find(|it| (it.1, it.0) == (a, b)).map(|it| Range { lo: it.2, ..Range::ANY });
            let step = match self.source.function.op(a) {
                Op::Binary(op @ (Binary::Add | Binary::Sub), x, y)
                    if x == b && self.is_exact(a) =>
                {
                    Some(if op == Binary::Add { self.here(y) } else { negated(self.here(y)) })
                }
                Op::Binary(Binary::Add, x, y) if y == b && self.is_exact(a) => Some(self.here(x)),
                _ => None,
            };
            step.or(ordered).unwrap_or(Range::ANY)
        };
        plain.meet(known((a, b))).meet(negated(known((b, a))))
    }

    /// Whether a sum or a difference doesn't wrap.
    fn is_exact(&self, value: Value) -> bool {
        let (Op::Binary(op, ..), [a, b, _]) =
            (self.source.function.op(value), self.ranges.operands(value))
        else {
            return false;
        };
        Range::binary(op, self.source.function.element(value), a, b).is_some()
    }

    /// `looks_into_arms` says whether the arms of a selection are evaluated under its condition.
    fn evaluate(&mut self, value: Value, looks_into_arms: bool) -> Range {
        let function = &self.source.function;
        let ty = function.element(value);
        let known = match function.op(value) {
            _ if ty.is_float() => None,
            Op::Word(position) => Some(self.source.words[position as usize]),
            Op::Read(from) if from.cell.bytes() < 4 => {
                Some(Range::up_to((1 << (8 * from.cell.bytes())) - 1))
            }
            Op::Unary(Unary::Not, a) => {
                let (Range { lo, hi }, ones) =
                    (self.here(a), if ty == Type::Bool { 1 } else { -1 });
                Some(Range { lo: ones - hi, hi: ones - lo })
            }
            Op::Unary(Unary::CountOnes | Unary::LeadingZeros, _) => Some(Range::up_to(32)),
            Op::Binary(op, a, b) => self.binary(op, ty, a, b),
            Op::Compare(op, a, b) => self.compare(op, a, b).map(|truth| Range::of(truth.into())),
            Op::Select(condition, a, b) => {
                let possible = [(true, a), (false, b)].map(|(truth, arm)| {
                    self.here(condition).contains(truth.into()).then(|| {
                        self.scoped(|this| {
                            this.assume(condition, truth, DEPTH);
                            let again =
                                looks_into_arms && matches!(function.op(arm), Op::Binary(..));
                            let range = this.here(arm);
                            if again { range.meet(this.evaluate(arm, false)) } else { range }
                        })
                    })
                });
                possible.into_iter().flatten().reduce(Range::join)
            }
            Op::Convert(Convert::ZeroExtend, a) => Some(self.here(a).zero_extended()),
            Op::Convert(Convert::SignExtend | Convert::Truncate, a) => Some(self.here(a)),
            Op::Convert(op @ (Convert::FloatToSigned | Convert::FloatToUnsigned), a) => {
                let [lo, hi] = float_bounds(function, a, DEPTH);
                let lo = if op == Convert::FloatToUnsigned { 0 } else { lo as i64 };
                // An unsigned result may be negative when it is read as signed.
                let plain = (hi < i64::MAX as f64).then_some(Range { lo, hi: (hi as i64).max(lo) });
                let small = Range { lo: lo.max(Range::I32.lo), ..Range::I32 };
                if self.ranges.small_casts.contains(&value) {
                    Some(small.meet(plain.unwrap_or(small)))
                } else {
                    plain
                }
            }
            _ => None,
        };
        known.filter(|it| it.is_within(Range::whole(ty))).unwrap_or(Range::whole(ty))
    }

    fn binary(&self, op: Binary, ty: Type, a: Value, b: Value) -> Option<Range> {
        if op == Binary::Sub
            && let Some((divisor, true)) = self.source.function.divisor_of_remainder(a, b)
        {
            let (dividend, Range { lo, hi }) = (self.here(a), self.here(divisor));
            let most = (hi.max(lo.saturating_neg()) - i64::from(lo != i64::MIN)).max(0);
            return Some(Range { lo: dividend.lo.clamp(-most, 0), hi: dividend.hi.clamp(0, most) });
        }
        let plain = Range::binary(op, ty, self.here(a), self.here(b))?;
        Some(if op == Binary::Sub { plain.meet(self.difference(a, b)) } else { plain })
    }

    fn compare(&self, op: Compare, a: Value, b: Value) -> Option<bool> {
        let (ty, x, y) = (self.source.function.element(a), self.here(a), self.here(b));
        let signed = match op {
            _ if ty.is_float() => return None,
            Compare::LtU if x.is_natural() && y.is_natural() => Some(Compare::LtS),
            Compare::LeU if x.is_natural() && y.is_natural() => Some(Compare::LeS),
            Compare::LtU | Compare::LeU => None,
            _ => Some(op),
        };
        Range::compare(op, ty, x, y)
            .or_else(|| Range::compare(signed?, Type::I64, self.difference(a, b), Range::of(0)))
    }
}

impl Function {
    /// `d` and whether it is signed, if `product` is `a / d * d`, so that `a - product` is a remainder.
    pub fn divisor_of_remainder(&self, a: Value, product: Value) -> Option<(Value, bool)> {
        let Op::Binary(op, x, y) = self.op(product) else { return None };
        [(x, y), (y, x)].into_iter().find_map(|(quotient, factor)| {
            let Op::Binary(op_of_quotient @ (Binary::DivS | Binary::DivU), dividend, divisor) =
                self.op(quotient)
            else {
                return None;
            };
            let is_multiple = (op == Binary::Mul && factor == divisor)
                || self
                    .constant(divisor)
                    .is_some_and(|it| self.multiple(product) == Some((quotient, it.signed())));
            (dividend == a && is_multiple).then_some((divisor, op_of_quotient == Binary::DivS))
        })
    }
}

fn widened(old: Range, next: Range) -> Range {
    let step = |size: i64| STEPS.into_iter().find(|&it| it >= size).unwrap_or(i64::MAX);
    Range {
        lo: if next.lo >= old.lo {
            old.lo
        } else if next.lo >= 0 {
            0
        } else {
            !step((!next.lo).max(1))
        },
        hi: if next.hi <= old.hi { old.hi } else { step(next.hi) },
    }
}

/// Bounds on a float that isn't NaN, from the selections that clamp it.
fn float_bounds(function: &Function, value: Value, depth: u32) -> [f64; 2] {
    let number = |it| function.constant(it).map(|it| it.float()).filter(|it| !it.is_nan());
    match function.op(value) {
        _ if let Some(it) = number(value) => [it; 2],
        Op::Select(condition, a, b) if depth > 0 => {
            let [mut first, second] = [a, b].map(|it| float_bounds(function, it, depth - 1));
            let tests = match function.op(condition) {
                Op::Binary(Binary::And, x, y) => [x, y],
                _ => [condition; 2],
            };
            for test in tests {
                match function.op(test) {
                    Op::Compare(Compare::FLe, x, y)
                        if y == a
                            && let Some(it) = number(x) =>
                    {
                        first[0] = first[0].max(it)
                    }
                    Op::Compare(Compare::FLt, x, y)
                        if x == a
                            && let Some(it) = number(y) =>
                    {
                        first[1] = first[1].min(it.next_down())
                    }
                    _ => {}
                }
            }
            [first[0].min(second[0]), first[1].max(second[1])]
        }
        _ => [f64::NEG_INFINITY, f64::INFINITY],
    }
}
