//! Unsigned division. No processor divides integers in vectors, so a divisor that all lanes share
//! becomes a multiplier, which the builder then computes outside loops.

use super::Builder;
use crate::ir::*;
use omp_ir::Binary::*;
use omp_ir::Type::*;
use omp_ir::{Compare, Convert, Unary};

/// What is known of a dividend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dividend {
    Any,
    /// Its top bit is clear, and so is that of the divisor.
    Positive,
}

impl Builder {
    /// The quotient of a scalar or a vector by a scalar, or of two vectors of `I32`. A divisor of
    /// zero counts as one, since the lanes that have it are off.
    pub fn divide(&mut self, a: Value, divisor: Value, dividend: Dividend) -> Value {
        let ty = self.ty(a);
        if self.ty(divisor).is_vector() {
            // An `f64` quotient is never rounded up to the next integer.
            let [a, divisor] =
                [a, divisor].map(|it| self.convert(Convert::UnsignedToFloat, it, F64));
            let quotient = self.binary(FDiv, a, divisor);
            let is_positive = dividend == Dividend::Positive;
            let back = if is_positive { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
            return self.convert(back, quotient, I32);
        }
        let one = self.like(divisor, 1);
        let divisor = self.extreme(Special::MaxU, divisor, one);
        match self.constant(divisor) {
            Some(it) if it.bits.is_power_of_two() => {
                self.binary_with(ShrU, a, it.bits.ilog2().into())
            }
            None if !ty.is_vector() => self.binary(DivU, a, divisor),
            _ if ty.element == I32 => self.by_multiplier(a, divisor, dividend),
            _ => self.by_reciprocal(a, divisor),
        }
    }

    pub fn remainder(&mut self, a: Value, divisor: Value, quotient: Value) -> Value {
        let divisor = self.splat(divisor, self.ty(a).lanes);
        let product = self.mul(quotient, divisor);
        self.sub(a, product)
    }

    /// Granlund and Montgomery's method: the multiplier is rounded up, with enough bits to be exact.
    fn by_multiplier(&mut self, a: Value, divisor: Value, dividend: Dividend) -> Value {
        let lanes = self.ty(a).lanes;
        let less = self.binary_with(Sub, divisor, 1);
        let (width, zeros) = (self.like(less, 32), self.unary(Unary::LeadingZeros, less));
        let log = self.sub(width, zeros);
        let [wide, wide_less, wide_log] = [divisor, less, log].map(|it| self.cast(it, I64));
        let unit = self.i64(1);
        let power = self.binary(Shl, unit, wide_log);
        let multiplier = |this: &mut Self, numerator| {
            let rounded_up = this.add(numerator, wide_less);
            let quotient = this.binary(DivU, rounded_up, wide);
            let low = this.cast(quotient, I32);
            this.splat(low, lanes)
        };
        if dividend == Dividend::Positive {
            let numerator = self.binary_with(Shl, power, 31);
            let (multiplier, doubled) = (multiplier(self, numerator), self.add(a, a));
            let (high, log) = (self.binary(MulHighU, doubled, multiplier), self.splat(log, lanes));
            return self.binary(ShrU, high, log);
        }
        // The multiplier has 33 bits. Its top one is applied by averaging with `a`.
        let excess = self.sub(power, wide);
        let numerator = self.binary_with(Shl, excess, 32);
        let (multiplier, one) = (multiplier(self, numerator), self.like(log, 1));
        let first = self.extreme(Special::MinU, log, one);
        let shifts = [first, self.sub(log, first)].map(|it| self.splat(it, lanes));
        let high = self.binary(MulHighU, a, multiplier);
        let rest = self.sub(a, high);
        let half = self.binary(ShrU, rest, shifts[0]);
        let average = self.add(high, half);
        self.binary(ShrU, average, shifts[1])
    }

    /// Multiplies by `u64::MAX / divisor`, which gives the quotient or one less.
    fn by_reciprocal(&mut self, a: Value, divisor: Value) -> Value {
        let (lanes, most) = (self.ty(a).lanes, self.i64(u64::MAX));
        let reciprocal = self.binary(DivU, most, divisor);
        let [reciprocal, divisor] = [reciprocal, divisor].map(|it| self.splat(it, lanes));
        let estimate = self.binary(MulHighU, a, reciprocal);
        let rest = self.remainder(a, divisor, estimate);
        let is_right = self.compare(Compare::LtU, rest, divisor);
        let next = self.binary_with(Add, estimate, 1);
        self.select(is_right, estimate, next)
    }
}
