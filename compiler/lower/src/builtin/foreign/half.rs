//! `half::f16` and `half::bf16`. Both are stored as their bits, and computed with as `f32`.

use crate::builtin::BuiltInCall;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{RecordShape, Value};
use crate::number::{I32, Scalar, U32, unsigned};
use omp_front::Primitive::{F32, F64};
use omp_front::{DoubleRounding, Primitive, Record, Type};
use omp_ir::Convert;
use omp_syntax::Operator;

const U16: Primitive = unsigned(16);
const SIGN: i64 = 0x8000;

/// The layout of a float's bits, or of the high word of an `f64`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Format {
    fraction_bits: i64,
    bias: i64,
}

const HALF: Format = Format { fraction_bits: 10, bias: 15 };
const BRAIN: Format = Format { fraction_bits: 7, bias: 127 };
const SINGLE: Format = Format { fraction_bits: 23, bias: 127 };
const HIGH_WORD: Format = Format { fraction_bits: 20, bias: 1023 };

impl Format {
    fn of(record: &Record) -> Option<Self> {
        match record.name.strip_prefix("half::")?.rsplit("::").next()? {
            "f16" => Some(HALF),
            "bf16" => Some(BRAIN),
            _ => None,
        }
    }

    fn infinity(self) -> i64 {
        (2 * self.bias + 1) << self.fraction_bits
    }

    /// The bit that makes a NaN quiet.
    fn quiet(self) -> i64 {
        1 << (self.fraction_bits - 1)
    }

    /// Rounds a 32-bit word in the format `from` to this format, with ties to even.
    fn narrow(self, word: Scalar<'_>, from: Self) -> Scalar<'_> {
        let (magnitude, spare) =
            (word.cast(I32) & 0x7fff_ffff, from.fraction_bits - self.fraction_bits);
        let (one, fraction) = (magnitude.like(1), magnitude & ((1 << from.fraction_bits) - 1));
        let finite = if self.bias == from.bias {
            shift_to_nearest(magnitude.cast(U32), word.like(spare)).cast(I32)
        } else {
            let exponent = (magnitude >> from.fraction_bits) - (from.bias - self.bias);
            // A subnormal result keeps fewer bits. The leading one carries into the exponent.
            let least = exponent.max(one);
            let dropped = (least - exponent + spare).min(one.like(30));
            let kept = shift_to_nearest(fraction | (1 << from.fraction_bits), dropped);
            (kept + ((least - 1) << self.fraction_bits)).min(one.like(self.infinity()))
        };
        let nan = (fraction >> spare) | (self.infinity() | self.quiet());
        let magnitude = magnitude.above(from.infinity()).select(nan, finite);
        (magnitude.cast(U32) | (word >> 16) & SIGN).cast(U16)
    }

    /// Whether the device converts between this format and `f32`.
    fn is_native(self, frame: &Frame<'_>) -> bool {
        self == HALF && frame.kernel.request.capabilities.half_conversions
    }

    fn round_single<'a>(self, frame: &Frame<'a>, x: Scalar<'a>) -> Scalar<'a> {
        if self.is_native(frame) {
            return x.convert(Convert::FloatToHalf, U16);
        }
        self.narrow(x.bits(), SINGLE)
    }

    fn round_double<'a>(
        self,
        frame: &Frame<'a>,
        x: Scalar<'a>,
        rounding: DoubleRounding,
    ) -> Scalar<'a> {
        let [low, high] = x.bits().halves();
        let is_sticky = match rounding {
            DoubleRounding::ThroughSingle => return self.round_single(frame, x.cast(F32)),
            DoubleRounding::Exact => low.differs(0),
            DoubleRounding::HighWord => x.is(std::num::FpCategory::Nan),
        };
        self.narrow(high | is_sticky.cast(U32), HIGH_WORD)
    }
}

/// `number >> count`, rounded to the nearest with ties to even.
fn shift_to_nearest<'a>(number: Scalar<'a>, count: Scalar<'a>) -> Scalar<'a> {
    (number + ((number.like(1) << (count - 1)) - 1) + ((number >> count) & 1)) >> count
}

#[derive(Clone, Copy)]
struct Half<'a> {
    format: Format,
    bits: Scalar<'a>,
}

impl<'a> Half<'a> {
    fn of(value: &Value<'a>) -> Option<Self> {
        let Value::Record(RecordShape::Described(record), fields) = value else { return None };
        let [Value::Scalar(bits)] = fields[..] else { return None };
        Some(Self { format: Format::of(record)?, bits })
    }

    fn required(value: Value<'a>) -> Flow<Self> {
        Self::of(&value.direct()?).ok_or_else(Stop::mismatch)
    }

    fn magnitude(self) -> Scalar<'a> {
        self.bits & (SIGN - 1)
    }

    fn is_nan(self) -> Scalar<'a> {
        self.magnitude().above(self.format.infinity())
    }

    fn widened(self, frame: &Frame<'a>) -> Scalar<'a> {
        if self.format.is_native(frame) {
            return self.bits.convert(Convert::HalfToFloat, F32);
        }
        let Format { fraction_bits, bias } = self.format;
        let (bits, magnitude) = (self.bits.cast(U32), self.magnitude().cast(U32));
        let quiet = self.is_nan().select(bits.like(SINGLE.quiet()), 0);
        if bias == SINGLE.bias {
            return (bits << 16 | quiet).reinterpret(F32);
        }
        let moved = magnitude << (SINGLE.fraction_bits - fraction_bits);
        let normal = moved + ((SINGLE.bias - bias) << SINGLE.fraction_bits);
        let units = magnitude.cast(I32).cast(F32);
        let subnormal = units * units.float(2f64.powi((1 - bias - fraction_bits) as i32));
        let finite = magnitude.below(1 << fraction_bits).select(subnormal.bits(), normal);
        let is_finite = magnitude.below(self.format.infinity());
        (is_finite.select(finite, moved | SINGLE.infinity() | quiet) | (bits & SIGN) << 16)
            .reinterpret(F32)
    }
}

