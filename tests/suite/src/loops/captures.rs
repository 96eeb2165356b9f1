//! What a body can name outside itself. None of it needs an annotation.

use omp::prelude::*;
use omp_suite_macros::case;
use std::fmt::Debug;

type Real = f32;
type Row = [Real; WIDTH];

const WIDTH: usize = 3;
const WEIGHTS: Row = [0.25, 0.5, 0.25];
static PRIMES: [u16; 5] = [2, 3, 5, 7, 11];
static BIAS: Real = 1.5;

#[case]
fn aliases_constants_and_statics() -> Vec<Row> {
    const SHIFT: usize = 2;
    let mut rows: Vec<Row> = vec![[-1.0; WIDTH]; 40];
    #[parallel_for]
    for i in 0..rows.len() - SHIFT {
        for j in 0..WIDTH {
            let prime = PRIMES[(i + j) % PRIMES.len()] as Real;
            rows[i + SHIFT][j] = WEIGHTS[j] * prime + BIAS * std::f32::consts::PI;
        }
    }
    rows
}

#[case]
fn fields_of_self_beside_host_only_ones() -> impl Debug {
    #[derive(Debug)]
    struct Rod {
        name: String,
        heat: Vec<f64>,
        next: Box<[f64]>,
        material: (f64, [f64; 2]),
        cells: usize,
    }
    impl Rod {
        #[target]
        fn step(&mut self) -> &str {
            #[parallel_for]
            for i in 1..self.cells - 1 {
                let curve = self.heat[i - 1] - 2.0 * self.heat[i] + self.heat[i + 1];
                self.next[i] = self.heat[i] + self.material.0 * curve * self.material.1[i % 2];
            }
            self.heat.copy_from_slice(&self.next);
            self.material.0 *= 0.5;
            &self.name
        }
    }
    let heat: Vec<_> = (0..50).map(|i| f64::from(i * i % 17)).collect();
    let (name, next) = ("copper".into(), heat.clone().into());
    let mut rod = Rod { name, heat, next, material: (0.3, [1.0, 0.7]), cells: 50 };
    ([(); 3].map(|()| rod.step().len()), rod)
}

#[case]
fn every_kind_of_array_and_value() -> impl Debug {
    let (vector, boxed, fixed) = (vec![1u8; 20], Box::<[i16]>::from([-2; 20]), [3u64; 20]);
    let (slice, borrowed, grid) = (&vector[5..], &vector, [[1i32, 2], [3, 4]]);
    let (flag, pair, maybe, factor) = (true, (2u8, -1.5f32), Some(4i64), &7i64);
    let (mut long, mut short) = (vec![0i64; 15], [false; 15]);
    let twice_borrowed = &mut &mut long;
    #[parallel_for]
    for i in 0..15 {
        let small = i64::from(vector[i] + slice[i] + borrowed[i] + pair.0) + i64::from(boxed[i]);
        let cell = i64::from(grid[i % 2][i / 8]);
        twice_borrowed[i] = (small + fixed[i] as i64 + maybe.unwrap_or(0)) * factor + cell;
        short[i] = flag && pair.1 * i as f32 > -9.0;
    }
    (long, short)
}

#[case]
fn types_that_only_later_code_settles() -> impl Debug {
    let (mut halves, mut defaults, scale) = (vec![Default::default(); 9], [0; 9], 0.1);
    #[parallel_for]
    for i in 0..9 {
        halves[i] = 0.7 * scale;
        defaults[i] = 1 << 30 >> i;
    }
    let _: (&Vec<f32>, f32) = (&halves, scale);
    (halves, defaults)
}

#[case]
fn each_instantiation_has_its_own_kernel() -> impl Debug {
    #[target]
    fn axpy<T: omp::Num, const STRIDE: usize>(a: T, x: &[T]) -> Vec<T> {
        let mut y = vec![T::one(); x.len() * STRIDE];
        #[parallel_for]
        for i in 0..x.len() {
            y[i * STRIDE] += a * x[i];
        }
        y
    }
    let (signed, unsigned) = (axpy::<i32, 1>(-2, &[1, 2, 3]), axpy::<u32, 1>(2, &[1, 2, 3]));
    (signed, unsigned, axpy::<u32, 3>(2, &[1, 2, 3]), axpy::<f32, 2>(0.5, &[1.0, 2.0]))
}

#[case]
fn names_that_hide_each_other() -> impl Debug {
    let (i, r#type, größe) = (100usize, 3usize, 2usize);
    let (mut device, launch) = (vec![0; 12], vec![5usize; 12]);
    #[parallel_for]
    for i in 0..i / 10 {
        let at = i + größe;
        let i = launch[i] * r#type;
        let launch = [i, at];
        device[at] = launch[0] + launch[1];
    }
    (i, device)
}

#[case]
fn values_are_passed_anew_at_each_launch() -> Vec<u32> {
    let mut sums = vec![0; 10];
    #[target_data(map(tofrom: sums))]
    {
        for (round, step) in [(1, 10), (2, 200), (3, 3000)] {
            #[parallel_for]
            for i in round..10 {
                sums[i] += step;
            }
        }
    }
    sums
}
