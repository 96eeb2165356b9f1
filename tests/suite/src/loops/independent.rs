//! Loops that only the check at launch can tell from races. A refusal would run them on the host.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

fn matrix(n: usize) -> Vec<f64> {
    (0..n * n).map(|at| if at % (n + 1) == 0 { 50.0 } else { (at * 7 % 11) as f64 }).collect()
}

#[case]
fn lu_decomposition_in_place() -> Vec<f64> {
    let n = 9;
    let mut a = matrix(n);
    for k in 0..n {
        #[parallel_for]
        for i in k + 1..n {
            a[i * n + k] /= a[k * n + k];
        }
        #[parallel_for(collapse(2))]
        for i in k + 1..n {
            for j in k + 1..n {
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
            }
        }
    }
    a
}

#[case]
fn elimination_by_rows_of_a_nested_array() -> [[f32; 6]; 6] {
    let mut a: [[f32; 6]; 6] =
        std::array::from_fn(|i| std::array::from_fn(|j| 1.0 / (i + j + 1) as f32));
    for k in 0..6 {
        #[parallel_for]
        for i in k + 1..6 {
            let factor = a[i][k] / a[k][k];
            for j in k..6 {
                a[i][j] -= factor * a[k][j];
            }
        }
    }
    a
}

#[case]
fn red_then_black() -> impl Debug {
    let (mut line, mut grid, n) = (matrix(7), matrix(10), 10);
    for colour in [1, 2] {
        #[parallel_for]
        for i in (colour..line.len() - 1).step_by(2) {
            line[i] = 0.5 * (line[i - 1] + line[i + 1]);
        }
        #[parallel_for(collapse(2))]
        for i in (colour..n - 1).step_by(2) {
            for j in 0..n {
                grid[i * n + j] = 0.5 * (grid[(i - 1) * n + j] + grid[(i + 1) * n + j]);
            }
        }
    }
    (line, grid)
}

#[case]
fn a_tree_of_strided_sums() -> Vec<f64> {
    let mut a = matrix(8);
    for stride in [1, 2, 4, 8, 16, 32] {
        #[parallel_for]
        for i in 0..32 / stride {
            a[2 * stride * i] += a[2 * stride * i + stride];
        }
    }
    a
}

#[case]
fn halves_columns_and_rows() -> Vec<f64> {
    let (n, mut a) = (8, matrix(8));
    let half = a.len() / 2;
    #[parallel_for]
    for i in 0..half {
        let mirror = a.len() - 1 - i;
        (a[i], a[mirror]) = (a[mirror], a[i]);
    }
    #[parallel_for]
    for column in 0..n {
        for row in 1..n {
            a[row * n + column] += a[(row - 1) * n + column];
        }
    }
    #[parallel_for]
    for i in 0..n {
        let row = &mut a[i * n..(i + 1) * n];
        row.swap(0, i * i % n);
    }
    a
}

#[case]
fn fields_count_apart() -> impl Debug {
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    struct Body {
        position: f32,
        hits: u8,
        force: f64,
    }
    let mut bodies: Vec<_> =
        (0..30u8).map(|i| Body { position: f32::from(i * 7 % 31), hits: i, force: 0.0 }).collect();
    #[parallel_for]
    for i in 0..bodies.len() {
        for j in 0..bodies.len() {
            bodies[i].force += f64::from(bodies[j].position - bodies[i].position);
        }
        bodies[i].hits += bodies[i * i % 30].position as u8;
    }
    bodies
}
