//! The walk that follows a kernel's branches, each of which narrows the values that it compares.

use super::{Finding, LaunchRanges};
use crate::*;
use std::mem;

/// The most statements and variables that a walk looks at, since nested loops multiply them.
const EFFORT: usize = 4_000_000;
/// How many operations deep a condition is followed.
const DEPTH: u32 = 6;

/// The ranges of all variables at one point.
type State = Vec<Range>;

pub(super) struct Walk<'a> {
    pub kernel: &'a Kernel,
    pub launch: LaunchRanges<'a>,
    definitions: Vec<Op>,
    findings: Vec<Finding>,
    /// The range of each value under the current branches.
    here: Vec<Range>,
    /// The entries of `here` that branches have narrowed, with their former ranges.
    narrowed: Vec<(Value, Range)>,
    /// Each variable's range, and the value that it holds, whose range may have narrowed since.
    variables: Vec<(Range, Option<Value>)>,
    /// What has flowed to the end of each label so far.
    exits: Vec<Option<State>>,
    effort: usize,
}

/// One for each value, or `None` if that takes too long. Code that can't run has arbitrary ones.
pub(super) fn findings(kernel: &Kernel, launch: LaunchRanges<'_>) -> Option<Vec<Finding>> {
    let here: Vec<_> = kernel.values.iter().map(|(_, info)| Range::whole(info.0)).collect();
    let mut walk = Walk {
        kernel,
        launch,
        definitions: vec![Op::Query(Query::Thread); here.len()],
        findings: here
            .iter()
            .map(|&result| Finding { result, operands: [Range::ANY; 2] })
            .collect(),
        here,
        narrowed: Vec::new(),
        variables: vec![(Range::of(0), None); kernel.variables.len()],
        exits: vec![None; kernel.labels.len()],
        effort: 0,
    };
    walk.block(&kernel.body);
    (walk.effort <= EFFORT).then_some(walk.findings)
}

fn join(a: Option<State>, b: Option<State>) -> Option<State> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.into_iter().zip(b).map(|(a, b)| a.join(b)).collect()),
        (a, b) => a.or(b),
    }
}

