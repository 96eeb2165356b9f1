//! The operators, and the order in which they combine.

use crate::*;
use omp_host::{All, Any, BitAnd, BitOr, BitXor, Max, Min, Product, Sum};
use std::fmt::Debug;
use std::thread;
use std::time::Duration;

/// Bits that look random.
fn noise(i: u64) -> u64 {
    (i + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// Terms of both signs and many sizes, so that their sum depends on its order.
fn rough(i: u64) -> f32 {
    noise(i) as i32 as f32 / (1 + noise(i) % 1000).pow(3) as f32
}

#[track_caller]
fn assert_folds<T: Copy + Send + PartialEq + Debug, O: Operator<T>>(
    start: T,
    combine: impl Fn(T, T) -> T,
    term: impl Fn(u64) -> T + Sync,
) {
    for count in [0, 1, 7, 100, 1500] {
        let expected = (0..count).map(&term).fold(start, &combine);
        each_launch([count], |launch| {
            let total = reduce::<1, T, O>(launch, |[i]| term(i));
            assert_eq!(combine(start, total), expected, "{launch:?}");
        });
    }
}

#[test]
fn integer_operators_agree_with_the_serial_loop() {
    assert_folds::<_, Sum<false>>(3, u64::wrapping_add, noise);
    assert_folds::<_, Sum<true>>(-3, i128::strict_add, |i| (noise(i) as i64).into());
    assert_folds::<_, Product<false>>(3, i16::wrapping_mul, |i| noise(i) as i16 | 1);
    assert_folds::<_, Product<true>>(3, i64::strict_mul, |i| if i % 99 == 0 { -3 } else { 1 });
    assert_folds::<_, Min>(i32::MAX, i32::min, |i| noise(i) as i32);
    assert_folds::<_, Max>(i8::MIN, i8::max, |i| -1 - (noise(i) % 128) as i8);
    assert_folds::<_, BitAnd>(!0_u64, |a, b| a & b, |i| !(1 << (i / 30)));
    assert_folds::<_, BitOr>(0_usize, |a, b| a | b, |i| 1 << (i / 50));
    assert_folds::<_, BitXor>(5, |a, b| a ^ b, |i| noise(i) as u32);
}

#[test]
fn bool_operators_agree_with_the_serial_loop() {
    assert_folds::<_, All>(true, |a, b| a && b, |i| i != 1499);
    assert_folds::<_, Any>(false, |a, b| a || b, |i| i == 99);
    assert_folds::<_, BitAnd>(true, |a, b| a & b, |i| i != 6);
    assert_folds::<_, BitOr>(false, |a, b| a | b, |i| i == 750);
    assert_folds::<_, BitXor>(false, |a, b| a ^ b, |i| i % 3 == 0);
}

/// The sums and products are exact in any order.
#[test]
fn float_operators_agree_with_the_serial_loop() {
    assert_folds::<_, Sum<false>>(0.5, |a, b| a + b, |i| f64::from(noise(i) as i32));
    assert_folds::<_, Product<false>>(3.0, |a, b| a * b, |i| [2.0_f32, -0.5, 1.0][i as usize % 3]);
    let with_gaps = |i| if i % 5 == 0 { f32::NAN } else { rough(i) };
    assert_folds::<_, Min>(f32::INFINITY, f32::min, with_gaps);
    assert_folds::<_, Max>(f32::NEG_INFINITY, f32::max, with_gaps);
}

#[test]
fn identities_keep_negative_zero_and_nan() {
    each_launch([200], |launch| {
        assert!(reduce::<1, f64, Sum<false>>(launch, |_| -0.0).is_sign_negative());
        assert!(reduce::<1, f64, Min>(launch, |_| f64::NAN).is_nan());
        assert!(reduce::<1, f32, Max>(launch, |_| f32::NAN).is_nan());
    });
}

/// Once the loop is shared, only the total overflows.
#[test]
fn checked_overflow_panics_wherever_it_happens() {
    each_launch([256], |launch| {
        let sum = panics::payload(|| reduce::<1, u8, Sum<true>>(launch, |_| 1));
        assert_eq!(sum.downcast_ref(), Some(&"attempt to add with overflow"));
        let twos = |[i]: [u64; 1]| 1 + u8::from(i % 32 == 0);
        let product = panics::payload(|| reduce::<1, u8, Product<true>>(launch, twos));
        assert_eq!(product.downcast_ref(), Some(&"attempt to multiply with overflow"));
    });
}

/// Composes the functions `x * a + b`, which doesn't commute.
struct Compose;

impl Operator<(u32, u32)> for Compose {
    const IDENTITY: (u32, u32) = (1, 0);

    fn combine((a, b): (u32, u32), (c, d): (u32, u32)) -> (u32, u32) {
        (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
    }
}

fn function(i: u64) -> (u32, u32) {
    (noise(i) as u32 | 1, (noise(i) >> 32) as u32)
}

#[test]
fn a_users_operator_keeps_its_operands_in_order() {
    assert_folds::<_, Compose>((3, 4), Compose::combine, function);
}

#[test]
fn accumulators_of_all_kinds_share_a_loop() {
    type Operators = (Sum<true>, (Max, (Compose, ())));
    let composed = (0..1000).map(function).fold((1, 0), Compose::combine);
    let greatest = (0..1000).map(rough).fold(f32::NAN, f32::max);
    each_launch([10, 100], |launch| {
        let totals = run::<2, (u64, (f32, _)), Operators, _>(launch, |[i, j], totals, _| {
            let ((sum, (max, (all, ()))), i) = (totals, 100 * i + j);
            (*sum, *max, *all) = (*sum + i, max.max(rough(i)), Compose::combine(*all, function(i)));
        });
        assert_eq!(totals, (499_500, (greatest, (composed, ()))));
    });
}

fn assert_same_bits<const N: usize>(counts: [u64; N]) {
    let sum = |launch: ParallelFor<'_, N>, pause: Duration| {
        let term = |at| {
            if at == [0; N] {
                thread::sleep(pause);
            }
            rough(position(counts, at))
        };
        reduce::<N, f32, Sum<false>>(launch, term).to_bits()
    };
    let mut first = None;
    each_launch(counts, |launch| {
        // A pause in a loop that was cheap makes it change from running inline to being shared.
        for pause in [0, 0, 50].map(Duration::from_micros) {
            let bits = sum(launch, pause);
            assert_eq!(bits, *first.get_or_insert(bits), "{launch:?}");
        }
    });
    let terms = || (0..counts.iter().product()).map(|i| f64::from(rough(i)));
    let error = f64::from(f32::from_bits(first.unwrap())) - terms().sum::<f64>();
    assert!(error.abs() <= 1e-6 * terms().map(f64::abs).sum::<f64>(), "{counts:?}: {error}");
}

#[test]
fn a_float_sum_has_the_same_bits_whatever_the_threads_and_history() {
    for count in [2, 9, 33, 100, 257, 1000, 4097, 20_011] {
        assert_same_bits([count]);
    }
    for counts in [[3, 5], [200, 3], [37, 301]] {
        assert_same_bits(counts);
    }
    assert_same_bits([5, 7, 70]);
}
