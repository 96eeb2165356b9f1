//! Spells some operations so that NVIDIA's shader compiler gets them right.
//!
//! That compiler (seen in driver 580) has five faults:
//!
//! - It recognizes a saturating 64-bit sum or difference, even in `max(a, b) - b` or in a loop's
//!   trip count, and then saturates each half alone. All such patterns start from an unsigned
//!   comparison, so those are made on the halves.
//! - It divides 64-bit integers in a subroutine, and may take one call's result for another's.
//! - It multiplies an extended 32-bit integer by 2^31 as if by -2^31.
//! - It recognizes a three-way comparison, and then fails if the kernel also needs its library, as
//!   for a float division. All such patterns choose the constant 1, so that constant is hidden.
//! - It recognizes an overflow test of an 8- or 16-bit product, and then fails. All such patterns
//!   start from a narrow load, so its range is hidden.

use super::rewrite::replace_operations;
use crate::*;
use rustc_hash::FxHashMap;
use std::mem;

/// Leaves no unsigned ordering and no division of `I64`s. A division becomes a loop.
pub fn avoid_nvidia_faults(kernel: &mut Kernel) {
    let body = mem::take(&mut kernel.body);
    let mut b = Builder::resume(kernel.clone());
    // The driver can't tell that this is true. It does know that there are teams.
    let [team, teams] = [Query::Team, Query::Teams].map(|query| b.op(Op::Query(query)));
    let (always, zero, one) = (b.compare(Compare::LtU, team, teams), b.i32(0), b.i32(1));
    let hidden_one = b.select(always, one, zero);
    let hidden_ones = [hidden_one, b.widened(hidden_one)];
    *kernel = b.finish();
    let start = kernel.body.len();
    kernel.body.extend(body);

    replace_operations(kernel, |b, op| match op {
        Op::Load(Address::Buffer { cell, .. }) if cell.bytes() < 4 => {
            let (loaded, wide) = (b.op(op), b.i32(u32::MAX));
            Some(b.select(always, loaded, wide))
        }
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
        Op::Binary(op @ (Binary::Shl | Binary::Mul), x, y)
            if b.kernel.type_of(x) == Type::I64
                && let Op::Constant(Constant { bits, .. }) = b.facts(y).op
                && bits == if op == Binary::Shl { 31 } else { 1 << 31 } =>
        {
            Some(shift_halves(b, x))
        }
        _ => None,
    });
    hide_chosen_ones(&mut kernel.body[start..], hidden_ones);
}

fn hide_chosen_ones(code: &mut [Statement], [narrow, wide]: [Value; 2]) {
    let mut ones = FxHashMap::default();
    visit_mut(code, &mut |statement| match *statement {
        Statement::Let(value, Op::Constant(Constant { ty, bits: 1 })) if ty.is_integer() => {
            ones.insert(value, if ty == Type::I32 { narrow } else { wide });
        }
        Statement::Let(_, Op::Select(..)) | Statement::Set(..) => {
            statement.map_operands(|it| ones.get(&it).copied().unwrap_or(it));
        }
        _ => {}
    });
}

fn compare_halves(b: &mut Builder, op: Compare, x: Value, y: Value) -> Value {
    let [[x_low, x_high], [y_low, y_high]] = [x, y].map(|it| b.halves(it));
    let [by_high, tie, by_low] =
        [(Compare::LtU, x_high, y_high), (Compare::Eq, x_high, y_high), (op, x_low, y_low)]
            .map(|(op, x, y)| b.compare(op, x, y));
    b.select(tie, by_low, by_high)
}

/// `x << 31`.
fn shift_halves(b: &mut Builder, x: Value) -> Value {
    let (halved, [low, _]) = (b.binary_with(Binary::ShrU, x, 1), b.halves(x));
    let (high, low) = (b.binary_with(Binary::Shl, halved, 32), b.binary_with(Binary::Shl, low, 31));
    let low = b.widened(low);
    b.binary(Binary::Or, high, low)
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
        let (less, doubled) =
            (b.binary(Binary::Sub, left, multiple), b.binary_with(Binary::Shl, bits, 1));
        let raised = b.binary_with(Binary::Or, doubled, 1);
        let next = [
            b.select(fits, less, left),
            b.select(fits, raised, doubled),
            b.binary_with(Binary::Sub, count, 1),
        ];
        [rest, quotient, place].into_iter().zip(next).for_each(|(x, v)| b.set(x, v));
    });
    b.push(Statement::Loop(done, step));
    b.get(quotient)
}

fn leading_zeros(b: &mut Builder, value: Value) -> Value {
    let [low, high] = b.halves(value).map(|half| b.unary(Unary::LeadingZeros, half));
    let (is_short, both) =
        (b.compare_with(Compare::Eq, high, 32), b.binary(Binary::Add, low, high));
    b.select(is_short, both, high)
}
