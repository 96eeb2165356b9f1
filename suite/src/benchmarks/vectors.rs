//! The simplest loops, which show the cost of a launch and the speed of memory.

use super::measure;
use omp::prelude::*;

#[target]
pub fn empty_launch() {
    measure("empty launch", 0, || {
        #[parallel_for]
        for _ in 0..1 {}
    });
}

#[target]
pub fn vec_mult() {
    let multiply = |p: &mut [f32], v1: &[f32], v2: &[f32]| {
        #[parallel_for]
        for i in 0..p.len() {
            p[i] = v1[i] * v2[i];
        }
    };
    at_each_size("vec_mult", 3, multiply, |p, v1, v2| (0..p.len()).all(|i| p[i] == v1[i] * v2[i]));
}

#[target]
pub fn veccopy() {
    let copy = |to: &mut [f32], from: &[f32], _: &[f32]| {
        #[parallel_for]
        for i in 0..to.len() {
            to[i] = from[i];
        }
    };
    at_each_size("veccopy", 2, copy, |to, from, _| to == from);
}

#[target]
pub fn dot() {
    let result = std::cell::Cell::new(f32::NAN);
    let dot = |_: &mut [f32], a: &[f32], b: &[f32]| {
        let mut sum = 0.0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..a.len() {
            sum += a[i] * b[i];
        }
        result.set(sum);
    };
    at_each_size("dot", 2, dot, |_, a, b| {
        let precise: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum();
        (f64::from(result.get()) / precise - 1.0).abs() < 1e-3
    });
}

/// Times a loop over an output and two inputs, of which it touches `arrays`.
fn at_each_size(
    name: &str,
    arrays: usize,
    work: impl Fn(&mut [f32], &[f32], &[f32]),
    is_right: impl Fn(&[f32], &[f32], &[f32]) -> bool,
) {
    let device = omp::default_device();
    let largest = if cfg!(debug_assertions) { ("256 Ki", 256 << 10) } else { ("32 Mi", 32 << 20) };
    for (size, n) in [("1 Ki", 1 << 10), ("64 Ki", 64 << 10), largest] {
        let [a, b] = [7, 11].map(|period| (0..n).map(|i| (i % period) as f32).collect::<Vec<_>>());
        let bytes = arrays * n * size_of::<f32>();
        if !device.is_host() {
            let mut output = vec![f32::NAN; n];
            measure(&format!("{name}, {size}, with transfers"), bytes, || {
                work(&mut output, &a, &b)
            });
            assert!(is_right(&output, &a, &b), "wrong result of {size} elements, with transfers");
        }
        let (a, b, mut output) = (Mapped::to(a), Mapped::to(b), Mapped::create(vec![f32::NAN; n]));
        measure(&format!("{name}, {size}, data present"), bytes, || {
            work(&mut output, &a, &b);
            taskwait();
        });
        assert!(is_right(output.host(), &a, &b), "wrong result of {size} elements, data present");
    }
}
