//! The test that two sweeps never meet in different iterations.

use crate::code::Flow;
use crate::number::{Scalar, U64};
use omp_front::Primitive;
use std::ops::Add;

/// The type of all numbers here.
pub const SIGNED: Primitive = Primitive::Int { bits: 64, signed: true };
/// No sum of the numbers here wraps if each is at most this.
pub const HUGE: i64 = 1 << 56;
/// The test's size is cubic in the motions, so with more it isn't made.
const MAX_MOTIONS: usize = 10;

/// The numbers in `low..=high`.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub low: Scalar<'a>,
    pub high: Scalar<'a>,
}

/// A step, times a number of steps that lies in some range.
pub struct Motion<'a> {
    /// The step without its sign.
    size: Scalar<'a>,
    pub span: Span<'a>,
    /// Whether the number of steps can only be zero.
    is_still: Scalar<'a>,
    /// Whether `span` is within `HUGE`.
    pub is_bounded: Scalar<'a>,
}

/// From a cell that one iteration touches to a cell that another does: the sum of `offset`, a
/// number in `cells`, and the motions.
pub struct Distance<'a> {
    pub offset: Scalar<'a>,
    pub cells: Span<'a>,
    pub motions: Vec<Motion<'a>>,
    /// For each axis, whether it has only one trip, and the motion whose number of steps is the
    /// difference of the two iterations' trips, if there is one.
    pub axes: Vec<(Scalar<'a>, Option<usize>)>,
}

impl<'a> Span<'a> {
    pub fn of(number: Scalar<'a>) -> Self {
        Self { low: number, high: number }
    }

    /// Itself if `condition` holds, or else zero.
    fn when(self, condition: Scalar<'a>) -> Self {
        Self { low: condition.select(self.low, 0), high: condition.select(self.high, 0) }
    }
}

impl Add for Span<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl<'a> Motion<'a> {
    /// `step` times a number in `-down..=up`.
    pub fn new(step: Scalar<'a>, [down, up]: [Scalar<'a>; 2], is_bounded: Scalar<'a>) -> Self {
        let (size, falls) = (step.abs(), step.below(0));
        let span =
            Span { low: -(size * falls.select(up, down)), high: size * falls.select(down, up) };
        Self { size, span, is_still: (down | up).equals(0), is_bounded }
    }
}

impl<'a> Distance<'a> {
    /// Whether it can be zero only within one iteration.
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

    /// As `is_never_zero` for a sweep and itself, which is the usual case and takes far less code.
    /// The offset is then zero, and each span has zero in its middle.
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

    /// Which of the `active` motions can take no step, given which can't take the largest one.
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

    /// `offset`, the cells, and each motion for which `counts` holds.
    fn span(&self, offset: Scalar<'a>, counts: impl Fn(usize) -> Scalar<'a>) -> Span<'a> {
        let motions = self.motions.iter().enumerate();
        motions.fold(Span::of(offset) + self.cells, |sum, (it, motion)| {
            sum + motion.span.when(counts(it))
        })
    }

    /// The test for the motions that are `active`, as one reads the digits of a number.
    ///
    /// For the sum to be zero, the largest step that is taken must be undone by the smaller ones. So
    /// a motion is at rest if its step, and each larger one, exceeds all that those can add up to.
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

    /// The test for what is left without the multiples of `modulus`, such as the fields of a struct.
    fn tells_apart_modulo(&self, modulus: Scalar<'a>) -> Scalar<'a> {
        let modulus = modulus.max(modulus.like(1));
        let remainder =
            |size: Scalar<'a>| size.cast(U64).divided_by(modulus.cast(U64)).1.cast(SIGNED);
        let active: Vec<_> = self.motions.iter().map(|it| remainder(it.size).differs(0)).collect();
        let Span { low, high } = self.span(self.offset, |it| active[it]);
        // Moved so that it ends below the modulus, the span can hold no multiple of that but zero.
        let end = high.below(0).select(modulus - 1 - remainder(!high), remainder(high));
        let shift = end - high;
        modulus.at_most(HUGE)
            & (low + shift).above(-modulus)
            & self.tells_apart(self.offset + shift, &active)
    }
}
