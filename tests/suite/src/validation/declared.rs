//! `declare target`, and the types that kernels take.

use super::N;
use crate::data::{assert_copies, either};
use omp::Resident;
use omp::prelude::*;
use omp_suite_library::{Interval, Measure};
use omp_suite_macros::{case, scenario};
use std::ops::Mul;

static WEIGHTS: [u32; 4] = [3, 5, 7, 11];

#[declare_target]
fn weight(i: usize) -> u32 {
    WEIGHTS[i % WEIGHTS.len()]
}

#[declare_target]
fn weighted(i: usize) -> (u32, bool) {
    (weight(i) * i as u32, omp::is_initial_device())
}

#[scenario]
fn functions_and_statics_serve_the_host_and_the_device() {
    let mut results = vec![(0, false); N];
    #[parallel_for]
    for i in 0..N {
        results[i] = weighted(i);
    }
    assert_eq!(weighted(6), (42, true));
    assert!((0..N).all(|i| results[i] == (weighted(i).0, either(false, true))));
}

#[scenario]
fn a_static_takes_room_only_while_it_is_mapped() {
    static TABLE: [u32; N] = [2; N];
    let sum = |table: &[u32]| {
        let mut sum = 0;
        #[parallel_for(reduction(+: sum))]
        for i in 0..N {
            sum += table[i];
        }
        assert_eq!(sum, 600);
    };
    let resident = Resident::to(&TABLE);
    assert_copies(0, 0, || sum(&TABLE));
    drop(resident);
    assert_copies(super::BYTES, 0, || sum(&TABLE));
}

#[case]
fn a_library_has_device_code() -> Vec<i32> {
    let mut lengths = vec![0; 20];
    #[parallel_for]
    for i in 0..20 {
        lengths[i] = Interval::between(i as i32, 7).measure();
    }
    lengths
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Lanes<T, const LANES: usize> {
    lanes: [T; LANES],
}

#[declare_target]
impl<T: omp::Num, const LANES: usize> Mul for Lanes<T, LANES> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { lanes: std::array::from_fn(|lane| self.lanes[lane] * other.lanes[lane]) }
    }
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Pair<T> {
    left: T,
    right: T,
}

#[case]
fn a_generic_struct_is_mapped_and_multiplied() -> Lanes<f32, 2> {
    let (factor, mut product) = (Lanes { lanes: [1.5f32, -0.1] }, Lanes { lanes: [3.0, 7.0] });
    #[serial]
    {
        product = product * factor;
    }
    product
}

#[target]
fn multiply<T: omp::Num, const LANES: usize>(pairs: &mut [Pair<Lanes<T, LANES>>]) {
    #[parallel_for(map(tofrom: pairs))]
    for pair in pairs.iter_mut() {
        pair.left = pair.left * pair.right;
    }
}

#[scenario]
fn an_array_of_nested_generic_structs_is_mapped() {
    let pair = |i| Pair { left: Lanes { lanes: [i, 1, 2] }, right: Lanes { lanes: [3, i, i] } };
    let mut pairs: Vec<_> = (0..20i32).map(pair).collect();
    multiply(&mut pairs);
    assert!((0..).zip(pairs).all(|(i, pair)| pair.left.lanes == [3 * i, i, 2 * i]));
}
