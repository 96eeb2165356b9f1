//! What is known at one point of a forward walk, with a log to forget it when a scope ends.

use crate::*;
use rustc_hash::FxHashMap;
use std::mem;

#[derive(Default)]
pub(super) struct Facts {
    values: Vec<ValueFacts>,
    /// The latest value of each repeatable operation. It may have left scope.
    computed: FxHashMap<Op, Value>,
    /// The value that each variable holds.
    contents: Vec<Option<Value>>,
    /// The variable of every `Set` so far, in order.
    assigned: Vec<Variable>,
    log: Vec<Change>,
}

struct ValueFacts {
    op: Op,
    /// An upper bound on the value, read as unsigned.
    max: u64,
    /// A tighter bound that holds inside the current branches. Only comparisons use it, since other
    /// code may be hoisted out of its branch.
    max_here: u64,
    in_scope: bool,
    /// The value of a `Bool`, if the current branches imply it.
    truth: Option<bool>,
}

enum Change {
    Defined(Value),
    Assumed(Value),
    /// A value and its former `max_here`.
    Bounded(Value, u64),
    /// A variable and what it held before.
    Held(Variable, Option<Value>),
}

/// A point of the walk that the facts can be rewound to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    log: usize,
    assigned: usize,
}

impl Facts {
    /// Notes the next value. A constant never leaves scope.
    pub fn define(&mut self, value: Value, op: Op, max: u64) {
        debug_assert_eq!(value.index(), self.values.len());
        self.values.push(ValueFacts { op, max, max_here: max, in_scope: true, truth: None });
        if !matches!(op, Op::Constant(_)) {
            self.log.push(Change::Defined(value));
        }
    }

    /// Makes `value` available as a common subexpression for later uses of the same operation.
    pub fn share(&mut self, value: Value) {
        self.computed.insert(self.op(value), value);
    }

    pub fn shared(&self, op: &Op) -> Option<Value> {
        self.computed.get(op).copied().filter(|value| self.values[value.index()].in_scope)
    }

    pub fn op(&self, value: Value) -> Op {
        self.values[value.index()].op
    }

    pub fn max(&self, value: Value) -> u64 {
        self.values[value.index()].max
    }

    pub fn max_here(&self, value: Value) -> u64 {
        self.values[value.index()].max_here
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        if let Op::Constant(constant) = self.op(value) { Some(constant) } else { None }
    }

    pub fn truth(&self, value: Value) -> Option<bool> {
        self.values[value.index()].truth
    }

    /// Notes the outcome of a condition, and what follows for its operands.
    pub fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, 3);
    }

    fn assume_within(&mut self, value: Value, truth: bool, levels: u32) {
        if levels == 0 || self.truth(value).is_some() {
            return;
        }
        self.values[value.index()].truth = Some(truth);
        self.log.push(Change::Assumed(value));
        match (self.op(value), truth) {
            (Op::Unary(Unary::Not, a), _) => self.assume_within(a, !truth, levels - 1),
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                self.assume_within(a, truth, levels - 1);
                self.assume_within(b, truth, levels - 1);
            }
            (Op::Compare(Compare::LtU, less, greater), true)
            | (Op::Compare(Compare::LeU, greater, less), false) => {
                let (before, bound) =
                    (self.max_here(less), self.max_here(greater).saturating_sub(1));
                self.values[less.index()].max_here = before.min(bound);
                self.log.push(Change::Bounded(less, before));
            }
            _ => {}
        }
    }

    /// Notes the next variable.
    pub fn declare(&mut self, initial: Value) {
        self.contents.push(Some(initial));
    }

    pub fn content(&self, variable: Variable) -> Option<Value> {
        self.contents[variable.index()]
    }

    pub fn hold(&mut self, variable: Variable, content: Option<Value>) {
        let before = mem::replace(&mut self.contents[variable.index()], content);
        if before != content {
            self.log.push(Change::Held(variable, before));
        }
    }

    pub fn assign(&mut self, variable: Variable, value: Value) {
        self.assigned.push(variable);
        self.hold(variable, Some(value));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { log: self.log.len(), assigned: self.assigned.len() }
    }

    /// Goes back to what was known at `checkpoint`, for another path from there.
    pub fn rewind(&mut self, checkpoint: Checkpoint) {
        for change in self.log.drain(checkpoint.log..).rev() {
            match change {
                Change::Defined(value) => self.values[value.index()].in_scope = false,
                Change::Assumed(value) => self.values[value.index()].truth = None,
                Change::Bounded(value, before) => self.values[value.index()].max_here = before,
                Change::Held(variable, before) => self.contents[variable.index()] = before,
            }
        }
    }

    /// Keeps only what holds on all paths from `checkpoint` to here.
    pub fn join(&mut self, checkpoint: Checkpoint) {
        self.rewind(checkpoint);
        for index in checkpoint.assigned..self.assigned.len() {
            self.hold(self.assigned[index], None);
        }
    }
}
