//! Random nests of the integer patterns that compilers recognize and replace, such as a saturating
//! sum or a remainder by a constant. A driver that gets each operation right may get those wrong.

use super::operands::edges;
use crate::Case;
use crate::author::{Author, team_size};
use fastrand::Rng;
use omp_ir::*;

const SHAPES: usize = 12;
const TYPES: [Type; 2] = [Type::I32, Type::I64];

/// A value, and the formula that names it in a failure's message.
type Term = (Value, String);

/// The kernel of idioms that `seed` stands for.
pub fn idiom_case(seed: u64, capabilities: &Capabilities) -> Case {
    let mut k = Author::new(format!("idioms_{seed}"), team_size(capabilities), 1);
    let mut rng = Rng::with_seed(seed);
    let inputs = k.data("inputs", false, Vec::new(), 0);
    let mut leaves = vec![(k.id, "thread".to_owned())];
    for name in ["a", "b", "c"] {
        let words: Vec<_> = (0..k.threads()).map(|_| number(&mut rng)).collect();
        let address = k.column(inputs, Type::I64, |thread| words[thread]);
        leaves.push((k.op(Op::Load(address)), name.to_owned()));
    }
    // Compilers keep what all threads share in other registers, with other instructions.
    for word in [(); 2].map(|()| number(&mut rng)) {
        leaves.push((k.word(word), format!("argument({word:#x})")));
    }
    let mut generator = Generator { k, rng: rng.clone(), leaves };
    for _ in 0..SHAPES {
        let (ty, depth, shape) = (TYPES[rng.usize(..2)], rng.u32(1..4), rng.u64(..));
        // Each shape comes twice, on other leaves, to tempt the compiler to take one for the other.
        for _ in 0..2 {
            generator.rng = Rng::with_seed(shape);
            generator.leaves.rotate_left(1);
            let (value, formula) = generator.term(ty, depth);
            generator.k.record(format!("{ty} {formula}"), value);
        }
    }
    generator.k.finish()
}

fn number(rng: &mut Rng) -> u64 {
    let edge = rng.choice(edges(Type::I64)).expect("there are edges").bits;
    [edge, rng.u64(..16), rng.u64(..2000)][rng.usize(..3)]
}

struct Generator {
    k: Author,
    rng: Rng,
    leaves: Vec<Term>,
}

impl Generator {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn term(&mut self, ty: Type, depth: u32) -> Term {
        use {Binary::*, Compare::*};
        if depth == 0 {
            return self.leaf(ty);
        }
        let [(a, left), (b, right)] =
            [depth - 1, self.rng.u32(..depth)].map(|it| self.term(ty, it));
        let [zero, one, ones] = [0, 1, u64::MAX].map(|bits| self.k.constant(ty, bits));
        let (order, choice) = (self.pick(&[LtU, LeU, LtS, LeS]), self.rng.u8(..15));
        let unsigned = self.pick(&[LtU, LeU]);
        let mut choose = |test, x, y, then, otherwise| {
            let holds = self.k.compare(test, x, y);
            self.k.select(holds, then, otherwise)
        };
        let (value, name) = match choice {
            0 => (choose(order, a, b, a, b), format!("min_{order}")),
            1 => (choose(order, a, b, b, a), format!("max_{order}")),
            2 | 3 => {
                let (holds, difference) =
                    (self.k.compare(unsigned, b, a), self.k.binary(Sub, a, b));
                (self.k.select(holds, difference, zero), format!("saturating_sub_{unsigned}"))
            }
            4 | 5 => {
                let sum = self.k.binary(Add, a, b);
                let wraps = self.k.compare(LtU, sum, a);
                (self.k.select(wraps, ones, sum), "saturating_add".into())
            }
            6 => {
                let [up, down] = [(b, a), (a, b)].map(|(x, y)| self.k.binary(Sub, x, y));
                let is_less = self.k.compare(order, a, b);
                (self.k.select(is_less, up, down), format!("distance_{order}"))
            }
            7 | 8 => {
                let (op, by) =
                    (self.pick(&[DivU, RemU, DivS]), self.pick(&[3, 5, 7, 8, 100, 1000]));
                return (self.k.binary_with(op, a, by), format!("{op}({left}, {by})"));
            }
            9 => {
                let (op, by) = (self.pick(&[Shl, ShrU, ShrS]), self.rng.u64(1..ty.bits().into()));
                return (self.k.binary_with(op, a, by), format!("{op}({left}, {by})"));
            }
            10 => {
                let other = TYPES[usize::from(ty == Type::I32)];
                let term = self.term(other, depth - 1);
                return self.convert(term, ty);
            }
            11 => {
                let op = self.pick(&[DivU, RemU, DivS]);
                let halved = self.k.binary_with(ShrU, b, 1);
                let positive = self.k.binary_with(Or, halved, 1);
                (self.k.binary(op, a, positive), format!("{op}_by_odd_half"))
            }
            12 => {
                let [above, below] = [(b, a), (a, b)].map(|(x, y)| choose(order, x, y, one, zero));
                (self.k.binary(Sub, above, below), format!("three_way_{order}"))
            }
            _ => {
                let op = self.pick(&[Add, Sub, Mul, MulHighU, And, Or, Xor]);
                (self.k.binary(op, a, b), op.to_string())
            }
        };
        (value, format!("{name}({left}, {right})"))
    }

    fn leaf(&mut self, ty: Type) -> Term {
        if self.rng.u8(..5) == 0 {
            let constant = Constant::new(ty, number(&mut self.rng));
            return (self.k.op(Op::Constant(constant)), constant.to_string());
        }
        let leaf = self.leaves[self.rng.usize(..self.leaves.len())].clone();
        self.convert(leaf, ty)
    }

    fn convert(&mut self, (value, formula): Term, to: Type) -> Term {
        let op = match (self.k.kernel.type_of(value), to) {
            (Type::I64, Type::I32) => Convert::Truncate,
            (Type::I32, Type::I64) => self.pick(&[Convert::ZeroExtend, Convert::SignExtend]),
            _ => return (value, formula),
        };
        (self.k.convert(op, value, to), format!("{op}({formula})"))
    }
}
