//! Functions that are passed by name, in place of closures.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[declare_target]
fn cubed(x: f64) -> f64 {
    x * x * x
}

#[declare_target]
fn doubled<T: omp::Num>(x: T) -> T {
    x + x
}

#[declare_target]
fn applied_twice(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    f(f(x))
}

#[declare_target]
fn joined<T: Copy, R>(a: T, join: &impl Fn(T, T) -> R, b: T) -> R {
    join(a, b)
}

#[derive(Clone, Copy, DeviceCopy)]
struct Mark(f64);

#[declare_target]
impl Mark {
    fn gap(&self, other: &Self) -> f64 {
        self.0 - other.0
    }
}

#[case]
fn names_inside_a_kernel() -> Vec<[f64; 7]> {
    let mut out = vec![[0.0; 7]; 5];
    #[parallel_for]
    for i in 0..out.len() {
        let (x, root) = (i as f64, f64::sqrt);
        out[i] = [
            applied_twice(cubed, x),
            applied_twice(doubled, x),
            applied_twice(f64::sqrt, x),
            joined(x, &f64::max, 2.0),
            joined(&Mark(x), &Mark::gap, &Mark(0.5)),
            joined(i, &usize::abs_diff, 3) as f64,
            root(x),
        ];
    }
    out
}

#[target]
fn tabulate(out: &mut [f64], f: impl Fn(f64) -> f64) {
    #[parallel_for]
    for i in 0..out.len() {
        out[i] = f(i as f64);
    }
}

#[scenario]
#[allow(clippy::needless_borrows_for_generic_args, reason = "a reference has a type of its own")]
fn names_for_a_target_function() {
    let mut out = [[0.0; 5]; 3];
    tabulate(&mut out[0], cubed);
    tabulate(&mut out[1], &cubed);
    tabulate(&mut out[2], f64::sqrt);
    assert_eq!([out[0][3], out[1][2], out[2][4]], [27.0, 8.0, 2.0]);
}
