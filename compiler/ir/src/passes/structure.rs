//! Brings control flow into the shape that structured targets take, and says how deep it nests.

use super::flatten_exits;
use crate::*;
use std::collections::HashSet;
use std::mem;

/// A loop with at most this many exits is left as it is.
const FEW_EXITS: usize = 3;

/// Runs [`flatten_exits`], and gives the deepest nesting of branches and loops.
///
/// Set `exits_nest` for a driver whose optimizer may move all that follows `if c { break }` into
/// the `else`. Each exit then counts as a level, and a loop's exits are merged to keep the depth
/// low.
pub fn structure(kernel: &mut Kernel, exits_nest: bool) -> u64 {
    if exits_nest {
        let mut body = mem::take(&mut kernel.body);
        let mut b = Builder::resume(kernel.clone());
        gather_exits(&mut b, &mut body);
        *kernel = Kernel { body, ..b.finish() };
    }
    flatten_exits(kernel);
    depth(&kernel.body, exits_nest).0
}

/// The deepest nesting in a flattened block, and the number of `Break`s that leave the block.
fn depth(block: &Block, exits_nest: bool) -> (u64, u64) {
    let (mut deepest, mut exits) = (0, 0);
    for statement in block {
        let level = if exits_nest { exits } else { 0 };
        exits += u64::from(matches!(statement, Statement::Break(_)));
        for inner in statement.blocks() {
            let (inner_depth, inner_exits) = depth(inner, exits_nest);
            deepest = deepest.max(level + 1 + inner_depth);
            if let Statement::If(..) = statement {
                exits += inner_exits;
            }
        }
    }
    (deepest, exits)
}

/// Rewrites each loop with many exits to have one exit for each target label, at the end of its
/// body.
fn gather_exits(b: &mut Builder, block: &mut Block) {
    for statement in block {
        statement.blocks_mut().for_each(|inner| gather_exits(b, inner));
        let Statement::Loop(_, body) = statement else { continue };
        let exits = exits(body);
        if exits.len() <= FEW_EXITS {
            continue;
        }
        let mut labels = exits;
        labels.sort_by_key(|label| label.index());
        labels.dedup();

        // `chosen` holds 1 plus the position of the label to break to, or 0 to keep looping.
        let (chosen, iteration) = (b.variable(Type::I32), b.label());
        let choose = |b: &mut Builder, number: usize| {
            let number = b.i32(number as u32);
            b.set(chosen, number);
        };
        visit_mut(body, &mut |statement| {
            if let Statement::Break(label) = statement
                && let Some(position) = labels.iter().position(|exit| exit == label)
            {
                let detour = b.block(|b| {
                    choose(b, position + 1);
                    b.push(Statement::Break(iteration));
                });
                *statement = Statement::Block(b.label(), detour);
            }
        });
        *body = b.block(|b| {
            choose(b, 0);
            b.push(Statement::Block(iteration, mem::take(body)));
            let chosen = b.get(chosen);
            for (number, &label) in (1..).zip(&labels) {
                let leaves = b.compare_with(Compare::Eq, chosen, number);
                b.break_if(leaves, label);
            }
        });
    }
}

/// The label of each `Break` that leaves `block`.
fn exits(block: &Block) -> Vec<Label> {
    let (mut inner, mut exits) = (HashSet::new(), Vec::new());
    visit(block, &mut |statement| match statement {
        Statement::Loop(label, _) | Statement::Block(label, _) => _ = inner.insert(label),
        Statement::Break(label) if !inner.contains(label) => exits.push(*label),
        _ => {}
    });
    exits
}
