//! The functions of `fast_math` keep their error bound and have std's special cases.

use omp_math::fast;
use std::f32::consts::FRAC_PI_2;

type Function = (&'static str, fn(f32) -> f32, fn(f64) -> f64);

/// Checks floats from all over the format, except finite ones beyond `limit`.
fn check((name, approximate, exact): Function, limit: f32) {
    let special = [0.0, 1.0, f32::INFINITY, f32::NAN, f32::MAX, f32::MIN_POSITIVE, 1e-45];
    let spread = (0..=u32::MAX).step_by(20_011).map(f32::from_bits);
    let near_zeros = (1..60_000).map(|n| (f64::from(n) * std::f64::consts::FRAC_PI_2) as f32);
    let all = spread.chain(near_zeros).chain(special).chain(special.map(|x| -x));
    for x in all.filter(|x| !x.is_finite() || x.abs() <= limit) {
        let (actual, expected) = (approximate(x), exact(x.into()) as f32);
        // `expected` is rounded too, so 3 steps from it are within 4 ULP.
        let allowed = if expected.is_normal() || expected.is_subnormal() { 3 } else { 0 };
        let is_close = actual.to_bits().abs_diff(expected.to_bits()) <= allowed;
        let both_nan = actual.is_nan() && expected.is_nan();
        assert!(is_close || both_nan, "{name}({x:e}) gives {actual:e}, not {expected:e}");
    }
}

#[test]
fn exponentials_and_logarithms_are_within_4_ulp() {
    let functions: [Function; 5] = [
        ("exp", fast::exp, f64::exp),
        ("exp2", fast::exp2, f64::exp2),
        ("ln", fast::ln, f64::ln),
        ("log2", fast::log2, f64::log2),
        ("log10", fast::log10, f64::log10),
    ];
    functions.into_iter().for_each(|function| check(function, f32::MAX));
}

#[test]
fn trigonometric_functions_are_within_4_ulp_up_to_the_limit() {
    let functions: [Function; 5] = [
        ("sin", fast::sin, f64::sin),
        ("cos", fast::cos, f64::cos),
        ("tan", fast::tan, f64::tan),
        ("sin_cos.0", |x| fast::sin_cos(x).0, f64::sin),
        ("sin_cos.1", |x| fast::sin_cos(x).1, f64::cos),
    ];
    functions.into_iter().for_each(|function| check(function, fast::ANGLE_LIMIT));
}

#[test]
fn powers_of_two_are_exact() {
    for n in -149..128 {
        let power = 2f64.powi(n) as f32;
        assert_eq!((fast::exp2(n as f32), fast::log2(power)), (power, n as f32));
    }
}

#[test]
fn the_sine_reaches_one_and_never_exceeds_it() {
    assert_eq!((fast::sin(FRAC_PI_2), fast::cos(0.0)), (1.0, 1.0));
    for x in (1.56f32.to_bits()..1.58f32.to_bits()).map(f32::from_bits) {
        assert!(fast::sin(x) <= 1.0 && fast::cos(x - FRAC_PI_2) <= 1.0, "at {x}");
    }
}
