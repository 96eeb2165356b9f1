//! Brings control flow into the shape, and within the depth, that a target can take.
//!
//! A driver with [`mask_levels`](Target::mask_levels) silently ignores conditions past that depth,
//! and its optimizer adds depth: it may move all that follows `if c { break }` into the `else`.

use super::Target;
use super::target::within;
use omp_backend::Result;
use omp_ir::{Block, Builder, Kernel, Label, Statement, Type, passes, visit, visit_mut};
use std::collections::HashSet;
use std::mem;

/// SPIR-V's own limit on nested constructs.
const SPIRV_LEVELS: u64 = 1023;
/// A loop keeps this many exits as they are.
const FEW_EXITS: usize = 3;

/// The kernel with only the control flow that SPIR-V has.
pub fn structure(kernel: &Kernel, target: &Target) -> Result<Kernel> {
    let mut kernel = kernel.clone();
    if target.mask_levels.is_some() {
        let mut body = mem::take(&mut kernel.body);
        let mut b = Builder::resume(kernel);
        gather_exits(&mut b, &mut body);
        kernel = Kernel { body, ..b.finish() };
    }
    passes::flatten_exits(&mut kernel);
    let (depth, _) = depth(&kernel.body, target.mask_levels.is_some());
    let limit = target.mask_levels.unwrap_or(SPIRV_LEVELS);
    within(&kernel, "nested branches and loops", depth, limit)?;
    Ok(kernel)
}

/// The most constructs around any statement of a flattened block, and the `Break`s that leave it.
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

/// Leaves each loop that has many exits with one for each label, at the end of its body.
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

        // It holds 1 plus the position of the label to leave, or 0.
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
                let leaves = b.compare_with(omp_ir::Compare::Eq, chosen, number);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathered_exits_give_the_same_results() {
        let target = Target { mask_levels: Some(72), ..Target::PORTABLE };
        let random = (0..60).map(|seed| omp_conformance::random_case(seed, &target.capabilities));
        let mut gathered = 0;
        for mut case in random {
            let (labels, expected) = (case.kernel.labels.len(), case.interpret(32).unwrap());
            case.kernel = structure(&case.kernel, &target).unwrap();
            gathered += usize::from(case.kernel.labels.len() > labels);
            let actual = case.interpret(32).unwrap();
            assert_eq!(case.compare(&expected, &actual), Ok(()), "{}", case.kernel.name);
        }
        assert!(gathered >= 10, "only {gathered} kernels had a loop with many exits");
    }
}
