//! Upper bounds on integers, from the operations that give them.

use crate::*;

/// An upper bound on the result of `op`, read as unsigned. `known` gives an operand's definition
/// and its bound.
pub(super) fn upper_bound(kernel: &Kernel, op: Op, known: impl Fn(Value) -> (Op, u64)) -> u64 {
    // A bound beyond the type's range means that the result may wrap.
    let greatest = Constant::new(kernel.result_type(&op), u64::MAX).bits;
    unclamped(kernel, op, known).map_or(greatest, |bound| bound.min(greatest))
}

fn unclamped(kernel: &Kernel, op: Op, known: impl Fn(Value) -> (Op, u64)) -> Option<u64> {
    let max = |value| known(value).1;
    let literal = |value| match known(value).0 {
        Op::Constant(constant) => Some(constant.bits),
        _ => None,
    };
    match op {
        Op::Constant(constant) => Some(constant.bits),
        Op::Query(Query::Thread) => Some(u64::from(kernel.team_size) - 1),
        Op::Load(Address::Buffer { cell, .. }) => Some(u64::MAX >> (64 - 8 * cell.bytes())),
        Op::Convert(Convert::ZeroExtend | Convert::Truncate, a, _) => Some(max(a)),
        Op::Select(_, a, b) => Some(max(a).max(max(b))),
        Op::Binary(Binary::And, a, b) => Some(max(a).min(max(b))),
        Op::Binary(Binary::Add, a, b) => max(a).checked_add(max(b)),
        Op::Binary(Binary::Mul, a, b) => max(a).checked_mul(max(b)),
        Op::Binary(Binary::RemU, _, b) => max(b).checked_sub(1),
        Op::Binary(Binary::DivU, a, b) => max(a).checked_div(literal(b)?),
        Op::Binary(Binary::ShrU, a, b) => max(a).checked_shr(literal(b)? as u32),
        Op::Binary(Binary::Shl, a, b) => max(a).checked_mul(1u64.checked_shl(literal(b)? as u32)?),
        _ => None,
    }
}
