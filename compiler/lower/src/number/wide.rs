//! `u128` and `i128`, as two 64-bit halves.

use super::{IntegerOp, Overflowed, Scalar, U32, U64};
use crate::code::{Flow, Register, RegisterList, Stop};
use crate::memory::{RecordShape, Value};
use omp_front::{DeviceType, Primitive, RecordKind, Type};
use omp_ir::Binary;
use std::ops;

/// A 128-bit integer. Both halves are `u64`, and its arithmetic wraps.
#[derive(Clone, Copy)]
pub struct Wide<'a> {
    pub low: Scalar<'a>,
    pub high: Scalar<'a>,
    pub is_signed: bool,
}

impl<'a> From<Wide<'a>> for Value<'a> {
    fn from(Wide { low, high, is_signed }: Wide<'a>) -> Self {
        let ty = if is_signed { i128::device_type() } else { u128::device_type() };
        let record = ty.as_record().expect("it is described as its halves").clone();
        Self::Record(RecordShape::Described(record), vec![low.into(), high.into()])
    }
}

impl<'a> Wide<'a> {
    /// Whether `ty` is signed, if it is a 128-bit integer.
    pub fn signedness(ty: &Type) -> Option<bool> {
        if let RecordKind::Wide { signed } = ty.as_record()?.kind { Some(signed) } else { None }
    }

    /// The number that `value` is, if it has 128 bits.
    pub fn of(value: &Value<'a>) -> Option<Self> {
        let Value::Record(RecordShape::Described(record), halves) = value else { return None };
        match (&record.kind, &halves[..]) {
            (&RecordKind::Wide { signed }, &[Value::Scalar(low), Value::Scalar(high)]) => {
                Some(Self { low, high, is_signed: signed })
            }
            _ => None,
        }
    }

    /// `number as u128`, or `as i128`.
    pub fn from_scalar(number: Scalar<'a>, is_signed: bool) -> Self {
        if number.is_float() {
            return Self::from_float(number, is_signed);
        }
        let low = number.cast(U64);
        let high =
            if number.is_signed() { number.below(0).select(low.like(-1), 0) } else { low.like(0) };
        Self { low, high, is_signed }
    }

    /// A constant of the same type.
    pub fn like(self, bits: u128) -> Self {
        self.with(self.low.with_bits(bits as u64), self.low.with_bits((bits >> 64) as u64))
    }

    fn with(self, low: Scalar<'a>, high: Scalar<'a>) -> Self {
        Self { low, high, ..self }
    }

    pub fn unsigned(self) -> Self {
        Self { is_signed: false, ..self }
    }

    pub fn least(self) -> Self {
        self.like(u128::from(self.is_signed) << 127)
    }

