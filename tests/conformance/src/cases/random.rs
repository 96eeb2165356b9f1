//! Random structured kernels that are defined, end soon, and give the same bits everywhere.

use super::operands::edges;
use crate::Case;
use crate::author::{Author, team_size};
use fastrand::Rng;
use omp_ir::*;

/// Floats stay whole numbers and are seen only through comparisons, which hides the sign of zero.
const TYPES: [Type; 4] = [Type::Bool, Type::I32, Type::I64, Type::F32];
const ARRAY_LEN: u32 = 4;
const MAX_DEPTH: usize = 5;

/// The random kernel that `seed` stands for.
pub fn random_case(seed: u64, capabilities: &Capabilities) -> Case {
    let mut k = Author::new(format!("random_{seed}"), team_size(capabilities), 1);
    let (mut rng, id) = (Rng::with_seed(seed), k.id);
    let mut values: Vec<_> = TYPES[1..].iter().map(|&ty| k.scramble(id, rng.u64(..), ty)).collect();
    values.extend([id, k.word(rng.u64(..4)), k.compare_with(Compare::LtS, values[0], 0)]);
    let variables = TYPES.repeat(2).into_iter().map(|ty| k.variable(ty)).collect();
    let arrays = [(); 2].map(|()| k.array(Space::Private, Type::I32, ARRAY_LEN));
    for (array, index) in arrays.iter().flat_map(|&array| (0..ARRAY_LEN).map(move |n| (array, n))) {
        let index = k.i32(index);
        k.store(Address::Array { array, index }, index);
    }
    let scratch = k.data("scratch", true, Vec::new(), 0);
    let [own, total] = [Type::I64, Type::I32].map(|ty| k.column(scratch, ty, |n| n as u64));
    let labels = Vec::new();
    let mut generator =
        Generator { k, rng, values, variables, arrays, own, total, labels, fuel: 70 };
    while generator.fuel > 0 {
        generator.statement(0);
    }
    for variable in generator.variables.clone() {
        if generator.rng.u8(..4) > 0 {
            let value = generator.k.get(variable);
            generator.observe(value);
        }
    }
    generator.k.finish()
}

