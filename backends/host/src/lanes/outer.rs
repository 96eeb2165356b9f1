//! The lanes of a marked loop's own reductions. The loops here are inlined for each CPU level.
//!
//! They use `while`, and no closures, so that unoptimized builds have little to compile.

use std::hint::black_box;
use std::ops::Range;

use super::LANES;
use crate::body::RowCursor;
use crate::{LoopBody, Reducer};

/// With no more lanes than this in use, folding them one by one beats folding all as a tree.
const FEW_LANES: usize = 8;

/// Runs the next `iterations` in order, each on its own lane, and folds the lanes.
#[inline(always)]
pub(crate) fn sweep_lanes<const N: usize, const CHECKED: bool, A, R, F>(
    body: &F,
    cursor: &mut RowCursor<N>,
    mut iterations: u64,
) -> A
where
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    // One opaque copy starts the lanes. With a store for each, LLVM gives up proving that they
    // overlap none of the body's arrays, and keeps them out of registers.
    let mut lanes = *black_box(&R::lanes());
    let mut used = LaneUse::new(iterations);
    while iterations > 0 {
        let (mut counters, mut length) = cursor.take(iterations);
        iterations -= length;
        if length >= LANES as u64 {
            // The rest of a row indexes the lanes by a variable. This copy can stay in registers.
            let mut all = lanes;
            while length >= LANES as u64 {
                run_lanes::<N, CHECKED, A, R, F>(body, counters, &mut all, 0..LANES);
                counters[N - 1] += LANES as u64;
                length -= LANES as u64;
            }
            lanes = all;
        }
        run_lanes::<N, CHECKED, A, R, F>(
            body,
            counters,
            &mut lanes,
            used.rest_of_row(length, N > 1),
        );
    }
    used.fold::<A, R>(&mut lanes)
}

/// Which lanes the iterations of a block get. Each row fills all lanes as often as it can, and then
/// has a rest. This decides how a sum rounds, so the closure and the vector code share it.
pub(crate) struct LaneUse {
    is_few: bool,
    /// The lane after the last row's rest.
    next: usize,
}

impl LaneUse {
    #[inline(always)]
    pub fn new(iterations: u64) -> Self {
        Self { is_few: iterations <= FEW_LANES as u64, next: 0 }
    }

    /// Short rows use different lanes in turn, so that a row's sums don't wait on the last row's.
    #[inline(always)]
    pub fn rest_of_row(&mut self, length: u64, has_rows: bool) -> Range<usize> {
        let length = length as usize;
        let first = if has_rows && self.next <= LANES - length { self.next } else { 0 };
        self.next = first + length;
        first..self.next
    }

    #[inline(always)]
    pub fn fold<A, R: Reducer<A>>(self, lanes: &mut R::Lanes) -> A {
        if self.is_few {
            fold_in_order::<A, R>(lanes, self.next)
        } else {
            fold_as_tree::<A, R>(lanes)
        }
    }
}

#[inline(always)]
fn run_lanes<const N: usize, const CHECKED: bool, A, R, F>(
    body: &F,
    mut counters: [u64; N],
    lanes: &mut R::Lanes,
    Range { start: mut lane, end }: Range<usize>,
) where
    R: Reducer<A>,
    F: LoopBody<N, A>,
{
    // SAFETY: both calls in `sweep_lanes` pass a range that ends at or below `LANES`.
    unsafe { std::hint::assert_unchecked(end <= LANES) };
    while lane < end {
        let mut value = R::load(lanes, lane);
        body.iteration(counters, &mut value, CHECKED);
        R::store(lanes, lane, value);
        counters[N - 1] += 1;
        lane += 1;
    }
}

#[inline]
fn fold_in_order<A, R: Reducer<A>>(lanes: &R::Lanes, used: usize) -> A {
    let (mut total, mut lane) = (R::load(lanes, 0), 1);
    while lane < used && lane < FEW_LANES {
        total = R::combine(total, R::load(lanes, lane));
        lane += 1;
    }
    total
}

/// Not inlined, or LLVM would split the lanes into scalars.
#[inline(never)]
fn fold_as_tree<A, R: Reducer<A>>(lanes: &mut R::Lanes) -> A {
    fold_halves::<{ LANES / 2 }, A, R>(lanes);
    fold_halves::<{ LANES / 4 }, A, R>(lanes);
    fold_halves::<{ LANES / 8 }, A, R>(lanes);
    fold_halves::<{ LANES / 16 }, A, R>(lanes);
    fold_in_order::<A, R>(lanes, LANES / 16)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fold_halves<const HALF: usize, A, R: Reducer<A>>(lanes: &mut R::Lanes) {
    let mut lane = 0;
    while lane < HALF {
        R::store(lanes, lane, R::combine(R::load(lanes, lane), R::load(lanes, lane + HALF)));
        lane += 1;
    }
}
