//! Drops a check that the checks right after it imply, such as `start <= len` before `end <= len`
//! and `start <= end`. A replay is the same whichever check asks for it.

use crate::ir::*;
use omp_ir::Compare;

/// The most nodes after a check among which those that imply it are looked for.
const LOOKAHEAD: usize = 12;

pub fn drop(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    visit_regions(&mut body, &mut |region| {
        for position in (0..region.len()).rev() {
            if is_implied(function, region, position) {
                region.remove(position);
            }
        }
    });
    function.body = body;
}

fn is_implied(function: &Function, region: &[Node], position: usize) -> bool {
    let Some((low, high)) = ordered(function, &region[position]) else { return false };
    let is_comparison =
        |node: &Node| matches!(*node, Node::Let(it) if matches!(function.op(it), Op::Compare(..)));
    let is_passable = |node: &&Node| is_comparison(node) || ordered(function, node).is_some();
    let later = region[position + 1..].iter().take(LOOKAHEAD).take_while(is_passable);
    let earlier = region[..position].iter().rev().take(LOOKAHEAD);
    let known: Vec<_> = later.chain(earlier).filter_map(|it| ordered(function, it)).collect();
    known.iter().any(|&(first, middle)| first == low && known.contains(&(middle, high)))
}

/// The `a` and `b` of a check that replays unless `a <= b`.
fn ordered(function: &Function, node: &Node) -> Option<(Value, Value)> {
    let Node::If(condition, then) = node else { return None };
    let Op::Compare(Compare::LtU, high, low) = function.op(*condition) else { return None };
    matches!(then[..], [Node::Replay]).then_some((low, high))
}
