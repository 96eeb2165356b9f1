//! Another crate's type, which no feature covers.

use omp::prelude::*;
use std::time::Duration;

#[target]
fn shares(out: &mut [f32], whole: Duration) {
    #[parallel_for]
    for x in out.iter_mut() {
        *x /= whole.as_secs_f32();
    }
}

fn main() {}
