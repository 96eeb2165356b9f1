//! The lanes of a reduction in a team's inner loop, which one host thread runs.

use super::{AlignedLanes, INNER_LANES};
use crate::{Grouping, Operator};
use std::marker::PhantomData;

/// One reduction variable's value in each lane. Only a float is spread over the lanes: LLVM
/// regroups integers by itself, and other types must stay in order.
pub struct InnerLanes<'a, O, T> {
    /// Borrowed, because the array stays in memory. In the same object as the array, `is_spread`
    /// would not fold to a constant.
    values: &'a mut [T; INNER_LANES],
    is_spread: bool,
    operator: PhantomData<O>,
}

impl<'a, O: Operator<T>, T: Copy> InnerLanes<'a, O, T> {
    /// Fresh lanes for [`new`](Self::new). The argument only gives the type.
    #[inline(always)]
    pub fn storage(_original: T) -> AlignedLanes<T, INNER_LANES> {
        AlignedLanes([O::IDENTITY; INNER_LANES])
    }

    /// `is_std` says whether the body's operation is really `O`, and not a user's method of that
    /// name.
    #[inline(always)]
    pub fn new(values: &'a mut AlignedLanes<T, INNER_LANES>, original: T, is_std: bool) -> Self {
        let values = &mut values.0;
        let is_spread = is_std && matches!(O::GROUPING, Grouping::Lanes);
        if !is_spread {
            values[0] = original;
        }
        Self { values, is_spread, operator: PhantomData }
    }

    /// How many of `iterations` fit in one pass over the lanes.
    #[inline(always)]
    pub fn limit(&self, iterations: usize) -> usize {
        if self.is_spread { iterations.min(INNER_LANES) } else { iterations }
    }

    /// The accumulator of the iteration in this lane.
    #[inline(always)]
    pub fn at(&mut self, lane: usize) -> &mut T {
        &mut self.values[if self.is_spread { lane } else { 0 }]
    }

    /// The variable's value after the loop.
    #[inline(always)]
    pub fn total(self, original: T) -> T {
        // `fold` gets a copy. If the lanes' address escaped, each pass would check them for
        // aliasing.
        let values = *self.values;
        if self.is_spread { O::combine(original, Self::fold(&values)) } else { values[0] }
    }

    /// Not inlined, or LLVM would split the lanes into scalars. The vector code folds a team's
    /// threads in the same order.
    #[inline(never)]
    fn fold(values: &[T; INNER_LANES]) -> T {
        let (mut values, mut half) = (*values, INNER_LANES / 2);
        while half > 0 {
            (0..half).for_each(|lane| values[lane] = O::combine(values[lane], values[lane + half]));
            half /= 2;
        }
        values[0]
    }
}
