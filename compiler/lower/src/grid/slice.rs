//! Program slicing for a scan's first pass: the part of an iteration that may run ahead of time.
//!
//! The slice has no store to shared memory, and nothing that depends on a running total, on such a
//! store, or on which thread runs it. All of that is *unknown*, and is left out.

use omp_ir::{Address, Array, Block, Buffer, Label, Op, Query, Statement, Value, Variable, visit};
use std::collections::HashSet;

/// Something that a statement reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IrLocation {
    Value(Value),
    Variable(Variable),
    Array(Array),
    Buffer(Buffer),
}

impl IrLocation {
    fn at(address: Address) -> Self {
        match address {
            Address::Array { array, .. } => Self::Array(array),
            Address::Buffer { buffer, .. } => Self::Buffer(buffer),
        }
    }

    fn read_by(statement: &Statement) -> Option<Self> {
        match *statement {
            Statement::Let(_, Op::Get(variable)) => Some(Self::Variable(variable)),
            Statement::Let(_, op) => op.address().map(Self::at),
            _ => None,
        }
    }

    pub fn written_by(statement: &Statement) -> Option<Self> {
        match *statement {
            Statement::Set(variable, _) => Some(Self::Variable(variable)),
            Statement::Let(_, Op::Load(_)) => None,
            _ => statement.address().map(Self::at),
        }
    }

    /// The variables and the memory that `code` reads.
    pub fn all_read_by(code: &Block) -> HashSet<Self> {
        let mut read = HashSet::new();
        visit(code, &mut |statement| read.extend(Self::read_by(statement)));
        read
    }
}

pub struct IrSlicer<'s> {
    pub unknown: HashSet<IrLocation>,
    /// Whether a location belongs to the iteration alone, so that writing it is no side effect.
    pub is_private: &'s dyn Fn(IrLocation) -> bool,
    /// The label that a panic breaks to.
    pub fault: Label,
    /// The loads whose bounds check depends only on their own subscript.
    pub self_checked: &'s HashSet<Value>,
}

/// The jumps that the slice has dropped, because their conditions are unknown.
#[derive(Default)]
struct DroppedExits {
    /// The blocks whose remainder may be skipped.
    labels: HashSet<Label>,
    /// Whether a check that can panic has been dropped. A later access may rely on that check.
    lacks_check: bool,
    /// The number of loops around the current code.
    depth: usize,
}

impl IrSlicer<'_> {
    /// The statements of `code` that compute `results`, or `None` if one of the results is unknown.
    pub fn slice(mut self, mut code: Block, results: &HashSet<IrLocation>) -> Option<Block> {
        end_at_last_write(&mut code, results);
        let slice = self.block(&code, false, &mut DroppedExits::default());
        self.unknown.is_disjoint(results).then_some(slice)
    }

    /// Slices a block. `is_doubtful` says that it is unknown whether the block runs.
    fn block(&mut self, block: &Block, is_doubtful: bool, exits: &mut DroppedExits) -> Block {
        let mut kept = Block::new();
        for statement in block {
            let is_unknown =
                is_doubtful || !exits.labels.is_empty() || self.reads_unknown(statement, exits);
            kept.extend(self.statement(statement, is_unknown, exits));
        }
        kept
    }

    fn reads_unknown(&self, statement: &Statement, exits: &DroppedExits) -> bool {
        let mut is_unknown = match *statement {
            Statement::Let(_, Op::Query(query)) => query == Query::Thread,
            Statement::Let(value, Op::Load(_)) => {
                exits.lacks_check && !self.self_checked.contains(&value)
            }
            _ => exits.lacks_check && statement.address().is_some(),
        };
        statement
            .for_each_operand(|it| is_unknown |= self.unknown.contains(&IrLocation::Value(it)));
        is_unknown || IrLocation::read_by(statement).is_some_and(|it| self.unknown.contains(&it))
    }

    fn statement(
        &mut self,
        statement: &Statement,
        mut is_unknown: bool,
        exits: &mut DroppedExits,
    ) -> Option<Statement> {
        let kept = match statement {
            Statement::If(condition, then, otherwise) => {
                let then = self.block(then, is_unknown, exits);
                Statement::If(*condition, then, self.block(otherwise, is_unknown, exits))
            }
            Statement::Block(label, body) => {
                let body = self.block(body, is_unknown, exits);
                exits.labels.remove(label);
                Statement::Block(*label, body)
            }
            Statement::Loop(label, body) => {
                // A dropped check may be what keeps this loop from running for ever.
                is_unknown |= exits.lacks_check && exits.depth == 0;
                exits.depth += 1;
                let body = self.loop_body(body, is_unknown, exits);
                exits.depth -= 1;
                is_unknown |= !exits.labels.is_empty();
                exits.labels.remove(label);
                Statement::Loop(*label, body)
            }
            // If the iteration does panic, nobody sees what it would have contributed.
            Statement::Break(label) if *label == self.fault => {
                exits.lacks_check |= is_unknown;
                statement.clone()
            }
            Statement::Break(label) => {
                exits.labels.extend(is_unknown.then_some(label));
                statement.clone()
            }
            _ => {
                if let Some(written) = IrLocation::written_by(statement) {
                    is_unknown |= !(self.is_private)(written) || self.unknown.contains(&written);
                    self.unknown.extend(is_unknown.then_some(written));
                }
                if let (&Statement::Let(value, _), true) = (statement, is_unknown) {
                    self.unknown.insert(IrLocation::Value(value));
                }
                statement.clone()
            }
        };
        (!is_unknown).then_some(kept)
    }

    /// Slices a loop's body to a fixed point, since what one trip leaves unknown is unknown in the
    /// next.
    fn loop_body(&mut self, body: &Block, is_doubtful: bool, exits: &mut DroppedExits) -> Block {
        loop {
            let before = (self.unknown.len(), exits.labels.len(), exits.lacks_check);
            let kept = self.block(body, is_doubtful, exits);
            if before == (self.unknown.len(), exits.labels.len(), exits.lacks_check) {
                return kept;
            }
        }
    }
}

/// Removes what only runs after all writes of `results`.
fn end_at_last_write(block: &mut Block, results: &HashSet<IrLocation>) {
    let writes = |statement: &Statement| {
        let mut writes = false;
        visit(std::slice::from_ref(statement), &mut |it| {
            writes |= IrLocation::written_by(it).is_some_and(|it| results.contains(&it));
        });
        writes
    };
    block.truncate(block.iter().rposition(writes).map_or(0, |last| last + 1));
    if let Some(last @ (Statement::If(..) | Statement::Block(..))) = block.last_mut() {
        last.blocks_mut().for_each(|inner| end_at_last_write(inner, results));
    }
}
