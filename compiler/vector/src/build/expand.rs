//! Spells out the operations that the instruction set lacks, in terms of those that it has.
//!
//! Each `expand_` method gives `None` for an operation that can stay.

use super::Builder;
use super::arithmetic::BITS_DEPTH;
use crate::ir::*;
use omp_ir::Binary::{self, *};
use omp_ir::Convert::{self, *};
use omp_ir::Type::{self, *};
use omp_ir::{Compare, Unary};

const LOW_HALF: u64 = u32::MAX as u64;
const TWO_31: f64 = (1u64 << 31) as f64;
const TWO_32: f64 = (1u64 << 32) as f64;
/// From here on an `f64` has no fraction, so its low bits count ones.
const TWO_52: f64 = (1u64 << 52) as f64;
/// From here on the low bits of an `f64` count in units of 2^32.
const TWO_84: f64 = TWO_52 * TWO_32;

impl Builder {
    pub(super) fn expand_unary(&mut self, op: Unary, a: Value) -> Option<Value> {
        Some(match (op, self.ty(a).is_vector()) {
            (Unary::CountOnes, true) => {
                let pairs = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f)];
                let in_bytes = pairs.into_iter().fold(a, |counts, (shift, mask)| {
                    let high = self.binary_with(ShrU, counts, shift);
                    let [low, high] = [counts, high].map(|it| self.binary_with(And, it, mask));
                    self.add(low, high)
                });
                let sums = self.binary_with(Mul, in_bytes, 0x0101_0101);
                self.binary_with(ShrU, sums, 24)
            }
            (Unary::LeadingZeros, true) => {
                let smeared = [1, 2, 4, 8, 16].into_iter().fold(a, |bits, shift| {
                    let lower = self.binary_with(ShrU, bits, shift);
                    self.or(bits, lower)
                });
                let leading = self.not(smeared);
                self.unary(Unary::CountOnes, leading)
            }
            (Unary::ReverseBits, _) => [1, 2, 4, 8, 16].into_iter().fold(a, |bits, shift| {
                let mask = LOW_HALF / ((1 << shift) + 1);
                let (low, high) =
                    (self.binary_with(And, bits, mask), self.binary_with(ShrU, bits, shift));
                let (up, down) =
                    (self.binary_with(Shl, low, shift), self.binary_with(And, high, mask));
                self.or(up, down)
            }),
            _ => return None,
        })
    }

    pub(super) fn expand_binary(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let is_wide = self.ty(a).is_vector() && self.element(a) == I64;
        Some(match op {
            FMin | FMax => {
                let choice = if op == FMin { Special::Lesser } else { Special::Greater };
                let is_number = |it| self.constant(it).is_some_and(|it| !it.float().is_nan());
                if is_number(a) || is_number(b) {
                    let (other, number) = if is_number(b) { (a, b) } else { (b, a) };
                    return Some(self.special(choice, other, number));
                }
                let (is_nan, chosen) =
                    (self.compare(Compare::FNe, a, a), self.special(choice, b, a));
                self.select(is_nan, b, chosen)
            }
            Mul if is_wide => self.wide_product([a, b], [a, b].map(|it| self.is_half(it))),
            MulHighU if is_wide => self.wide_high_product(a, b),
            ShrS if is_wide && !self.instructions.has_wide_integers() => {
                let top = self.like(a, 1 << 63);
                let [sign, shifted] = [top, a].map(|it| self.binary(ShrU, it, b));
                let flipped = self.binary(Xor, shifted, sign);
                self.sub(flipped, sign)
            }
            _ => return None,
        })
    }

    /// Whether the high half of an `I64` is plainly zero.
    fn is_half(&self, a: Value) -> bool {
        self.possible_bits(a, BITS_DEPTH) <= LOW_HALF
    }

    fn high_half(&mut self, a: Value) -> Value {
        if self.is_half(a) { self.like(a, 0) } else { self.binary_with(ShrU, a, 32) }
    }

    fn mul_halves(&mut self, a: Value, b: Value) -> Value {
        let is_zero = |it| self.constant(it).is_some_and(|it| it.bits & LOW_HALF == 0);
        if is_zero(a) || is_zero(b) {
            self.like(a, 0)
        } else {
            self.special(Special::MulHalves, a, b)
        }
    }

    /// The product of two vectors of `I64`. `are_halves` says which are known to fit 32 bits.
    pub fn wide_product(&mut self, [a, b]: [Value; 2], are_halves: [bool; 2]) -> Value {
        if self.instructions.has_wide_integers() && are_halves != [true; 2] {
            return self.pure(self.ty(a), Op::Binary(Mul, a, b));
        }
        let mut middle = self.like(a, 0);
        for (factor, other, is_half) in [(a, b, are_halves[0]), (b, a, are_halves[1])] {
            if !is_half {
                let high = self.high_half(factor);
                let cross = self.mul_halves(high, other);
                middle = self.add(middle, cross);
            }
        }
        let (low, middle) = (self.mul_halves(a, b), self.binary_with(Shl, middle, 32));
        self.add(low, middle)
    }

    fn wide_high_product(&mut self, a: Value, b: Value) -> Value {
        let [a_high, b_high] = [a, b].map(|it| self.high_half(it));
        let [low, first, second, high] = [(a, b), (a_high, b), (a, b_high), (a_high, b_high)]
            .map(|(x, y)| self.mul_halves(x, y));
        // No sum overflows: a product of halves leaves room for two more halves.
        let carried = self.high_half(low);
        let first = self.add(first, carried);
        let kept = self.binary_with(And, first, LOW_HALF);
        let second = self.add(second, kept);
        [first, second].into_iter().fold(high, |sum, part| {
            let carried = self.high_half(part);
            self.add(sum, carried)
        })
    }

    pub(super) fn expand_comparison(&mut self, op: Compare, a: Value, b: Value) -> Option<Value> {
        use Compare::*;
        if !self.ty(a).is_vector() || self.instructions.has_all_comparisons() {
            return None;
        }
        let opposite = match op {
            Ne => self.compare(Eq, a, b),
            LeS => self.compare(LtS, b, a),
            LeU => self.compare(LtU, b, a),
            LtU => {
                let [a, b] = [a, b].map(|it| self.flip_sign(it));
                return Some(self.compare(LtS, a, b));
            }
            _ => return None,
        };
        Some(self.not(opposite))
    }

    fn flip_sign(&mut self, a: Value) -> Value {
        if let Op::Splat(scalar) = self.op(a) {
            let flipped = self.flip_sign(scalar);
            return self.splat(flipped, self.ty(a).lanes);
        }
        self.binary_with(Xor, a, 1 << (self.ty(a).bits - 1))
    }

    pub(super) fn expand_conversion(&mut self, op: Convert, a: Value, to: Type) -> Option<Value> {
        let (from, is_vector) = (self.element(a), self.ty(a).is_vector());
        if is_vector && self.instructions.has_wide_integers() {
            return None;
        }
        Some(match (op, from, to) {
            (SignedToFloat | FloatToSigned, ..) if !is_vector => return None,
            (UnsignedToFloat, I32, _) if !is_vector => {
                let wide = self.cast(a, I64);
                self.convert(SignedToFloat, wide, to)
            }
            (FloatToUnsigned, _, I32) if !is_vector => {
                let wide = self.convert(FloatToSigned, a, I64);
                self.cast(wide, I32)
            }
            (UnsignedToFloat, I32, _) => {
                let halves = [self.binary_with(ShrU, a, 16), self.binary_with(And, a, 0xffff)];
                let [high, low] = halves.map(|it| self.convert(SignedToFloat, it, to));
                let unit = self.float_like(high, 65536.0);
                self.pure(self.ty(high), Op::MulAdd(high, unit, low))
            }
            (SignedToFloat | UnsignedToFloat, I64, F64) => self.wide_to_f64(a, op == SignedToFloat),
            (SignedToFloat | UnsignedToFloat, I64, _) => {
                let shortened = self.round_to_odd(a, op == SignedToFloat);
                let exact = self.convert(op, shortened, F64);
                self.convert(FloatToFloat, exact, F32)
            }
            (FloatToUnsigned, _, I32) => {
                let half = self.float_like(a, TWO_31);
                let (is_low, excess) =
                    (self.compare(Compare::FLt, a, half), self.binary(FSub, a, half));
                let [low, excess] = [a, excess].map(|it| self.convert(FloatToSigned, it, I32));
                let high = self.flip_sign(excess);
                self.select(is_low, low, high)
            }
            (FloatToSigned | FloatToUnsigned, _, I64) => self.float_to_wide(a),
            _ => return None,
        })
    }

    /// Puts each half in the low bits of a float, and adds the two, which is the only rounding.
    fn wide_to_f64(&mut self, a: Value, is_signed: bool) -> Value {
        let (bias, sign) = if is_signed { (TWO_31 * TWO_32, 1 << 31) } else { (0.0, 0) };
        let (high, low) = (self.binary_with(ShrU, a, 32), self.binary_with(And, a, LOW_HALF));
        let high = self.binary_with(Xor, high, TWO_84.to_bits() | sign);
        let low = self.binary_with(Or, low, TWO_52.to_bits());
        let [high, low] = [high, low].map(|it| self.convert(Bitcast, it, F64));
        let offset = self.float_like(high, TWO_84 + bias + TWO_52);
        let high = self.binary(FSub, high, offset);
        self.binary(FAdd, high, low)
    }

    /// An integer that an `f64` holds exactly, and that rounds to the same `f32` as `a`.
    fn round_to_odd(&mut self, a: Value, is_signed: bool) -> Value {
        const DROPPED: u64 = 0x7ff;
        let centred = self.binary_with(Add, a, if is_signed { 1 << 52 } else { 0 });
        let top = self.binary_with(ShrU, centred, 53);
        let is_exact = self.compare_with(Compare::Eq, top, 0);
        let dropped = self.binary_with(And, a, DROPPED);
        let sticky = self.binary_with(Add, dropped, DROPPED);
        let marked = self.or(a, sticky);
        let shortened = self.binary_with(And, marked, !DROPPED);
        self.select(is_exact, a, shortened)
    }

    /// Splits the whole part into halves, and reads each from the low bits of a float.
    fn float_to_wide(&mut self, a: Value) -> Value {
        let a = if self.element(a) == F32 { self.convert(FloatToFloat, a, F64) } else { a };
        let [down, up, magic] =
            [1.0 / TWO_32, -TWO_32, 1.5 * TWO_52].map(|it| self.float_like(a, it));
        let whole = self.unary(Unary::Trunc, a);
        let scaled = self.binary(FMul, whole, down);
        let high = self.unary(Unary::Floor, scaled);
        let low = self.pure(self.ty(a), Op::MulAdd(high, up, whole));
        let [high, low] = [high, low].map(|half| {
            let shifted = self.binary(FAdd, half, magic);
            self.convert(Bitcast, shifted, I64)
        });
        let (high, low) = (self.binary_with(Shl, high, 32), self.binary_with(And, low, LOW_HALF));
        self.or(high, low)
    }
}
