//! The integer operations whose result may not fit.

use super::U32;
use super::{Scalar, U64};
use crate::code::{Flow, Register};
use omp_front::Primitive;
use omp_ir::Binary;
use omp_syntax::Operator;

/// An operation that std offers with several policies for overflow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegerOp {
    /// Also with an operand of the other signedness, as is `Sub`.
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivEuclid,
    RemEuclid,
    Neg,
    Abs,
    Pow,
    Shl,
    Shr,
    NextPowerOfTwo,
    NextMultipleOf,
    Ilog2,
    Ilog10,
    Ilog,
    Isqrt,
}

/// An operation's result, from which its `checked_`, `wrapping_`, `saturating_` and `overflowing_`
/// forms all follow.
pub struct Overflowed<'a, T = Scalar<'a>> {
    pub wrapped: T,
    pub overflows: Scalar<'a>,
    /// Whether the true result is below the type's range, if it overflows.
    pub downwards: Scalar<'a>,
}

use IntegerOp::*;

impl IntegerOp {
    pub fn of(operator: Operator) -> Option<Self> {
        Some(match operator {
            Operator::Neg => Neg,
            Operator::Add => Add,
            Operator::Sub => Sub,
            Operator::Mul => Mul,
            Operator::Div => Div,
            Operator::Rem => Rem,
            Operator::Shl => Shl,
            Operator::Shr => Shr,
            _ => return None,
        })
    }

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "add" | "add_signed" | "add_unsigned" => Add,
            "sub" | "sub_signed" | "sub_unsigned" => Sub,
            "mul" => Mul,
            "div" => Div,
            "rem" => Rem,
            "div_euclid" => DivEuclid,
            "rem_euclid" => RemEuclid,
            "neg" => Neg,
            "abs" => Abs,
            "pow" => Pow,
            "shl" => Shl,
            "shr" => Shr,
            "next_power_of_two" => NextPowerOfTwo,
            "next_multiple_of" => NextMultipleOf,
            "ilog2" => Ilog2,
            "ilog10" => Ilog10,
            "ilog" => Ilog,
            "isqrt" => Isqrt,
            _ => return None,
        })
    }

    /// The panic message for a zero divisor, if the operation divides.
    pub fn zero_message(self) -> Option<&'static str> {
        match self {
            Div | DivEuclid => Some("attempt to divide by zero"),
            Rem | RemEuclid | NextMultipleOf => {
                Some("attempt to calculate the remainder with a divisor of zero")
            }
            _ => None,
        }
    }

    pub fn overflow_message(self) -> &'static str {
        match self {
            Add | NextPowerOfTwo | NextMultipleOf => "attempt to add with overflow",
            Sub => "attempt to subtract with overflow",
            Mul | Pow => "attempt to multiply with overflow",
            Div | DivEuclid => "attempt to divide with overflow",
            Rem | RemEuclid => "attempt to calculate the remainder with overflow",
            Neg | Abs => "attempt to negate with overflow",
            Shl => "attempt to shift left with overflow",
            Shr => "attempt to shift right with overflow",
            Ilog2 | Ilog10 | Ilog => "argument of integer logarithm must be positive",
            Isqrt => "argument of integer square root cannot be negative",
        }
    }

    /// Whether it panics even in a build without overflow checks.
    pub fn is_always_checked(self) -> bool {
        matches!(self, Div | Rem | DivEuclid | RemEuclid | Ilog2 | Ilog10 | Ilog | Isqrt)
    }

    /// The wrapped result without an overflow flag, which for the common operations takes much less
    /// code.
    pub fn wrapping<'a>(self, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Scalar<'a>> {
        Ok(match self {
            Add => a + b.cast(a.ty),
            Sub => a - b.cast(a.ty),
            Mul => a * b,
            Shl => a << b,
            Shr => a >> b,
            _ => self.overflowing(a, b)?.wrapped,
        })
    }

    /// The wrapped result and whether it overflowed. A unary operation ignores `b`, and a zero
    /// divisor counts as 1.
    pub fn overflowing<'a>(self, a: Scalar<'a>, b: Scalar<'a>) -> Flow<Overflowed<'a>> {
        let upwards =
            |wrapped, overflows| Overflowed { wrapped, overflows, downwards: a.code.bool(false) };
        Ok(match self {
            Add | Sub => sum(self == Sub, a, b),
            Mul => product(a, b),
            Div | Rem | DivEuclid | RemEuclid => {
                let overflows = a.equals(a.least()) & b.equals(-1) & a.code.bool(a.is_signed());
                let b = (overflows | b.equals(0)).select(b.like(1), b);
                let (quotient, rest) = a.divided_by(b);
                let wrapped = match self {
                    Div => quotient,
                    Rem => rest,
                    DivEuclid => rest.below(0).select(quotient - b.signum(), quotient),
                    _ => rest.below(0).select(rest + b.abs(), rest),
                };
                upwards(wrapped, overflows)
            }
            Neg => sum(true, a.like(0), a),
            Abs => upwards(a.abs(), a.abs().below(0)),
            Pow => power(a, b)?,
            Shl | Shr => upwards(self.wrapping(a, b)?, b.cast(U64).at_least(i64::from(a.width()))),
            NextPowerOfTwo => {
                let ones = a.at_most(1).select(a.like(0), a.greatest() >> (a - 1).leading_zeros());
                sum(false, ones, a.like(1))
            }
            NextMultipleOf => {
                let rest = Rem.wrapping(a, b)?;
                sum(false, a, rest.equals(0).select(rest, b - rest))
            }
            Ilog2 => upwards(a.leading_zeros() ^ i64::from(a.width() - 1), a.at_most(0)),
            Ilog10 => {
                let powers = (1..).map_while(|it| 10u64.checked_pow(it));
                let powers = powers.take_while(|&it| u128::from(it) < 1 << a.width());
                let reached = powers.map(|it| a.bits().at_least(it as i64).cast(U32));
                upwards(reached.fold(a.code.constant(U32, 0), |sum, it| sum + it), a.at_most(0))
            }
            Ilog => upwards(logarithm(a, b)?, a.at_most(0) | b.below(2)),
            Isqrt => upwards(a.isqrt(), a.below(0)),
        })
    }
}

