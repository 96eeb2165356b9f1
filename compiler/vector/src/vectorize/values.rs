//! Writes the arithmetic of one source value.
//!
//! A varying `I64` whose range fits 32 bits is computed in 32-bit lanes, and bound to the extension
//! of that. Its users mostly truncate it again, so that the builder drops both steps.

use super::Vectorizer;
use crate::Cost;
use crate::analysis::SaturatingCast;
use crate::analysis::{Range, Shape, Treatment};
use crate::build::Dividend;
use crate::ir::*;
use omp_ir::Type::{self, F32, F64, I32, I64};
use omp_ir::Unary;
use omp_ir::{Binary, Compare, Convert};

/// The integers that an `f64` holds exactly.
const EXACT_IN_F64: Range = Range { lo: -(1 << 53), hi: 1 << 53 };

fn fits_32_bits(range: Range) -> bool {
    range.is_within(Range::I32) || range.is_within(Range::U32)
}

impl Vectorizer<'_> {
    /// Writes `value`, which `following` comes after.
    pub fn define(&mut self, value: Value, following: &[Node]) {
        let result = match (self.analysis.shapes.treatment(value), self.function.op(value)) {
            (Treatment::Known(number), _) => {
                self.out.literal(self.function.ty(value), number as u64)
            }
            (Treatment::Chosen(arm), _) => self.held(arm),
            (Treatment::Plain, Op::Read(location)) => self.read(value, location, following),
            (Treatment::Plain, op) if op.has_effect() => self.atomic(value, op),
            (Treatment::Plain, op) => self.compute(value, op),
            (treatment, _) => self.assumed(value, treatment),
        };
        self.bind(value, result);
    }

    /// Whether `value` can be computed while no lane is on.
    pub fn is_harmless(&self, value: Value) -> bool {
        let op = self.function.op(value);
        let divides = matches!(op, Op::Binary(Binary::DivU | Binary::RemU | Binary::DivS, ..));
        op.is_pure() && !divides && !self.analysis.ranges.small_casts.contains(&value)
    }

    /// A source value in all lanes.
    pub fn vector(&mut self, value: Value) -> Value {
        self.vector_as(value, self.function.element(value))
    }

    /// A source value in all lanes, truncated if `element` is narrower than its own type.
    pub fn vector_as(&mut self, value: Value, element: Type) -> Value {
        let held = self.held(value);
        let held = self.out.cast(held, element);
        let first = self.out.splat(held, self.lanes);
        let Shape::Affine(stride) = self.shape(value) else { return first };
        let steps = self.out.series(self.out.ty(first), stride);
        self.out.add(first, steps)
    }

    /// The type that a merge has in the target function.
    pub fn merge_type(&self, merge: Value) -> Ty {
        match (self.shape(merge), self.function.element(merge)) {
            (Shape::Varying, I64) if fits_32_bits(self.range(merge)) => self.vector_of(I32),
            (Shape::Varying, element) => self.vector_of(element),
            _ => self.function.ty(merge),
        }
    }

    /// `argument` in the type of `merge`.
    pub fn as_merged(&mut self, merge: Value, argument: Value) -> Value {
        let ty = self.merge_type(merge);
        if !ty.is_vector() {
            return self.held(argument);
        }
        let vector = self.vector_as(argument, ty.element);
        if ty.is_mask() { self.out.resize(vector, ty.bits) } else { vector }
    }

    pub fn bind_merge(&mut self, merge: Value, merged: Value) {
        let extended = self.extended(merge, merged);
        self.bind(merge, extended);
    }

    /// `result`, which may be narrow, in the type of `value`.
    fn extended(&mut self, value: Value, result: Value) -> Value {
        match (self.out.element(result), self.function.element(value)) {
            (I32, I64) if self.range(value).is_natural() => self.out.cast(result, I64),
            (I32, I64) => self.out.convert(Convert::SignExtend, result, I64),
            _ => result,
        }
    }

    fn compute(&mut self, value: Value, op: Op) -> Value {
        let (is_varying, element) =
            (self.shape(value) == Shape::Varying, self.function.element(value));
        let [x, y, _] = self.analysis.ranges.operands(value);
        let is_narrow = is_varying && element == I64 && fits_32_bits(self.range(value));
        let working = if is_narrow { I32 } else { element };
        let operand = |this: &mut Self, it: Value, element: Type| match is_varying {
            true => this.vector_as(it, element),
            false => this.held(it),
        };
        let result = match op {
            Op::Word(position) => self.out.word(position as usize),
            Op::Unary(op, a) => {
                let a = operand(self, a, working);
                self.out.unary(op, a)
            }
            Op::Binary(op @ (Binary::DivU | Binary::RemU | Binary::DivS), a, b) => {
                self.division(op, [a, b], [x, y], is_varying, is_narrow)
            }
            Op::Binary(op, a, b) => {
                let keeps_low_bits = match op {
                    Binary::Shl => y.is_within(Range::up_to(31)),
                    Binary::ShrU => y.is_within(Range::up_to(31)) && x.is_within(Range::U32),
                    Binary::ShrS => y.is_within(Range::up_to(31)) && x.is_within(Range::I32),
                    _ => op != Binary::MulHighU,
                };
                let working = if keeps_low_bits { working } else { element };
                let a = operand(self, a, working);
                // A shift's count gets the type of the other operand.
                let b = operand(
                    self,
                    b,
                    if working == I64 { self.function.element(b) } else { working },
                );
                let b = self.out.cast(b, working);
                match op {
                    Binary::Mul if is_varying && working == I64 && !self.is_shift(b) => {
                        self.out.wide_product([a, b], [x, y].map(|it| it.is_within(Range::U32)))
                    }
                    Binary::ShrS if x.is_natural() => self.out.binary(Binary::ShrU, a, b),
                    _ => self.out.binary(op, a, b),
                }
            }
            Op::Compare(op, a, b) if is_varying && let Some(bits) = self.bits_of_wide(a) => {
                let b = self.vector(b);
                self.out.compare(op, bits, b)
            }
            Op::Compare(op, a, b) => {
                let (op, working) =
                    cheapest_comparison(op, self.function.element(a), x.join(y), is_varying);
                let [a, b] = [a, b].map(|it| operand(self, it, working));
                self.out.compare(op, a, b)
            }
            Op::MulAdd(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|it| operand(self, it, working));
                self.out.pure(self.out.ty(a), Op::MulAdd(a, b, c))
            }
            Op::Select(condition, a, b) => {
                let ([a, b], condition) =
                    ([a, b].map(|it| operand(self, it, working)), self.held(condition));
                self.out.select(condition, a, b)
            }
            Op::Convert(op, a) => self.conversion(value, op, a, x),
            _ => unreachable!("{op:?} is not arithmetic of a source function"),
        };
        self.extended(value, result)
    }

    /// `value` in 64-bit lanes, if it is some bits of a number that needs those. Narrowing a test of
    /// them would take longer than the test.
    fn bits_of_wide(&mut self, value: Value) -> Option<Value> {
        let Op::Binary(Binary::And, a, b) = self.function.op(value) else { return None };
        let is_wide = self.shape(a) == Shape::Varying && !fits_32_bits(self.range(a));
        (is_wide && self.function.element(a) == I64 && self.out.mask_bits == 64).then(|| {
            let [a, b] = [a, b].map(|it| self.vector(it));
            self.out.and(a, b)
        })
    }

    fn is_shift(&self, factor: Value) -> bool {
        self.out.constant(factor).is_some_and(|it| it.bits.count_ones() <= 2)
    }

    fn conversion(&mut self, value: Value, op: Convert, a: Value, given: Range) -> Value {
        use Convert::*;
        let (from, to, shape) =
            (self.function.element(a), self.function.element(value), self.shape(value));
        let (is_varying, result) = (shape == Shape::Varying, self.range(value));
        let operand = |this: &mut Self, element| {
            if is_varying { this.vector_as(a, element) } else { this.held(a) }
        };
        let (op, from, to) = match op {
            Truncate if is_varying => return operand(self, I32),
            // Lane 0 may be off, and below zero.
            ZeroExtend if matches!(shape, Shape::Affine(_)) => (SignExtend, from, to),
            SignedToFloat | UnsignedToFloat => {
                let is_signed = op == SignedToFloat || given.is_natural();
                match from {
                    _ if !is_varying => (if is_signed { SignedToFloat } else { op }, from, to),
                    _ if is_signed && given.is_within(Range::I32) => (SignedToFloat, I32, to),
                    I64 if given.is_within(Range::U32) => (UnsignedToFloat, I32, to),
                    I64 if to == F32 && is_signed && given.is_within(EXACT_IN_F64) => {
                        let wide = operand(self, I64);
                        let exact = self.out.convert(SignedToFloat, wide, F64);
                        return self.out.convert(FloatToFloat, exact, F32);
                    }
                    _ => (op, from, to),
                }
            }
            FloatToSigned | FloatToUnsigned if op == FloatToSigned || result.is_natural() => {
                if self.analysis.ranges.small_casts.contains(&value) {
                    if let Some(SaturatingCast { float, .. }) =
                        SaturatingCast::of(self.function, value)
                    {
                        return self.small_saturating_cast(float);
                    }
                    let float = self.held(a);
                    let size = self.out.unary(Unary::FAbs, float);
                    self.guard_small(size);
                }
                (FloatToSigned, from, if result.is_within(Range::I32) { I32 } else { to })
            }
            _ => (op, from, to),
        };
        let a = operand(self, from);
        self.out.convert(op, a, to)
    }

    fn small_saturating_cast(&mut self, float: Value) -> Value {
        let float = self.held(float);
        self.guard_small(float);
        let zero = self.out.float_like(float, 0.0);
        let natural = self.out.special(Special::Greater, float, zero);
        self.out.convert(Convert::FloatToSigned, natural, I32)
    }

    fn division(
        &mut self,
        op: Binary,
        [a, b]: [Value; 2],
        [x, y]: [Range; 2],
        is_varying: bool,
        is_narrow: bool,
    ) -> Value {
        let both = x.join(y);
        let is_signed = op == Binary::DivS && !both.is_natural();
        let is_narrow =
            is_narrow && both.is_within(if is_signed { Range::I32 } else { Range::U32 });
        let working = if is_narrow { I32 } else { self.function.element(a) };
        let a = if is_varying { self.vector_as(a, working) } else { self.held(a) };
        let divisor = match self.shape(b) {
            Shape::Uniform => {
                let divisor = self.held(b);
                self.out.cast(divisor, working)
            }
            _ => self.vector_as(b, working),
        };
        let is_small =
            both.is_within(Range { lo: if is_signed { -Range::I32.hi } else { 0 }, ..Range::I32 });
        let dividend = if is_small {
            Dividend::AtMost(x.hi.max(x.lo.saturating_neg()) as u64)
        } else {
            Dividend::Any
        };
        if !is_signed {
            let quotient = self.quotient(a, divisor, dividend);
            return if op == Binary::RemU {
                self.out.remainder(a, divisor, quotient)
            } else {
                quotient
            };
        }
        let [(a, a_sign), (divisor, divisor_sign)] = [(a, x), (divisor, y)].map(|(it, range)| {
            let top = u64::from(working.bits() - 1);
            let sign = if range.is_natural() {
                self.out.like(it, 0)
            } else {
                self.out.binary_with(Binary::ShrS, it, top)
            };
            (self.with_sign(it, sign), sign)
        });
        let size = self.quotient(a, divisor, dividend);
        let divisor_sign = self.out.splat(divisor_sign, self.out.ty(a).lanes);
        let sign = self.out.binary(Binary::Xor, a_sign, divisor_sign);
        self.with_sign(size, sign)
    }

    /// `number`, negated where `sign` is all ones.
    fn with_sign(&mut self, number: Value, sign: Value) -> Value {
        let flipped = self.out.binary(Binary::Xor, number, sign);
        self.out.sub(flipped, sign)
    }

    fn quotient(&mut self, a: Value, divisor: Value, dividend: Dividend) -> Value {
        if self.out.ty(divisor) != self.vector_of(I64) || self.lanes == 1 {
            return self.out.divide(a, divisor, dividend);
        }
        self.remark(Cost::Division, None);
        self.map_lanes(I64, [a, divisor], |this, [a, divisor]| {
            this.out.divide(a, divisor, dividend)
        })
    }
}

/// A comparison and an operand type that give the same answer for numbers in `range`.
fn cheapest_comparison(op: Compare, ty: Type, range: Range, is_varying: bool) -> (Compare, Type) {
    use Compare::*;
    let signed = match op {
        LtU => LtS,
        LeU => LeS,
        _ => op,
    };
    let unsigned = match op {
        LtS => LtU,
        LeS => LeU,
        _ => op,
    };
    match ty {
        _ if !is_varying || !ty.is_integer() => (op, ty),
        _ if range.is_within(Range::I32) => (if range.is_natural() { signed } else { op }, I32),
        _ if range.is_within(Range::U32) => (unsigned, I32),
        _ => (if range.is_natural() { signed } else { op }, ty),
    }
}
