//! Recursion whose depth a constant bounds.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[declare_target]
fn bounce(x: u32, depth: u32) -> u32 {
    if depth == 0 || x.is_multiple_of(7) {
        return x;
    }
    x % 5 + bounce(x * 3 % 1001, depth - 1)
}

#[declare_target]
fn total(values: &[u32], depth: usize) -> u32 {
    match depth {
        0 => values.iter().sum(),
        _ => {
            let (left, right) = values.split_at(values.len() / 2);
            2 * total(left, depth - 1) + total(right, depth - 1)
        }
    }
}

const DEEPEST: u8 = 3;

#[declare_target]
fn ping(x: u32, depth: u8) -> u32 {
    if depth >= DEEPEST { x } else { (0..x % 3).map(|it| pong(x + it, depth)).sum() }
}

#[declare_target]
fn pong(x: u32, depth: u8) -> u32 {
    let mut sum = 1;
    for step in 0..2 {
        sum += ping(x + step, depth + 1);
    }
    sum
}

#[derive(Clone, Copy, DeviceCopy)]
struct Ray {
    energy: u32,
    bounces: u8,
}

#[declare_target]
impl Ray {
    fn trace(self, visits: &mut u32) -> Option<u32> {
        *visits += 1;
        let bounces = self.bounces.checked_sub(1)?;
        Some(Self { energy: self.energy / 2, bounces }.trace(visits).unwrap_or(1) + self.energy)
    }
}

#[scenario]
fn constants_end_it() {
    each_agrees!(0..30, |x: u32| -> u32 {
        [
            bounce(x, 0),
            bounce(x, 30),
            total(&[x, 1, 2, 3, 4][..x as usize % 6], 3),
            ping(x, 0),
            {
                let mut visits = 0;
                Ray { energy: x, bounces: 4 }.trace(&mut visits).unwrap() + visits
            },
            {
                let depth = 2 * 2;
                (0..3).map(|it| bounce(x + it, depth)).sum()
            },
        ]
    });
}

/// The depth starts as a constant, but a later round of the loop has another.
#[case(uses_host)]
fn a_depth_that_changes_is_left_to_the_host() -> [u32; 9] {
    let mut out = [0; 9];
    #[parallel_for]
    for i in 0..9 {
        out[i] = i as u32;
    }
    #[parallel_for]
    for x in &mut out {
        let mut depth = 0;
        while depth < 3 {
            *x += bounce(*x, depth);
            depth += 1;
        }
    }
    out
}
