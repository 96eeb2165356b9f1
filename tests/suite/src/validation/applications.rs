//! Small kernels of applications.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

const ORDER: usize = 12;

fn numbers(count: usize) -> Vec<f32> {
    (0..count).map(|i| (i * i % 17) as f32 - 8.0).collect()
}

#[declare_target]
fn dot(row: &[f32], x: &[f32]) -> f32 {
    row.iter().zip(x).map(|(a, b)| a * b).sum()
}

#[case]
fn gemv_on_one_thread() -> Vec<f32> {
    let (a, x, mut y) = (numbers(ORDER * ORDER), numbers(ORDER), vec![0.0; ORDER]);
    #[serial]
    {
        for i in 0..ORDER {
            y[i] = dot(&a[i * ORDER..(i + 1) * ORDER], &x);
        }
    }
    y
}

#[target]
fn gemv(y: &mut [f32], a: &[f32], x: &[f32]) {
    #[parallel_for]
    for (y, row) in y.iter_mut().zip(a.chunks_exact(x.len())) {
        *y = dot(row, x);
    }
}

fn check_gemv(matrices: usize) {
    let (all, x) = (numbers(matrices * ORDER * ORDER), Mapped::to(numbers(ORDER)));
    for a in all.chunks(ORDER * ORDER) {
        let mut y = [0.0; ORDER];
        gemv(&mut y, a, x.device());
        assert!(a.chunks(ORDER).map(|row| dot(row, &x)).eq(y));
    }
}

#[scenario]
fn gemv_by_rows() {
    check_gemv(1);
}

#[scenario]
fn gemv_of_many_matrices() {
    check_gemv(5);
}

#[case]
fn gemv_with_a_reduction_for_each_row() -> Vec<f32> {
    let (a, x, mut y) = (numbers(ORDER * ORDER), numbers(ORDER), vec![0.0; ORDER]);
    #[teams_distribute]
    for i in 0..ORDER {
        // Small whole numbers, whose sum is exact in any order.
        let mut sum = 100.0;
        #[parallel_for(reduction(+: sum))]
        for j in 0..ORDER {
            sum += a[i * ORDER + j] * x[j];
        }
        y[i] = sum;
    }
    y
}

#[case]
fn matrix_product_on_one_thread() -> Vec<f32> {
    let (a, mut c) = (numbers(ORDER * ORDER), vec![0.0; ORDER * ORDER]);
    #[serial]
    {
        for i in 0..ORDER {
            for k in 0..ORDER {
                for j in 0..ORDER {
                    c[i * ORDER + j] += a[i * ORDER + k] * a[k * ORDER + j];
                }
            }
        }
    }
    c
}

#[case]
fn matrix_product_by_elements() -> Vec<f32> {
    let (a, mut c) = (numbers(ORDER * ORDER), vec![0.0; ORDER * ORDER]);
    #[parallel_for(collapse(2))]
    for i in 0..ORDER {
        for j in 0..ORDER {
            for k in 0..ORDER {
                c[i * ORDER + j] += a[i * ORDER + k] * a[k * ORDER + j];
            }
        }
    }
    c
}

#[scenario]
fn math_functions_are_there() {
    let mut results = [[0.0f32; 3]; ORDER];
    #[parallel_for]
    for (i, result) in results.iter_mut().enumerate() {
        let x = i as f32 + 0.5;
        *result = [x.powf(1.5), x.sin(), x.sqrt()];
    }
    for (x, result) in (0..).map(|i| f64::from(i) + 0.5).zip(results) {
        for (found, exact) in result.into_iter().zip([x.powf(1.5), x.sin(), x.sqrt()]) {
            assert!((f64::from(found) / exact - 1.0).abs() < 3e-7, "{found} is not {exact}");
        }
    }
}

#[case]
#[allow(unsafe_code, reason = "a triangular index is not affine")]
fn a_triangle_is_packed() -> Vec<f32> {
    let (a, mut packed) = (numbers(ORDER * ORDER), vec![0.0; ORDER * (ORDER + 1) / 2]);
    #[parallel_for(unsafe(independent))]
    for i in 0..ORDER {
        for j in 0..=i {
            packed[i * (i + 1) / 2 + j] = a[i * ORDER + j];
        }
    }
    packed
}