impl Scalar<'_> {
    /// The quotient and the remainder. The caller rules out a zero divisor and `MIN / -1`.
    pub fn divided_by(self, divisor: Self) -> (Self, Self) {
        if !self.is_signed() {
            return (self.binary(Binary::DivU, divisor), self.binary(Binary::RemU, divisor));
        }
        let quotient = self.binary(Binary::DivS, divisor);
        (quotient, self - quotient * divisor)
    }

    /// An unsigned quotient, rounded up.
    pub fn div_ceil(self, divisor: Self) -> Self {
        let (quotient, rest) = self.divided_by(divisor);
        quotient + rest.differs(0).cast(self.ty)
    }

    /// An integer's sign.
    pub fn signum(self) -> Self {
        self.above(0).cast(self.ty) - self.below(0).cast(self.ty)
    }
}

fn sum<'a>(subtracts: bool, a: Scalar<'a>, given: Scalar<'a>) -> Overflowed<'a> {
    let b = given.cast(a.ty);
    let wrapped = if subtracts { a - b } else { a + b };
    // The sum has overflowed if it moved from `a` in the wrong direction for the operand's sign.
    let downwards = given.below(0) ^ a.code.bool(subtracts);
    let overflows = match subtracts && !a.is_signed() && !given.is_signed() {
        true => a.below(b),
        false => downwards.select(wrapped.above(a), wrapped.below(a)),
    };
    Overflowed { wrapped, overflows, downwards }
}

fn product<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Overflowed<'a> {
    let wrapped = a * b;
    let overflows = match a.ty {
        Primitive::Int { bits: ..32, .. } => a.binary(Binary::Mul, b).differs(wrapped),
        Primitive::Int { bits, signed: true } => {
            let sign = |number: Scalar<'a>| number >> i64::from(bits - 1);
            (a.binary(Binary::MulHighU, b) - (sign(a) & b) - (sign(b) & a)).differs(sign(wrapped))
        }
        _ => a.binary(Binary::MulHighU, b).differs(0),
    };
    Overflowed { wrapped, overflows, downwards: (a ^ b).below(0) }
}

/// Squares and multiplies, in a loop unless the exponent is a literal.
fn power<'a>(base: Scalar<'a>, exponent: Scalar<'a>) -> Flow<Overflowed<'a>> {
    let code = base.code;
    let [result, square, overflows, rest] =
        [base.like(1), base, code.bool(false), exponent].map(Register::holding);
    let multiply = |target: Register<'a>, condition| {
        code.when(condition, || {
            let step = product(target.get(), square.get());
            target.set(step.wrapped);
            overflows.set(overflows.get() | step.overflows);
            Ok(())
        })
    };
    let step = || {
        multiply(result, (rest.get() & 1).differs(0))?;
        rest.set(rest.get() >> 1);
        multiply(square, rest.get().differs(0))
    };
    match code.known(exponent) {
        Some(bits) => (bits.leading_zeros()..u64::BITS).try_for_each(|_| step())?,
        None => code.repeat(|done| {
            step()?;
            code.when(rest.get().equals(0), || code.leave(done))
        })?,
    }
    let downwards = base.below(0) & (exponent & 1).differs(0);
    Ok(Overflowed { wrapped: result.get(), overflows: overflows.get(), downwards })
}

/// How often `number` can be divided by `base`, which counts as 2 if it is less.
fn logarithm<'a>(number: Scalar<'a>, base: Scalar<'a>) -> Flow<Scalar<'a>> {
    let (code, base) = (number.code, base.max(base.like(2)));
    let (count, rest) = (Register::holding(code.constant(U32, 0)), Register::holding(number));
    code.repeat(|done| {
        code.when(rest.get().below(base), || code.leave(done))?;
        rest.set(rest.get().divided_by(base).0);
        count.advance();
        Ok(())
    })?;
    Ok(count.get())
}
