//! Writes the run-time test that two sweeps never touch the same cell in different iterations.

use crate::code::Flow;
use crate::number::{Scalar, U64};
use omp_front::Primitive;
use std::ops::Add;

/// The type in which the test computes.
pub const SIGNED: Primitive = Primitive::Int { bits: 64, signed: true };
/// No sum in the test wraps if each term is at most this.
pub const HUGE: i64 = 1 << 56;
/// The test's size is cubic in the number of motions, so with more than this it simply fails.
const MAX_MOTIONS: usize = 10;

/// The numbers in `low..=high`.
#[derive(Clone, Copy)]
pub struct ScalarRange<'a> {
    pub low: Scalar<'a>,
    pub high: Scalar<'a>,
}

/// One term of a distance: a step, times a number of steps that lies in some range.
pub struct Motion<'a> {
    /// The step without its sign.
    size: Scalar<'a>,
    pub span: ScalarRange<'a>,
    /// Whether the number of steps can only be zero.
    is_still: Scalar<'a>,
    /// Whether `span` is within `HUGE`.
    pub is_bounded: Scalar<'a>,
}

/// The distance from a cell that one iteration touches to a cell that another touches: the sum of
/// `offset`, a number in `cells`, and the motions.
pub struct Distance<'a> {
    pub offset: Scalar<'a>,
    pub cells: ScalarRange<'a>,
    pub motions: Vec<Motion<'a>>,
    /// For each axis: whether it has only one trip or the others imply it, and which motion, if any, takes as many steps
    /// as the two iterations differ on that axis.
    pub axes: Vec<(Scalar<'a>, Option<usize>)>,
}

impl<'a> ScalarRange<'a> {
    pub fn of(number: Scalar<'a>) -> Self {
        Self { low: number, high: number }
    }

    /// This interval if `condition` holds, or else zero.
    fn when(self, condition: Scalar<'a>) -> Self {
        Self { low: condition.select(self.low, 0), high: condition.select(self.high, 0) }
    }
}

impl Add for ScalarRange<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl<'a> Motion<'a> {
    /// `step` times a number in `-down..=up`.
    pub fn new(step: Scalar<'a>, [down, up]: [Scalar<'a>; 2], is_bounded: Scalar<'a>) -> Self {
        let (size, falls) = (step.abs(), step.below(0));
        let span = ScalarRange {
            low: -(size * falls.select(up, down)),
            high: size * falls.select(down, up),
        };
        Self { size, span, is_still: (down | up).equals(0), is_bounded }
    }
}

