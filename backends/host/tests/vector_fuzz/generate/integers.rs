//! Integer expressions and conditions. Most are the kind that indices are made of.

use super::{Argument, Generator};
use crate::launch::extreme;
use omp_ir::Binary::*;
use omp_ir::Compare::*;
use omp_ir::Type::{I32, I64};
use omp_ir::*;

impl Generator<'_> {
    pub fn integer(&mut self, ty: Type, depth: u32) -> Value {
        if self.rng.u8(..) < self.wildness {
            return self.wild_integer(ty, depth);
        }
        if depth == 0 {
            return self.counter(ty);
        }
        let other = if ty == I32 { I64 } else { I32 };
        if self.one_in(7) {
            let a = self.number(other, depth);
            return self.cast(a, ty);
        }
        if self.one_in(16) {
            let float = self.number(Type::F32, depth - 1);
            return self.cast(float, ty);
        }
        let a = self.number(ty, depth - 1);
        match self.rng.u8(..13) {
            0..3 => {
                let (op, b) = (self.pick(&[Add, Add, Sub]), self.uniform(ty));
                let [a, b] = if self.one_in(5) { [b, a] } else { [a, b] };
                self.arithmetic(op, a, b)
            }
            3 => {
                let factor = self.pick(&[2, 3, 4, 5, 9, -1i64, 1 << 12, 1 << 20]);
                self.out.binary_with(Mul, a, factor as u64)
            }
            4 => {
                let (width, column) = (self.size(ty), self.number(ty, depth - 1));
                let start = self.out.binary(Mul, a, width);
                self.arithmetic(Add, start, column)
            }
            5..8 => {
                let divisor = self.size(ty);
                self.divide(a, divisor)
            }
            8 => {
                let (op, bits) = (self.pick(&[ShrU, ShrS, And]), self.rng.u64(1..9));
                self.out.binary_with(op, a, if op == And { (1 << bits) - 1 } else { bits })
            }
            9 | 10 => {
                let (bound, op) = (self.uniform(ty), self.pick(&[LtU, LtS, LeU, LeS]));
                let is_less = self.out.compare(op, a, bound);
                let [x, y] = if self.rng.bool() { [a, bound] } else { [bound, a] };
                self.out.select(is_less, x, y)
            }
            11 => {
                let (b, zero) = (self.uniform(ty), self.out.constant(ty, 0));
                let (is_less, rest) = (self.out.compare(LtU, a, b), self.out.binary(Sub, a, b));
                let floor = self.pick(&[zero, a]);
                self.out.select(is_less, floor, rest)
            }
            _ => {
                let (op, b) = (self.pick(&[Add, Sub]), self.number(ty, depth - 1));
                self.arithmetic(op, a, b)
            }
        }
    }

    fn wild_integer(&mut self, ty: Type, depth: u32) -> Value {
        let kind = self.rng.u8(..if depth == 0 { 3 } else { 11 });
        let any = match kind {
            0 => self.uniform(ty),
            1 if !self.variables.is_empty() => {
                let variable = self.pick(&self.variables.clone());
                self.out.get(variable)
            }
            1 | 2 => self.load(depth.saturating_sub(1)),
            3 => {
                let float = self.pick(&[Type::F32, Type::F64]);
                self.number(float, depth - 1)
            }
            4 => {
                let (op, a) = (
                    self.pick(&[
                        Unary::Not,
                        Unary::CountOnes,
                        Unary::LeadingZeros,
                        Unary::ReverseBits,
                    ]),
                    self.number(I32, depth - 1),
                );
                self.out.unary(op, a)
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.number(ty, depth - 1));
                self.combine(a, b, depth - 1)
            }
        };
        self.cast(any, ty)
    }

    fn combine(&mut self, a: Value, b: Value, depth: u32) -> Value {
        let ty = self.out.kernel.type_of(a);
        match self.rng.u8(..6) {
            0 => self.divide(a, b),
            1 => {
                let (op, count) = (self.pick(&[Shl, ShrU, ShrS]), self.cast(b, I32));
                let most = self.pick(&[7, 31, ty.bits() - 1]);
                let count = self.out.binary_with(And, count, most.into());
                self.out.binary(op, a, count)
            }
            2 => {
                let condition = self.condition(depth);
                self.out.select(condition, a, b)
            }
            _ => {
                let op = self.pick(&[Mul, Mul, MulHighU, And, Or, Xor]);
                self.out.binary(op, a, b)
            }
        }
    }

    /// The team's number, an inner loop's counter or a variable.
    fn counter(&mut self, ty: Type) -> Value {
        let counter = match self.counters.clone() {
            _ if self.one_in(8) && !self.variables.is_empty() => {
                let variable = self.pick(&self.variables.clone());
                self.out.get(variable)
            }
            counters if !counters.is_empty() && self.rng.bool() => self.pick(&counters),
            _ if self.one_in(3) => self.out.op(Op::Query(Query::Team)),
            _ => self.iteration(),
        };
        self.cast(counter, ty)
    }

    /// The team's number, counted from the first that may run.
    pub fn iteration(&mut self) -> Value {
        let team = self.out.op(Op::Query(Query::Team));
        let team = self.out.convert(Convert::ZeroExtend, team, I64);
        let first = self.argument(Argument::First);
        self.out.binary(Sub, team, first)
    }

    pub fn uniform(&mut self, ty: Type) -> Value {
        let number = match self.rng.u8(..12) {
            0..3 => return self.size(ty),
            3..5 => self.argument(Argument::Offset),
            5 => self.argument(Argument::Extreme),
            6 => self.argument(Argument::Count),
            7 => self.out.i64(extreme(self.rng)),
            _ => self.out.i64(self.rng.i64(-2..5) as u64),
        };
        self.cast(number, ty)
    }

    pub fn size(&mut self, ty: Type) -> Value {
        if self.one_in(3) {
            let size = self.pick(&[3, 7, 8, 10, 16, 32, 33, 64, 100, 128, 130, 1000]);
            return self.out.constant(ty, size);
        }
        let kind = self.pick(&[Argument::Size, Argument::Size, Argument::Row, Argument::Length]);
        let size = self.argument(kind);
        self.cast(size, ty)
    }

    /// A sum or a difference, which may have a debug build's check.
    fn arithmetic(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let result = self.out.binary(op, a, b);
        if self.checks.is_some() && self.one_in(8) {
            let [less, greater] = if op == Add { [result, a] } else { [a, b] };
            let has_wrapped = self.out.compare(LtU, less, greater);
            self.check(has_wrapped, [a, b]);
        }
        result
    }

    /// A quotient or a remainder. A divisor that the operation doesn't take becomes 1.
    fn divide(&mut self, a: Value, mut divisor: Value) -> Value {
        let (op, ty) = (self.pick(&[DivU, RemU, RemU, DivS]), self.out.kernel.type_of(a));
        let mut is_bad = self.out.compare_with(Eq, divisor, 0);
        if op == DivS {
            let is_least = self.out.compare_with(Eq, a, 1 << (ty.bits() - 1));
            let negates = self.out.compare_with(Eq, divisor, u64::MAX);
            let overflows = self.out.binary(And, is_least, negates);
            is_bad = self.out.binary(Or, is_bad, overflows);
        }
        if self.checks.is_some() && self.rng.bool() {
            self.check(is_bad, [a, divisor]);
        } else {
            let one = self.out.constant(ty, 1);
            divisor = self.out.select(is_bad, one, divisor);
        }
        let result = self.out.binary(op, a, divisor);
        if op == RemU || self.rng.bool() {
            return result;
        }
        let product = self.out.binary(Mul, result, divisor);
        self.out.binary(Sub, a, product)
    }

    pub fn condition(&mut self, depth: u32) -> Value {
        if self.one_in(10) {
            return self.out.get(self.flag);
        }
        let ty = self.pick(&[I32, I64]);
        let (a, b) = match self.rng.u8(..12) {
            0..3 if depth > 0 => {
                let [a, b] = [(); 2].map(|()| self.condition(depth - 1));
                if self.one_in(5) {
                    let choice = self.condition(0);
                    return self.out.select(choice, a, b);
                }
                let op = self.pick(&[And, And, Or, Or, Xor]);
                let both = self.out.binary(op, a, b);
                return if self.one_in(4) { self.out.unary(Unary::Not, both) } else { both };
            }
            3 => return self.float_condition(depth),
            4 => (self.uniform(ty), self.uniform(ty)),
            5 => (self.number(ty, depth), self.number(ty, depth)),
            6 | 7 => {
                let (data, mask) = (self.load(0), self.pick(&[1, 3, 15, 63]));
                let data = self.cast(data, ty);
                (self.out.binary_with(And, data, mask), self.out.constant(ty, 1))
            }
            _ => (self.number(ty, depth), self.uniform(ty)),
        };
        let op = self.pick(&[Eq, Ne, LtU, LeU, LtS, LeS]);
        if self.rng.bool() { self.out.compare(op, a, b) } else { self.out.compare(op, b, a) }
    }
}
