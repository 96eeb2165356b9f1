//! Data that is only read, and whose elements hold arrays.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

fn ragged(rows: usize) -> Vec<Vec<u16>> {
    (0..rows).map(|row| (0..row % 5).map(|it| (10 * row + it) as u16).collect()).collect()
}

#[case]
fn vectors_of_vectors() -> impl Debug {
    let (rows, none, deep) = (ragged(70), ragged(0), vec![ragged(3), ragged(0), ragged(9)]);
    let (long, mut out) = (vec![vec![7u16; 300_000], vec![8; 9]], [[0; 6]; 70]);
    #[parallel_for]
    for i in 0..70 {
        out[i] = [
            rows[i].iter().sum(),
            rows.get(i << 30 | i).and_then(|row| row.last()).map_or(1, |it| *it),
            none.last().or(none.first()).map_or(2, |row| row.len() as u16),
            deep[i % 3].iter().flatten().sum(),
            rows[i..].iter().take(3).map(|row| row.len() as u16).sum(),
            long[i % 2][i % 9] + u16::from(rows[i] < rows[69 - i]) + u16::from(rows[i] == rows[0]),
        ];
    }
    out
}

#[case]
fn arrays_of_vectors_and_slices() -> impl Debug {
    let axes = [vec![1.0, 2.0, 3.0], vec![], vec![4.0f32; 40]];
    let many: [Vec<u16>; 40] = ragged(40).try_into().unwrap();
    let (slices, mut out) = (vec![&axes[0][1..], &axes[2][..]], [0.0; 40]);
    #[parallel_for]
    for i in 0..40 {
        let own = axes[i % 3].get(i / 3).copied().unwrap_or(axes[2][i]);
        let lengths = axes.iter().map(|axis| axis.len()).sum::<usize>() + many[i].len();
        out[i] = own + lengths as f32 + slices[i % 2][1];
    }
    out
}

#[derive(DeviceView)]
struct Layer {
    scale: u8,
    weights: Vec<f64>,
    #[omp(skip)]
    _name: String,
    shape: (bool, [i16; 3]),
    bias: Option<f64>,
    rows: Vec<Vec<u16>>,
}

#[declare_target]
impl Layer {
    fn apply(&self, x: f64) -> f64 {
        let sum: f64 = self.weights.iter().map(|weight| weight * x).sum();
        let shift = if self.shape.0 { self.shape.1[2] } else { self.rows.len() as i16 };
        sum * f64::from(self.scale) + self.bias.unwrap_or(0.5) + f64::from(shift)
    }
}

fn layers() -> Vec<Layer> {
    let layer = |n: usize| Layer {
        scale: n as u8 + 1,
        weights: vec![0.25; n],
        _name: n.to_string(),
        shape: (n > 1, [0, 1, -3]),
        bias: (n != 2).then_some(8.0),
        rows: ragged(n),
    };
    (0..4).map(layer).collect()
}

#[case]
fn slices_of_views() -> impl Debug {
    let (layers, mut out) = (layers(), [0.0; 20]);
    let chosen = &layers[1..];
    #[parallel_for]
    for i in 0..20 {
        out[i] = layers.iter().fold(i as f64, |x, layer| layer.apply(x)) + chosen[i % 3].weights[0];
    }
    out
}

#[case]
fn the_loop_runs_over_the_rows() -> impl Debug {
    let (rows, mut sums, mut count) = (ragged(30), [0; 30], 0);
    #[parallel_for(reduction(+: count))]
    for (sum, row) in sums.iter_mut().zip(&rows) {
        *sum = row.iter().sum::<u16>();
        count += row.len();
    }
    (sums, count)
}

#[case(panics)]
fn a_row_is_too_short() -> [u16; 9] {
    let (rows, mut out) = (ragged(9), [0; 9]);
    #[parallel_for]
    for i in 2..9 {
        out[i] = rows[i][1];
    }
    out
}

#[target]
fn double(row: &mut [u16]) {
    #[parallel_for]
    for x in row {
        *x *= 2;
    }
}

#[case]
fn each_launch_sees_changes_in_a_region() -> impl Debug {
    let (mut rows, mut layers, mut out) = (ragged(9), layers(), [0; 9]);
    let (mut axes, mut last) = ([vec![1; 9], vec![2; 9]], layers.pop().unwrap());
    #[target_data(map(tofrom: rows, axes, last, out), map(to: layers))]
    for round in 1..4 {
        double(&mut rows[round]);
        double(&mut axes[round % 2]);
        rows[4][0] += 1;
        rows[5] = vec![3; round];
        axes[0][round] += 1;
        if round == 2 {
            axes[1] = vec![5; 12];
        }
        layers[2].rows[1][0] += 1;
        last.rows.push(vec![9]);
        #[parallel_for]
        for i in 0..9 {
            let first = layers[2].rows[1][0] + axes[i % 2][i] + last.rows.len() as u16;
            out[i] += first + rows[i].iter().sum::<u16>();
        }
    }
    (rows, axes, out)
}

#[case]
fn rows_that_a_region_maps_on_their_own() -> impl Debug {
    let (mut rows, mut out) = (ragged(5), [0; 5]);
    #[target_data(map(tofrom: rows[3]))]
    for _ in 0..2 {
        double(&mut rows[3]);
        #[parallel_for]
        for i in 0..5 {
            out[i] += rows[i].iter().sum::<u16>();
        }
    }
    (rows, out)
}

#[case]
fn rows_of_a_resident() -> impl Debug {
    let (mut layer, mut out) = (omp::Resident::to(layers()), [0; 4]);
    for _ in 0..2 {
        double(&mut layer.device_mut()[3].rows[2]);
        let layers = layer.device();
        #[parallel_for]
        for i in 0..4 {
            out[i] += layers[i].rows.iter().flatten().sum::<u16>();
        }
    }
    out
}

#[case]
fn rows_that_are_present_on_their_own() -> impl Debug {
    let mut rows = vec![Mapped::to(vec![1u16; 5]), Mapped::to(vec![3; 2])];
    let mut out = [0; 2];
    for round in 0..3 {
        double(rows[round % 2].device_mut());
        #[parallel_for]
        for i in 0..2 {
            out[i] += rows[i].iter().sum::<u16>();
        }
    }
    out
}
