//! The usual ways to lay out and step a simulation.

use omp::prelude::*;
use omp_suite_macros::case;
use std::iter::{Product, Sum, zip};
use std::ops::{Add, Mul};
use std::{array, mem};

const STEPS: [[i32; 2]; 5] = [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]];
static WEIGHTS: [f32; 5] = [0.5, 0.125, 0.25, 0.0625, 0.0625];

struct Lattice {
    side: usize,
    cells: Vec<[f32; 5]>,
    next: Vec<[f32; 5]>,
}

#[case]
fn cells_are_arrays_and_fields_are_swapped_in_a_region() -> Vec<[f32; 5]> {
    let cells: Vec<_> = (0..49).map(|i| array::from_fn(|k| (i * k % 11) as f32)).collect();
    let lattice = &mut Lattice { side: 7, next: cells.clone(), cells };
    let mut steps = 0;
    #[target_data(map(tofrom: lattice.cells), create(lattice.next))]
    while steps < 3 {
        #[parallel_for(collapse(2))]
        for y in 0..lattice.side {
            for x in 0..lattice.side {
                let wrap = |at: usize, by: i32| (at as i32 - by).rem_euclid(lattice.side as i32);
                let next = &mut lattice.next[y * lattice.side + x];
                for (k, (&[dx, dy], weight)) in zip(&STEPS, WEIGHTS).enumerate() {
                    let from = wrap(y, dy) as usize * lattice.side + wrap(x, dx) as usize;
                    next[k] = weight * lattice.cells[from].iter().sum::<f32>();
                }
            }
        }
        mem::swap(&mut lattice.cells, &mut lattice.next);
        steps += 1;
    }
    lattice.cells.clone()
}

#[case]
fn a_range_numbers_the_planes_and_a_region_gives_a_value() -> (Vec<f32>, usize) {
    let (n, mut planes, mut rounds) = (33, vec![-1.0; 6 * 33], 0);
    #[target_data(map(tofrom: planes))]
    let last = loop {
        #[parallel_for]
        for i in 0..n {
            // The last plane has no weight, and keeps its values.
            for (k, weight) in (0..6).zip(&WEIGHTS) {
                planes[k * n + i] += weight * i as f32;
            }
        }
        rounds += 1;
        if rounds == 2 {
            break rounds;
        }
    };
    (planes, last)
}

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Pair<T>(T, T);

#[declare_target]
impl<T: omp::Num> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[declare_target]
impl<'a, T: omp::Num> Sum<&'a Self> for Pair<T> {
    fn sum<I: Iterator<Item = &'a Self>>(pairs: I) -> Self {
        pairs.copied().reduce(Add::add).unwrap_or(Self(T::one(), T::zero()))
    }
}

#[declare_target]
impl Product<i32> for Pair<i32> {
    fn product<I>(factors: I) -> Self
    where
        I: Iterator<Item = i32>,
    {
        let mut product = Self(1, 0);
        for factor in factors {
            product = Self(Mul::mul(product.0, factor), product.1 + 1);
        }
        product
    }
}

#[case]
fn sums_and_products_of_a_type_of_ones_own() -> Vec<(Pair<f64>, Pair<i32>)> {
    let pairs: Vec<_> = (0..9).map(|i| Pair(f64::from(i) / 3.0, -0.5)).collect();
    let mut totals = vec![Default::default(); 10];
    #[parallel_for]
    for (total, i) in zip(&mut totals, 0..10) {
        *total = (pairs[..i].iter().sum::<Pair<f64>>(), (1..i as i32).product::<Pair<i32>>());
    }
    totals
}

/// It is not `Copy`, since a copy would repeat its numbers.
#[derive(DeviceView)]
struct Generator {
    state: u64,
    spare: Option<u32>,
}

#[declare_target]
impl Generator {
    fn next(&mut self) -> u32 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let (low, high) = self.state.carrying_mul(self.state ^ 0xd1b5_4a32_d192_ed03, 0);
        self.spare = Some((low ^ high) as u32);
        ((low ^ high) >> 32) as u32
    }
}

#[case]
fn each_iteration_has_a_generator() -> Vec<[u32; 5]> {
    let mut draws = vec![[0; 5]; 20];
    #[parallel_for]
    for (seed, draws) in (0u64..).zip(&mut draws) {
        let mut generator = Generator { state: seed, spare: None };
        *draws = array::from_fn(|_| generator.next());
    }
    draws
}

#[case(parallel)]
fn each_iteration_empties_its_own_option() -> (Vec<Option<String>>, Vec<usize>) {
    let mut names: Vec<_> = (0..40).map(|i| (i % 3 > 0).then(|| "x".repeat(i))).collect();
    let mut lengths = vec![0; names.len()];
    #[parallel_for]
    for i in 0..lengths.len() {
        lengths[i] = names[i].take().map_or(99, |name| name.len());
    }
    (names, lengths)
}

/// It has no `==`, which patterns don't need.
#[derive(Clone, Copy, DeviceCopy)]
enum Boundary {
    Open,
    Wall,
    Inlet,
}

#[case]
fn cells_are_told_apart_by_an_enum() -> Vec<i32> {
    let kinds = [Boundary::Wall, Boundary::Open, Boundary::Inlet, Boundary::Open];
    let mut values = vec![5; 4];
    #[parallel_for]
    for (value, kind) in values.iter_mut().zip(&kinds) {
        match kind {
            Boundary::Open => *value += 1,
            Boundary::Wall => *value = -*value,
            Boundary::Inlet => *value = i32::from(matches!(kinds[0], Boundary::Wall)),
        }
    }
    values
}
