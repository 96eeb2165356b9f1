//! Views, methods and iterators of the feature `ndarray`.

use crate::case::panic_of;
use ndarray::{
    Array1, Array2, Array3, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis, s,
};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

/// Its sums round differently in each order.
fn table(rows: usize, columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows, columns), |(i, j)| ((i * 31 + j * 7) % 53) as f32 / 9.0 + 0.1)
}

const LAYOUTS: usize = 6;

/// The whole array, transposed or reversed, and parts of it with gaps.
fn in_layout<T>(array: &mut Array2<T>, layout: usize) -> ArrayViewMut2<'_, T> {
    match layout {
        0 => array.view_mut(),
        1 => array.view_mut().reversed_axes(),
        2 => array.slice_mut(s![..;-1, ..;-1]),
        3 => array.slice_mut(s![1..9, 3..30]),
        4 => array.slice_mut(s![..;-2, ..;3]),
        _ => array.slice_mut(s![2..20, 1..12]).reversed_axes(),
    }
}

#[case]
fn an_array_s_methods_round_as_on_the_host_in_each_layout() -> Vec<Vec<[f32; 12]>> {
    let (array, other) = (table(21, 40), table(2, 64));
    let (weights, stepped) = (other.row(0).to_owned(), other.slice(s![1, ..;4]));
    let mut copies: Vec<_> = (0..LAYOUTS).map(|_| array.clone()).collect();
    let mut views: Vec<_> = copies.iter_mut().zip(0..).map(|(it, k)| in_layout(it, k)).collect();
    let mut views: Vec<_> = views.iter_mut().map(|view| view.view()).collect();
    let row = array.row(0);
    views.extend([row.broadcast((5, 40)).unwrap(), stepped.broadcast((3, 16)).unwrap()]);
    let mut all = Vec::new();
    for a in views {
        let mut results = vec![[0.0; 12]; a.nrows()];
        #[parallel_for]
        for (i, out) in results.iter_mut().enumerate() {
            let (height, width) = a.dim();
            out[0] = a.row(i).sum();
            out[1] = a.column(i % width).iter().sum::<f32>();
            out[2] = a.slice(s![i..(i + 2).min(height), 1..;2]).sum();
            out[3] = a.row(i).dot(&weights.slice(s![..width]));
            out[4] = a.row(i).iter().zip(&weights).map(|(x, y)| x * y).sum();
            for ((y, x), value) in a.slice(s![..;-1, -2..]).indexed_iter() {
                out[5] += value * (y * 2 + x) as f32;
            }
            for (k, row) in a.rows().into_iter().enumerate() {
                out[6] += row[0] * k as f32;
            }
            out[7] = a.outer_iter().map(|row| row[row.len() - 1]).fold(a.t()[(1, i)], f32::max);
            out[8] = a.get((i + 1, 1)).copied().unwrap_or(a.shape()[1] as f32);
            out[9] = a.sum() + a.columns().into_iter().map(|column| column[i]).sum::<f32>();
            for x in a.index_axis(Axis(1), 1) {
                out[10] = out[10] * 0.5 + x;
            }
            out[11] = a.slice(s![i, ..=2]).fold(0.0, |total, &x| total * 0.5 + x);
        }
        all.push(results);
    }
    all
}

#[case]
fn marked_loops_over_an_array_s_iterators_in_each_layout() -> Vec<(Vec<f32>, u32)> {
    let mut all = Vec::new();
    for layout in 0..LAYOUTS {
        let mut whole = table(21, 40);
        let mut a = in_layout(&mut whole, layout);
        let (b, mut c, mut count) = (table(a.nrows(), a.ncols()), Array2::<f32>::zeros(a.dim()), 0);
        #[parallel_for]
        for mut row in a.rows_mut() {
            let total = row.sum();
            row *= total;
        }
        #[parallel_for]
        for (i, mut row) in a.outer_iter_mut().enumerate().skip(1) {
            row.iter_mut().enumerate().for_each(|(j, x)| *x += (i + j) as f32);
        }
        #[parallel_for]
        for (mut column, other) in a.columns_mut().into_iter().zip(b.columns()) {
            column += &other;
            column.mapv_inplace(|x| x * 0.5);
        }
        #[parallel_for]
        for (x, y) in a.iter_mut().zip(&b) {
            *x -= y;
        }
        #[parallel_for]
        for ((y, x), value) in a.indexed_iter() {
            c[[y, x]] = value + x as f32;
        }
        #[parallel_for]
        for (at, value) in a.indexed_iter_mut().skip(3) {
            *value += c[at];
        }
        #[parallel_for(reduction(+: count))]
        for x in a.row(1) {
            count += *x as u32;
        }
        all.push((whole.into_iter().collect(), count));
    }
    all
}

#[case]
fn an_iteration_takes_its_own_row_or_column() -> Vec<Vec<f32>> {
    let mut all = Vec::new();
    for layout in 0..LAYOUTS {
        let mut whole = table(21, 40);
        let mut a = in_layout(&mut whole, layout);
        let b = table(a.nrows(), a.ncols());
        #[parallel_for]
        for i in 1..a.nrows() - 1 {
            a.row_mut(i).assign(&b.row(i - 1));
            a.slice_mut(s![i, 1..;2]).fill(i as f32);
        }
        #[parallel_for]
        for j in 0..a.ncols() {
            let total = a.column(j).sum();
            for i in 0..a.nrows() {
                a[(i, j)] += total;
            }
        }
        #[parallel_for(collapse(2))]
        for i in 0..a.nrows() {
            for j in 0..a.ncols() {
                a[[i, j]] *= a.dim().1 as f32;
            }
        }
        #[parallel_for(collapse(2))]
        for i in 0..a.nrows() / 2 {
            for j in 0..a.ncols() / 3 {
                let mut tile = a.slice_mut(s![2 * i..2 * i + 2, 3 * j..3 * j + 3]);
                tile -= tile.sum();
            }
        }
        all.push(whole.into_iter().collect());
    }
    all
}

