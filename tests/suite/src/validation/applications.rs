//! Small kernels of applications.

use crate::data::assert_copies;
use omp::Float;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

const ORDER: usize = 12;

/// Small whole numbers, whose sums are exact in any order.
fn numbers(count: usize) -> Vec<f32> {
    (0..count).map(|i| (i * i % 17) as f32 - 8.0).collect()
}

#[declare_target]
fn row_times<T: Float>(a: &[T], row: usize, x: &[T]) -> T {
    a[row * x.len()..][..x.len()].iter().zip(x).map(|(&a, &b)| a * b).sum()
}

#[target]
fn gemv_serially<T: Float>(y: &mut [T], scale: T, a: &[T], x: &[T]) {
    #[serial(map(to: a, x), map(from: y))]
    {
        for row in 0..y.len() {
            y[row] = scale * row_times(a, row, x);
        }
    }
}

#[target]
fn gemv_in_threads<T: Float>(y: &mut [T], scale: T, a: &[T], x: &[T]) {
    #[parallel_for(map(to: a, x), map(from: y))]
    for row in 0..y.len() {
        y[row] = scale * row_times(a, row, x);
    }
}

#[target]
fn gemv_in_teams<T: Float>(y: &mut [T], scale: T, a: &[T], x: &[T]) {
    #[teams_distribute(map(to: a, x), map(from: y))]
    for row in 0..y.len() {
        let mut sum = T::zero();
        #[parallel_for(reduction(+: sum))]
        for column in 0..x.len() {
            sum += a[row * x.len() + column] * x[column];
        }
        y[row] = scale * sum;
    }
}

#[track_caller]
fn assert_is_product(y: &[f32], scale: f32, a: &[f32]) {
    let expected = (0..ORDER).map(|row| scale * row_times(a, row, &numbers(ORDER)));
    assert_eq!(y, Vec::from_iter(expected));
}

fn check_gemv(gemv: fn(&mut [f32], f32, &[f32], &[f32])) {
    let (a, mut y) = (numbers(ORDER * ORDER), [0.0; ORDER]);
    gemv(&mut y, 2.0, &a, &numbers(ORDER));
    assert_is_product(&y, 2.0, &a);
}

#[scenario]
fn gemv_on_one_thread() {
    check_gemv(gemv_serially);
}

#[scenario]
fn gemv_by_rows() {
    check_gemv(gemv_in_threads);
}

/// The result, the matrix and the vector of a product, all present.
fn present_operands() -> [Mapped<f32>; 3] {
    [ORDER, ORDER * ORDER, ORDER].map(|count| Mapped::to(numbers(count)))
}

/// The arrays are present, so the kernel's `map` clauses must copy nothing.
fn multiply_in_place([y, a, x]: &mut [Mapped<f32>; 3], scale: f32) {
    let launches = omp::default_device().stats().launches;
    assert_copies(0, 0, || gemv_in_teams(y.device_mut(), scale, a.device(), x.device()));
    assert_eq!(omp::default_device().stats().launches, launches + 1);
}

fn check_after_an_update([y, a, _]: &mut [Mapped<f32>; 3], scale: f32) {
    update_host(y.device_mut());
    assert_is_product(y.device(), scale, a.device());
}

#[scenario]
fn gemv_with_a_reduction_for_each_row() {
    let mut operands = present_operands();
    multiply_in_place(&mut operands, 2.0);
    check_after_an_update(&mut operands, 2.0);
}

#[parallel]
fn multiply_from_host_threads(products: &mut [[Mapped<f32>; 3]]) {
    let device = omp::default_device();
    #[parallel_for(num_threads(4), schedule(static, 1))]
    for (i, operands) in products.iter_mut().enumerate() {
        assert_eq!(omp::default_device(), device);
        multiply_in_place(operands, i as f32 + 1.0);
    }
}

#[scenario(uses_host)]
fn gemv_of_many_matrices_from_host_threads() {
    let mut products = [(); 4].map(|()| present_operands());
    multiply_from_host_threads(&mut products);
    for (i, operands) in products.iter_mut().enumerate() {
        check_after_an_update(operands, i as f32 + 1.0);
    }
}

/// Two factors, and room for their product.
fn matrices() -> [Vec<i32>; 3] {
    [3, 5, 7].map(|modulus| (0..ORDER * ORDER).map(|i| i as i32 % modulus - 1).collect())
}

#[case]
fn matrix_product_on_one_thread() -> Vec<i32> {
    let [a, b, mut c] = matrices();
    #[serial(map(to: a, b), map(from: c))]
    {
        for i in 0..ORDER {
            for j in 0..ORDER {
                c[i * ORDER + j] = (0..ORDER).map(|k| a[i * ORDER + k] * b[k * ORDER + j]).sum();
            }
        }
    }
    c
}

#[case]
fn matrix_product_by_elements() -> Vec<i32> {
    let [a, b, mut c] = matrices();
    #[parallel_for(collapse(2), map(to: a, b), map(from: c))]
    for i in 0..ORDER {
        for j in 0..ORDER {
            c[i * ORDER + j] = (0..ORDER).map(|k| a[i * ORDER + k] * b[k * ORDER + j]).sum();
        }
    }
    c
}

#[scenario]
fn a_kernel_raises_doubles_to_a_power() {
    let (mut powers, exponent) = ([0.5f64; ORDER], 2.0);
    #[serial(map(tofrom: powers))]
    {
        for (i, power) in powers.iter_mut().enumerate() {
            *power = (i as f64).powf(exponent);
        }
    }
    assert!((0..ORDER).all(|i| (powers[i] - (i * i) as f64).abs() < 1e-12), "{powers:?}");
}
