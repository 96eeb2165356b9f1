//! Replaces integer divisions by multiplications where a whole launch has one divisor.
//!
//! No GPU divides integers in hardware: 32 bits take about 20 instructions, and 64 bits about 100.

use super::rewrite::{Rewriter, replace_operations};
use crate::*;

/// Leaves the reciprocals for [`hoist_invariants`](super::hoist_invariants()) to compute on the
/// host. Other 64-bit divisions take 32 bits when their operands fit. Gives whether anything
/// changed.
pub fn expand_divisions(kernel: &mut Kernel) -> bool {
    replace_operations(kernel, |b, op| match op {
        Op::Binary(op @ (Binary::DivU | Binary::RemU | Binary::DivS), x, y) => expand(b, op, x, y),
        _ => None,
    })
}

fn expand(b: &mut Rewriter, op: Binary, x: Value, y: Value) -> Option<Value> {
    let [dividend, divisor] = [x, y].map(|it| b.facts(it));
    let is_short = |max| op != Binary::DivS && max <= u64::from(u32::MAX);
    // Drivers have their own ways with 32-bit constants.
    let has_reciprocal = divisor.is_invariant && !matches!(divisor.op, Op::Constant(_));
    Some(match b.kernel.type_of(x) {
        _ if dividend.is_invariant && divisor.is_invariant => return None,
        Type::I32 if has_reciprocal => b.division(op, [x, y], |b, [x, y]| {
            let wide = b.widened(y);
            short_quotient(b, x, wide)
        }),
        Type::I32 => return None,
        _ if is_short(dividend.max) && (has_reciprocal || is_short(divisor.max)) => {
            let low = [x, y].map(|it| b.convert(Convert::Truncate, it, Type::I32));
            let result = match has_reciprocal {
                true => b.division(op, low, |b, [x, _]| short_quotient(b, x, y)),
                false => b.binary(op, low[0], low[1]),
            };
            b.widened(result)
        }
        _ if divisor.is_invariant => b.division(op, [x, y], long_quotient),
        _ => b.division(op, [x, y], short_if_possible),
    })
}

fn reciprocal(b: &mut Builder, divisor: Value) -> Value {
    let most = b.i64(u64::MAX);
    b.binary(Binary::DivU, most, divisor)
}

/// An `I32` over an `I64`. The reciprocal is too small by less than 2^-32 of a unit in the result,
/// so the top word of `(x + 1) * reciprocal` is exact.
fn short_quotient(b: &mut Builder, x: Value, divisor: Value) -> Value {
    let (x, reciprocal) = (b.widened(x), reciprocal(b, divisor));
    let [low, high] = b.halves(reciprocal).map(|half| {
        let half = b.widened(half);
        let product = b.binary(Binary::Mul, x, half);
        b.binary(Binary::Add, product, half)
    });
    let carry = b.binary_with(Binary::ShrU, low, 32);
    let sum = b.binary(Binary::Add, high, carry);
    b.halves(sum)[1]
}

/// The product with the reciprocal is the quotient, or one less.
fn long_quotient(b: &mut Builder, [x, divisor]: [Value; 2]) -> Value {
    let reciprocal = reciprocal(b, divisor);
    let estimate = b.binary(Binary::MulHighU, x, reciprocal);
    let product = b.binary(Binary::Mul, estimate, divisor);
    let rest = b.binary(Binary::Sub, x, product);
    let (is_right, next) =
        (b.compare(Compare::LtU, rest, divisor), b.binary_with(Binary::Add, estimate, 1));
    b.select(is_right, estimate, next)
}

fn short_if_possible(b: &mut Builder, [x, y]: [Value; 2]) -> Value {
    let (quotient, both) = (b.variable(Type::I64), b.binary(Binary::Or, x, y));
    let [_, high] = b.halves(both);
    let fits = b.compare_with(Compare::Eq, high, 0);
    let short = b.block(|b| {
        let [x, y] = [x, y].map(|it| b.convert(Convert::Truncate, it, Type::I32));
        let narrow = b.binary(Binary::DivU, x, y);
        let wide = b.widened(narrow);
        b.set(quotient, wide);
    });
    let long = b.block(|b| {
        let wide = b.binary(Binary::DivU, x, y);
        b.set(quotient, wide);
    });
    b.push(Statement::If(fits, short, long));
    b.get(quotient)
}
