//! `DeviceCopy` and `DeviceView`.

use omp::prelude::*;
use omp_suite_macros::case;
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
enum Charge {
    Negative = -1,
    None,
    Positive,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u64)]
enum Wide {
    Low,
    High = 1 << 40,
}

/// rustc reorders and pads it.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Padded {
    flag: bool,
    mass: f64,
    charge: Charge,
    code: u16,
    wide: Wide,
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Nested<T, const N: usize>([T; N], (u8, i32));

fn padded(i: usize) -> Padded {
    let charge = [Charge::Negative, Charge::None, Charge::Positive][i % 3];
    Padded { flag: i.is_multiple_of(2), mass: i as f64, charge, code: i as u16, wide: Wide::Low }
}

#[case]
fn padded_fields_and_enums() -> Vec<Padded> {
    let (mut all, special): (Vec<_>, _) = ((0..70).map(padded).collect(), padded(3));
    #[parallel_for]
    for each in all.iter_mut() {
        each.flag ^= *each == special;
        each.mass *= f64::from(each.charge as i8);
        (each.charge, each.wide) = match each.charge {
            Charge::Negative => (Charge::Positive, Wide::High),
            Charge::None => (special.charge, each.wide),
            other => (other, Wide::Low),
        };
    }
    all
}

#[case]
fn nested_generics_as_elements_and_as_a_large_capture() -> Vec<Nested<Padded, 2>> {
    let large = Nested(std::array::from_fn::<_, 9, _>(padded), (1, -2));
    let mut all = vec![Nested([padded(0); 2], (0, 0)); 30];
    #[parallel_for]
    for i in 0..all.len() {
        let Nested(parts, (small, signed)) = large;
        all[i] = Nested([parts[i % 9], Padded { code: 9, ..parts[8] }], (small, signed * i as i32));
    }
    all
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Quantity<Unit>(f32, PhantomData<Unit>);

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Metres;

#[declare_target]
impl<Unit: DeviceCopy> Quantity<Unit> {
    fn doubled(self) -> Self {
        Self(2.0 * self.0, PhantomData)
    }
}

#[case]
fn a_type_parameter_that_is_only_a_tag() -> [Quantity<Metres>; 3] {
    let mut lengths = [1.0, 2.5, -3.0].map(|length| Quantity(length, PhantomData));
    #[parallel_for]
    for length in &mut lengths {
        *length = length.doubled();
    }
    lengths
}

#[derive(DeviceView)]
struct Graph<'a, W> {
    starts: Box<[usize]>,
    #[omp(skip)]
    name: String,
    targets: &'a [u32],
    weights: Weights<W>,
}

#[derive(DeviceView)]
struct Weights<W>(Vec<W>, W);

#[declare_target]
impl<W: omp::Num> Graph<'_, W> {
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn neighbours(&self, node: usize) -> &[u32] {
        &self.targets[self.starts[node]..self.starts[node + 1]]
    }

    fn pull(&self, node: usize) -> W {
        let weight = |&other: &u32| self.weights.0[other as usize];
        self.neighbours(node).iter().map(weight).sum::<W>() * self.weights.1
    }
}

#[case]
fn a_view_with_methods_in_a_region() -> (String, Vec<f32>) {
    let (targets, weights) = ([1, 2, 0, 0, 1, 2], Weights(vec![0.5, 1.5, 4.0], 0.1));
    let graph =
        Graph { starts: [0, 2, 3, 6].into(), name: "three".into(), targets: &targets, weights };
    let mut pulls = vec![0.0; 7];
    #[target_data(map(to: graph))]
    {
        #[parallel_for]
        for i in 0..pulls.len() {
            pulls[i] = graph.pull(i % graph.len());
        }
    }
    (graph.name, pulls)
}
