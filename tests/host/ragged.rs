//! Rows of different lengths, which run as code without lanes, give the closure's bits and panics.

use crate::alike::{digest, floats, is_alike, numbers, succeeds};
use crate::on_host;
use omp::prelude::*;
use omp_test_tools as tools;

struct Matrix {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f32>,
    x: Vec<f32>,
}

impl Matrix {
    /// Some rows are empty, and the others end in each copy of an unrolled loop.
    fn new(rows: usize) -> Self {
        let mut starts = vec![0];
        numbers(rows, |it| it % 11)
            .iter()
            .for_each(|it| starts.push(starts[starts.len() - 1] + it));
        let entries = starts[rows] as usize;
        Self {
            starts,
            columns: numbers(entries, |it| it % 50),
            values: floats(entries),
            x: floats(50),
        }
    }
}

#[target]
fn by_slices(out: &mut [f32], Matrix { starts, columns, values, x }: &Matrix) {
    #[parallel_for]
    for row in 0..out.len() {
        let (first, end) = (starts[row] as usize, starts[row + 1] as usize);
        let entries = values[first..end].iter().zip(&columns[first..end]);
        out[row] = entries.map(|(value, &column)| value * x[column as usize]).sum();
    }
}

#[target]
fn by_numbers(out: &mut [f32], Matrix { starts, columns, values, x }: &Matrix) {
    #[parallel_for]
    for row in 0..out.len() {
        let (first, end) = (starts[row] as usize, starts[row + 1] as usize);
        let (values, columns, mut sum) = (&values[first..end], &columns[first..end], 0.0);
        for k in 0..values.len() {
            sum += values[k] * x[columns[k] as usize];
        }
        out[row] = sum;
    }
}

/// Leaves early, uses its counter afterwards, and has a total.
#[target]
fn by_positions(out: &mut [f32], Matrix { starts, columns, .. }: &Matrix) {
    let mut total = 0.0;
    #[parallel_for(reduction(+: total))]
    for row in 0..out.len() {
        let mut last = 0;
        for k in starts[row]..starts[row + 1] {
            if columns[k as usize] == 7 {
                break;
            }
            last = k;
        }
        out[row] = last as f32;
        total += last as f32 * 0.1;
    }
    out[0] += total;
}

type Product = fn(&mut [f32], &Matrix);
const PRODUCTS: [Product; 3] = [by_slices, by_numbers, by_positions];

fn product(run: Product, rows: usize, spoil: fn(&mut Matrix)) -> u32 {
    let (mut out, mut matrix) = (vec![1.0; rows], Matrix::new(rows));
    spoil(&mut matrix);
    run(&mut out, &matrix);
    digest(out.into_iter().map(f32::to_bits))
}

#[test]
fn each_spelling_runs_without_lanes() {
    if tools::in_child().is_some() {
        return PRODUCTS.into_iter().for_each(|run| _ = on_host(|| product(run, 300, |_| {})));
    }
    let mut child = tools::rerun("");
    let Some(child) = tools::vector_code(&mut child, "avx2,always") else { return };
    let log = tools::passes(child.env("OMP_INFO", "1"));
    for name in ["by_slices", "by_numbers", "by_positions"] {
        assert!(log.contains(&format!("{name} walks rows of different lengths")), "{log}");
    }
}

#[test]
fn rows_keep_their_bits() {
    succeeds(|rows| PRODUCTS.map(|run| product(run, rows, |_| {})));
}

#[track_caller]
fn panics_with(text: &str, run: Product, spoil: fn(&mut Matrix)) {
    let panics = is_alike(|rows| product(run, rows, spoil));
    panics.inspect(|all| assert!(all.lines().all(|it| it.contains(text)), "{all}"));
}

#[test]
fn a_column_past_the_end_panics() {
    panics_with("the len is 50", by_numbers, |it| *it.columns.last_mut().unwrap() = 50);
}

#[test]
fn a_row_that_ends_before_its_start_panics() {
    panics_with("slice index starts at", by_slices, |it| *it.starts.last_mut().unwrap() = 0);
}

#[test]
fn a_row_that_starts_past_the_end_panics() {
    panics_with("range start index", by_numbers, |it| it.starts[0] = u32::MAX);
}

#[test]
fn a_missing_bound_panics() {
    panics_with("index out of bounds", by_slices, |it| _ = it.starts.pop());
}
