//! The operators and methods of floats.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;

/// No result of these is subnormal, which a device may flush.
macro_rules! edges {
    ($ty:ident) => {{
        let ordinary = [0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 0.499_999_97, 7.3, 8_388_609.0, 1e17];
        let sizes = [&ordinary[..], &[0.0, $ty::INFINITY]].concat();
        let all: Vec<$ty> = sizes.iter().flat_map(|&it| [it, -it]).chain([$ty::NAN]).collect();
        pairs(&all, &all)
    }};
}

macro_rules! exact {
    ($($ty:ident),*) => {
        #[scenario]
        fn exact_operations() {$(
            each_agrees!(edges!($ty), |(a, b): ($ty, $ty)| -> $ty {
                [
                    a + b, a - b, a * b, a / b, a % b, -a, a * b + 0.1, a.mul_add(b, 0.1), a.sqrt(),
                    a.recip(), a.abs(), a.signum(), a.copysign(b), a.floor(), a.ceil(), a.round(),
                    a.round_ties_even(), a.trunc(), a.fract(), a.min(b) + 0.0, a.max(b) + 0.0,
                    $ty::max(a, 2.0), a.clamp(b, 3.0), a.div_euclid(b), a.rem_euclid(b),
                    a.midpoint(b), a.to_degrees(), a.to_radians(), a.powi(2),
                    $ty::from_le_bytes(a.to_le_bytes()),
                ]
            });
        )*}

        #[scenario]
        fn comparisons_and_bits() {$(
            let tiny = [$ty::from_bits(1), -$ty::MIN_POSITIVE, $ty::MAX].map(|it| (it, 1.0));
            each_agrees!(edges!($ty).into_iter().chain(tiny), |(a, b): ($ty, $ty)| -> u64 {
                [
                    (a < b).into(), (a <= b).into(), (a > b).into(), (a >= b).into(),
                    (a == b).into(), (a != b).into(), a.is_nan().into(), a.is_infinite().into(),
                    a.is_finite().into(), a.is_normal().into(), a.is_subnormal().into(),
                    a.is_sign_positive().into(), a.is_sign_negative().into(), a.classify() as u64,
                    a.total_cmp(&b) as u64, a.partial_cmp(&b).map_or(9, |it| it as u64),
                    a.total_cmp(&b).is_lt().into(), a.total_cmp(&b).is_ge().into(),
                    (a.total_cmp(&b) == std::cmp::Ordering::Equal).into(),
                    a.next_up().to_bits().into(), a.next_down().to_bits().into(),
                    $ty::from_bits(a.to_bits() >> 1).to_bits().into(),
                ]
            });
        )*}
    };
}

exact!(f32, f64);

const FUNCTIONS: usize = 27;

#[declare_target]
fn elementary<T: omp::Float>(x: T, y: T) -> [T; FUNCTIONS] {
    let (sine, cosine) = x.sin_cos();
    let big = x + T::one();
    [
        x.exp(),
        x.exp2(),
        x.exp_m1(),
        x.ln(),
        x.ln_1p(),
        x.log2(),
        x.log10(),
        x.log(y),
        x.powf(y),
        x.powi(-3),
        x.cbrt(),
        x.hypot(y),
        x.sin(),
        x.cos(),
        x.tan(),
        sine,
        cosine,
        x.asin(),
        x.acos(),
        x.atan(),
        x.atan2(y),
        x.sinh(),
        x.cosh(),
        x.tanh(),
        x.asinh(),
        big.acosh(),
        x.atanh(),
    ]
}

#[target]
fn tabulate<T: omp::Float>(inputs: &[(T, T)], outputs: &mut [[T; FUNCTIONS]]) {
    #[parallel_for]
    for i in 0..inputs.len() {
        outputs[i] = elementary(inputs[i].0, inputs[i].1);
    }
}

/// Both sides may be 2 ULP off, and std's inverse hyperbolic functions a little more.
fn check_elementary<T: omp::Float + std::fmt::Debug>(inputs: &[(T, T)]) {
    let mut outputs = vec![[T::zero(); FUNCTIONS]; inputs.len()];
    tabulate(inputs, &mut outputs);
    for (&(x, y), found) in inputs.iter().zip(&outputs) {
        for (number, (&found, expected)) in found.iter().zip(elementary(x, y)).enumerate() {
            let tolerance = expected.abs() * T::epsilon() * T::from(6).unwrap();
            let close = found == expected || (found - expected).abs() <= tolerance;
            assert!(
                close || found.is_nan() && expected.is_nan(),
                "function {number} of {x:?} and {y:?} is {found:?}, not {expected:?}"
            );
        }
    }
}

#[scenario]
fn elementary_functions() {
    let firsts = [0.0, 0.3, -0.7, 1.0, 2.5, -40.0, 1e10, f64::INFINITY, f64::NAN];
    let inputs = pairs(&firsts, &[0.5, 3.0, -2.0]);
    check_elementary(&inputs);
    check_elementary(&inputs.iter().map(|&(x, y)| (x as f32, y as f32)).collect::<Vec<_>>());
}

#[scenario]
fn contraction_and_fast_math() {
    #[target]
    fn relaxed(inputs: &[f32], fused: &mut [f32], fast: &mut [f32]) {
        #[parallel_for(contract)]
        for i in 0..inputs.len() {
            let x = inputs[i];
            fused[i] = (x * x + 1.0) * (9.0 - x * 2.0) * (x * 3.0 - 0.5);
        }
        #[parallel_for(fast_math)]
        for i in 0..inputs.len() {
            let x = inputs[i];
            fast[i] = x.exp() + x.ln() * x.sin() + x.sqrt() / x.cos() + x.log10() + x.tan();
        }
    }
    let inputs = [0.4, 1.1, 2.9];
    let (mut fused, mut fast) = ([0.0; 3], [0.0; 3]);
    relaxed(&inputs, &mut fused, &mut fast);
    for (i, x) in inputs.into_iter().enumerate() {
        let product = (x * x + 1.0) * (9.0 - x * 2.0) * (x * 3.0 - 0.5);
        assert!((fused[i] / product - 1.0).abs() < 1e-6, "{fused:?}");
        let sum = x.exp() + x.ln() * x.sin() + x.sqrt() / x.cos() + x.log10() + x.tan();
        assert!((fast[i] - sum).abs() < 1e-2, "{fast:?}");
    }
}

#[scenario]
fn generic_numbers() {
    #[declare_target]
    fn mixed<T: omp::Float, N: omp::Int>(x: T, n: N) -> (T, N) {
        let scale = T::from(n).unwrap_or(T::one());
        let whole = N::from(x).unwrap_or(N::max_value());
        let flag = if n.is_zero() || x.is_one() { N::one() } else { N::zero() };
        (x * scale + T::epsilon(), whole.saturating_add(flag).min(n.rotate_left(3)))
    }
    each_agrees!(pairs(&[1.0, -128.9, 127.9, 128.0, f64::NAN], &[0, -3, 15]), |(x, n): (
        f64,
        i8
    )|
     -> (f64, i8) {
        [mixed(x, n), {
            let (y, m) = mixed(x as f32, n as u64);
            (y as f64, m as i8)
        }]
    });
}
