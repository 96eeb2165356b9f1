//! Random loops: mostly near-affine, with narrow types and extreme numbers mixed in.

use fastrand::Rng;
use omp_plan::{AccessKind, IntType, Operator, Step};

use crate::model::*;

const I8: IntType = IntType { bits: 8, signed: true };
const I64: IntType = IntType { bits: 64, signed: true };
const TYPES: [IntType; 6] = [USIZE, U8, I8, U32, I32, I64];

struct Generator {
    rng: Rng,
    variables: Vec<(Expr, IntType)>,
    wild: bool,
}

pub fn random_loop(seed: u64) -> Loop {
    let mut rng = Rng::with_seed(seed);
    Generator { wild: rng.u8(..3) == 0, rng, variables: Vec::new() }.generate()
}

impl Generator {
    fn generate(mut self) -> Loop {
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            let (ty, step, count) = (self.ty(), self.pick(&[1, 1, 1, 2, 3]), self.rng.u64(1..5));
            let span = step * i128::from(count - 1);
            let low = self.number(ty).min(ty.max() - span);
            let (start, step) = self.pick(&[(low, step), (low, step), (low + span, -step)]);
            self.variables.push((stepped_axis(start, step, count), ty));
        }
        for _ in 0..self.rng.u8(..3) {
            self.add_inner_loop();
        }
        let rank = self.pick(&[1, 1, 1, 2]);
        let shape: Vec<_> = (0..rank).map(|_| self.pick(&[0, 2, 3, 4, 9, 40, 300])).collect();
        let shared = self.expression(USIZE, 3);
        let uses: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.access(rank, shared)).collect();
        Loop::new(&shape, &uses)
    }

    fn add_inner_loop(&mut self) {
        let ty = self.ty();
        let depth = self.rng.u8(..3);
        let start = self.expression(ty, depth);
        let (start, end) = self.bounds(start, ty);
        let step = (self.rng.u8(..4) == 0).then(|| self.rng.i128(1..4).into());
        self.variables.push((inner_loop(start, end, self.rng.u8(..4) == 0, step), ty));
    }

    fn bounds(&mut self, start: Expr, ty: IntType) -> (Expr, Expr) {
        let (end, limit) = (start + self.rng.i128(0..5), self.expression(ty, 1));
        match self.rng.u8(..7) {
            0 => (start, limit),
            1 => (start, end.min(limit)),
            2 => (start.min(limit), end.min(limit)),
            3 => (start.apply(Operator::Max, limit), end),
            4 => (start % 2, limit),
            _ => (start, end),
        }
    }

    fn access(&mut self, rank: usize, shared: Expr) -> Use {
        let mut path = Vec::new();
        for _ in 0..self.pick(&[rank, rank, 1]) {
            let index = match self.rng.u8(..4) {
                0 => shared,
                1 => shared + self.rng.i128(0..4),
                depth => self.expression(USIZE, depth * 2 - 4),
            };
            let (start, end) = self.bounds(index, USIZE);
            path.push(match self.rng.u8(..20) {
                0 | 1 => range(start, end),
                2 => chunk(index, self.expression(USIZE, 0)),
                3 => Step::Range { start: index.0, end: None },
                4 => Step::Unknown,
                _ => at(index),
            });
            if !matches!(path.last(), Some(Step::Index(_) | Step::Unknown)) {
                break;
            }
        }
        let is_element = matches!(path.get(rank - 1), Some(Step::Index(_) | Step::Unknown));
        if is_element && self.rng.u8(..6) == 0 {
            path.push(Step::Field(self.pick(&["x", "y"])));
        }
        let kinds = [AccessKind::Write, AccessKind::Write, AccessKind::Read, AccessKind::Update];
        Use { path: path.into(), kind: self.pick(&kinds), conditional: self.rng.u8(..5) == 0 }
    }

    fn expression(&mut self, ty: IntType, depth: u8) -> Expr {
        if depth == 0 {
            let (variable, source) = self.variables[self.rng.usize(..self.variables.len())];
            return match self.rng.u8(..4) {
                0 => self.constant(ty),
                _ if source == ty => variable,
                _ => variable.cast_from(source),
            };
        }
        if self.wild && self.rng.u8(..5) == 0 {
            let source = self.ty();
            return self.expression(source, depth - 1).cast_from(source);
        }
        let left = self.expression(ty, depth - 1);
        let shallower = self.rng.u8(..depth);
        let operator = {
            use Operator::*;
            self.pick(&[Add, Add, Sub, Sub, Mul, Div, Rem, Shl, Shr, Min, Max])
        };
        match (self.rng.u8(..3), operator) {
            (0, Operator::Shl | Operator::Shr) => left.apply(operator, self.constant(U32)),
            (0, _) if self.rng.bool() => left.apply(operator, self.constant(ty)),
            (0, _) => left.apply(operator, self.expression(ty, shallower)),
            _ => left * self.constant(ty) + self.expression(ty, shallower),
        }
    }

    fn constant(&mut self, ty: IntType) -> Expr {
        let value = self.number(ty);
        if self.rng.bool() { value.into() } else { parameter(value) }
    }

    fn number(&mut self, ty: IntType) -> i128 {
        if self.wild && self.rng.u8(..3) == 0 {
            let power = 1 << self.pick(&[6, 7, 8, 31, 32, 62, 63, 64]);
            let near = self.pick(&[power, power, -power, 0]) + self.rng.i128(-2..2);
            return near.clamp(ty.min(), ty.max());
        }
        self.pick(&[0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 9])
    }

    fn ty(&mut self) -> IntType {
        if self.wild { self.pick(&TYPES) } else { USIZE }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}
