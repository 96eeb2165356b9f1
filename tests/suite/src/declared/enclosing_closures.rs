//! Closures that a loop takes from the function around it.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[declare_target]
fn twice(f: impl Fn(f32) -> f32, x: f32) -> f32 {
    f(f(x))
}

#[declare_target]
fn magnitude(x: f32) -> f32 {
    x.abs()
}

fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|i| i as f32).collect()
}

#[case]
fn closures_call_each_other_and_go_to_helpers() -> Vec<[f32; 5]> {
    let (cells, width, scale) = (ramp(12), 3, 2.0);
    let index = |y, x| y * width + x;
    let scaled = |value| value * scale;
    let at = |y, x| scaled(cells[index(y, x)]);
    let row = |y: usize| &cells[y * width..][..width];
    let square = |value: &f32| value * value;
    let evens = |count: usize| (0..count).map(|k| k * 2);
    let alias = &scaled;
    let mut results = vec![[0.0; 5]; 4];
    #[parallel_for]
    for y in 0..4 {
        results[y] = [
            at(y, 1),
            row(y).iter().map(square).sum(),
            twice(scaled, y as f32),
            row(y).iter().copied().map(alias).sum(),
            evens(y).sum::<usize>() as f32,
        ];
    }
    results
}

#[case]
fn a_closure_keeps_the_variables_that_it_captured() -> (Vec<f32>, f32) {
    let (weights, offset, mut factor) = (ramp(3), 1.0, 1.5);
    let weighted = move |i: usize| weights[i % 3] * factor;
    let shifted = |x| magnitude(x) + offset;
    factor = 7.0;
    let offset = 100.0;
    let mut results = vec![0.0; 9];
    #[parallel_for]
    for i in 0..9 {
        results[i] = shifted(weighted(i)) + factor + offset;
    }
    let magnitude = shifted(-2.0);
    (results, magnitude)
}

#[case]
fn a_use_outside_the_loop_decides_a_closure_s_types() -> (f32, Vec<f64>) {
    let third = || 1.0 / 3.0;
    let single: f32 = third();
    let mut results = vec![0.0; 2];
    #[parallel_for]
    for i in 0..2 {
        results[i] = third() as f64;
    }
    (single, results)
}

#[case]
fn a_closure_s_own_names_hide_its_captures() -> Vec<Option<f32>> {
    let (values, x) = (ramp(4), 0.5);
    let pick = |i: usize| {
        let value = values.get(i)?;
        if i == 0 {
            return Some(x);
        }
        match value * x {
            x if x > 1.0 => Some(x + 10.0),
            _ => Some(-x),
        }
    };
    let mut results = vec![None; 6];
    #[parallel_for]
    for i in 0..6 {
        results[i] = pick(i);
    }
    results
}

#[case]
fn a_closure_borrows_only_the_fields_that_it_names() -> (Vec<f32>, String) {
    struct Grid {
        old: Vec<f32>,
        new: Vec<f32>,
        name: String,
    }
    let mut grid = Grid { old: ramp(5), new: vec![0.0; 5], name: "ring".into() };
    let around = |i: usize| grid.old[i % grid.old.len()];
    #[parallel_for]
    for i in 0..5 {
        grid.new[i] = around(i + 1) - around(i + 4);
    }
    (grid.new, grid.name)
}

#[case]
fn a_closure_that_only_a_range_calls_is_host_code() -> Vec<usize> {
    let name = String::from("abc");
    let count = || name.chars().count();
    let mut results = vec![0; 9];
    #[parallel_for(collapse(2))]
    for y in 0..count() {
        for x in 0..count() {
            results[y * 3 + x] = y * x;
        }
    }
    results
}

#[case(uses_host)]
fn a_closure_reads_current_values_wherever_it_runs() -> (Vec<f32>, Vec<f32>) {
    let (mut a, mut b, mut seen) = (ramp(64), ramp(64), Vec::new());
    #[target_data(map(tofrom: a, b))]
    for step in 0..4 {
        #[parallel_for]
        for i in 0..64 {
            a[i] += i as f32;
        }
        let mirrored = |i: usize| a[63 - i];
        #[parallel_for(if(step % 2 == 0))]
        for i in 0..64 {
            b[i] += mirrored(i);
        }
        seen.push(mirrored(3));
    }
    (b, seen)
}

#[case(panics)]
fn a_closure_panics_at_its_own_line() -> Vec<f32> {
    let (values, mut results) = (ramp(3), vec![0.0; 5]);
    let at = |i: usize| values[i];
    #[parallel_for]
    for i in 0..5 {
        results[i] = at(i);
    }
    results
}

#[scenario]
fn a_closure_in_a_generic_function() {
    #[target]
    fn affine<T: omp::Float>(values: &mut [T], factor: T) {
        let line = |x: T| x * factor + T::one();
        #[parallel_for]
        for i in 0..values.len() {
            values[i] = line(values[i]);
        }
    }
    let (mut singles, mut doubles) = ([1f32, 2.0], [1f64, 2.0]);
    affine(&mut singles, 2.0);
    affine(&mut doubles, 3.0);
    assert_eq!((singles, doubles), ([3.0, 5.0], [4.0, 7.0]));
}
