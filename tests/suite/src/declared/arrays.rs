//! The feature `ndarray`.

use crate::case::panic_of;
use ndarray::{Array1, Array2, Array3, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

fn table(rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows, columns), |(i, j)| (i * 31 + j * 7) as f32 / 9.0)
}

fn reversed(mut array: Array2<f32>, axis: usize) -> Array2<f32> {
    array.invert_axis(Axis(axis));
    array
}

#[declare_target]
fn dot(a: &ArrayRef2<f32>, b: &ArrayView2<'_, f32>, i: usize, j: usize) -> f32 {
    (0..a.ncols()).map(|k| a[[i, k]] * b[(k, j)]).sum()
}

#[case]
fn a_product_with_a_transposed_view() -> Vec<f32> {
    let (a, b, mut product) = (table(13, 5), table(9, 5), Array2::zeros((13, 9)));
    let b = b.t();
    #[parallel_for(collapse(2))]
    for i in 0..13 {
        for j in 0..9 {
            product[[i, j]] = dot(&a, &b, i, j) + (a.len() + b.nrows() + product.len()) as f32;
        }
    }
    product.into_iter().collect()
}

#[case]
fn unwritten_elements_keep_their_values_in_each_layout() -> Vec<Vec<f32>> {
    let by_columns = Array2::from_elem((8, 6).f(), 1.0);
    let mut arrays = [table(8, 6), by_columns, reversed(table(8, 6), 0)];
    let source = reversed(table(8, 6), 1);
    let source: &ArrayRef2<f32> = &source;
    for array in &mut arrays {
        let mut view: ArrayViewMut2<'_, f32> = array.view_mut();
        #[parallel_for]
        for i in 2..5 {
            for j in 0..6 {
                view[[i, j]] = -source[[i, j]];
            }
        }
        #[parallel_for]
        for j in 1..4 {
            view[(6, j)] += view[[7, j]];
        }
    }
    arrays.map(|array| array.into_iter().collect()).into()
}

#[case]
fn one_and_three_dimensions_in_a_region() -> Vec<i64> {
    let (mut cube, mut line) = (Array3::<i64>::ones((4, 5, 6)), Array1::from_iter(0..6i64));
    #[target_data(map(tofrom: cube, line))]
    {
        #[parallel_for]
        for k in 0..6 {
            line[k] *= 3;
        }
        #[parallel_for(collapse(2))]
        for j in 0..5 {
            for k in 0..6 {
                for i in 1..4 {
                    cube[[i, j, k]] += cube[[i - 1, j, k]] * line[[k]];
                }
            }
        }
    }
    cube.into_iter().chain(line).collect()
}

#[scenario]
fn only_the_written_rows_travel() {
    let (mut array, before) = (table(100, 10), omp::default_device().stats());
    #[parallel_for(collapse(2))]
    for i in 20..23 {
        for j in 0..10 {
            array[[i, j]] = 0.0;
        }
    }
    let (device, after) = (omp::default_device(), omp::default_device().stats());
    assert_eq!(after.bytes_to_device, before.bytes_to_device);
    assert_eq!(after.bytes_to_host - before.bytes_to_host, if device.is_host() { 0 } else { 120 });
    assert_eq!(array.iter().filter(|&&x| x == 0.0).count(), 31);
}

/// It recurses through `is_odd`, so a loop that calls it falls back to the host.
#[declare_target]
fn is_even(n: usize) -> bool {
    n == 0 || is_odd(n - 1)
}

#[declare_target]
fn is_odd(n: usize) -> bool {
    n != 0 && is_even(n - 1)
}

#[scenario(uses_host)]
fn a_fallback_to_the_host_sees_and_updates_present_arrays() {
    let (mut input, mut output) = (reversed(table(5, 3), 0), Array2::<f32>::zeros((5, 3)));
    #[target_data(map(to: input), map(tofrom: output))]
    {
        #[parallel_for]
        for i in 0..5 {
            input[[i, 0]] = i as f32;
            output[[i, 0]] = 1.0;
        }
        let (view, borrowed) = (input.view(), &*input);
        super::assert_runs_on_the_host(|| {
            #[parallel_for]
            for i in 2..4 {
                let sum = input[[i, 0]] + view[[i, 0]] + borrowed[[i, 0]] + output[[i, 0]];
                output[[i, 1]] = if is_even(i) { sum } else { -sum };
            }
        });
    }
    assert_eq!(output.column(1).to_vec(), [0.0, 0.0, 7.0, -10.0, 0.0]);
}

#[scenario]
fn a_column_past_the_end_is_not_the_next_row() {
    let (input, mut output) = (table(4, 3), table(4, 3));
    let mut copy = |read: usize, written: usize| {
        #[parallel_for]
        for i in 0..3 {
            output[[i, written]] = input[[i, read]];
        }
    };
    for message in [panic_of(|| copy(3, 0)), panic_of(|| copy(0, 3))] {
        assert!(
            message.starts_with("ndarray: index") && message.contains("out of bounds"),
            "{message}"
        );
    }
    copy(1, 2);
    assert_eq!(output[[2, 2]], input[[2, 1]]);
}
