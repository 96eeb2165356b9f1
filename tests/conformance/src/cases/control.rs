//! Shapes of control flow. Each thread takes its own path, and records a hash of it.

use crate::Case;
use crate::author::{Author, team_size};
use Shape::*;
use omp_ir::{Binary, Capabilities, Compare, Label, Statement, Type, Variable};

#[derive(Debug)]
enum Shape {
    /// Adds to the hash.
    Mark,
    /// Branches on the thread's next random bit.
    If(Shapes, Shapes),
    /// Runs for no thread, which a compiler can't know.
    Never(Shapes),
    Loop(Shapes),
    Block(Shapes),
    /// Leaves this many loops and blocks.
    Break(usize),
    /// Does so on the thread's next random bit.
    MayBreak(usize),
}

type Shapes = &'static [Shape];

#[rustfmt::skip]
const GROUPS: &[(&str, &[Shapes])] = &[
    ("branches", &[
        &[If(&[Mark], &[])],
        &[If(&[], &[Mark])],
        &[If(&[If(&[Mark], &[Mark]), Mark], &[Mark, If(&[], &[Mark])])],
        &[If(&[], &[]), Block(&[]), Block(&[Block(&[])]), Block(&[Break(1)]), Loop(&[Break(1)])],
        &[Block(&[Mark, MayBreak(1), Mark, If(&[Mark], &[Break(1)]), Mark])],
    ]),
    ("loops", &[
        &[Loop(&[MayBreak(1), Mark])],
        &[Loop(&[Mark, If(&[], &[Break(1)])])],
        &[Loop(&[Mark, Break(1)])],
        &[Loop(&[Block(&[MayBreak(1), Mark, MayBreak(2), Mark]), Mark])],
        &[Loop(&[Loop(&[Mark, MayBreak(1)]), MayBreak(1), Loop(&[MayBreak(1), Mark])])],
    ]),
    ("far_breaks", &[
        &[Block(&[Block(&[Block(&[MayBreak(3), MayBreak(2), MayBreak(1), Mark]), Mark]), Mark])],
        &[Loop(&[Loop(&[Loop(&[MayBreak(1), MayBreak(2), MayBreak(3), Mark]), Mark]), Mark])],
        &[Block(&[Loop(&[Block(&[If(&[MayBreak(3), Mark], &[MayBreak(2), Break(1)]), Mark]), Mark]), Mark])],
        &[Loop(&[Block(&[Loop(&[If(&[MayBreak(2)], &[If(&[Mark, Break(3)], &[])]), MayBreak(1)]), Mark]), Mark])],
        &[Block(&[Loop(&[MayBreak(2), MayBreak(1)]), Loop(&[MayBreak(1), MayBreak(2)]), Mark])],
    ]),
    ("unreachable", &[
        &[Block(&[If(&[Mark, Break(1)], &[Break(1)]), Mark])],
        &[Loop(&[Block(&[If(&[Break(1)], &[Mark, Break(2)]), Mark]), Mark])],
        &[Loop(&[If(&[Break(1)], &[Mark, Break(1)]), Loop(&[Mark, MayBreak(1)])])],
        &[Block(&[Loop(&[Mark, MayBreak(2)]), Mark])],
        &[Block(&[Block(&[Mark, Break(2)]), Mark, If(&[Break(1)], &[Mark])])],
    ]),
    ("endless", &[
        &[Never(&[Loop(&[Mark]), Mark])],
        &[Never(&[Loop(&[])])],
        &[Loop(&[Never(&[Loop(&[Block(&[MayBreak(1), Mark])]), Break(1)]), MayBreak(1)])],
    ]),
];

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let case = |&(name, shapes): &(&str, &[Shapes])| {
        let mut k = Author::new(format!("control_{name}"), team_size(capabilities), 1);
        for (salt, shape) in (0..).zip(shapes) {
            let (hash, random, id) = (k.variable(Type::I32), k.variable(Type::I32), k.id);
            let seed = k.scramble(id, salt, Type::I32);
            k.set(random, seed);
            Path { hash, random, labels: Vec::new() }.write(&mut k, shape);
            k.record_op(format!("{shape:?}"), omp_ir::Op::Get(hash));
        }
        k.finish()
    };
    GROUPS.iter().map(case).collect()
}

struct Path {
    hash: Variable,
    random: Variable,
    labels: Vec<Label>,
}

impl Path {
    fn write(&mut self, k: &mut Author, shapes: &[Shape]) {
        for shape in shapes {
            match *shape {
                Mark => _ = step(k, self.hash, 31, k.kernel.values.len() as u64),
                If(then, otherwise) => self.branch(k, then, otherwise),
                MayBreak(levels) => self.branch(k, &[Break(levels)], &[]),
                Never(body) => {
                    let zero = k.word(0);
                    let never = k.compare_with(Compare::Ne, zero, 0);
                    k.only_if(never, |k| self.write(k, body));
                }
                Loop(body) | Block(body) => {
                    let label = k.label();
                    self.labels.push(label);
                    let body = k.nested(|k| self.write(k, body));
                    self.labels.pop();
                    let is_loop = matches!(shape, Loop(_));
                    k.push(if is_loop { Statement::Loop } else { Statement::Block }(label, body));
                }
                Break(levels) => k.push(Statement::Break(self.labels[self.labels.len() - levels])),
            }
        }
    }

    fn branch(&mut self, k: &mut Author, then: &[Shape], otherwise: &[Shape]) {
        let random = step(k, self.random, 747_796_405, 1);
        let condition = k.compare_with(Compare::LtS, random, 0);
        let [then, otherwise] = [then, otherwise].map(|arm| k.nested(|k| self.write(k, arm)));
        k.push(Statement::If(condition, then, otherwise));
    }
}

/// Assigns and gives `variable * factor + addend`.
fn step(k: &mut Author, variable: Variable, factor: u64, addend: u64) -> omp_ir::Value {
    let old = k.get(variable);
    let product = k.binary_with(Binary::Mul, old, factor);
    let new = k.binary_with(Binary::Add, product, addend);
    k.set(variable, new);
    new
}
