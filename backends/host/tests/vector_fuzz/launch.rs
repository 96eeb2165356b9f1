//! Draws the arguments and the memory of a launch.

use crate::generate::{Argument, Case, REPORT_WORDS, Role};
use fastrand::Rng;
use omp_vector::MAX_TEAMS;
use std::ops::Range;

/// The length of the pattern that fills a buffer. It is prime to every stride.
const PATTERN_WORDS: usize = 251;

pub struct Trial {
    pub arguments: Vec<u64>,
    /// The teams that run. There are none after them.
    pub teams: Range<u32>,
    pub buffers: Vec<Vec<u8>>,
}

/// A number near a power of two at which some representation ends.
pub fn extreme(rng: &mut Rng) -> u64 {
    let power = 1u64 << [21, 24, 30, 31, 31, 31, 32, 32, 53, 63][rng.usize(..10)];
    let power = if rng.u8(..4) == 0 { power.wrapping_neg() } else { power };
    power.wrapping_add_signed(if rng.bool() { rng.i64(-2..3) } else { rng.i64(-200..200) })
}

impl Trial {
    pub fn new(rng: &mut Rng, case: &Case) -> Self {
        let row = if rng.u8(..4) == 0 { rng.u64(1..17) } else { rng.u64(17..70) };
        let count = rng.u64(40..if row > 40 { 120 } else { 260 });
        let first = match rng.u8(..8) {
            0 => u64::from(MAX_TEAMS) - count,
            1 => rng.u64(..1 << 24),
            _ => 0,
        };
        let length = [count, count + 2, count * row, rng.u64(1..=count * row)][rng.usize(..4)];
        let arguments = case.arguments.iter().map(|kind| match kind {
            Argument::First => first,
            Argument::Count => count,
            Argument::Row => row,
            Argument::Length => length,
            Argument::Size => [rng.u64(1..17), rng.u64(17..64), rng.u64(64..200)][rng.usize(..3)],
            Argument::Offset => [rng.i64(-3..4), rng.i64(-90..90)][rng.usize(..2)] as u64,
            Argument::Extreme => extreme(rng),
        });
        let arguments = arguments.collect();
        let buffers = case.slices.iter().map(|slice| match slice.role {
            Role::Status => vec![0; 8 * REPORT_WORDS],
            Role::Input => contents(rng, slice.stride * count * (row + 1)),
            Role::Output => contents(rng, slice.stride * count),
            Role::Rows => contents(rng, slice.stride * count * row),
            Role::Bins(_) => contents(rng, slice.stride * row),
        });
        Self { arguments, teams: first as u32..(first + count) as u32, buffers: buffers.collect() }
    }
}

/// Bytes that are mostly of one kind, so that some loops are alike in all lanes and some are not.
fn contents(rng: &mut Rng, bytes: u64) -> Vec<u8> {
    let usual = rng.u8(..6);
    let word = |_| match if rng.u8(..16) == 0 { rng.u8(..6) } else { usual } {
        0 => rng.u64(..100),
        1 => rng.u64(..) & 0x0000_003f_0000_003f,
        2 => (rng.f64() * 200.0 - 20.0).to_bits(),
        3 => u64::from((rng.f32() * 200.0 - 20.0).to_bits()) * 0x1_0000_0001,
        4 => extreme(rng),
        _ => rng.u64(..),
    };
    let pattern: Vec<_> = (0..PATTERN_WORDS).map(word).flat_map(u64::to_le_bytes).collect();
    let mut all = pattern.repeat(bytes as usize / pattern.len() + 1);
    all.truncate(bytes as usize);
    all
}