impl<'a> Distance<'a> {
    /// Whether the distance is nonzero for any two different iterations.
    pub fn is_never_zero(&self) -> Flow<Scalar<'a>> {
        let code = self.offset.code;
        if self.motions.len() > MAX_MOTIONS {
            return Ok(code.bool(false));
        }
        let is_small = self.offset.abs().cast(U64).at_most(HUGE);
        let is_bounded = self.motions.iter().fold(is_small, |all, it| all & it.is_bounded);
        let by_size = self.tells_apart(self.offset, &vec![code.bool(true); self.motions.len()]);
        let by_remainder = || {
            Ok(self
                .motions
                .iter()
                .fold(code.bool(false), |any, it| any | self.tells_apart_modulo(it.size)))
        };
        Ok(is_bounded & code.or(by_size, by_remainder)?)
    }

    /// `is_never_zero` for a sweep against itself, which is the usual case and takes far less code.
    /// The offset is then zero, and each interval is symmetric around zero.
    pub fn is_never_zero_by_symmetry(&self) -> Scalar<'a> {
        let (code, motions) = (self.offset.code, &self.motions);
        if motions.len() > MAX_MOTIONS {
            return code.bool(false);
        }
        let outweighs = |(position, motion): (usize, &Motion<'a>)| {
            let others = motions.iter().enumerate().filter(|&(it, _)| it != position);
            let smaller =
                others.map(|(_, it)| it.size.at_most(motion.size).select(it.span.high, 0));
            motion.is_still | motion.size.above(smaller.fold(self.cells.high, Add::add))
        };
        let cannot_lead: Vec<_> = motions.iter().enumerate().map(outweighs).collect();
        let at_rest = self.at_rest(&cannot_lead, &vec![code.bool(true); motions.len()]);
        motions.iter().fold(self.is_one_iteration(&at_rest), |all, it| all & it.is_bounded)
    }

    /// Which of the `active` motions must take no step for the distance to be zero. `cannot_lead`
    /// says which motions can't be the largest one that takes a step.
    fn at_rest(&self, cannot_lead: &[Scalar<'a>], active: &[Scalar<'a>]) -> Vec<Scalar<'a>> {
        let is_at_rest = |(motion, &is_active): (&Motion<'a>, &Scalar<'a>)| {
            let others = self.motions.iter().zip(cannot_lead);
            others.fold(is_active, |all, (other, &cannot)| {
                all & (cannot | other.size.below(motion.size))
            })
        };
        self.motions.iter().zip(active).map(is_at_rest).collect()
    }

    fn is_one_iteration(&self, at_rest: &[Scalar<'a>]) -> Scalar<'a> {
        self.axes.iter().fold(self.offset.code.bool(true), |all, &(is_single, motion)| {
            all & motion.map_or(is_single, |it| is_single | at_rest[it])
        })
    }

    /// The range of the sum of `offset`, the cells, and each motion for which `counts` holds.
    fn span(&self, offset: Scalar<'a>, counts: impl Fn(usize) -> Scalar<'a>) -> ScalarRange<'a> {
        let motions = self.motions.iter().enumerate();
        motions.fold(ScalarRange::of(offset) + self.cells, |sum, (it, motion)| {
            sum + motion.span.when(counts(it))
        })
    }

    /// The test by size, over the `active` motions. It treats them as the digits of a mixed-radix
    /// number.
    ///
    /// For the sum to be zero, the smaller motions must cancel the largest step that is taken. So a
    /// motion takes no step if its step, and each larger one, exceeds all that the smaller ones can
    /// add up to.
    fn tells_apart(&self, offset: Scalar<'a>, active: &[Scalar<'a>]) -> Scalar<'a> {
        let (code, motions) = (offset.code, &self.motions);
        let outweighs = |(position, motion): (usize, &Motion<'a>)| {
            let is_smaller = |it: usize| {
                code.bool(it != position) & active[it] & motions[it].size.at_most(motion.size)
            };
            let rest = self.span(offset, is_smaller);
            !active[position] | motion.is_still | motion.size.above(rest.high.max(-rest.low))
        };
        let cannot_lead: Vec<_> = motions.iter().enumerate().map(outweighs).collect();
        let at_rest = self.at_rest(&cannot_lead, active);
        let left = self.span(offset, |it| active[it] & !at_rest[it]);
        self.is_one_iteration(&at_rest) | left.low.above(0) | left.high.below(0)
    }

    /// The test modulo `modulus`, which ignores the motions whose steps are multiples of it. This
    /// tells apart the fields of an array of structs, for example.
    fn tells_apart_modulo(&self, modulus: Scalar<'a>) -> Scalar<'a> {
        let modulus = modulus.max(modulus.like(1));
        let remainder =
            |size: Scalar<'a>| size.cast(U64).divided_by(modulus.cast(U64)).1.cast(SIGNED);
        let active: Vec<_> = self.motions.iter().map(|it| remainder(it.size).differs(0)).collect();
        let ScalarRange { low, high } = self.span(self.offset, |it| active[it]);
        // Shift the interval to end in `0..modulus`. If it then starts above `-modulus`, zero is
        // the only multiple that it can hold.
        let end = high.below(0).select(modulus - 1 - remainder(!high), remainder(high));
        let shift = end - high;
        modulus.at_most(HUGE)
            & (low + shift).above(-modulus)
            & self.tells_apart(self.offset + shift, &active)
    }
}
