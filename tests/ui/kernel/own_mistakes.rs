//! Mistakes that are errors without the directives too. The copies of the body repeat none of these.

use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Point {
    x: f32,
}

#[target]
fn misspelt(out: &mut [f32], points: &[Point]) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = points[i].y;
    }
}

#[target]
fn mistyped(out: &mut [f32], values: &[f32]) {
    #[parallel_for]
    for i in 0..out.len() {
        if values[i] {
            out[i] = 1.0;
        }
        if values[i] > 0 {
            out[i] = 2.0;
        }
    }
}

#[declare_target]
fn narrow(x: f32) -> f32 {
    x as f64
}

fn main() {}
