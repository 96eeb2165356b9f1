//! Multiplies out differences. The length of `a[i * n..(i + 1) * n]` is then seen to be `n`, and the
//! same in all lanes.

use crate::ir::{Function, Op, Value};
use omp_ir::Binary;

/// How many operations deep an integer is taken apart, and the most terms that it may get.
const DEPTH: u32 = 5;
const MAX_TERMS: usize = 12;

/// A wrapping sum of products, each with its factors in order and its coefficient.
type Polynomial = Vec<(Vec<Value>, u64)>;

/// `a - b` as a value and a constant to add, if all else cancels.
pub fn short_difference(function: &Function, a: Value, b: Value) -> Option<(Option<Value>, u64)> {
    let mut difference = sum(expanded(function, a, DEPTH), expanded(function, b, DEPTH), u64::MAX);
    let ones = u64::MAX >> (64 - function.element(a).bits());
    let constant =
        difference.extract_if(.., |term| term.0.is_empty()).next().map_or(0, |term| term.1);
    difference.retain(|term| term.1 & ones != 0);
    match &difference[..] {
        [] => Some((None, constant)),
        [(factors, coefficient)] if factors.len() == 1 && coefficient & ones == 1 => {
            Some((Some(factors[0]), constant))
        }
        _ => None,
    }
}

fn expanded(function: &Function, value: Value, depth: u32) -> Polynomial {
    let (whole, part) = (|| vec![(vec![value], 1)], |it| expanded(function, it, depth - 1));
    let terms = match function.op(value) {
        Op::Constant(bits) => vec![(Vec::new(), bits)],
        _ if depth == 0 => whole(),
        _ if let Some((a, factor)) = function.multiple(value) => {
            sum(Vec::new(), part(a), factor as u64)
        }
        Op::Binary(Binary::Add, a, b) => sum(part(a), part(b), 1),
        Op::Binary(Binary::Sub, a, b) => sum(part(a), part(b), u64::MAX),
        Op::Binary(Binary::Mul, a, b) => product(&part(a), &part(b)),
        _ => whole(),
    };
    if terms.len() <= MAX_TERMS { terms } else { whole() }
}

/// `a + b * times`.
fn sum(mut a: Polynomial, b: Polynomial, times: u64) -> Polynomial {
    for (factors, coefficient) in b {
        let added = coefficient.wrapping_mul(times);
        match a.iter_mut().find(|term| term.0 == factors) {
            Some(term) => term.1 = term.1.wrapping_add(added),
            None => a.push((factors, added)),
        }
    }
    a
}

fn product(a: &Polynomial, b: &Polynomial) -> Polynomial {
    a.iter().fold(Vec::new(), |total, (first, times)| {
        let row = b.iter().map(|(second, coefficient)| {
            let mut factors = [&first[..], second].concat();
            factors.sort_by_key(|it| it.index());
            (factors, *coefficient)
        });
        sum(total, row.collect(), *times)
    })
}
