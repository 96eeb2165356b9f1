//! The reductions of a team's inner loop, which one host thread runs.

use omp_host::{Grouping, Operator};
use std::marker::PhantomData;

const LANES: usize = 32;

/// One variable's value in each of the iterations that are vectorized together. Only a float needs
/// more than one: the compiler regroups the other types by itself, or must not.
pub struct Lanes<O, T>([T; LANES], PhantomData<O>);

impl<O: Operator<T>, T: Copy> Lanes<O, T> {
    const IS_SPREAD: bool = matches!(O::GROUPING, Grouping::Lanes);

    #[inline(always)]
    pub fn new(original: T) -> Self {
        let mut lanes = Self([O::IDENTITY; LANES], PhantomData);
        if !Self::IS_SPREAD {
            lanes.0[0] = original;
        }
        lanes
    }

    /// How many of `iterations` can run together.
    #[inline(always)]
    pub fn limit(&self, iterations: usize) -> usize {
        if Self::IS_SPREAD { iterations.min(LANES) } else { iterations }
    }

    #[inline(always)]
    pub fn at(&mut self, lane: usize) -> &mut T {
        &mut self.0[if Self::IS_SPREAD { lane } else { 0 }]
    }

    #[inline(always)]
    pub fn total(mut self, original: T) -> T {
        if Self::IS_SPREAD { O::combine(original, self.fold()) } else { self.0[0] }
    }

    /// Inlined, it would be taken apart into scalars.
    #[inline(never)]
    fn fold(&mut self) -> T {
        let mut sums = [O::IDENTITY; 4];
        for lanes in self.0.as_chunks::<4>().0 {
            (0..4).for_each(|lane| sums[lane] = O::combine(sums[lane], lanes[lane]));
        }
        O::combine(O::combine(sums[0], sums[2]), O::combine(sums[1], sums[3]))
    }
}
