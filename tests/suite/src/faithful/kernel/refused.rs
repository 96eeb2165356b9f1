//! The loops that are meant to stay on the host. Their warnings name this file, and no others do.

use super::bounds::unmarked::{Free, Magnitude, Price};
use omp::prelude::*;

/// Scenarios in which `$body` gives `$expected`, in a loop that no device may run.
macro_rules! refused {
    ($($name:ident: $body:expr => $expected:expr;)*) => {$(
        #[omp_suite_macros::scenario(uses_host)]
        fn $name() {
            let mut results = [0u32];
            #[parallel_for]
            for result in &mut results {
                *result = 0;
            }
            let launches = || omp::Device::host().stats().launches;
            let before = launches();
            #[parallel_for]
            for result in &mut results {
                *result = $body;
            }
            assert_eq!((results[0], launches() - before), ($expected, 1));
        }
    )*};
}
pub(super) use refused;

struct Layer<T>(Vec<T>);

impl<T: omp::Num + Magnitude + Price> Layer<T> {
    #[target]
    fn rectify(&mut self) {
        #[parallel_for]
        for weight in self.0.iter_mut() {
            *weight = (*weight).abs();
        }
    }

    #[target]
    fn costs(&self, costs: &mut [u32]) {
        #[parallel_for]
        for i in 0..costs.len() {
            costs[i] = self.0[i].cost();
        }
    }
}

#[omp_suite_macros::scenario(uses_host)]
fn a_bound_on_the_enclosing_impl() {
    let (mut layer, mut costs) = (Layer(vec![-3]), [0]);
    crate::data::add(&mut costs, 1);
    layer.rectify();
    layer.costs(&mut costs);
    assert_eq!((layer.0[0], costs, Free::cost(&1u8)), (9, [9], 0));
}
