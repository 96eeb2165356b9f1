//! The feature `num-complex`.

use num_complex::{Complex, Complex32, Complex64};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Every pair of these parts.
fn samples(parts: &[f64]) -> Vec<Complex64> {
    parts.iter().flat_map(|&re| parts.iter().map(move |&im| Complex::new(re, im))).collect()
}

const ORDINARY: [f64; 8] = [0.0, -0.0, 0.1, -0.7, 1.0, -1.3, 2.9, 7.0];

#[case]
#[expect(clippy::op_ref, reason = "references have operators of their own")]
fn operators_round_as_on_the_host() -> Vec<[Complex64; 16]> {
    let (inputs, w) = (samples(&ORDINARY), Complex::new(0.3, -1.7));
    let mut results = vec![[w; 16]; inputs.len()];
    #[parallel_for]
    for (result, z) in results.iter_mut().zip(&inputs) {
        let (mut a, mut b) = (*z, Complex::from(z.im));
        a += w;
        a *= z;
        a -= 0.1;
        a /= w;
        b *= 0.3;
        b -= w;
        b /= 0.7;
        b += 1.1;
        *result = [
            z + w,
            *z - w,
            w * z,
            z / &w,
            z + 0.3,
            z - 0.3,
            z * 0.3,
            z / 0.3,
            0.3 + z,
            0.3 - z,
            0.3 * z,
            0.3 / z,
            -z,
            a,
            b,
            Complex::i(),
        ];
    }
    results
}

#[case]
fn exact_methods() -> Vec<([Complex32; 6], f32, bool)> {
    let inputs = samples(&ORDINARY);
    let mut results = vec![Default::default(); inputs.len()];
    #[parallel_for]
    for i in 0..inputs.len() {
        let z = Complex32::new(inputs[i].re as f32, inputs[i].im as f32);
        let (power, signed) = (z.powu(i as u32 % 12), z.powi(3 - i as i32 % 8));
        let values = [z.conj(), z.inv(), z.scale(0.3), z.unscale(0.3), power, signed];
        results[i] = (values, z.norm_sqr(), z == z.conj() && z.is_finite() && !z.inv().is_nan());
    }
    results
}

#[declare_target]
fn escape<T: omp::Float>(c: Complex<T>) -> u32 {
    let (mut z, mut steps) = (c, 0);
    while steps < 50 && z.norm_sqr() < T::from(4).unwrap() {
        z = z * z + c;
        steps += 1;
    }
    steps
}

#[case]
fn a_generic_mandelbrot() -> Vec<u32> {
    let mut steps = vec![0; 400];
    #[parallel_for]
    for (i, count) in steps.iter_mut().enumerate() {
        *count = escape(Complex::new((i % 20) as f32 / 8.0 - 2.0, (i / 20) as f32 / 16.0));
    }
    steps
}

#[declare_target]
fn elementary(z: Complex64) -> [Complex64; 9] {
    let (radius, angle) = z.to_polar();
    let polar =
        [Complex::from_polar(radius, angle), Complex::cis(z.re), Complex::new(z.norm(), z.arg())];
    [z.exp(), z.ln(), z.sqrt(), z.powf(1.5), z.sin(), z.cos(), polar[0], polar[1], polar[2]]
}

#[scenario]
fn elementary_functions_are_close_and_share_special_values() {
    let inputs = samples(&[&ORDINARY[..], &[f64::INFINITY, f64::NEG_INFINITY, f64::NAN]].concat());
    let mut results = vec![[Complex::ZERO; 9]; inputs.len()];
    #[parallel_for]
    for i in 0..inputs.len() {
        results[i] = elementary(inputs[i]);
    }
    for (z, results) in inputs.into_iter().zip(results) {
        for (function, (got, wanted)) in results.into_iter().zip(elementary(z)).enumerate() {
            let scale = if wanted.is_finite() { wanted.norm() } else { 1.0 };
            let close = |a: f64, b: f64| {
                a == b || a.is_nan() && b.is_nan() || (a - b).abs() < 1e-14 * scale
            };
            assert!(
                close(got.re, wanted.re) && close(got.im, wanted.im),
                "{function} of {z}: {got}, not {wanted}"
            );
        }
    }
}

/// All parts are small integers, so the order doesn't matter.
#[case]
fn sums_and_products() -> (Complex64, Complex32, Complex64, Vec<[Complex64; 3]>) {
    let inputs: Vec<_> =
        (0..300).map(|i| Complex::new(f64::from(i % 5), f64::from(i % 3 - 4))).collect();
    let (mut sum, mut running) = (Complex::new(1.0, 2.0), Complex::new(3.0, 1.0));
    let (mut product, mut parts) = (Complex32::new(2.0, 1.0), vec![[sum; 3]; inputs.len()]);
    #[parallel_for(reduction(+: sum), reduction(*: product), scan(+: running))]
    for (i, &z) in inputs.iter().enumerate() {
        running += z;
        sum -= z * z;
        product *= Complex::new(if i % 64 == 0 { 2.0 } else { 0.0 }, 1.0);
        parts[i] =
            [running, inputs[..i].iter().sum(), inputs[i..].iter().copied().take(3).product()];
    }
    (sum, product, running, parts)
}

/// All parts are small integers, so the order doesn't matter.
#[case]
fn a_histogram_of_complex_numbers() -> (Vec<Complex64>, [[Complex32; 2]; 3]) {
    let (mut bins, mut cells) = (vec![Complex::new(1.0, 0.0); 8], [[Complex32::ZERO; 2]; 3]);
    #[parallel_for(reduction(+: bins, cells))]
    for i in 0..3000_usize {
        bins[i % 7] += Complex::new(i as f64, 1.0);
        bins[i % 3] -= 2.0;
        cells[i % 3][i % 5 / 3] += Complex::new(1.0, 2.0);
    }
    (bins, cells)
}
