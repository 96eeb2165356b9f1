//! Finds the integers that addresses are made of. Only for those is it worth assuming anything.

use crate::ir::*;
use omp_ir::{Convert, Type};

/// For each value, whether it flows into an address through integer arithmetic.
pub fn indices(function: &Function) -> Vec<bool> {
    let (merged, mut pending) = (function.merged_values(), Vec::new());
    visit(&function.body, &mut |node| match *node {
        Node::Write(location, _) => pending.push(location.offset),
        Node::Let(value) => match function.op(value) {
            Op::Read(at) | Op::Atomic(_, at, _) | Op::Replace(at, ..) => pending.push(at.offset),
            _ => {}
        },
        _ => {}
    });
    let mut is_index = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if function.element(value).is_integer()
            && !std::mem::replace(&mut is_index[value.index()], true)
        {
            pending.extend(function.op(value).operands());
            pending.extend(&merged[value.index()]);
        }
    }
    is_index
}

/// The casts from a float to a 64-bit index, where a guard can check that the index fits 32 bits.
pub fn casts_before_commit(function: &Function, is_index: &[bool]) -> Vec<Value> {
    let (mut casts, mut has_committed) = (Vec::new(), false);
    visit(&function.body, &mut |node| match *node {
        Node::Commit => has_committed = true,
        Node::Let(value) if !has_committed && is_index[value.index()] => {
            let is_cast = matches!(
                function.op(value),
                Op::Convert(Convert::FloatToSigned | Convert::FloatToUnsigned, _)
            );
            casts.extend((is_cast && function.element(value) == Type::I64).then_some(value));
        }
        _ => {}
    });
    casts
}
