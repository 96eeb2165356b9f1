//! Replaces exits over several levels with flags.

use crate::*;
use std::collections::{HashMap, HashSet};
use std::mem;

/// Leaves only `If`s, `Loop`s and `Break`s of the innermost loop, as structured targets need.
///
/// Any other `Break` sets its label's flag, and what it would have skipped tests that flag. The
/// tests follow one another, so nesting doesn't grow with the number of exits. No loop is added,
/// since a [`loop_budget`](Capabilities::loop_budget) would count it.
pub fn flatten_exits(kernel: &mut Kernel) {
    let body = mem::take(&mut kernel.body);
    let mut pass = Flatten { kernel, flags: HashMap::new(), scope: LoopScope::default() };
    pass.kernel.body = pass.block(body, &mut Vec::new());
}

struct Flatten<'a> {
    kernel: &'a mut Kernel,
    /// True from a label's `Break` until the label is next entered.
    flags: HashMap<Label, Variable>,
    scope: LoopScope,
}

/// The labels in scope between a statement and its innermost loop.
#[derive(Default)]
struct LoopScope {
    innermost: Option<Label>,
    /// The open `Block`s inside that loop.
    blocks: Vec<Label>,
    /// The labels outside that loop which a `Break` inside it is heading for.
    escapes: Vec<Label>,
}

/// Statements that run only if none of the labels in `unless` is being left.
#[derive(Default)]
struct Segment {
    unless: Vec<Label>,
    before: Block,
    body: Block,
}

impl Flatten<'_> {
    /// Flattens `block`, and adds to `leaving` the labels whose flags may be set at its end.
    fn block(&mut self, block: Block, leaving: &mut Vec<Label>) -> Block {
        let mut segments = Vec::new();
        let mut segment = Segment::default();
        for statement in block {
            let mut exits = Vec::new();
            self.statement(statement, &mut segment.body, &mut exits);
            if let Some(Statement::Break(_)) = segment.body.last() {
                break;
            }
            if !exits.is_empty() {
                let mut unless = segment.unless.clone();
                merge(&mut unless, exits);
                segments.push(mem::replace(&mut segment, Segment { unless, ..Segment::default() }));
            }
        }
        merge(leaving, segment.unless.clone());
        segments.push(segment);
        self.carry_values(&mut segments[1..]);

        let mut flat = Block::new();
        for Segment { unless, before, body } in segments {
            if unless.is_empty() {
                flat = body;
            } else if !body.is_empty() {
                flat.extend(before);
                let left = self.any_flag(&unless, &mut flat);
                let stays = self.kernel.define(Op::Unary(Unary::Not, left), &mut flat);
                flat.push(Statement::If(stays, body, Block::new()));
            }
        }
        flat
    }

    fn statement(&mut self, statement: Statement, out: &mut Block, leaving: &mut Vec<Label>) {
        match statement {
            Statement::If(condition, then, otherwise) => {
                let then = self.block(then, leaving);
                out.push(Statement::If(condition, then, self.block(otherwise, leaving)));
            }
            Statement::Block(label, body) => {
                self.scope.blocks.push(label);
                let body = self.block(body, leaving);
                self.scope.blocks.pop();
                leaving.retain(|&left| left != label);
                self.clear_flag(label, out);
                out.extend(body);
            }
            Statement::Loop(label, body) => {
                let inner = LoopScope { innermost: Some(label), ..LoopScope::default() };
                let outer = mem::replace(&mut self.scope, inner);
                let body = self.block(body, &mut Vec::new());
                let escapes = mem::replace(&mut self.scope, outer).escapes;
                self.clear_flag(label, out);
                out.push(Statement::Loop(label, body));

                let (near, far): (Vec<_>, Vec<_>) =
                    escapes.into_iter().partition(|label| self.scope.blocks.contains(label));
                merge(leaving, near);
                if !far.is_empty() {
                    let left = self.any_flag(&far, out);
                    out.push(Statement::If(left, vec![self.leave_loop(far)], Block::new()));
                }
            }
            Statement::Break(label) if Some(label) != self.scope.innermost => {
                let variables = &mut self.kernel.variables;
                let new_flag = || variables.push(VariableInfo(Type::Bool));
                let flag = *self.flags.entry(label).or_insert_with(new_flag);
                self.assign(flag, 1, out);
                if self.scope.blocks.contains(&label) {
                    merge(leaving, vec![label]);
                } else {
                    out.push(self.leave_loop(vec![label]));
                }
            }
            other => out.push(other),
        }
    }

    /// A `Break` of the innermost loop, as the first step towards the outer `labels`.
    fn leave_loop(&mut self, mut labels: Vec<Label>) -> Statement {
        let innermost = self.scope.innermost.expect("the label is outside a loop");
        labels.retain(|&label| label != innermost);
        merge(&mut self.scope.escapes, labels);
        Statement::Break(innermost)
    }

    /// Each segment becomes an `If`, which ends the scope of its values. So later segments get
    /// those values through variables.
    fn carry_values(&mut self, guarded: &mut [Segment]) {
        let mut homes: HashMap<Value, (usize, Op)> = HashMap::new();
        let mut carried = HashSet::new();
        for index in 0..guarded.len() {
            let mut body = mem::take(&mut guarded[index].body);
            let mut copies = HashMap::new();
            let mut start = Block::new();
            let mut local_copy = |value| {
                let Some((home, source)) = homes.get_mut(&value) else { return value };
                if !is_invariant(source) && carried.insert(value) {
                    let ty = self.kernel.type_of(value);
                    let variable = self.kernel.variables.push(VariableInfo(ty));
                    // Without this reset, the variable would stay live around an enclosing loop and
                    // hold a register.
                    self.assign(variable, 0, &mut guarded[*home].before);
                    guarded[*home].body.push(Statement::Set(variable, value));
                    *source = Op::Get(variable);
                }
                *copies.entry(value).or_insert_with(|| self.kernel.define(*source, &mut start))
            };
            visit_mut(&mut body, &mut |statement| statement.map_operands(&mut local_copy));
            for statement in &body {
                if let Statement::Let(value, op) = *statement {
                    homes.insert(value, (index, op));
                }
            }
            start.append(&mut body);
            guarded[index].body = start;
        }
    }

    fn clear_flag(&mut self, label: Label, out: &mut Block) {
        if let Some(&flag) = self.flags.get(&label) {
            self.assign(flag, 0, out);
        }
    }

    fn any_flag(&mut self, labels: &[Label], out: &mut Block) -> Value {
        let mut any = self.kernel.define(Op::Get(self.flags[&labels[0]]), out);
        for label in &labels[1..] {
            let flag = self.kernel.define(Op::Get(self.flags[label]), out);
            any = self.kernel.define(Op::Binary(Binary::Or, any, flag), out);
        }
        any
    }

    fn assign(&mut self, variable: Variable, bits: u64, out: &mut Block) {
        let ty = self.kernel.variables[variable].0;
        let value = self.kernel.define(Op::Constant(Constant { ty, bits }), out);
        out.push(Statement::Set(variable, value));
    }
}

/// Whether `op` is better recomputed than carried in a variable, so that the driver still sees that
/// it is uniform or constant.
fn is_invariant(op: &Op) -> bool {
    matches!(op, Op::Constant(_) | Op::Argument(_) | Op::Query(_) | Op::Misalignment(_))
}

fn merge(set: &mut Vec<Label>, more: Vec<Label>) {
    for label in more {
        if !set.contains(&label) {
            set.push(label);
        }
    }
}
