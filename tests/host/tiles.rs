//! Rows that run together as a register tile give the closure's bits and panics.

use crate::alike::{digest, floats, is_alike, numbers, succeeds};
use crate::on_host;
use omp::prelude::*;
use omp_test_tools as tools;

/// Rows, columns and terms, which leave rows over after the tiles and columns after the groups.
fn shape(length: usize) -> [usize; 3] {
    [3 + length % 37, 33 + length % 61, 20 + length % 7]
}

#[target]
fn collapsed(c: &mut [f32], a: &[f32], b: &[f32], [rows, columns, terms]: [usize; 3]) {
    #[parallel_for(collapse(2))]
    for i in 0..rows {
        for j in 0..columns {
            let mut sum = 0.0;
            for k in 0..terms {
                sum += a[i * terms + k] * b[k * columns + j];
            }
            c[i * columns + j] = sum;
        }
    }
}

#[target]
fn by_rows(c: &mut [f32], a: &[f32], b: &[f32], [_, columns, terms]: [usize; 3]) {
    #[parallel_for]
    for (i, row) in c.chunks_exact_mut(columns).enumerate() {
        for j in 0..columns {
            row[j] = (0..terms).map(|k| a[i * terms + k] * b[k * columns + j]).sum();
        }
    }
}

/// Carries two values for each row, and indexes by the counter as well.
#[target]
fn shortest(c: &mut [f32], a: &[f32], b: &[f32], [_, columns, terms]: [usize; 3]) {
    #[parallel_for]
    for at in 0..c.len() {
        let (mut least, mut sum) = (f32::MAX, at as f32);
        for k in 0..terms {
            let path = a[at / columns * terms + k] + b[k * columns + at % columns];
            (least, sum) = (least.min(path), sum + path);
        }
        c[at] = least * sum;
    }
}

type Product = fn(&mut [f32], &[f32], &[f32], [usize; 3]);
const PRODUCTS: [Product; 3] = [collapsed, by_rows, shortest];

/// Multiplies matrices that lack so many elements at their ends.
fn product(run: Product, length: usize, [of_a, of_b]: [usize; 2]) -> u32 {
    let shape @ [rows, columns, terms] = shape(length);
    let mut c = vec![1.0; rows * columns];
    run(&mut c, &floats(rows * terms - of_a), &floats(terms * columns - of_b), shape);
    digest(c.into_iter().map(f32::to_bits))
}

#[test]
fn each_spelling_of_a_product_is_tiled() {
    if tools::in_child().is_some() {
        return PRODUCTS.into_iter().for_each(|run| _ = on_host(|| product(run, 30, [0, 0])));
    }
    let mut child = tools::rerun("");
    let Some(child) = tools::vector_code(&mut child, "avx2,always") else { return };
    let log = tools::passes(child.env("OMP_INFO", "1"));
    for name in ["collapsed", "shortest"] {
        assert!(log.contains(&format!("{name} has avx2 code for 4 rows at a time")), "{log}");
    }
    assert!(log.contains("by_rows has avx2 code for 4 iterations at a time"), "{log}");
}

#[test]
fn products_keep_their_bits() {
    succeeds(|length| PRODUCTS.map(|run| product(run, length, [0, 0])));
}

#[track_caller]
fn is_out_of_bounds(run: impl Fn(usize) -> u32) {
    is_alike(run).inspect(|it| assert!(it.lines().all(|it| it.contains("out of bounds")), "{it}"));
}

#[test]
fn a_later_row_of_a_tile_has_its_own_fault() {
    is_out_of_bounds(|length| product(collapsed, length, [45, 0]));
}

#[test]
fn a_late_column_of_the_first_row_comes_before_a_later_row() {
    is_out_of_bounds(|length| product(by_rows, length, [length % 3 * 25, 2]));
}

#[target]
fn integers(c: &mut [i32], a: &[i32], b: &[i32], [rows, columns, terms]: [usize; 3]) {
    #[parallel_for(collapse(2))]
    for i in 0..rows {
        for j in 0..columns {
            let mut sum = 0;
            for k in 0..terms {
                sum += a[i * terms + k] / b[k * columns + j];
            }
            c[i * columns + j] += sum;
        }
    }
}

#[test]
fn a_product_that_adds_to_its_output_does_so_once() {
    succeeds(|length| {
        let shape @ [rows, columns, terms] = shape(length);
        let (a, b) = (
            numbers(rows * terms, |it| it as i32),
            numbers(terms * columns, |it| it as i32 % 9 + 1),
        );
        let mut c = vec![7; rows * columns];
        integers(&mut c, &a, &b, shape);
        digest(c.into_iter().map(|it| it as u32))
    });
}
