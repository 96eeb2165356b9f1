//! The feature `half`.

use half_floats::{bf16, f16};
use omp::prelude::*;
use omp_suite_macros::case;
use std::cmp::Ordering;

/// Tells bit patterns apart, but not one NaN from another.
fn distinct(bits: u16, is_nan: bool) -> Option<u16> {
    (!is_nan).then_some(bits)
}

/// `$least` has the bits of the least magnitude that is not a subnormal `f32`, which a device may
/// flush to zero.
macro_rules! cases {
    ($($module:ident: $H:ident $least:literal;)*) => {$(mod $module {
        use super::*;

        fn all() -> Vec<$H> {
            let kept = |bits: &u16| bits & 0x7fff == 0 || bits & 0x7fff >= $least;
            (0..=u16::MAX).filter(kept).map($H::from_bits).collect()
        }

        #[case]
        fn every_value_widens() -> Vec<(f32, f64, u8)> {
            let inputs = all();
            let mut results = vec![(0.0, 0.0, 0); inputs.len()];
            #[parallel_for]
            for (result, x) in results.iter_mut().zip(&inputs) {
                let tests = [x.is_nan(), x.is_finite(), x.is_infinite(), x.is_normal()];
                let sign = x.is_sign_negative() as u8;
                let flags = tests.iter().fold(sign, |bits, &it| 2 * bits + it as u8);
                *result = (x.to_f32(), f64::from(*x), flags);
            }
            results
        }

        #[case]
        fn numbers_round_at_and_beside_each_tie() -> Vec<Option<u16>> {
            let next = |x: &$H| $H::from_bits(x.to_bits().wrapping_add(1)).to_f64();
            let mut ties: Vec<_> = all().iter().map(|x| x.to_f64().midpoint(next(x))).collect();
            ties.retain(|it| it.abs() > 1e-37);
            ties.extend([0.0, -0.0, 1e-30, 65520.0, 1e30, 1e300, -1e-300, f64::NAN]);
            let mut results = vec![[$H::ZERO; 6]; ties.len()];
            #[parallel_for]
            for (result, &tie) in results.iter_mut().zip(&ties) {
                let (single, step) = (tie as f32, 1.0 + 1e-7);
                let [below, above] = [0.9999999, 1.0000001].map(|it| $H::from_f32(single * it));
                let [near, nearer] = [step, 1.0 + 1e-12].map(|it| $H::from_f64(tie * it));
                let constant = $H::from_f64_const(tie * step);
                *result = [below, $H::from_f32(single), above, near, nearer, constant];
            }
            results.as_flattened().iter().map(|it| distinct(it.to_bits(), it.is_nan())).collect()
        }

        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, DeviceCopy)]
        struct Weighted(u8, $H);

        #[case]
        fn operators_and_comparisons() -> Vec<([$H; 15], [bool; 5], Option<Ordering>, Ordering)> {
            let numbers =
                [0.0, -0.0, 0.1, -0.7, 1.0, 3.3, -250.0, 6e-6, 6e4, f32::INFINITY, f32::NAN];
            let (inputs, scale) = (numbers.map($H::from_f32), $H::PI);
            let mut results = vec![([$H::ZERO; 15], [false; 5], None, Ordering::Equal); 121];
            #[parallel_for]
            for i in 0..results.len() {
                let (a, b) = (inputs[i / 11], inputs[i % 11]);
                let mut assigned = a;
                assigned *= scale;
                assigned -= b;
                let values = [
                    a + b, a - b, a * b, a / b, a % b, -a, assigned, a.min(b), a.max(b),
                    a.clamp($H::NEG_ONE, scale), a.signum(), a.copysign(b), $H::from(i as u8),
                    [a, b, scale].iter().sum(),
                    $H::from_le_bytes($H::from_bits(a.to_bits() & 0x3fff).to_le_bytes()),
                ];
                let (first, second) = (Weighted(1, a), Weighted(1, b));
                let tests = [a == b, a < b, a >= b, first != second, first < second];
                results[i] = (values, tests, a.partial_cmp(&b), a.total_cmp(&b));
            }
            results
        }
    })*};
}

cases! {
    ieee: f16 1;
    brain: bf16 0x80;
}
