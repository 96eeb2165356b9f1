//! Segments, as in `a[starts[i]..starts[i + 1]]`.
//!
//! A load from an array that the loop only reads is a counter without a limit. If an offset moves
//! from one such load up to another, and these pairs ascend, no two trips share a
//! position. The position then serves as an axis in place of the trip number.

use super::form::{Fit, Polynomial, SymbolicForm};
use super::forms::{AxisOrigin, Forms, Precision};
use crate::number::Scalar;
use omp_ir::{Address, Buffer};

/// An integer at the byte `start + step * axis` of a buffer.
#[derive(Clone, PartialEq)]
pub struct Load {
    pub buffer: Buffer,
    pub width: usize,
    pub axis: usize,
    pub start: Polynomial,
    pub step: Polynomial,
}

/// The bounds of `count` segments in a buffer. They must ascend, and be at most `most`.
#[derive(Clone, Copy)]
pub struct OffsetArray<'a> {
    pub buffer: Buffer,
    pub start: Scalar<'a>,
    pub step: Scalar<'a>,
    pub gap: Scalar<'a>,
    pub width: usize,
    pub count: Scalar<'a>,
    pub most: u64,
}

impl Load {
    /// The greatest position. A narrow integer below this is the same with or without a sign.
    pub fn most(&self) -> u64 {
        (1 << (8 * self.width - 1).min(40)) - 1
    }
}

impl Forms<'_, '_> {
    pub(super) fn load(&mut self, address: Address) -> Option<SymbolicForm> {
        let Address::Buffer { buffer, offset, cell } = address else { return None };
        if self.precision != Precision::Segments || self.iteration.is_written(buffer) {
            return None;
        }
        let [offset] = &self.of(offset)?[..] else { return None };
        let (start, mut steps) = offset.number.split();
        let (axis, step) = steps.pop_first().filter(|it| it.0 < self.axes && steps.is_empty())?;
        let load = Load { buffer, width: cell.bytes() as usize, axis, start, step };
        let known = self.loads.iter().find(|it| it.1 == load).map(|it| it.0);
        let counter = known.unwrap_or_else(|| {
            self.counter(&SymbolicForm::constant(-1));
            self.loads.push((self.axes + self.limits.len() - 1, load));
            self.axes + self.limits.len() - 1
        });
        offset.joined(offset, Polynomial::counter(counter))
    }

    /// `form`, with a position in place of each sum of a segment's start and a counter below its
    /// length. What that makes true of the loads themselves is no longer assumed.
    pub(super) fn in_segments(&mut self, mut form: SymbolicForm) -> SymbolicForm {
        for (counter, step) in form.number.split().1 {
            let Some(limit) = counter.checked_sub(self.axes).map(|it| self.limits[it].clone())
            else {
                continue;
            };
            let lengths = limit.split().1;
            let is_loaded = self.loads.iter().any(|it| lengths.contains_key(&it.0));
            let step = is_loaded
                .then(|| reverse_if_falling(&mut form, counter, &limit))
                .flatten()
                .unwrap_or(step);
            let steps = form.number.split().1;
            let pairs = self.loads.iter().flat_map(|a| self.loads.iter().map(move |b| (a, b)));
            let segment = pairs.into_iter().find_map(|((first, load), (next, end))| {
                // Each position may stand for a block of `scale` elements.
                let scale = lengths.get(next)?;
                let length = Polynomial::counter(*next).plus(&Polynomial::counter(*first), -1);
                let is_segment = limit == length.times(scale)?
                    && *end == Load { start: end.start.clone(), ..load.clone() }
                    && *steps.get(first)? == step.times(scale)?;
                let origin =
                    AxisOrigin::Segments(load.clone(), end.start.clone().plus(&load.start, -1));
                is_segment
                    .then(|| (*first, *next, origin, load.most() as i64, length, scale.clone()))
            });
            let Some((first, next, origin, most, length, scale)) = segment else { continue };
            let Some(position) = self.origins.iter().position(|it| *it == origin) else {
                self.wanted.get_or_insert(origin);
                continue;
            };
            let blocks = Polynomial::counter(self.trips.len() + position)
                .plus(&Polynomial::counter(first), -1);
            let Some(mut rest) = blocks.times(&scale) else { continue };
            let mut bounds = vec![Polynomial::counter(first), Polynomial::counter(next), length];
            if scale.as_constant() == Some(1) {
                bounds.push(Polynomial::counter(counter));
            } else {
                let size = SymbolicForm { number: scale.clone(), ..SymbolicForm::default() };
                rest = rest.plus(&self.counter(&size).number, 1);
                form.fits.push(Fit { number: scale, range: 1..=1 << 20 });
            }
            form.fits.retain(|fit| {
                !(bounds.contains(&fit.number)
                    && fit.range.contains(&0)
                    && fit.range.contains(&most))
            });
            for number in form.fits.iter_mut().map(|it| &mut it.number).chain([&mut form.number]) {
                *number = number.substituted(counter, &rest).unwrap_or_else(|| number.clone());
            }
        }
        form
    }
}

/// If `form` falls with a counter, lets that count from the other end. Gives its new step.
fn reverse_if_falling(
    form: &mut SymbolicForm,
    counter: usize,
    limit: &Polynomial,
) -> Option<Polynomial> {
    let step = form.number.split().1.remove(&counter)?;
    step.0.values().all(|&it| it < 0).then_some(())?;
    let one = Polynomial::term(Vec::new(), 1);
    let mirrored = limit.clone().plus(&one, -1).plus(&Polynomial::counter(counter), -1);
    form.number = form.number.substituted(counter, &mirrored)?;
    for fit in &mut form.fits {
        fit.number =
            fit.number.substituted(counter, &mirrored).unwrap_or_else(|| fit.number.clone());
    }
    Some(Polynomial::default().plus(&step, -1))
}