impl Walk<'_> {
    pub fn here(&self, value: Value) -> Range {
        self.here[value.index()]
    }

    pub fn definition(&self, value: Value) -> Op {
        self.definitions[value.index()]
    }

    pub fn content(&self, variable: Variable) -> Range {
        let (range, value) = self.variables[variable.index()];
        value.map_or(range, |it| range.meet(self.here(it)))
    }

    fn state(&mut self) -> State {
        self.effort += self.variables.len();
        self.kernel.variables.iter().map(|(variable, _)| self.content(variable)).collect()
    }

    /// Goes on from `state`, and gives whether there is one.
    fn resume(&mut self, state: Option<State>) -> bool {
        state
            .map(|it| self.variables = it.into_iter().map(|range| (range, None)).collect())
            .is_some()
    }

    /// Runs `inner`, and then forgets what it assumed.
    pub fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.narrowed.len();
        let result = inner(self);
        self.narrowed.drain(start..).rev().for_each(|(it, range)| self.here[it.index()] = range);
        result
    }

    /// The state at the end of `block`, if that is reached.
    fn nested(&mut self, block: &Block) -> Option<State> {
        self.scoped(|this| this.block(block).then(|| this.state()))
    }

    /// Gives whether the end is reached.
    fn block(&mut self, block: &Block) -> bool {
        self.effort += block.len();
        self.effort <= EFFORT && block.iter().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> bool {
        match *statement {
            Statement::Let(value, op) => self.define(value, op),
            Statement::Set(variable, value) => {
                self.variables[variable.index()] = (self.here(value), Some(value));
            }
            Statement::Store(..) | Statement::Barrier => {}
            Statement::If(condition, ref then, ref otherwise) => {
                return self.branch(condition, [otherwise, then]);
            }
            Statement::Block(label, ref body) => {
                let ends = join(self.nested(body), self.exits[label.index()].take());
                return self.resume(ends);
            }
            Statement::Loop(label, ref body) => return self.repeat(label, body),
            Statement::Break(label) => {
                self.exits[label.index()] =
                    join(self.exits[label.index()].take(), Some(self.state()));
                return false;
            }
        }
        true
    }

    fn define(&mut self, value: Value, op: Op) {
        let (result, mut operands) = (self.evaluate(op, true), [Range::ANY; 2]);
        operands.iter_mut().zip(op.operands()).for_each(|(range, it)| *range = self.here(it));
        let index = value.index();
        (self.definitions[index], self.here[index]) = (op, result);
        self.findings[index] = Finding { result, operands };
        if let Op::Get(variable) = op {
            self.variables[variable.index()] = (result, Some(value));
        }
    }

    /// `arms` are for false and for true. If one has no end, what the other assumes stays.
    fn branch(&mut self, condition: Value, arms: [&Block; 2]) -> bool {
        let outcomes = self.here(condition);
        let arm = |this: &mut Self, truth: bool| {
            outcomes.contains(truth.into()) && {
                this.assume(condition, truth);
                this.block(arms[usize::from(truth)])
            }
        };
        let ends_first = matches!(arms[0].last(), Some(Statement::Break(_))) || outcomes.lo == 1;
        let before = self.variables.clone();
        let first = self.scoped(|this| arm(this, !ends_first).then(|| this.state()));
        self.effort += mem::replace(&mut self.variables, before).len();
        if first.is_none() {
            return arm(self, ends_first);
        }
        let second = self.scoped(|this| arm(this, ends_first).then(|| this.state()));
        self.resume(join(first, second))
    }

    /// A variable that changes is widened once, and then gets its whole type. A last walk tightens
    /// them again.
    fn repeat(&mut self, label: Label, body: &Block) -> bool {
        let entry = self.state();
        let trip = |this: &mut Self, head: &State| {
            this.exits[label.index()] = None;
            this.resume(Some(head.clone()));
            join(this.nested(body), Some(entry.clone())).expect("the entry is reached")
        };
        let mut head = entry.clone();
        loop {
            let next = trip(self, &head);
            if next.iter().zip(&head).all(|(next, &head)| next.is_within(head)) {
                if next != head {
                    trip(self, &next);
                }
                break;
            }
            for (variable, info) in self.kernel.variables.iter() {
                let (index, whole) = (variable.index(), Range::whole(info.0));
                head[index] = match head[index] {
                    old if next[index].is_within(old) => old,
                    old if old == entry[index] => old.widened(next[index]).meet(whole),
                    _ => whole,
                };
            }
        }
        let exits = self.exits[label.index()].take();
        self.resume(join(exits, self.launch.cuts_loops.then_some(head)))
    }

    pub fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, DEPTH);
    }

    fn assume_within(&mut self, condition: Value, truth: bool, depth: u32) {
        self.narrow(condition, Range::of(truth.into()));
        match (self.definition(condition), truth) {
            _ if depth == 0 => {}
            (Op::Unary(Unary::Not, a), _) => self.assume_within(a, !truth, depth - 1),
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                [a, b].into_iter().for_each(|it| self.assume_within(it, truth, depth - 1));
            }
            (Op::Compare(op, a, b), _) => {
                let [for_a, for_b] = Range::given(op, truth, self.here(a), self.here(b));
                self.narrow(a, for_a);
                self.narrow(b, for_b);
            }
            _ => {}
        }
    }

    fn narrow(&mut self, value: Value, range: Range) {
        let (before, range) = (self.here(value), self.here(value).meet(range));
        if range == before {
            return;
        }
        self.narrowed.push((value, before));
        self.here[value.index()] = range;
        match self.definition(value) {
            Op::Binary(Binary::Add, rest, last) => {
                let (ty, last) = (self.kernel.type_of(value), self.here(last));
                Range::binary(Binary::Sub, ty, range, last).inspect(|&it| self.narrow(rest, it));
            }
            Op::Convert(Convert::SignExtend | Convert::ZeroExtend, narrow, _)
                if range.is_within(Range::I32) =>
            {
                self.narrow(narrow, range);
            }
            _ => {}
        }
    }
}