#[declare_target]
fn add_squares(mut lane: ArrayViewMut1<'_, i64>, other: ArrayView1<'_, i64>) {
    for x in &mut lane {
        *x += other.dot(&other);
    }
}

#[case]
fn planes_and_lanes_of_three_dimensions() -> Vec<i64> {
    let from = Array3::from_shape_fn((3, 4, 5), |(i, j, k)| (i * 17 + j * 5 + k) as i64);
    let mut cube = Array3::<i64>::zeros((3, 4, 5));
    #[parallel_for]
    for ((i, j, k), x) in cube.indexed_iter_mut() {
        *x = from.slice(s![i, j.., k]).sum();
    }
    #[parallel_for]
    for (mut plane, other) in cube.axis_iter_mut(Axis(2)).zip(from.axis_iter(Axis(2))).rev() {
        plane[[1, 2]] += other.sum();
    }
    #[parallel_for]
    for (lane, other) in cube.lanes_mut(Axis(1)).into_iter().zip(from.lanes(Axis(1))) {
        add_squares(lane, other);
    }
    #[parallel_for]
    for j in 1..3 {
        cube.index_axis_mut(Axis(1), j)[[0, 4]] = -1;
    }
    cube.into_iter().collect()
}

#[case]
fn bytes_of_a_crop_and_a_list_of_views() -> (Vec<u8>, [u32; 3]) {
    let image = Array2::from_shape_fn((40, 90), |(i, j)| (i * 13 + j * j) as u8);
    let mut blurred = Array2::from_elem((20, 90), 7u8);
    let from = image.slice(s![..;2, 5..85]);
    #[parallel_for]
    for ((y, x), out) in blurred.slice_mut(s![1..19, 1..79]).indexed_iter_mut() {
        let around = from.slice(s![y..y + 3, x..x + 3]);
        *out = (around.iter().map(|&it| u32::from(it)).sum::<u32>() / 9) as u8;
    }
    let lines = vec![image.column(1), image.row(2), image.slice(s![3, ..;-3])];
    let mut totals = [0; 3];
    #[parallel_for]
    for i in 0..3 {
        totals[i] = lines[i].iter().map(|&it| u32::from(it)).sum();
    }
    (blurred.into_iter().collect(), totals)
}

#[target]
fn add(mut view: ArrayViewMut2<'_, u32>, amount: u32) {
    #[parallel_for(map(tofrom: view))]
    for x in view.iter_mut() {
        *x += amount;
    }
}

#[target]
fn total(view: ArrayView2<'_, u32>) -> u32 {
    let mut total = 0;
    #[parallel_for(reduction(+: total))]
    for x in view {
        total += x;
    }
    total
}

#[parallel]
fn total_on_the_host(view: ArrayView2<'_, u32>) -> u32 {
    let mut total = 0;
    #[parallel_for(reduction(+: total))]
    for row in view.rows() {
        total += row.sum();
    }
    total
}

#[scenario]
fn a_thread_leaves_the_gaps_of_its_view_to_another() {
    let mut array = Array2::<u32>::zeros((9, 50));
    let (even, odd) = array.multi_slice_mut((s![.., ..;2], s![.., 1..;2]));
    std::thread::scope(|scope| {
        for (mut view, amount) in [(even, 1), (odd, 3)] {
            scope.spawn(move || (0..20).for_each(|_| add(view.view_mut(), amount)));
        }
    });
    assert_eq!(array, Array2::from_shape_fn((9, 50), |(_, j)| [20, 60][j % 2]));
    assert_eq!(total(array.slice(s![.., 1..;2])), 9 * 25 * 60);
}

/// It is plain, so it makes its views without bringing the array up to date.
fn totals_of_crops(array: &mut Array2<u32>) -> [u32; 2] {
    add(array.slice_mut(s![..1, ..;2]), 10);
    [total(array.slice(s![..2, 1..])), total_on_the_host(array.slice(s![.., ..2]))]
}

#[scenario(uses_host)]
fn a_view_with_gaps_sees_and_updates_a_present_array() {
    let mut array = Array2::<u32>::zeros((3, 4));
    #[target_data(map(tofrom: array))]
    {
        #[parallel_for]
        for mut row in array.rows_mut() {
            row.fill(1);
        }
        assert_eq!(totals_of_crops(&mut array), [16, 16]);
        #[parallel_for]
        for x in &mut array {
            *x *= 2;
        }
    }
    assert_eq!(array.row(0), Array1::from(vec![22, 2, 22, 2]));
    assert_eq!(array.sum(), 64);
}

#[scenario]
fn a_row_or_a_slice_past_the_end_panics() {
    let (from, mut to) = (table(4, 3), table(4, 3));
    let mut copy = |read: usize, end: usize, written: usize| {
        #[parallel_for]
        for i in 0..2 {
            let value = from.row(i + read)[0] + from.slice(s![i, ..end]).sum();
            to.slice_mut(s![i + written, ..]).fill(value);
        }
    };
    for [read, end, written] in [[3, 3, 0], [0, 4, 0], [0, 3, 3]] {
        let message = panic_of(|| copy(read, end, written)).to_lowercase();
        assert!(
            message.contains("index") || message.contains("slice") || message.contains("axis_len"),
            "{message}"
        );
    }
    copy(2, 0, 2);
    assert_eq!(to[[3, 1]], from[[3, 0]]);
}
