//! Unsigned division. No processor divides integers in vectors, so a divisor that all lanes share
//! becomes a multiplier, which the builder then computes outside loops.

use super::Builder;
use crate::ir::*;
use omp_ir::Binary::*;
use omp_ir::Type::*;
use omp_ir::{Compare, Convert, Unary};

/// Below this, a dividend leaves an `f32` three spare bits.
const SMALL_DIVIDEND: u64 = 1 << 21;

/// What is known of a dividend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dividend {
    Any,
    /// It is at most this, and both it and the divisor fit an `i32`.
    AtMost(u64),
}

impl Builder {
    /// The quotient of a scalar or a vector by a scalar, or of two vectors of `I32`. A divisor of
    /// zero counts as one, since the lanes that have it are off.
    pub fn divide(&mut self, a: Value, divisor: Value, dividend: Dividend) -> Value {
        let (ty, is_small) = (self.ty(a), matches!(dividend, Dividend::AtMost(..SMALL_DIVIDEND)));
        if self.ty(divisor).is_vector() && is_small {
            return self.by_float(a, divisor);
        }
        if self.ty(divisor).is_vector() {
            // An `f64` quotient is never rounded up to the next integer.
            let [a, divisor] =
                [a, divisor].map(|it| self.convert(Convert::UnsignedToFloat, it, F64));
            let quotient = self.binary(FDiv, a, divisor);
            let is_positive = dividend != Dividend::Any;
            let back = if is_positive { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
            return self.convert(back, quotient, I32);
        }
        let one = self.like(divisor, 1);
        let divisor = self.extreme(Special::MaxU, divisor, one);
        match self.constant(divisor) {
            Some(it) if it.bits.is_power_of_two() => {
                self.binary_with(ShrU, a, it.bits.ilog2().into())
            }
            Some(it) if let Some((factor, shift)) = short_multiplier(it.bits, dividend) => {
                let product = self.binary_with(Mul, a, factor);
                self.binary_with(ShrU, product, shift)
            }
            _ if ty.is_vector() && ty.element == I32 && is_small => self.by_float(a, divisor),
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

    /// `(a + 0.5) / divisor` is so far from any integer that two roundings can't take it past one.
    fn by_float(&mut self, a: Value, divisor: Value) -> Value {
        let [a, divisor] = [a, divisor].map(|it| self.convert(Convert::SignedToFloat, it, F32));
        let [one, half] = [1.0, 0.5].map(|it| self.float_like(divisor, it));
        let reciprocal = self.binary(FDiv, one, divisor);
        let [factor, offset] = [reciprocal, self.binary(FMul, reciprocal, half)]
            .map(|it| self.splat(it, self.ty(a).lanes));
        let quotient = self.pure(self.ty(a), Op::MulAdd(a, factor, offset));
        self.convert(Convert::FloatToSigned, quotient, I32)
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
        if dividend != Dividend::Any {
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

/// A factor and a shift that divide exactly, and whose product fits 32 bits.
fn short_multiplier(divisor: u64, dividend: Dividend) -> Option<(u64, u64)> {
    let Dividend::AtMost(most) = dividend else { return None };
    let mut candidates = (0..32).map(|shift| ((1u64 << shift).div_ceil(divisor), shift));
    let is_exact =
        |&(factor, shift): &(u64, u64)| most * (factor * divisor - (1 << shift)) < 1 << shift;
    candidates.find(is_exact).filter(|&(factor, _)| most * factor < 1 << 32)
}
