//! Finds the range of each integer, in the lanes that compute it.
//!
//! A walk follows the branches, each of which narrows the values that it compares. A loop's
//! parameters start from their first values, and are widened until a walk changes none of them.

mod evaluate;

use super::Range;
use super::SaturatingCast;
use crate::import::Source;
use crate::ir::*;
use omp_ir::{Binary, Compare, Convert, Type, Unary};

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
    /// Whether `value` is a selection that saturates a small cast, and so always gives that cast.
    pub fn is_unsaturated(&self, function: &Function, value: Value) -> bool {
        let Op::Select(condition, _, cast) = function.op(value) else { return false };
        self.small_casts.contains(&cast)
            && SaturatingCast::of(function, cast)
                .is_some_and(|it| it.is_exceeded_if(function, condition))
    }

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
                Phase::Widening => old.widened(next).meet(whole),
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
            (Op::Compare(op, a, b), _) => {
                let [for_a, for_b] = Range::given(op, truth, self.here(a), self.here(b));
                self.narrow(a, for_a);
                self.narrow(b, for_b);
                let (less, greater) = if truth { (a, b) } else { (b, a) };
                let is_plain = matches!(op, LtU | LeU) && self.here(greater).is_natural();
                if is_plain || matches!(op, LtS | LeS) {
                    self.orders.push((less, greater, i64::from(matches!(op, LtS | LtU) == truth)));
                }
            }
            _ => {}
        }
    }
}
