//! One forward walk that rebuilds a kernel. It propagates the contents of variables, folds
//! constants, and eliminates common subexpressions.

use super::facts::Facts;
use crate::passes::bounds::upper_bound;
use crate::*;
use std::mem;

/// Gives whether control flow changed, so that another walk may simplify more.
pub(super) fn simplify(kernel: &mut Kernel, growth_left: &mut usize) -> bool {
    let (body, old_values) = (mem::take(&mut kernel.body), mem::take(&mut kernel.values));
    let mut simplifier = Simplifier {
        renamed: vec![None; old_values.len()],
        breaks: vec![0; kernel.labels.len()],
        facts: Facts::default(),
        constants: Block::new(),
        out: Block::new(),
        reshaped: false,
        growth_left,
        kernel,
    };
    let mut zeros = [None; Type::ALL.len()];
    for index in 0..simplifier.kernel.variables.len() {
        let VariableInfo(ty) = simplifier.kernel.variables[Variable::new(index)];
        let zero = *zeros[ty as usize].get_or_insert_with(|| simplifier.constant(ty, 0));
        simplifier.facts.declare(zero);
    }
    simplifier.statements(body);
    let Simplifier { mut constants, mut out, reshaped, .. } = simplifier;
    constants.append(&mut out);
    kernel.body = constants;
    reshaped
}

pub(super) struct Simplifier<'a> {
    /// The declarations, with the new values only.
    pub kernel: &'a mut Kernel,
    pub facts: Facts,
    /// The block being written.
    pub out: Block,
    /// How many of the `Break`s written so far leave each label.
    pub breaks: Vec<usize>,
    pub reshaped: bool,
    /// How many statements unrolling may still add.
    pub growth_left: &'a mut usize,
    /// The new value for each old one.
    pub renamed: Vec<Option<Value>>,
    /// The definitions of constants. They go first in the kernel, to be in scope everywhere.
    constants: Block,
}

impl Simplifier<'_> {
    /// Appends the reachable statements of `block`, simplified, and gives whether its end is
    /// reachable.
    pub fn statements(&mut self, block: Block) -> bool {
        block.into_iter().all(|mut statement| {
            statement.map_operands(|old| {
                let new = self.renamed[old.index()].expect("values are defined before their use");
                self.facts.truth(new).map_or(new, |truth| self.constant(Type::Bool, truth.into()))
            });
            match statement {
                Statement::Let(old, op) => self.renamed[old.index()] = Some(self.value(op)),
                Statement::Set(variable, value) => self.set(variable, value),
                Statement::Store(..) | Statement::Barrier => self.out.push(statement),
                Statement::If(condition, then, otherwise) => {
                    return self.branch(condition, [then, otherwise]);
                }
                Statement::Loop(label, body) => return self.repeat(label, body),
                Statement::Block(label, body) => return self.labelled(label, body),
                Statement::Break(label) => {
                    self.breaks[label.index()] += 1;
                    self.out.push(statement);
                    return false;
                }
            }
            true
        })
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        if self.facts.content(variable) != Some(value) {
            self.facts.assign(variable, value);
            self.out.push(Statement::Set(variable, value));
        }
    }

    /// A value equal to `op`. A statement is appended only if `op` can't be folded or reused.
    pub fn value(&mut self, op: Op) -> Value {
        match op {
            Op::Get(variable) => self.facts.content(variable).unwrap_or_else(|| {
                let value = self.define(op);
                self.facts.hold(variable, Some(value));
                value
            }),
            _ if !self.is_repeatable(&op) => self.define(op),
            _ => {
                let op = self.fold(&op).map_or_else(|| self.in_order(op), Op::Constant);
                self.identity(op).or_else(|| self.facts.shared(&op)).unwrap_or_else(|| {
                    let value = self.define(op);
                    self.facts.share(value);
                    value
                })
            }
        }
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.value(Op::Constant(Constant::new(ty, bits)))
    }

    fn define(&mut self, op: Op) -> Value {
        let ty = self.kernel.result_type(&op);
        let value = self.kernel.values.push(ValueInfo(ty));
        let max = upper_bound(self.kernel, op, |it| (self.facts.op(it), self.facts.max(it)));
        self.facts.define(value, op, max);
        let block = if matches!(op, Op::Constant(_)) { &mut self.constants } else { &mut self.out };
        block.push(Statement::Let(value, op));
        value
    }

    /// Whether `op` has no effect, and always gives a thread the same result.
    fn is_repeatable(&self, op: &Op) -> bool {
        match *op {
            Op::Load(Address::Buffer { buffer, .. }) => !self.kernel.buffers[buffer].writable,
            Op::Get(_) | Op::ShuffleXor { .. } => false,
            _ => op.address().is_none(),
        }
    }

    /// Evaluates `op` if its operands are constants. An approximate operation is left to the
    /// device, so that a literal gives the same result as a variable.
    fn fold(&self, op: &Op) -> Option<Constant> {
        if op.is_approximate() || op.operands().any(|value| self.facts.constant(value).is_none()) {
            return None;
        }
        evaluate(op, |value| self.facts.constant(value).expect("all operands are constants"))?.ok()
    }

    /// Puts the operands of a commutative operation in one order, with a constant last.
    fn in_order(&self, op: Op) -> Op {
        use {Binary::*, Compare::*};
        let rank = |value: Value| (self.facts.constant(value).is_some(), value.index());
        match op {
            Op::Binary(op @ (Add | Mul | MulHighU | And | Or | Xor | FAdd | FMul), a, b)
                if rank(a) > rank(b) =>
            {
                Op::Binary(op, b, a)
            }
            Op::Compare(op @ (Eq | Ne | FEq | FNe), a, b) if rank(a) > rank(b) => {
                Op::Compare(op, b, a)
            }
            _ => op,
        }
    }
}