    pub fn is_negative(self) -> Scalar<'a> {
        if self.is_signed { (self.high >> 63).differs(0) } else { self.low.code.bool(false) }
    }

    pub fn is_zero(self) -> Scalar<'a> {
        (self.low | self.high).equals(0)
    }

    pub fn equals(self, other: Self) -> Scalar<'a> {
        self.low.equals(other.low) & self.high.equals(other.high)
    }

    pub fn below(self, other: Self) -> Scalar<'a> {
        let high = |it: Self| it.high.cast(Primitive::Int { bits: 64, signed: self.is_signed });
        high(self).below(high(other)) | self.high.equals(other.high) & self.low.below(other.low)
    }

    /// `if condition { self } else { otherwise }`.
    pub fn only_if(self, condition: Scalar<'a>, otherwise: Self) -> Self {
        self.with(
            condition.select(self.low, otherwise.low),
            condition.select(self.high, otherwise.high),
        )
    }

    fn negated_if(self, condition: Scalar<'a>) -> Self {
        (self.like(0) - self).only_if(condition, self)
    }

    pub fn abs(self) -> Self {
        self.negated_if(self.is_negative())
    }

    pub fn bitwise(self, other: Self, op: impl Fn(Scalar<'a>, Scalar<'a>) -> Scalar<'a>) -> Self {
        self.with(op(self.low, other.low), op(self.high, other.high))
    }

    pub fn leading_zeros(self) -> Scalar<'a> {
        self.high.equals(0).select(self.low.leading_zeros() + 64, self.high.leading_zeros())
    }

    pub fn trailing_zeros(self) -> Scalar<'a> {
        self.low.equals(0).select(self.high.trailing_zeros() + 64, self.low.trailing_zeros())
    }

    /// Shifts by the count's low 7 bits.
    pub fn shifted_left(self, count: Scalar<'a>) -> Self {
        let (count, low) = (count.cast(U32), self.low << count);
        // Two steps, since a shift by 64 would be one by 0.
        let high = self.high << count | self.low >> 1 >> !count;
        self.with(low.like(0), low).only_if((count & 64).differs(0), self.with(low, high))
    }

    /// Shifts by the count's low 7 bits.
    pub fn shifted_right(self, count: Scalar<'a>) -> Self {
        let (count, top) =
            (count.cast(U32), self.high.cast(Primitive::Int { bits: 64, signed: self.is_signed }));
        let (high, sign) =
            ((top >> count).cast(U64), self.is_negative().select(self.high.like(-1), 0));
        let low = self.low >> count | self.high << 1 << !count;
        self.with(high, sign).only_if((count & 64).differs(0), self.with(low, high))
    }

    /// `self as to`.
    pub fn cast(self, to: Primitive) -> Scalar<'a> {
        if !matches!(to, Primitive::F32 | Primitive::F64) {
            return self.low.cast(to);
        }
        // The top 64 bits round like the whole if their lowest says whether any below is set.
        let size = self.abs().unsigned();
        let dropped = size.high.leading_zeros().like(64) - size.high.leading_zeros();
        let top = size.shifted_right(dropped);
        let top = top.low | (!top.shifted_left(dropped).equals(size)).cast(U64);
        let (fraction_bits, bias) = float_format(to);
        let scale = ((dropped.cast(U64) + bias) << fraction_bits).reinterpret(to);
        let float = top.cast(to) * scale;
        self.is_negative().select(-float, float)
    }

    fn from_float(float: Scalar<'a>, is_signed: bool) -> Self {
        let ((fraction_bits, bias), bits) = (float_format(float.ty), float.bits().cast(U64));
        let exponent = bits >> fraction_bits & (2 * bias + 1);
        let digits =
            Self::from_scalar(bits & ((1 << fraction_bits) - 1) | 1 << fraction_bits, is_signed);
        let shift = exponent - (bias + fraction_bits);
        let is_whole = exponent.at_least(bias + fraction_bits);
        let size = digits.shifted_left(shift).only_if(is_whole, digits.shifted_right(-shift));
        let is_huge = exponent.at_least(bias + 128 - i64::from(is_signed));
        let limit = digits.least().only_if(float.has_sign(), !digits.least());
        let is_zero = exponent.below(bias)
            | !float.equals(float)
            | float.has_sign() & float.code.bool(!is_signed);
        digits.like(0).only_if(is_zero, limit.only_if(is_huge, size.negated_if(float.has_sign())))
    }

    /// The quotient and the remainder of unsigned numbers. The divisor is not zero.
    fn divided_by(self, divisor: Self) -> Flow<(Self, Self)> {
        let zero = self.low.like(0);
        let by_one_word = || {
            let (high, rest) = self.high.divided_by(divisor.low);
            Ok(self.with(long_division(self.with(self.low, rest), divisor.low), high).into())
        };
        // Dividing by the divisor's top 64 bits gives a quotient that is right or 1 too large.
        let by_two_words = || {
            let spare = divisor.high.leading_zeros();
            let half = self.shifted_right(spare.like(1));
            let guess = long_division(half, divisor.shifted_left(spare).high) >> (spare ^ 63);
            let least = self.with(guess - guess.differs(0).cast(U64), zero);
            let is_short = !(self - least * divisor).below(divisor);
            Ok(self.with(least.low + is_short.cast(U64), zero).into())
        };
        let quotient = zero.code.branch(divisor.high.equals(0), by_one_word, by_two_words)?;
        let quotient = Self::of(&quotient).ok_or_else(Stop::mismatch)?;
        Ok((quotient, self - quotient * divisor))
    }

    fn product(self, other: Self) -> Overflowed<'a, Self> {
        let (a, b) = (self.abs(), other.abs());
        let top = |a: Scalar<'a>, b: Scalar<'a>| a.binary(Binary::MulHighU, b);
        let (size, carried) = (a * b, top(a.low, b.low));
        let exceeds = a.high.differs(0) & b.high.differs(0)
            | (top(a.high, b.low) | top(a.low, b.high)).differs(0)
            | size.high.below(carried);
        let downwards = self.is_negative() ^ other.is_negative();
        let overflows = exceeds | size.is_negative() & !(downwards & size.equals(size.least()));
        Overflowed { wrapped: self * other, overflows, downwards }
    }

    fn power(self, exponent: Scalar<'a>) -> Flow<Overflowed<'a, Self>> {
        let code = exponent.code;
        let [result, square] =
            [self.like(1), self].map(|it| RegisterList::holding(&[it.low, it.high]));
        let (overflows, rest) = (Register::holding(code.bool(false)), Register::holding(exponent));
        let get = |halves: &RegisterList<'a>| self.with(halves.get()[0], halves.get()[1]);
        let multiply = |target: &RegisterList<'a>, condition| {
            code.when(condition, || {
                let step = get(target).product(get(&square));
                target.set(&[step.wrapped.low, step.wrapped.high]);
                overflows.set(overflows.get() | step.overflows);
                Ok(())
            })
        };
        code.repeat(|done| {
            multiply(&result, (rest.get() & 1).differs(0))?;
            rest.set(rest.get() >> 1);
            code.when(rest.get().equals(0), || code.leave(done))?;
            multiply(&square, code.bool(true))
        })?;
        let downwards = self.is_negative() & (exponent & 1).differs(0);
        Ok(Overflowed { wrapped: get(&result), overflows: overflows.get(), downwards })
    }

    /// The logarithm of a positive number.
    pub fn ilog10(self) -> Scalar<'a> {
        let powers = (1..).map_while(|exponent| 10u128.checked_pow(exponent));
        let reached = powers.map(|power| (!self.unsigned().below(self.like(power))).cast(U32));
        reached.fold(self.low.code.constant(U32, 0), |sum, it| sum + it)
    }

    /// The root of its bits as an unsigned number, found bit by bit.
    fn isqrt(self) -> Flow<Self> {
        let (code, zero) = (self.low.code, self.low.like(0));
        let root = Register::holding(zero);
        code.count(zero, zero.like(64), |step| {
            let larger = self.with(root.get() | zero.like(1) << (step ^ 63), zero);
            root.set(self.unsigned().below(larger * larger).select(root.get(), larger.low));
            Ok(())
        })?;
        Ok(self.with(root.get(), zero))
    }

    /// Like [`IntegerOp::overflowing`], for the operations that 128-bit integers have in kernels.
    pub fn overflowing(self, op: IntegerOp, other: Self) -> Flow<Option<Overflowed<'a, Self>>> {
        use IntegerOp::*;
        let code = self.low.code;
        let upwards =
            |wrapped, overflows| Overflowed { wrapped, overflows, downwards: code.bool(false) };
        let is_too_far = || other.high.differs(0) | other.low.at_least(128);
        Ok(Some(match op {
            Add | Sub => {
                let wrapped = if op == Sub { self - other } else { self + other };
                let downwards = other.is_negative() ^ code.bool(op == Sub);
                let overflows = downwards.select(self.below(wrapped), wrapped.below(self));
                Overflowed { wrapped, overflows, downwards }
            }
            Mul => self.product(other),
            Div | Rem | DivEuclid | RemEuclid => {
                let overflows = self.is_negative() & self.equals(self.least()) & (!other).is_zero();
                let divisor = other.like(1).only_if(other.is_zero(), other);
                let (quotient, rest) =
                    self.abs().unsigned().divided_by(divisor.abs().unsigned())?;
                let differs = self.is_negative() ^ divisor.is_negative();
                let [quotient, rest] = [(quotient, differs), (rest, self.is_negative())]
                    .map(|(it, is_negative)| self.with(it.low, it.high).negated_if(is_negative));
                let step = self.like(1).negated_if(divisor.is_negative());
                let wrapped = match op {
                    Div => quotient,
                    Rem => rest,
                    DivEuclid => (quotient - step).only_if(rest.is_negative(), quotient),
                    _ => (rest + divisor.abs()).only_if(rest.is_negative(), rest),
                };
                upwards(wrapped, overflows)
            }
            Neg => return self.like(0).overflowing(Sub, self),
            Abs => upwards(self.abs(), self.abs().is_negative()),
            Pow => self.power(other.low.cast(U32))?,
            Shl => upwards(self.shifted_left(other.low), is_too_far()),
            Shr => upwards(self.shifted_right(other.low), is_too_far()),
            Isqrt => upwards(self.isqrt()?, self.is_negative()),
            NextPowerOfTwo => {
                let ones = (!self.like(0)).shifted_right((self - self.like(1)).leading_zeros());
                let ones = self.like(0).only_if(self.below(self.like(2)), ones);
                return ones.overflowing(Add, self.like(1));
            }
            NextMultipleOf => {
                let rest = self.divided_by(other.like(1).only_if(other.is_zero(), other))?.1;
                return self.overflowing(Add, rest.only_if(rest.is_zero(), other - rest));
            }
            _ => return Ok(None),
        }))
    }
}

