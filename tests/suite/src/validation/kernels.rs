//! The loops that many cases share. None has a `map` clause.

pub use crate::data::add;
use omp::prelude::*;

#[target]
pub fn copy(to: &mut [u32], from: &[u32]) {
    #[parallel_for]
    for i in 0..to.len() {
        to[i] = from[i];
    }
}

/// The values that a loop finds in an array.
pub fn seen(values: &[u32]) -> Vec<u32> {
    let mut seen = vec![0; values.len()];
    copy(&mut seen, values);
    seen
}

#[target]
pub fn add_serially(values: &mut [u32], term: u32) {
    #[serial]
    {
        for i in 0..values.len() {
            values[i] += term;
        }
    }
}

#[target]
pub fn runs_on_the_host() -> bool {
    let mut answer = false;
    #[serial]
    {
        answer = omp::is_initial_device();
    }
    answer
}
