//! `declare target`, and the types that kernels take.

use super::{N, counting};
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

static WEIGHT: u32 = 10;

#[declare_target]
fn weigh(to: &mut [u32], from: &[u32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = from * WEIGHT;
    }
}

#[case]
fn a_callee_reads_a_static_and_fills_an_array() -> Vec<u32> {
    let (input, mut output) = (counting(1), vec![0; N]);
    #[serial(map(to: input), map(from: output))]
    {
        weigh(&mut output, &input);
    }
    output
}

#[scenario]
fn a_library_has_device_code() {
    assert_eq!(omp_suite_library::offloaded_successor(6), 7);
}

/// Each rank has a constructor of its own, which leaves its mark in `made_by`.
#[derive(Clone, Copy, DeviceCopy)]
struct Extent<const RANK: usize> {
    made_by: u32,
}

#[declare_target]
impl Extent<0> {
    fn new() -> Self {
        Self { made_by: 1 }
    }
}

#[declare_target]
impl Extent<1> {
    fn new(length: u32) -> Self {
        Self { made_by: length + 1 }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Domain<const RANK: usize> {
    extent: Extent<RANK>,
}

#[case]
fn type_parameters_choose_a_constructor() -> [u32; 2] {
    let mut marks = [0; 2];
    #[serial]
    {
        let point = Domain::<0> { extent: Extent::<0>::new() };
        marks = [point.extent.made_by, Extent::<1>::new(5).made_by];
    }
    marks
}

#[declare_target]
trait Times: DeviceCopy {
    fn times(self, other: Self) -> Self;
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Pair<T> {
    left: T,
    right: T,
}

#[declare_target]
impl<T: omp::Num> Times for Pair<T> {
    fn times(self, other: Self) -> Self {
        Self { left: self.left * other.left, right: self.right * other.right }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Lanes<T> {
    lanes: [T; 2],
}

#[declare_target]
impl<T: omp::Num> Times for Lanes<T> {
    fn times(self, other: Self) -> Self {
        Self { lanes: std::array::from_fn(|lane| self.lanes[lane] * other.lanes[lane]) }
    }
}

/// Captures two structs, and fills an array with their product.
#[target]
fn products<V: Times>(a: V, b: V) -> [V; 10] {
    let mut products = [a; 10];
    #[parallel_for(map(from: products))]
    for i in 0..10 {
        products[i] = a.times(b);
    }
    products
}

#[scenario]
fn structs_of_numbers_are_multiplied() {
    let found = products(Pair { left: 1.5f32, right: -2.0 }, Pair { left: 3.0, right: 7.0 });
    assert_eq!(found, [Pair { left: 4.5, right: -14.0 }; 10]);
}

#[scenario]
fn structs_of_arrays_are_multiplied() {
    let found = products(Lanes { lanes: [1.5f32, -2.0] }, Lanes { lanes: [3.0, 7.0] });
    assert_eq!(found, [Lanes { lanes: [4.5, -14.0] }; 10]);
}

#[declare_target]
fn multiply_into(product: &mut Lanes<f32>, a: Lanes<f32>, b: Lanes<f32>) {
    product.lanes[0] = a.lanes[0] * b.lanes[0];
    product.lanes[1] = a.lanes[1] * b.lanes[1];
}

#[case]
fn a_callee_writes_a_struct_through_a_reference() -> [Lanes<f32>; 10] {
    let (a, b) = (Lanes { lanes: [1.5, -2.0] }, Lanes { lanes: [3.0, 7.0] });
    let mut products = [a; 10];
    #[parallel_for(map(from: products))]
    for i in 0..10 {
        multiply_into(&mut products[i], a, b);
    }
    products
}
