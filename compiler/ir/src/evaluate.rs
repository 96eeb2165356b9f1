//! The meaning of pure operations, for constant folding and for the interpreter.

use crate::*;

/// A violated precondition, which leaves an operation's result undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum Undefined {
    #[error("the divisor is zero")]
    ZeroDivisor,
    #[error("the division is `MIN / -1`")]
    DivisionOverflow,
    #[error("the shift count is not less than the width")]
    OversizeShift,
    #[error("the float does not fit the integer type")]
    FloatOutOfRange,
}

impl Constant {
    /// The constant of type `ty` with the low bits of `bits`.
    pub fn new(ty: Type, bits: u64) -> Self {
        Self { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// The float of type `ty` nearest to `value`. Every NaN gives the same bits.
    pub fn from_float(ty: Type, value: f64) -> Self {
        let bits = match (ty, value.is_nan()) {
            (Type::F32, true) => 0x7fc0_0000,
            (Type::F32, false) => (value as f32).to_bits().into(),
            (_, true) => 0x7ff8 << 48,
            (_, false) => value.to_bits(),
        };
        Self { ty, bits }
    }

    /// An integer's value, read as signed.
    pub fn signed(self) -> i64 {
        let spare = 64 - self.ty.bits();
        (self.bits << spare).cast_signed() >> spare
    }

    /// A float's value.
    pub fn float(self) -> f64 {
        match self.ty {
            Type::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (self.ty.bits() - 1)
    }
}

/// The result of a well-typed `op`, or `None` if it depends on more than its operands.
///
/// Approximate operations give an accurate result, and [`Fusion::Either`] rounds twice.
pub fn evaluate(
    op: &Op,
    operand: impl Fn(Value) -> Constant,
) -> Option<Result<Constant, Undefined>> {
    Some(match *op {
        Op::Constant(constant) => Ok(constant),
        Op::Unary(op, a) => Ok(unary(op, operand(a))),
        Op::Binary(op, a, b) => binary(op, operand(a), operand(b)),
        Op::Compare(op, a, b) => {
            Ok(Constant::new(Type::Bool, compare(op, operand(a), operand(b)).into()))
        }
        Op::MulAdd(fusion, a, b, c) => Ok(mul_add(fusion, [a, b, c].map(operand))),
        Op::Select(condition, a, b) => {
            Ok(operand(if operand(condition).bits != 0 { a } else { b }))
        }
        Op::Convert(op, a, to) => convert(op, operand(a), to),
        _ => return None,
    })
}

// `f64` has more than twice the digits of `f32`, so rounding its sum, product, quotient or root
// again gives the correctly rounded `f32`. That does not hold for a fused multiply-add.

fn unary(op: Unary, a: Constant) -> Constant {
    let bits = |bits: u64| Constant::new(a.ty, bits);
    let float = |function: fn(f64) -> f64| Constant::from_float(a.ty, function(a.float()));
    match op {
        Unary::Not => bits(!a.bits),
        Unary::CountOnes => bits(a.bits.count_ones().into()),
        Unary::LeadingZeros => bits((a.bits as u32).leading_zeros().into()),
        Unary::ReverseBits => bits((a.bits as u32).reverse_bits().into()),
        Unary::FNeg => bits(a.bits ^ a.sign_bit()),
        Unary::FAbs => bits(a.bits & !a.sign_bit()),
        Unary::Floor => float(f64::floor),
        Unary::Ceil => float(f64::ceil),
        Unary::Trunc => float(f64::trunc),
        Unary::RoundEven => float(f64::round_ties_even),
        Unary::Sqrt | Unary::ApproxSqrt => float(f64::sqrt),
        Unary::ApproxExp2 => float(f64::exp2),
        Unary::ApproxLog2 => float(f64::log2),
        Unary::ApproxSin => float(f64::sin),
        Unary::ApproxCos => float(f64::cos),
    }
}

fn binary(op: Binary, a: Constant, b: Constant) -> Result<Constant, Undefined> {
    use Binary::*;
    let (x, y) = (a.bits, b.bits);
    let float = |value: f64| Constant::from_float(a.ty, value).bits;
    let bits = match op {
        DivU | RemU | DivS if y == 0 => return Err(Undefined::ZeroDivisor),
        DivS if x == a.sign_bit() && b.signed() == -1 => return Err(Undefined::DivisionOverflow),
        Shl | ShrU | ShrS if y >= a.ty.bits().into() => return Err(Undefined::OversizeShift),
        Add => x.wrapping_add(y),
        Sub => x.wrapping_sub(y),
        Mul => x.wrapping_mul(y),
        MulHighU => ((u128::from(x) * u128::from(y)) >> a.ty.bits()) as u64,
        DivU => x / y,
        RemU => x % y,
        DivS => (a.signed() / b.signed()).cast_unsigned(),
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x << y,
        ShrU => x >> y,
        ShrS => (a.signed() >> y).cast_unsigned(),
        FAdd => float(a.float() + b.float()),
        FSub => float(a.float() - b.float()),
        FMul => float(a.float() * b.float()),
        FDiv | ApproxDiv => float(a.float() / b.float()),
        FMin => float(a.float().min(b.float())),
        FMax => float(a.float().max(b.float())),
    };
    Ok(Constant::new(a.ty, bits))
}

fn compare(op: Compare, a: Constant, b: Constant) -> bool {
    match op {
        Compare::Eq => a.bits == b.bits,
        Compare::Ne => a.bits != b.bits,
        Compare::LtU => a.bits < b.bits,
        Compare::LeU => a.bits <= b.bits,
        Compare::LtS => a.signed() < b.signed(),
        Compare::LeS => a.signed() <= b.signed(),
        Compare::FEq => a.float() == b.float(),
        Compare::FNe => a.float() != b.float(),
        Compare::FLt => a.float() < b.float(),
        Compare::FLe => a.float() <= b.float(),
    }
}

fn mul_add(fusion: Fusion, operands: [Constant; 3]) -> Constant {
    let ty = operands[0].ty;
    let [a, b, c] = operands.map(Constant::float);
    let sum = match (fusion, ty) {
        (Fusion::Either, _) => Constant::from_float(ty, a * b).float() + c,
        (Fusion::Fused, Type::F32) => (a as f32).mul_add(b as f32, c as f32).into(),
        (Fusion::Fused, _) => a.mul_add(b, c),
    };
    Constant::from_float(ty, sum)
}

fn convert(op: Convert, a: Constant, to: Type) -> Result<Constant, Undefined> {
    // Going through `f64` would round a 64-bit integer twice.
    let to_float = |n: i128| match to {
        Type::F32 => (n as f32).to_bits().into(),
        _ => (n as f64).to_bits(),
    };
    let to_integer = |min: i128| {
        let n = a.float() as i128;
        let fits = !a.float().is_nan() && (min..min + (1 << to.bits())).contains(&n);
        fits.then_some(n as u64).ok_or(Undefined::FloatOutOfRange)
    };
    let bits = match op {
        Convert::ZeroExtend | Convert::Truncate | Convert::Bitcast => a.bits,
        Convert::SignExtend => a.signed().cast_unsigned(),
        Convert::SignedToFloat => to_float(a.signed().into()),
        Convert::UnsignedToFloat => to_float(a.bits.into()),
        Convert::FloatToSigned => to_integer(-1 << (to.bits() - 1))?,
        Convert::FloatToUnsigned => to_integer(0)?,
        Convert::FloatToFloat => Constant::from_float(to, a.float()).bits,
        Convert::FloatToHalf => nearest_half(a.float()),
        Convert::HalfToFloat => Constant::from_float(to, half_value(a.bits)).bits,
    };
    Ok(Constant::new(to, bits))
}

/// The spacing of 16-bit floats whose exponent field is `exponent`, which is at least 1.
fn half_spacing(exponent: u64) -> f64 {
    (1u64 << exponent) as f64 / f64::from(1 << 25)
}

/// The bits of the 16-bit float nearest to `x`.
fn nearest_half(x: f64) -> u64 {
    if x.is_nan() {
        return 0x7e00;
    }
    // From 2^16 on, the bits are those of infinity.
    let size = x.abs().min(65536.0);
    let exponent = (size.to_bits() >> 52).saturating_sub(1023 - 15).max(1);
    let steps = (size / half_spacing(exponent)).round_ties_even() as u64;
    u64::from(x.is_sign_negative()) << 15 | (((exponent - 1) << 10) + steps)
}

/// The 16-bit float in the low bits of `bits`.
fn half_value(bits: u64) -> f64 {
    let size = match (bits >> 10 & 31, bits & 1023) {
        (31, 0) => f64::INFINITY,
        (31, _) => f64::NAN,
        (0, fraction) => fraction as f64 * half_spacing(1),
        (exponent, fraction) => (1024 + fraction) as f64 * half_spacing(exponent),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}
