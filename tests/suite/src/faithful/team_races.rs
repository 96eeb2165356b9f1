//! An inner loop runs in order if its code may race, whatever its subscripts look like.

use omp::prelude::*;
use omp_suite_macros::case;
use std::hint::black_box;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, DeviceCopy)]
struct Folded([u32; 8]);

#[declare_target]
impl Index<usize> for Folded {
    type Output = u32;

    fn index(&self, i: usize) -> &u32 {
        &self.0[i / 8]
    }
}

#[declare_target]
impl IndexMut<usize> for Folded {
    fn index_mut(&mut self, i: usize) -> &mut u32 {
        &mut self.0[i / 8]
    }
}

#[case]
fn a_subscript_of_the_users_own() -> [[u32; 8]; 2] {
    let mut out = [[0; 8]; 2];
    #[teams_distribute]
    for team in 0..2 {
        let mut folded = [Folded([1; 8]); 2];
        #[parallel_for]
        for t in 0..64 {
            folded[team][t] = folded[team][t] * 3 + t as u32;
        }
        out[team] = folded[team].0;
    }
    out
}

#[case]
fn rows_that_overlap_and_counters_that_wrap() -> Vec<u32> {
    let (width, mut cells) = (black_box(2), vec![1u32; 2 * 300]);
    #[teams_distribute]
    for block in cells.chunks_mut(300) {
        #[parallel_for]
        for t in 0..64 {
            for k in 0..3 {
                block[t * width + k] += block[t * width + k] / 2 + t as u32;
            }
        }
        #[parallel_for]
        for t in 0..600u32 {
            block[t as u8 as usize] ^= block[t as u8 as usize] / 3 + t;
        }
    }
    cells
}

#[declare_target]
fn counted(calls: &mut u32, end: usize) -> usize {
    *calls += 1;
    end
}

#[case]
fn bounds_are_evaluated_as_often_as_in_the_serial_loops() -> [u32; 3] {
    let mut out = [0; 3];
    #[teams_distribute]
    for team in 0..3 {
        let (mut calls, mut tile) = (0, [[0; 4]; 3]);
        #[parallel_for]
        for t in (0..counted(&mut calls, 3)).skip(counted(&mut calls, 1)) {
            tile[t][0] = 100;
        }
        // The first team never divides.
        #[parallel_for(collapse(2))]
        for y in 0..team {
            for x in 0..4 / team {
                tile[y][x] += 10;
            }
        }
        out[team] = calls + tile.iter().map(|row| row.iter().sum::<u32>()).sum::<u32>();
    }
    out
}

/// The digits of a number, which only combine in order.
#[derive(Clone, Copy, DeviceCopy)]
struct Digits {
    value: u32,
    scale: u32,
}

#[declare_target]
impl Reduce for Digits {
    const IDENTITY: Self = Self { value: 0, scale: 1 };

    fn combine(self, later: Self) -> Self {
        let value = self.value.wrapping_mul(later.scale).wrapping_add(later.value);
        Self { value, scale: self.scale.wrapping_mul(later.scale) }
    }
}

#[case]
fn inner_reductions_keep_their_order_and_their_range() -> [[u32; 2]; 2] {
    let mut out = [[0; 2]; 2];
    #[teams_distribute]
    for team in 0..2 {
        let (mut digits, mut left) = (Digits { value: team as u32, scale: 3 }, 1000u32);
        #[parallel_for(reduction(combine: digits))]
        for t in 0..700 {
            digits = digits.combine(Digits { value: t, scale: 3 });
        }
        #[parallel_for(reduction(+: left))]
        for _ in 0..700 {
            left -= 1;
        }
        out[team] = [digits.value, left];
    }
    out
}
