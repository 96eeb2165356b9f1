use omp::prelude::*;
use std::ops::{AddAssign, Deref, DerefMut};

#[parallel]
fn a_method_changes_a_running_total(starts: &mut [u32], mut total: u32) {
    #[parallel_for(scan(+: total))]
    for start in starts.iter_mut() {
        *start = total;
        total.add_assign(1);
    }
}

struct Twice(u32);

impl Deref for Twice {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &self.0
    }
}

impl DerefMut for Twice {
    fn deref_mut(&mut self) -> &mut u32 {
        &mut self.0
    }
}

impl AddAssign<u32> for Twice {
    fn add_assign(&mut self, term: u32) {
        self.0 += 2 * term;
    }
}

#[parallel]
fn the_pointer_has_an_operator_of_its_own(mut total: Twice) {
    #[parallel_for(reduction(+: *total))]
    for i in 0..4 {
        total += i;
    }
}

fn main() {}