/// The number of a float type's fraction bits, and its exponent's bias.
fn float_format(ty: Primitive) -> (i64, i64) {
    if ty == Primitive::F32 { (23, 127) } else { (52, 1023) }
}

/// A quotient that is known to fit 64 bits, by school division with digits of 32 bits.
fn long_division<'a>(dividend: Wide<'a>, divisor: Scalar<'a>) -> Scalar<'a> {
    let spare = divisor.leading_zeros();
    let (dividend, divisor) = (dividend.shifted_left(spare), divisor << spare);
    let (top, bottom) = (divisor >> 32, divisor & 0xFFFF_FFFF);
    // The top digit of a normalized divisor gives a guess that is at most 2 too large.
    let step = |rest: Scalar<'a>, next: Scalar<'a>| {
        let (mut digit, mut left) = rest.divided_by(top);
        for _ in 0..2 {
            let is_large = (left >> 32).equals(0)
                & ((digit >> 32).differs(0) | (digit * bottom).above(left << 32 | next));
            (digit, left) = (digit - is_large.cast(U64), left + is_large.select(top, 0));
        }
        (digit, (rest << 32 | next) - digit * divisor)
    };
    let (high, rest) = step(dividend.high, dividend.low >> 32);
    high << 32 | step(rest, dividend.low & 0xFFFF_FFFF).0
}

impl ops::Add for Wide<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        self.with(low, self.high + other.high + low.below(self.low).cast(U64))
    }
}

impl ops::Sub for Wide<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.with(
            self.low - other.low,
            self.high - other.high - self.low.below(other.low).cast(U64),
        )
    }
}

impl ops::Mul for Wide<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let carried = self.low.binary(Binary::MulHighU, other.low);
        self.with(self.low * other.low, carried + self.high * other.low + self.low * other.high)
    }
}

impl ops::Not for Wide<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.with(!self.low, !self.high)
    }
}
