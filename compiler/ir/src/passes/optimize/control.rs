//! Simplifies branches, loops and blocks, as a part of the forward walk in `simplify`.
//!
//! Each method appends one statement's replacement, and gives whether what follows can be reached.

use super::exits::remove_exits;
use super::simplify::Simplifier;
use crate::*;
use std::mem;

/// The most statements in one arm of an `If` that becomes `Select`s.
const MAX_SPECULATED: usize = 8;

impl Simplifier<'_> {
    pub(super) fn branch(&mut self, mut condition: Value, mut arms: [Block; 2]) -> bool {
        if let Some(constant) = self.facts.constant(condition) {
            return self.statements(mem::take(&mut arms[usize::from(constant.bits == 0)]));
        }
        if let Op::Unary(Unary::Not, opposite) = self.facts.op(condition)
            && !arms[1].is_empty()
        {
            arms.reverse();
            condition = opposite;
        }
        // Simplify an arm that ends in a `Break` first. The other arm then needs no block, and its
        // values stay in scope.
        let leaves = |arm: &Block| matches!(arm.last(), Some(Statement::Break(_)));
        let truth = leaves(&arms[0]) || !leaves(&arms[1]);
        let ordered = |[a, b]: [Block; 2]| if truth { [a, b] } else { [b, a] };
        let statement = |arms| {
            let [then, otherwise] = ordered(arms);
            Statement::If(condition, then, otherwise)
        };
        let ([first, second], checkpoint) = (ordered(arms), self.facts.checkpoint());

        self.facts.assume(condition, truth);
        let (first, first_ends) = self.nested(first);
        self.facts.rewind(checkpoint);
        self.facts.assume(condition, !truth);
        if !first_ends {
            self.out.push(statement([first, Block::new()]));
            return self.statements(second);
        }
        let (second, second_ends) = self.nested(second);
        self.reshaped |= !second_ends && leaves(&second);
        if self.can_speculate(&first) && self.can_speculate(&second) {
            self.facts.rewind(checkpoint);
            self.speculate(condition, ordered([first, second]));
        } else {
            self.facts.join(checkpoint);
            self.out.push(statement([first, second]));
        }
        true
    }

    pub(super) fn repeat(&mut self, label: Label, body: Block) -> bool {
        if let Some(trips) = self.unrolled(label, &body) {
            self.reshaped = true;
            return self.labelled(label, trips);
        }
        visit(&body, &mut |statement| {
            if let Statement::Set(variable, _) = *statement {
                self.facts.hold(variable, None);
            }
        });
        let checkpoint = self.facts.checkpoint();
        let (body, repeats) = self.nested(body);
        self.facts.rewind(checkpoint);
        self.reshaped |= !repeats;
        self.out.push(if repeats { Statement::Loop } else { Statement::Block }(label, body));
        self.breaks[label.index()] > 0
    }

    /// Inlines a labelled block's body, and wraps it in a `Block` only if a `Break` still needs the
    /// label.
    pub(super) fn labelled(&mut self, label: Label, body: Block) -> bool {
        let (start, checkpoint) = (self.out.len(), self.facts.checkpoint());
        let ends = self.statements(body);
        match self.breaks[label.index()] {
            0 => return ends,
            1 if self.out.last() == Some(&Statement::Break(label)) => {
                self.out.truncate(self.out.len() - 1)
            }
            breaks => {
                let mut body = self.out.split_off(start);
                self.facts.join(checkpoint);
                if remove_exits(&mut body, label, breaks) {
                    self.reshaped = true;
                    self.out.append(&mut body);
                } else {
                    self.out.push(Statement::Block(label, body));
                }
            }
        }
        true
    }

    /// The simplified block, and whether its end can be reached.
    fn nested(&mut self, block: Block) -> (Block, bool) {
        let outer = mem::take(&mut self.out);
        let ends = self.statements(block);
        (mem::replace(&mut self.out, outer), ends)
    }

    /// Whether `arm` is cheap, and is defined and harmless when its condition is false.
    fn can_speculate(&self, arm: &Block) -> bool {
        use Binary::*;
        let is_harmless = |op| match op {
            Op::Binary(Shl | ShrU | ShrS, a, count) => {
                self.facts.max(count) < self.kernel.type_of(a).bits().into()
            }
            Op::Binary(DivU | RemU | DivS | FDiv, ..)
            | Op::Unary(Unary::Sqrt, _)
            | Op::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, ..)
            | Op::ShuffleXor { .. } => false,
            _ => op.address().is_none(),
        };
        arm.len() <= MAX_SPECULATED
            && arm.iter().all(|statement| match *statement {
                Statement::Let(_, op) => is_harmless(op),
                _ => matches!(statement, Statement::Set(..)),
            })
    }

    /// Computes both arms, and then assigns each variable a `Select`. The arms are simplified, so
    /// neither reads a variable after assigning it.
    fn speculate(&mut self, condition: Value, arms: [Block; 2]) {
        let mut moved: Vec<(Value, Value)> = Vec::new();
        let mut outcomes: Vec<(Variable, [Option<Value>; 2])> = Vec::new();
        for (side, arm) in arms.into_iter().enumerate() {
            for mut statement in arm {
                statement.map_operands(|value| {
                    moved.iter().find(|(from, _)| *from == value).map_or(value, |&(_, to)| to)
                });
                match statement {
                    Statement::Let(value, op) => moved.push((value, self.value(op))),
                    Statement::Set(variable, value) => {
                        let known = outcomes.iter().position(|&(other, _)| other == variable);
                        let index = known.unwrap_or_else(|| {
                            outcomes.push((variable, [None; 2]));
                            outcomes.len() - 1
                        });
                        outcomes[index].1[side] = Some(value);
                    }
                    _ => unreachable!("only `Let` and `Set` are speculated"),
                }
            }
        }
        for (variable, sides) in outcomes {
            let [a, b] = sides.map(|side| side.unwrap_or_else(|| self.value(Op::Get(variable))));
            let value = self.value(Op::Select(condition, a, b));
            self.set(variable, value);
        }
    }
}
