//! Functions that call themselves last, to a depth that no constant bounds.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;

#[declare_target]
fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[declare_target]
fn count_below(sorted: &[u64], limit: u64, so_far: usize) -> usize {
    let middle = sorted.len() / 2;
    match sorted.get(middle) {
        None => so_far,
        Some(&it) if it < limit => count_below(&sorted[middle + 1..], limit, so_far + middle + 1),
        Some(_) => count_below(&sorted[..middle], limit, so_far),
    }
}

#[declare_target]
fn repeat(step: impl Fn(u64) -> u64, (value, times): (u64, u64), calls: &mut u64) -> u64 {
    *calls += 1;
    if times > 0 {
        let next = step(value);
        return repeat(step, (next, times - 1), calls);
    }
    value
}

#[derive(Clone, Copy, DeviceCopy)]
struct Forest([u8; 6]);

#[declare_target]
impl Forest {
    fn root(&self, node: usize) -> usize {
        if usize::from(self.0[node]) == node { node } else { self.root(self.0[node].into()) }
    }
}

#[scenario]
fn tail_calls_become_loops() {
    const NUMBERS: [u64; 6] = [0, 1, 4, 5, 89, 144];
    each_agrees!(pairs(&NUMBERS, &NUMBERS), |(a, b): (u64, u64)| -> u64 {
        [
            gcd(a, b) + gcd(gcd(a + 6, b), 12),
            count_below(&NUMBERS, a + b, 0) as u64,
            {
                let mut calls = 0;
                repeat(|it| (it * 3 + a) % 1009, (1, b), &mut calls) + calls
            },
            Forest([0, 0, 1, 3, 2, 3]).root(a as usize) as u64,
        ]
    });
}
