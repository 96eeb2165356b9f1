//! The functions of `fast_math`. Unlike the C library's, they are inlined and have no branch, so a
//! loop that calls them is vectorized. Each is within 4 ULP, and has std's special cases.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};

/// `ln(2)`, as a part that small integers multiply exactly, and the rest.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - LN_2_HIGH as f64) as f32;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// An `f32` whose `exp` and `ln` families are the approximations, so that a call keeps its name.
#[derive(Clone, Copy, Debug)]
pub struct Approximate(pub f32);

#[expect(missing_docs, reason = "they are std's")]
impl Approximate {
    #[inline(always)]
    pub fn exp(self) -> f32 {
        let x = self.0.clamp(-105.0, 90.0);
        let (whole, k) = nearest_integer(x * LOG2_E);
        scaled_exp(whole.mul_add(-LN_2_LOW, whole.mul_add(-LN_2_HIGH, x)), k)
    }

    #[inline(always)]
    pub fn exp2(self) -> f32 {
        let x = self.0.clamp(-152.0, 129.0);
        let (whole, k) = nearest_integer(x);
        scaled_exp((x - whole) * LN_2, k)
    }

    #[inline(always)]
    pub fn ln(self) -> f32 {
        logarithm(self.0, LN_2, 1.0)
    }

    #[inline(always)]
    pub fn log2(self) -> f32 {
        logarithm(self.0, 1.0, LOG2_E)
    }

    #[inline(always)]
    pub fn log10(self) -> f32 {
        logarithm(self.0, LOG10_2, LOG10_E)
    }
}

/// Rounds `x`, as a float and as an integer. Adding a constant whose ULP is 1 drops the fraction.
#[inline(always)]
fn nearest_integer(x: f32) -> (f32, i32) {
    const SHIFTER: f32 = 1.5 / f32::EPSILON;
    let shifted = x + SHIFTER;
    (shifted - SHIFTER, shifted.to_bits().wrapping_sub(SHIFTER.to_bits()) as i32)
}

/// Horner's rule, with the highest power's coefficient first.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let (mut sum, mut next) = (coefficients[0], 1);
    while next < N {
        (sum, next) = (sum.mul_add(x, coefficients[next]), next + 1);
    }
    sum
}

/// `e^r 2^k` for `|r| <= ln(2) / 2`. `2^k` is applied in two factors, since it may not fit an
/// `f32`.
#[inline(always)]
fn scaled_exp(r: f32, k: i32) -> f32 {
    let power = |k: i32| f32::from_bits((k.wrapping_add(127) as u32) << FRACTION_BITS);
    let series = polynomial(r, [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0]);
    series * power(k >> 1) * power(k - (k >> 1))
}

/// The logarithm of `x` in any base, given the logarithms of 2 and e in that base.
#[inline(always)]
fn logarithm(x: f32, of_2: f32, of_e: f32) -> f32 {
    let (normal, shift) = if x < f32::MIN_POSITIVE { (x / f32::EPSILON, 23) } else { (x, 0) };
    // Split the argument as `m 2^k`, with `m` from √½ to √2.
    let k = normal.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> FRACTION_BITS;
    let f = f32::from_bits(normal.to_bits().wrapping_sub((k as u32) << FRACTION_BITS)) - 1.0;
    // `ln(1 + f)` is `2 atanh(s)`, and `2 s` is `f - s f`.
    let s = f / (2.0 + f);
    let z = s * s;
    let tail = z * polynomial(z, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]);
    let ordinary = ((k - shift) as f32).mul_add(of_2, s.mul_add(tail - f, f) * of_e);
    let not_positive = if x == 0.0 { f32::NEG_INFINITY } else { f32::NAN };
    let positive = if x < f32::INFINITY { ordinary } else { x };
    if x > 0.0 { positive } else { not_positive }
}

#[test]
fn each_function_is_within_4_ulp_and_has_the_special_cases() {
    type Pair = (fn(Approximate) -> f32, fn(f64) -> f64);
    let functions: [Pair; 5] = [
        (Approximate::exp, f64::exp),
        (Approximate::exp2, f64::exp2),
        (Approximate::ln, f64::ln),
        (Approximate::log2, f64::log2),
        (Approximate::log10, f64::log10),
    ];
    let special = [0.0, 1.0, f32::INFINITY, f32::NAN, f32::MAX, f32::MIN_POSITIVE, 1e-45];
    let spread = (0..=u32::MAX).step_by(20_011).map(f32::from_bits);
    for x in spread.chain(special).chain(special.map(|x| -x)) {
        for (number, (approximate, exact)) in functions.into_iter().enumerate() {
            let (actual, expected) = (approximate(Approximate(x)), exact(x.into()) as f32);
            let allowed = if expected.is_normal() || expected.is_subnormal() { 4 } else { 0 };
            let is_close = actual.to_bits().abs_diff(expected.to_bits()) <= allowed;
            let both_nan = actual.is_nan() && expected.is_nan();
            assert!(is_close || both_nan, "{number}: {x:e} gives {actual:e}, not {expected:e}");
        }
    }
}
