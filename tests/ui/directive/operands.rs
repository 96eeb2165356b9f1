use omp::prelude::*;
use std::ops::{Add, AddAssign};

struct Doubling;

impl AddAssign<Doubling> for u32 {
    fn add_assign(&mut self, _: Doubling) {
        *self *= 2;
    }
}

impl Add<Doubling> for u32 {
    type Output = u32;

    fn add(self, _: Doubling) -> u32 {
        self * 2
    }
}

#[parallel]
fn a_users_operator(mut total: u32) {
    #[parallel_for(reduction(+: total))]
    for _ in 0..4 {
        total += Doubling;
    }
    #[parallel_for]
    for _ in 0..4 {
        #[atomic]
        total += Doubling;
    }
}

#[parallel]
fn an_update_that_another_would_overwrite(bins: &mut [u32]) {
    #[parallel_for(reduction(+: bins))]
    for i in 0..4 {
        bins[0] = bins[0] + {
            bins[i] += 1;
            1
        };
    }
}

#[parallel]
fn atomics(a: &mut [u32], flags: &mut [bool], old: u32) {
    #[parallel_for]
    for i in 0..4 {
        #[atomic]
        let _before = {
            let old = a[0];
            a[0] += old;
            old
        };
        #[atomic]
        let _after = {
            flags[0] = flags[0] || 4 / i > 1;
            flags[0]
        };
        #[atomic]
        a[1] = a[1] + {
            #[atomic]
            a[1] += 1;
            1
        };
    }
}

fn main() {}
