//! Removes the `Break`s of a labelled block, by nesting or retargeting them, so that the block can
//! be inlined.

use crate::{Block, Label, Statement, visit_mut};

/// The most early exits of one block that become `else` arms. Each adds a level of nesting.
const MAX_NESTED_EXITS: usize = 3;

/// Removes as many as it can of the `breaks` to `label`, and gives whether it removed all.
pub(super) fn remove_exits(body: &mut Block, label: Label, mut breaks: usize) -> bool {
    remove_from_tail(body, label, &mut breaks);
    if breaks > MAX_NESTED_EXITS {
        return false;
    }
    let exits: Vec<_> =
        (0..body.len()).filter(|&at| guard(&mut body[at], label).is_some()).collect();
    if exits.len() < breaks {
        return false;
    }
    for &at in exits.iter().rev() {
        let mut rest = body.split_off(at + 1);
        let (leaving, staying) = guard(&mut body[at], label).expect("it was a guard just now");
        leaving.pop();
        staying.append(&mut rest);
    }
    true
}

/// If `statement` is an `If` with one arm that ends in a `Break` to `label` and one that is empty,
/// those two arms.
fn guard(statement: &mut Statement, label: Label) -> Option<(&mut Block, &mut Block)> {
    let Statement::If(_, then, otherwise) = statement else { return None };
    let (leaving, staying) = if then.is_empty() { (otherwise, then) } else { (then, otherwise) };
    (staying.is_empty() && leaving.last() == Some(&Statement::Break(label)))
        .then_some((leaving, staying))
}

/// Removes the `Break`s in tail position. The end of `block` is the end of `label`, so a `Break`
/// there does nothing, and one inside a final loop or block can target that instead.
fn remove_from_tail(block: &mut Block, label: Label, breaks: &mut usize) {
    if block.pop_if(|last| *last == Statement::Break(label)).is_some() {
        *breaks -= 1;
    }
    match block.last_mut() {
        _ if *breaks == 0 => {}
        Some(Statement::If(_, then, otherwise)) => {
            remove_from_tail(then, label, breaks);
            remove_from_tail(otherwise, label, breaks);
        }
        Some(Statement::Loop(inner, body) | Statement::Block(inner, body)) => {
            visit_mut(body, &mut |statement| {
                if *statement == Statement::Break(label) {
                    *statement = Statement::Break(*inner);
                    *breaks -= 1;
                }
            });
        }
        _ => {}
    }
}
