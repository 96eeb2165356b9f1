//! Quotients and remainders of an axis.
//!
//! To follow `i / w` and `i % w`, the axis of `i` is restated as two: one for the quotient, and a
//! new one for the remainder. Together they cover all its trips, and a few more at each end.

use super::apart::HUGE;
use super::form::{Fit, Polynomial, SymbolicForm};
use super::forms::{AxisOrigin, Forms, Precision, Symbol};
use omp_ir::{Binary, Compare, Op, Type};

/// The division of `start + axis` by `divisor`, which is a single term.
#[derive(Clone, PartialEq)]
pub struct Division {
    pub axis: usize,
    pub start: Polynomial,
    pub divisor: Polynomial,
}

impl Forms<'_, '_> {
    /// The forms of a quotient, a remainder, a right shift or a mask of low bits.
    pub(super) fn division(&mut self, op: Op) -> Option<Vec<SymbolicForm>> {
        let Op::Binary(operator, mut left, mut right) = op else { return None };
        if self.precision == Precision::Formulas {
            return None;
        }
        let most =
            if self.iteration.kernel.type_of(left) == Type::I64 { HUGE } else { i32::MAX.into() };
        if operator == Binary::And && self.of(left)?.iter().all(|it| it.number.is_invariant()) {
            (left, right) = (right, left);
        }

        let [operand] = &self.of(right)?[..] else { return None };
        let mut divisor = match operator {
            _ if !operand.number.is_invariant() => return None,
            Binary::ShrU | Binary::ShrS => self.power_of_two(&operand.within(0..=62)?)?,
            Binary::And => {
                let size = operand.plus(&SymbolicForm::constant(1), 1)?;
                let common =
                    self.symbol(Symbol::Op(op, vec![size.number.clone(), operand.number.clone()]));
                size.joined(&common.within(0..=0)?, size.number.clone())?
            }
            _ => operand.clone(),
        };
        if divisor.number.0.len() > 1 {
            divisor.number = self.symbol(Symbol::Number(divisor.number)).number;
        }
        let divisor = divisor.within(1..=most)?;
        let is_remainder = matches!(operator, Binary::RemU | Binary::And);
        let dividends = self.of(left);
        // Another spelling of an earlier divisor, such as `half` for `1 << stage`, may equal it.
        let equals = |(_, radix): &(_, Polynomial)| {
            let gap =
                divisor.joined(&divisor, divisor.number.clone().plus(radix, -1))?.within(0..=0)?;
            gap.joined(&gap, radix.clone())
        };
        let spellings: Vec<_> = [divisor.clone()]
            .into_iter()
            .chain(self.remainders.iter().filter_map(equals))
            .collect();
        let exact = |forms: &mut Self, dividend: &SymbolicForm, divisor: &SymbolicForm| {
            let mut claims = dividend.within(0..=most)?.joined(divisor, Polynomial::default())?;
            let quotient = forms.quotient(&dividend.number, &divisor.number, &mut claims.fits)?;
            let remainder =
                || Some(dividend.number.clone().plus(&quotient.times(&divisor.number)?, -1));
            claims.joined(&claims, if is_remainder { remainder()? } else { quotient.clone() })
        };
        let forms = dividends.and_then(|all| {
            spellings
                .iter()
                .find_map(|divisor| all.iter().map(|it| exact(self, it, divisor)).collect())
        });
        let is_bounded = matches!(operator, Binary::RemU | Binary::And);
        forms.or_else(|| is_bounded.then(|| vec![self.counter(&divisor)]))
    }

    /// The divisor of a signed remainder, if `op` replaces it where the dividend is the least integer.
    pub(super) fn usual_divisor(&mut self, op: Op) -> Option<Vec<SymbolicForm>> {
        let iteration = self.iteration;
        let Op::Select(overflows, _, usual) = op else { return None };
        let Op::Binary(Binary::And, is_least, _) = iteration.op(overflows) else { return None };
        let Op::Compare(Compare::Eq, dividend, least) = iteration.op(is_least) else { return None };
        iteration.constant(least).filter(|&it| it < 0)?;
        let [dividend] = &self.of(dividend)?[..] else { return None };
        let claim = dividend.within(0..=i32::MAX.into())?;
        self.of(usual)?.iter().map(|it| it.joined(&claim, it.number.clone())).collect()
    }

    /// `dividend / divisor`, under the assumptions that it adds to `fits`.
    fn quotient(
        &mut self,
        dividend: &Polynomial,
        divisor: &Polynomial,
        fits: &mut Vec<Fit>,
    ) -> Option<Polynomial> {
        let radices = self.remainders.clone();
        for (remainder, _) in radices.iter().filter(|(_, radix)| radix == divisor) {
            let (whole, rest) = dividend.clone().plus(remainder, -1).divided(divisor)?;
            if rest.0.is_empty() {
                return Some(whole);
            }
        }
        let (high, low) = dividend.divided(divisor)?;
        fits.push(Fit { number: low.clone(), range: 0..=HUGE });
        let (start, steps) = low.split();
        let one = Polynomial::term(Vec::new(), 1);
        if steps.is_empty() {
            return Some(
                high.plus(&self.symbol(Symbol::Quotient(start, divisor.clone())).number, 1),
            );
        }
        // `i / (w * h)` after `i % w` is `i / w / h`.
        for (_, radix) in radices.iter().filter(|(_, radix)| radix != divisor && *radix != one) {
            if let Some((rest, _)) = divisor.divided(radix).filter(|it| it.1.0.is_empty()) {
                let rows = self.quotient(&low, radix, fits)?;
                fits.extend(
                    [&rest, radix].map(|it| Fit { number: it.clone(), range: 1..=i32::MAX.into() }),
                );
                return Some(high.plus(&self.quotient(&rows, &rest, fits)?, 1));
            }
        }
        if let [(&axis, step)] = steps.iter().collect::<Vec<_>>()[..]
            && axis < self.axes
            && *step == one
        {
            let division = Division { axis, start, divisor: divisor.clone() };
            self.wanted.get_or_insert(AxisOrigin::Remainder(division));
        }
        None
    }

    /// Restates the trip numbers and the earlier remainders, with the next axis as the remainder of
    /// `division`.
    pub(super) fn divide_axis(&mut self, division: &Division) -> Option<()> {
        let Division { axis, start, divisor } = division;
        let first = self.symbol(Symbol::Quotient(start.clone(), divisor.clone())).number;
        let whole = first.plus(&Polynomial::counter(*axis), 1).times(divisor)?;
        let old = whole.plus(&Polynomial::counter(self.axes), 1).plus(start, -1);
        let restated = |it: &Polynomial| it.substituted(*axis, &old);
        let remainders =
            self.remainders.iter().map(|(it, radix)| Some((restated(it)?, radix.clone())));
        (self.trips, self.remainders) = (
            self.trips.iter().map(restated).collect::<Option<_>>()?,
            remainders.collect::<Option<_>>()?,
        );
        self.remainders.push((Polynomial::counter(self.axes), divisor.clone()));
        Some(())
    }
}
