//! Spells 64-bit comparisons and divisions so that NVIDIA's shader compiler gets them right.
//!
//! That compiler (seen in driver 580) has two faults:
//!
//! - It recognizes a saturating 64-bit sum or difference, even in `max(a, b) - b` or in a loop's
//!   trip count, and then saturates each half alone. All such patterns start from an unsigned
//!   comparison, so those are made on the halves.
//! - It divides 64-bit integers in a subroutine, and may take one call's result for another's.

use super::rewrite::replace_operations;
use crate::*;

/// Leaves no unsigned ordering and no division of `I64`s. A division becomes a loop.
pub fn avoid_wide_idioms(kernel: &mut Kernel) {
    replace_operations(kernel, |b, op| match op {
        Op::Binary(op @ (Binary::DivU | Binary::RemU | Binary::DivS), x, y)
            if b.kernel.type_of(x) == Type::I64 =>
        {
            Some(b.division(op, [x, y], long_division))
        }
        Op::Compare(op @ (Compare::LtU | Compare::LeU), x, y)
            if b.kernel.type_of(x) == Type::I64 =>
        {
            Some(compare_halves(b, op, x, y))
        }
        _ => None,
    });
}

fn compare_halves(b: &mut Builder, op: Compare, x: Value, y: Value) -> Value {
    let [[x_low, x_high], [y_low, y_high]] = [x, y].map(|it| b.halves(it));
    let [by_high, tie, by_low] =
        [(Compare::LtU, x_high, y_high), (Compare::Eq, x_high, y_high), (op, x_low, y_low)]
            .map(|(op, x, y)| b.compare(op, x, y));
    b.select(tie, by_low, by_high)
}

/// Finds one bit of the quotient at a time, from the highest that can be set.
fn long_division(b: &mut Builder, [dividend, divisor]: [Value; 2]) -> Value {
    let [rest, quotient, place] = [Type::I64, Type::I64, Type::I32].map(|ty| b.variable(ty));
    let [dividend_zeros, divisor_zeros] = [dividend, divisor].map(|it| leading_zeros(b, it));
    let (zero, first) = (b.i64(0), b.binary(Binary::Sub, divisor_zeros, dividend_zeros));
    [(rest, dividend), (quotient, zero), (place, first)].into_iter().for_each(|(x, v)| b.set(x, v));
    let done = b.label();
    let step = b.block(|b| {
        let [left, bits, count] = [rest, quotient, place].map(|it| b.get(it));
        let is_past = b.compare_with(Compare::LtS, count, 0);
        b.break_if(is_past, done);
        let multiple = b.binary(Binary::Shl, divisor, count);
        let fits = compare_halves(b, Compare::LeU, multiple, left);
        let (less, doubled) = (b.binary(Binary::Sub, left, multiple), b.binary_with(Binary::Shl, bits, 1));
        let raised = b.binary_with(Binary::Or, doubled, 1);
        let next = [b.select(fits, less, left), b.select(fits, raised, doubled), b.binary_with(Binary::Sub, count, 1)];
        [rest, quotient, place].into_iter().zip(next).for_each(|(x, v)| b.set(x, v));
    });
    b.push(Statement::Loop(done, step));
    b.get(quotient)
}

fn leading_zeros(b: &mut Builder, value: Value) -> Value {
    let [low, high] = b.halves(value).map(|half| b.unary(Unary::LeadingZeros, half));
    let (is_short, both) = (b.compare_with(Compare::Eq, high, 32), b.binary(Binary::Add, low, high));
    b.select(is_short, both, high)
}