fn result_format(call: &BuiltInCall<'_, '_>) -> Flow<Format> {
    call.result.as_record().and_then(|it| Format::of(it)).ok_or_else(|| call.unknown())
}

impl<'a> Frame<'a> {
    /// `value` behind its references, as an `f32` if it is a 16-bit float.
    pub fn compared(&self, value: Value<'a>) -> Flow<Value<'a>> {
        let value = value.direct()?;
        Ok(Half::of(&value).map_or(value, |half| half.widened(self).into()))
    }

    pub(super) fn half_function(
        &self,
        rounding: DoubleRounding,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let number = match Half::of(&call.value(0)?.direct()?) {
            Some(x) if call.name == "partial_cmp" => {
                let arguments = vec![self.compared(call.value(1)?)?];
                let call = BuiltInCall { arguments, result: call.result.clone(), ..*call };
                return self.comparison_method(x.widened(self).into(), &call);
            }
            Some(x) if call.name == "total_cmp" => {
                let other = Half::required(call.value(1)?)?;
                return call.variant(x.bits.rank().ordering(other.bits.rank()));
            }
            Some(x) if call.name.ends_with("_bytes") => return self.number_method(x.bits, call),
            Some(x) => self.half_method(x, call)?,
            None if call.name.ends_with("_bytes") => return self.free_function(call),
            None => match (call.name, call.scalar(0)?, result_format(call)?) {
                ("from_bits", bits, _) => bits,
                ("from_f64", x, HALF) => HALF.round_double(self, x, rounding),
                (_, x, format) if x.ty == F64 => {
                    format.round_double(self, x, DoubleRounding::HighWord)
                }
                (_, x, format) => format.round_single(self, x.cast(F32)),
            },
        };
        Value::from_leaves(&call.result, vec![number])
    }

    fn half_method(&self, x: Half<'a>, call: &BuiltInCall<'_, 'a>) -> Flow<Scalar<'a>> {
        let other = |position| Half::required(call.value(position)?);
        let Format { fraction_bits, bias } = x.format;
        let (magnitude, infinity) = (x.magnitude(), x.format.infinity());
        Ok(match call.name {
            _ if let Type::Primitive(to @ (F32 | F64)) = call.result => x.widened(self).cast(to),
            "to_bits" | "from" => x.bits,
            "is_nan" => x.is_nan(),
            "is_infinite" => magnitude.equals(infinity),
            "is_finite" => magnitude.below(infinity),
            "is_normal" => magnitude.at_least(1 << fraction_bits) & magnitude.below(infinity),
            "is_sign_negative" => x.bits.has_sign(),
            "is_sign_positive" => !x.bits.has_sign(),
            "signum" => x.is_nan().select(x.bits, x.bits & SIGN | bias << fraction_bits),
            "copysign" => magnitude | other(1)?.bits & SIGN,
            "min" | "max" => {
                let y = other(1)?;
                let (a, b) = (x.widened(self), y.widened(self));
                let is_better = if call.name == "min" { b.below(a) } else { b.above(a) };
                (x.is_nan() | is_better).select(y.bits, x.bits)
            }
            "clamp" => {
                let (low, high) = (other(1)?, other(2)?);
                let [at, least, most] = [x, low, high].map(|it| it.widened(self));
                self.fail_if(!least.at_most(most), "assertion failed: min <= max", &[])?;
                at.below(least).select(low.bits, at.above(most).select(high.bits, x.bits))
            }
            _ => return Err(call.unknown()),
        })
    }

    pub(super) fn half_operator(
        &self,
        operator: Operator,
        operands: &[Value<'a>],
    ) -> Flow<Value<'a>> {
        let x = Half::required(operands[0].clone())?;
        let bits = match operands.get(1) {
            None => x.bits ^ SIGN,
            Some(y) => {
                let y = Half::required(y.clone())?.widened(self);
                x.format.round_single(self, self.arithmetic(operator, x.widened(self), y)?)
            }
        };
        Value::from_leaves(&operands[0].plain_type().ok_or_else(Stop::mismatch)?, vec![bits])
    }

    /// half totals in an `f32`, and rounds once.
    pub(super) fn half_total(
        &self,
        rounding: DoubleRounding,
        operator: Operator,
        items: &Value<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let format = result_format(call)?;
        // A processor that rounds exactly also has 16-bit arithmetic, in which half then totals.
        if format == HALF && rounding == DoubleRounding::Exact {
            return Err(call.unknown());
        }
        let start = if operator == Operator::Add { -0.0 } else { 1.0 };
        let start = self.code.constant(F32, 0).float(start).into();
        let total = self.fold(items, start, |total, item| {
            self.calculate(operator, total, Half::required(item)?.widened(self).into())
        })?;
        Value::from_leaves(&call.result, vec![format.round_single(self, total.scalar()?)])
    }
}
