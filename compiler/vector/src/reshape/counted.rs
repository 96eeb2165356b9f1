//! Recognizes the loops that count up by one, as lowering writes a `for`.

use crate::analysis::{Analysis, Range};
use crate::ir::*;
use omp_ir::{Binary, Compare, Unary};
use rustc_hash::FxHashSet;

pub struct Counted {
    pub counter: Value,
    pub begin: Value,
    /// It is defined outside the loop.
    pub end: Value,
    /// The position in the body of the branch that ends the loop. Only arithmetic comes before it.
    pub test: usize,
    pub exit: Edge,
}

/// The values that a loop defines.
pub fn defined_in(function: &Function, it: &Loop) -> FxHashSet<Value> {
    let mut defined: FxHashSet<_> = function.merges(it.label).iter().copied().collect();
    visit(&it.body, &mut |node| match node {
        Node::Let(value) => _ = defined.insert(*value),
        Node::Block(label, _) | Node::Loop(Loop { label, .. }) => {
            defined.extend(function.merges(*label))
        }
        _ => {}
    });
    defined
}

impl Counted {
    /// The loop's counter, if its bounds lie in `allowed`. They may be signed or not, which is the
    /// same only if that has no negative numbers.
    pub fn of(it: &Loop, analysis: &Analysis, allowed: Range) -> Option<Self> {
        let function = &analysis.source.function;
        let test = it
            .body
            .iter()
            .position(|node| !matches!(node, Node::Let(it) if function.op(*it).is_pure()))?;
        let Node::If(condition, then) = &it.body[test] else { return None };
        let &[Node::Jump(exit)] = &then[..] else { return None };
        let (counter, end) = match function.op(*condition) {
            Op::Compare(Compare::LeU | Compare::LeS, end, counter) => (counter, end),
            Op::Unary(Unary::Not, goes_on) => match function.op(goes_on) {
                Op::Compare(Compare::LtU | Compare::LtS, counter, end) => (counter, end),
                _ => return None,
            },
            _ => return None,
        };
        let position = function.merges(it.label).iter().position(|&merge| merge == counter)?;
        let (begin, next) = (it.first[position], it.next.as_ref()?[position]);
        let counts_up = matches!(function.op(next),
            Op::Binary(Binary::Add, a, b) if a == counter && function.op(b) == Op::Constant(1));
        let is_bounded = [begin, end].iter().all(|&it| analysis.ranges.of(it).is_within(allowed));
        (counts_up && is_bounded && !defined_in(function, it).contains(&end)).then_some(Self {
            counter,
            begin,
            end,
            test,
            exit,
        })
    }
}
