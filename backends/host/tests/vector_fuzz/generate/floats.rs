//! Float expressions, of the operations whose results the IR fixes to the bit.

use super::Generator;
use omp_ir::Binary::*;
use omp_ir::Type::{F32, F64, I32, I64};
use omp_ir::*;

impl Generator<'_> {
    pub fn float(&mut self, ty: Type, depth: u32) -> Value {
        let any = match self.rng.u8(..if depth == 0 { 4 } else { 10 }) {
            0 => {
                let number = self.pick(&[0.0, 0.5, -1.25, 3.0, 1e3, 2147483648.0, -4e9, 1e19]);
                self.float_constant(ty, number)
            }
            1 => self.load(depth.saturating_sub(1)),
            2 | 3 => {
                let from = self.pick(&[I32, I64]);
                self.number(from, depth.saturating_sub(1))
            }
            4 => {
                use Unary::*;
                let op = self.pick(&[FNeg, FAbs, Floor, Ceil, Trunc, RoundEven, Sqrt]);
                let a = self.number(ty, depth - 1);
                self.out.unary(op, a)
            }
            5 => {
                let [a, b, c] = [(); 3].map(|()| self.number(ty, depth - 1));
                self.out.op(Op::MulAdd(Fusion::Fused, a, b, c))
            }
            kind => {
                let [a, b] = [(); 2].map(|()| self.number(ty, depth - 1));
                if kind == 6 {
                    let condition = self.out.compare(Compare::FLt, a, b);
                    let [a, b] = if self.rng.bool() { [a, b] } else { [b, a] };
                    return self.out.select(condition, a, b);
                }
                let op = self.pick(&[FAdd, FSub, FMul, FMul, FDiv, FMin, FMax]);
                let result = self.out.binary(op, a, b);
                // These two may give either zero.
                if matches!(op, FMin | FMax) { self.out.unary(Unary::FAbs, result) } else { result }
            }
        };
        self.cast(any, ty)
    }

    pub fn float_condition(&mut self, depth: u32) -> Value {
        use Compare::*;
        let (op, ty) = (self.pick(&[FEq, FNe, FLt, FLe]), self.pick(&[F32, F64]));
        let [a, b] = [(); 2].map(|()| self.number(ty, depth.saturating_sub(1)));
        self.out.compare(op, a, b)
    }

    fn float_constant(&mut self, ty: Type, number: f64) -> Value {
        self.out.op(Op::Constant(Constant::from_float(ty, number)))
    }

    pub fn saturating_cast(&mut self, float: Value, to: Type) -> Value {
        let (ty, is_signed) = (self.out.kernel.type_of(float), self.rng.bool());
        let bits = self.pick(&[8, 32, to.bits(), to.bits()]) - u32::from(is_signed);
        let limit = 2f64.powi(bits as i32);
        let [zero, low, high] = [0.0, if is_signed { -limit } else { 0.0 }, limit]
            .map(|it| self.float_constant(ty, it));
        let is_above = self.out.compare(Compare::FLe, low, float);
        let is_below = self.out.compare(Compare::FLt, float, high);
        let fits = self.out.binary(And, is_above, is_below);
        let safe = self.out.select(fits, float, zero);
        let op = if is_signed { Convert::FloatToSigned } else { Convert::FloatToUnsigned };
        let whole = self.out.convert(op, safe, to);
        if self.rng.bool() {
            return whole;
        }
        let is_large = self.out.compare(Compare::FLe, high, float);
        let most = self.out.constant(to, u64::MAX >> (64 - bits));
        self.out.select(is_large, most, whole)
    }

    /// `value`, but a number in place of a NaN, whose bits are unspecified.
    pub fn without_nan(&mut self, value: Value) -> Value {
        let ty = self.out.kernel.type_of(value);
        if !ty.is_float() {
            return value;
        }
        let is_nan = self.out.compare(Compare::FNe, value, value);
        let stand_in = self.float_constant(ty, -7.5);
        self.out.select(is_nan, stand_in, value)
    }
}
