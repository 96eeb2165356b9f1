//! Atomics, reductions of arrays and users' types, scans, teams, shapes and `nowait`.

mod arrays;
mod atomics;
mod batches;
mod choices;
mod combine;
mod nowait;
mod own_sums;
mod printing;
mod scans;
mod shapes;
mod team_faults;
mod team_patterns;
mod teams;
mod wide_totals;

use omp::prelude::*;

/// Numbers below 2^24 with no pattern that a team's size could line up with.
fn noise(len: usize) -> Vec<u32> {
    (1..=len as u32)
        .map(|i| (i.wrapping_mul(0x9E37_79B9) ^ i << 13).wrapping_mul(77_773) >> 8)
        .collect()
}

/// `x -> scale * x + shift`. Composing two doesn't commute, so it shows any operand out of order.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Affine {
    scale: u32,
    shift: u64,
}

#[declare_target]
impl Reduce for Affine {
    const IDENTITY: Self = Self { scale: 1, shift: 0 };

    fn combine(self, later: Self) -> Self {
        let shift = (self.shift as u32).wrapping_mul(later.scale).wrapping_add(later.shift as u32);
        Self { scale: self.scale.wrapping_mul(later.scale), shift: shift.into() }
    }
}

/// The lowest value, and the first place where it is.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
struct Lowest {
    value: f32,
    index: usize,
}

#[declare_target]
impl Reduce for Lowest {
    const IDENTITY: Self = Self { value: f32::INFINITY, index: usize::MAX };

    fn combine(self, other: Self) -> Self {
        let tie = other.value == self.value && other.index < self.index;
        if other.value < self.value || tie { other } else { self }
    }
}