struct Generator {
    k: Author,
    rng: Rng,
    /// The values in scope.
    values: Vec<Value>,
    variables: Vec<Variable>,
    /// The first has literal indices only.
    arrays: [Array; 2],
    /// This thread's places in a buffer, for stores and for atomics.
    own: Address,
    total: Address,
    labels: Vec<Label>,
    /// How many more statements to write.
    fuel: u32,
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T], fits: impl Fn(T) -> bool) -> T {
        let fitting: Vec<_> = items.iter().copied().filter(|&item| fits(item)).collect();
        fitting[self.rng.usize(..fitting.len())]
    }

    fn statement(&mut self, depth: usize) {
        self.fuel = self.fuel.saturating_sub(1);
        let ty = self.pick(&TYPES, |_| true);
        match self.rng.u8(..if depth < MAX_DEPTH { 20 } else { 13 }) {
            0..=1 => _ = self.value(ty, 2),
            2..=7 => {
                let (variable, value) = (self.variable(ty), self.value(ty, 2));
                self.k.set(variable, value);
            }
            8 => {
                let address = if self.rng.bool() { self.element() } else { self.own };
                let value = self.value(self.k.kernel.type_at(address), 1);
                self.k.store(address, value);
            }
            9 => {
                let (op, value) =
                    (self.pick(Atomic::ALL, |op| op.accepts(Type::I32)), self.value(Type::I32, 1));
                self.values.push(self.k.op(Op::Atomic(op, self.total, value)));
            }
            10 => {
                let value = self.value(ty, 1);
                self.observe(value);
            }
            11..=12 if self.labels.is_empty() => {}
            11..=12 => {
                let label = self.labels[self.rng.usize(..self.labels.len())];
                let condition = self.value(Type::Bool, 1);
                self.k.break_if(condition, label);
            }
            13..=15 => {
                let condition = self.value(Type::Bool, 2);
                let [then, otherwise] = [4, 3].map(|most| {
                    self.k.open();
                    self.close(depth, most)
                });
                self.k.push(Statement::If(condition, then, otherwise));
            }
            16..=17 => {
                let label = self.k.label();
                self.k.open();
                self.labelled(label, depth, Statement::Block);
            }
            _ => {
                let count = self.value(Type::I32, 1);
                let count = self.k.binary_with(Binary::And, count, 3);
                let (label, index) = self.k.open_counted(count);
                let scope = self.values.len();
                self.values.push(index);
                self.labelled(label, depth, Statement::Loop);
                self.values.truncate(scope);
            }
        }
    }

    fn labelled(&mut self, label: Label, depth: usize, make: fn(Label, Block) -> Statement) {
        self.labels.push(label);
        let body = self.close(depth, 7);
        self.labels.pop();
        self.k.push(make(label, body));
    }

    /// Fills the open block with fewer than `most` statements, and closes it.
    fn close(&mut self, depth: usize, most: u32) -> Block {
        let scope = self.values.len();
        for _ in 0..self.rng.u32(..most).min(self.fuel) {
            self.statement(depth + 1);
        }
        if !self.labels.is_empty() && self.rng.u8(..5) == 0 {
            self.k.push(Statement::Break(self.labels[self.rng.usize(..self.labels.len())]));
        }
        self.values.truncate(scope);
        self.k.close()
    }

    fn observe(&mut self, mut value: Value) {
        if self.k.kernel.type_of(value).is_float() {
            let other = self.value(Type::F32, 0);
            value = self.k.compare(Compare::FLt, value, other);
        }
        self.k.record(value.to_string(), value);
    }

    fn variable(&mut self, ty: Type) -> Variable {
        let fits = |variable: &&Variable| self.k.kernel.variables[**variable].0 == ty;
        *self.variables.iter().filter(fits).nth(self.rng.usize(..2)).expect("two of each type")
    }

    fn element(&mut self) -> Address {
        let which = self.rng.usize(..2);
        let index =
            if which == 0 { self.k.i64(self.rng.u64(..)) } else { self.value(Type::I64, 0) };
        let index = self.k.binary_with(Binary::RemU, index, ARRAY_LEN.into());
        let index = self.k.convert(Convert::Truncate, index, Type::I32);
        Address::Array { array: self.arrays[which], index }
    }

    /// An expression of at most `depth` levels of operations.
    fn value(&mut self, ty: Type, depth: u32) -> Value {
        let op = match self.rng.u8(..if depth == 0 { 5 } else { 16 }) {
            0..=1 => {
                let fits = |value: &&Value| self.k.kernel.type_of(**value) == ty;
                let fitting: Vec<_> = self.values.iter().filter(fits).collect();
                return *fitting[self.rng.usize(..fitting.len())];
            }
            2..=3 => Op::Get(self.variable(ty)),
            4 if ty.is_float() => Op::Constant(Constant::from_float(ty, self.rng.i8(..).into())),
            4 => Op::Constant(self.pick(&edges(ty), |_| true)),
            5 => {
                let [condition, a, b] = [Type::Bool, ty, ty].map(|ty| self.value(ty, depth - 1));
                Op::Select(condition, a, b)
            }
            6 => {
                let exact = |op| !ty.is_float() || matches!(op, Unary::FNeg | Unary::FAbs);
                let op = self.pick(Unary::ALL, |op| op.accepts(ty) && exact(op));
                Op::Unary(op, self.value(ty, depth - 1))
            }
            7..=13 if ty == Type::Bool => {
                let from = self.pick(&TYPES[1..], |_| true);
                let op = self.pick(Compare::ALL, |op| op.accepts(from));
                Op::Compare(op, self.value(from, depth - 1), self.value(from, depth - 1))
            }
            7 if ty == Type::I32 => Op::Load(self.element()),
            7 if ty == Type::I64 => Op::Load(self.own),
            8..=9 => {
                let from = if ty == Type::I32 { Type::I64 } else { Type::I32 };
                let op = self.pick(Convert::ALL, |op| {
                    op.accepts(from, ty) && !matches!(op, Convert::Bitcast | Convert::HalfToFloat)
                });
                Op::Convert(op, self.value(from, depth - 1), ty)
            }
            _ => self.binary(ty, depth - 1),
        };
        let value = self.k.op(op);
        self.values.push(value);
        value
    }

    fn binary(&mut self, ty: Type, depth: u32) -> Op {
        use Binary::*;
        let op =
            self.pick(Binary::ALL, |op| op.accepts(ty) && !matches!(op, FMul | FDiv | ApproxDiv));
        let (a, b) = (self.value(ty, depth), self.value(op.second_operand(ty), depth));
        match op {
            Shl | ShrU | ShrS => {
                Op::Binary(op, a, self.k.binary_with(And, b, (ty.bits() - 1).into()))
            }
            // A branch guards the division, so nothing may hoist it.
            DivU | RemU | DivS => {
                let (result, zero) = (self.k.variable(ty), self.k.constant(ty, 0));
                let guard = if op == DivS { Compare::LtS } else { Compare::Ne };
                let defined = self.k.compare(guard, zero, b);
                self.k.when(defined, |k| {
                    let quotient = k.binary(op, a, b);
                    k.set(result, quotient);
                });
                Op::Get(result)
            }
            _ => Op::Binary(op, a, b),
        }
    }
}
