//! Compares with the host's instructions bit for bit, under the worst estimates allowed.

use fastrand::Rng;

use super::encoding::{
    BIAS, EPSILON, FRACTION_BITS, IMPLICIT_BIT, INFINITY_BITS, NAN_BITS, ONE_BITS, SIGN_BIT, scale,
};
use super::format::{Float, PRECISION, Word, from_bits};
use super::*;

const ROUNDS: usize = 30_000;
/// Twice the error that a device is allowed.
const WORST: Float = 1.0 / (1 << 20) as Float;

/// Factors that spoil an estimate.
fn errors(rng: &mut Rng) -> [Float; 4] {
    [1.0, 1.0 - WORST, 1.0 + WORST, 1.0 + WORST * (2.0 * rng.f64() - 1.0) as Float]
}

fn is_same(a: Float, b: Float) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

fn check_division(a: Float, b: Float, rng: &mut Rng) {
    let (fixed, dividend, divisor, exponent) = division_operands(a, b);
    for error in errors(rng) {
        let result = corrected_quotient(fixed, dividend, divisor, exponent, error / divisor);
        assert!(is_same(result, a / b), "{a:e} / {b:e} gave {result:e} with error {error}");
        let (quick, is_proven) = quick_quotient(a, b, error / b);
        assert!(!is_proven || is_same(quick, a / b), "{a:e} / {b:e} is not {quick:e}");
    }
}

fn check_root(x: Float, rng: &mut Rng) {
    for first in errors(rng) {
        for second in errors(rng) {
            let root = radicand(x).sqrt() * first;
            let result = corrected_root(x, root, second / root);
            assert!(is_same(result, x.sqrt()), "√{x:e} gave {result:e} with {first}, {second}");
            let (quick, is_proven) = quick_root(x, x.sqrt() * first, second / x.sqrt());
            assert!(!is_proven || is_same(quick, x.sqrt()), "√{x:e} is not {quick:e}");
        }
    }
}

fn check_fused(a: Float, b: Float, c: Float) {
    let result = fused_multiply_add(a, b, c);
    assert!(is_same(result, a.mul_add(b, c)), "{a:e} * {b:e} + {c:e} gave {result:e}");
}

/// Both signs of the numbers at and beside each boundary of the format.
fn edges() -> Vec<Float> {
    let boundaries =
        [1, 4, IMPLICIT_BIT, ONE_BITS, ONE_BITS + IMPLICIT_BIT, INFINITY_BITS, NAN_BITS];
    let sizes = boundaries.into_iter().flat_map(|bits| [bits - 1, bits, bits + 1]);
    sizes.flat_map(|bits| [from_bits(bits), from_bits(bits | SIGN_BIT)]).collect()
}

/// Any float. Most end in a run of zeros or ones, which makes exact results and ties.
fn any(rng: &mut Rng) -> Float {
    let bits = rng.u64(..) as Word;
    let run = (1 << rng.i32(0..=FRACTION_BITS)) - 1;
    let bits = [bits, bits | run, bits & !run, bits & !run][rng.usize(..4)];
    from_bits(if rng.u8(..8) == 0 { bits & !INFINITY_BITS } else { bits })
}

/// Like [`any`], from 1 to 2 in size, times `2^exponent`.
fn sized(rng: &mut Rng, exponent: i32) -> Float {
    scale(from_bits((any(rng).to_bits() & !INFINITY_BITS) | ONE_BITS), exponent)
}

fn beside(x: Float, rng: &mut Rng) -> Float {
    from_bits(x.to_bits().wrapping_add(rng.i64(-2..=2) as Word))
}

/// The inverse of an odd number modulo 2^64.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}

#[test]
fn every_combination_of_edges() {
    let (edges, rng) = (edges(), &mut Rng::with_seed(1));
    for &a in &edges {
        check_root(a, rng);
        for &b in &edges {
            check_division(a, b, rng);
            edges.iter().for_each(|&c| check_fused(a, b, c));
        }
    }
}

#[test]
fn random_operands() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..ROUNDS {
        let (a, b, c) = (any(rng), any(rng), any(rng));
        check_division(a, b, rng);
        check_root(a, rng);
        check_fused(a, b, c);
    }
}

#[test]
fn exact_and_nearly_exact_results() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..ROUNDS {
        let (a, b) = (any(rng), sized(rng, 0));
        check_division(beside(a * b, rng), b, rng);
        check_root(beside(a * a, rng), rng);
    }
}

#[test]
fn results_at_the_ends_of_the_range() {
    let rng = &mut Rng::with_seed(4);
    for _ in 0..ROUNDS {
        let exponent = if rng.bool() { BIAS + rng.i32(-1..=1) } else { 2 - BIAS - rng.i32(0..60) };
        let half = exponent / 2;
        let (a, b) = (sized(rng, exponent - half), sized(rng, half));
        check_division(a, sized(rng, -half), rng);
        check_fused(a, b, sized(rng, exponent));
    }
}

/// Solves `midpoint * divisor = dividend * 2^shift + miss` for the smallest misses.
#[test]
fn quotients_nearest_to_midpoints() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..ROUNDS {
        let divisor = rng.u64(1 << FRACTION_BITS..1 << PRECISION) | 1;
        let miss = [-3i64, -1, 1, 3][rng.usize(..4)];
        let shift = PRECISION + rng.i32(0..=1);
        let midpoint = (inverse(divisor).wrapping_mul(miss as u64) % (1 << shift)) | 1 << PRECISION;
        let dividend = (i128::from(midpoint) * i128::from(divisor) - i128::from(miss)) >> shift;
        check_division(dividend as Float, divisor as Float, rng);
    }
}

/// Solves `midpoint² = square * 2^shift + miss` bit by bit, for the smallest misses that can be.
#[test]
fn roots_nearest_to_midpoints() {
    let rng = &mut Rng::with_seed(6);
    for miss in (-2000..2000).map(|i: i128| 8 * i + 1) {
        for shift in [PRECISION + 1, PRECISION + 2] {
            let lift = |root: i128, bit| root + ((((root * root - miss) >> bit) & 1) << (bit - 1));
            let root = (3..shift).fold(1, lift);
            for midpoint in [root, (1 << PRECISION) + root, (2 << PRECISION) - root] {
                check_root((midpoint * midpoint - miss) as Float, rng);
            }
        }
    }
}

#[test]
fn sums_that_cancel_or_break_a_tie() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..ROUNDS {
        let (a, b) = (sized(rng, 0), sized(rng, 0));
        check_fused(a, b, beside(-a * b, rng));
        let exponent = rng.i32(-3 * PRECISION..3 * PRECISION);
        check_fused(a, b, sized(rng, exponent));
        // The addend moves the product onto a midpoint, or just beside one.
        check_fused(a, b, beside(0.5 * EPSILON - a.mul_add(b, -a * b), rng));
    }
}

#[test]
fn nearly_all_ordinary_results_are_proven_quickly() {
    let rng = &mut Rng::with_seed(8);
    let unproven = (0..ROUNDS).filter(|_| {
        let [a, b] = [(); 2].map(|()| (1e3 * rng.f64()) as Float);
        let error = errors(rng)[3];
        !(quick_quotient(a, b, error / b).1 && quick_root(a, a.sqrt() * error, 1.0 / a.sqrt()).1)
    });
    assert!(unproven.count() < ROUNDS / 1000);
}
