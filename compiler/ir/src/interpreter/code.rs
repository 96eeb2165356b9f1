//! Flattens structured statements into a list with jumps, so that a thread can be suspended
//! anywhere.

use crate::{Kernel, Statement};

/// A statement and its successor. A loop or a block does nothing itself.
pub(super) struct FlatStatement<'a> {
    pub statement: &'a Statement,
    /// The next step. For an `If`, the next step when its condition is false.
    pub next: usize,
    /// For an `If`, the next step when its condition is true.
    pub taken: usize,
}

/// The kernel's steps. A thread starts at the last one, and ends when it jumps to `END`.
pub(super) fn flatten(kernel: &Kernel) -> Vec<FlatStatement<'_>> {
    let mut flattener = Flattener { code: Vec::new(), exits: vec![END; kernel.labels.len()] };
    flattener.block(&kernel.body, END);
    flattener.code
}

pub(super) const END: usize = usize::MAX;

struct Flattener<'a> {
    code: Vec<FlatStatement<'a>>,
    /// The step after each label's statement.
    exits: Vec<usize>,
}

impl<'a> Flattener<'a> {
    /// Works backwards, so that each successor is known. Gives the block's first step.
    fn block(&mut self, block: &'a [Statement], after: usize) -> usize {
        block.iter().rfold(after, |after, statement| {
            let mut taken = END;
            let next = match statement {
                Statement::If(_, then, otherwise) => {
                    taken = self.block(then, after);
                    self.block(otherwise, after)
                }
                Statement::Block(label, body) => {
                    self.exits[label.index()] = after;
                    self.block(body, after)
                }
                Statement::Loop(label, body) => {
                    self.exits[label.index()] = after;
                    let back_edge = self.code.len();
                    self.code.push(FlatStatement { statement, next: END, taken });
                    self.code[back_edge].next = self.block(body, back_edge);
                    back_edge
                }
                Statement::Break(label) => self.exits[label.index()],
                _ => after,
            };
            self.code.push(FlatStatement { statement, next, taken });
            self.code.len() - 1
        })
    }
}
