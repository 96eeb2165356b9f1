//! One axis of a marked loop: the values of its variable, as a start, a step and a count.

use crate::view::Integer;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

/// The type of a loop variable.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't count in `{Self}`",
    label = "not an integer of up to 64 bits",
    note = "use an integer type of up to 64 bits"
)]
pub trait Counter: Integer + Copy {
    fn truncate(bits: u64) -> Self;
}

macro_rules! counters {
    ($($ty:ty)*) => {$(
        impl Counter for $ty {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

counters!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// A range that a marked loop can run over.
#[diagnostic::on_unimplemented(
    message = "a marked loop can't run over `{Self}`",
    label = "not a range of integers",
    note = "a marked loop runs over a range, or over slices with `.iter()`, `.iter_mut()`, `.chunks(n)`, `.chunks_mut(n)` or `.windows(n)`"
)]
pub trait Bounds {
    type Counter: Counter;

    /// The first value, and the one after the last.
    fn bounds(&self) -> Range<i128>;
}

impl<T: Counter> Bounds for Range<T> {
    type Counter = T;

    #[inline(always)]
    fn bounds(&self) -> Range<i128> {
        self.start.value()..self.end.value()
    }
}

impl<T: Counter + PartialOrd> Bounds for RangeInclusive<T> {
    type Counter = T;

    #[inline(always)]
    fn bounds(&self) -> Range<i128> {
        // An exhausted `RangeInclusive` keeps its bounds, so only `is_empty` tells.
        self.start().value()..self.end().value() + i128::from(!self.is_empty())
    }
}

/// A range and its adaptors, which mean what those of `Iterator` mean.
#[derive(Clone, Copy)]
pub struct Axis<T> {
    start: i128,
    step: i128,
    count: u128,
    counter: PhantomData<T>,
}

impl<T: Counter> Axis<T> {
    #[inline(always)]
    pub fn over<R: Bounds<Counter = T>>(range: R) -> Self {
        let Range { start, end } = range.bounds();
        Self { start, step: 1, count: (end - start).max(0) as u128, counter: PhantomData }
    }

    /// The values of `start..` up to the greatest of their type.
    #[inline(always)]
    pub fn to_the_end(start: T) -> Self {
        let count = (T::TYPE.max() - start.value()) as u128 + 1;
        Self { start: start.value(), step: 1, count, counter: PhantomData }
    }

    /// Panics unless a collapsed loop's range, evaluated for another row, is what it was at first.
    #[inline(always)]
    #[track_caller]
    pub fn confirm_same(self, again: Self) {
        assert!(
            self.count == again.count
                && (self.is_empty() || (self.start, self.step) == (again.start, again.step)),
            "omp: the range of this collapsed loop differs between rows; collapse fewer loops"
        );
    }

    #[inline(always)]
    pub fn rev(self) -> Self {
        Self { start: self.at(self.count.saturating_sub(1)), step: -self.step, ..self }
    }

    #[inline(always)]
    #[track_caller]
    pub fn step_by(self, step: usize) -> Self {
        assert!(step != 0);
        let count = self.count.div_ceil(step as u128);
        // With two values or more, the step is the distance between two `T`s, so it can't overflow.
        Self { count, step: if count > 1 { self.step * step as i128 } else { self.step }, ..self }
    }

    #[inline(always)]
    pub fn skip(self, skipped: usize) -> Self {
        let skipped = self.count.min(skipped as u128);
        Self { start: self.at(skipped), count: self.count - skipped, ..self }
    }

    #[inline(always)]
    pub fn take(self, taken: usize) -> Self {
        Self { count: self.count.min(taken as u128), ..self }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    #[track_caller]
    pub fn len(&self) -> usize {
        self.count.try_into().expect("omp: a marked loop must have fewer than 2^64 iterations")
    }

    /// The value in the iteration numbered `counter`.
    #[inline(always)]
    pub fn nth(&self, counter: u64) -> T {
        T::truncate((self.start as u64).wrapping_add(counter.wrapping_mul(self.step as u64)))
    }

    /// The value in the last iteration, if there is one.
    #[inline(always)]
    pub fn last(&self) -> T {
        self.nth(self.count.wrapping_sub(1) as u64)
    }

    /// The number of the last iteration, if there is one.
    #[inline(always)]
    pub fn last_count(&self) -> usize {
        self.count.wrapping_sub(1).try_into().unwrap_or(usize::MAX)
    }

    /// [`nth`](Self::nth) for an axis whose step is 1. LLVM vectorizes only if it sees that step.
    #[inline(always)]
    pub fn nth_consecutive(&self, counter: u64) -> T {
        T::truncate((self.start as u64).wrapping_add(counter))
    }

    /// The axis as `omp-plan` takes it.
    #[inline(always)]
    #[track_caller]
    pub fn planned(&self) -> omp_plan::Axis {
        omp_plan::Axis { start: self.start, step: self.step, count: self.len() as u64 }
    }

    #[inline(always)]
    pub fn int_type(&self) -> omp_plan::IntType {
        T::TYPE
    }

    #[inline(always)]
    fn at(&self, counter: u128) -> i128 {
        self.start + self.step * counter as i128
    }
}

#[test]
fn adaptors_give_the_values_of_std() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let range = random.i8(..)..=random.i8(..);
        let (mut axis, mut expected) = (Axis::over(range.clone()), range.collect::<Vec<_>>());
        for _ in 0..random.usize(..5) {
            let n = [random.usize(1..9), random.usize(1..300), usize::MAX][random.usize(..3)];
            let values = expected.into_iter();
            (axis, expected) = match random.u8(..4) {
                0 => (axis.rev(), values.rev().collect()),
                1 => (axis.step_by(n), values.step_by(n).collect()),
                2 => (axis.skip(n), values.skip(n).collect()),
                _ => (axis.take(n), values.take(n).collect()),
            };
        }
        assert_eq!((0..axis.len() as u64).map(|k| axis.nth(k)).collect::<Vec<_>>(), expected);
    }
}
