//! Moves to the host what every thread of a launch would compute alike.

use super::rewrite::replace_operations;
use crate::*;
use rustc_hash::FxHashMap;

/// A value gets an argument of its own if that saves about this many instructions.
const WORTH_AN_ARGUMENT: u32 = 3;
const DIVISION_COST: u32 = 20;

/// The code that the host runs before a launch, to derive some of the kernel's arguments from the
/// others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preamble {
    /// Each defines the value that has its position for a number.
    operations: Vec<Op>,
    results: Vec<Value>,
}

impl Preamble {
    /// The derived arguments, given a way to read the original ones.
    pub fn run(&self, argument: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut values: Vec<Constant> = Vec::with_capacity(self.operations.len());
        for op in &self.operations {
            let value = match *op {
                Op::Argument(position) => Constant::new(Type::I64, argument(position as usize)),
                _ => {
                    let result = evaluate(op, |it| values[it.index()]).expect("it is invariant");
                    // A kernel doesn't reach an undefined operation, so any result will do.
                    result.unwrap_or_else(|_| match *op {
                        Op::Convert(.., to) => Constant::new(to, 0),
                        _ => values[op.operands().next().expect("an operand is wrong").index()],
                    })
                }
            };
            values.push(value);
        }
        self.results.iter().map(|result| values[result.index()].bits).collect()
    }
}

/// Whether `op` gives all threads of a launch one result, which the host can find too.
pub(super) fn is_invariant(op: Op, is_known: impl Fn(Value) -> bool) -> bool {
    match op {
        Op::Constant(_) | Op::Argument(_) => true,
        Op::Unary(..)
        | Op::Binary(..)
        | Op::Compare(..)
        | Op::MulAdd(..)
        | Op::Select(..)
        | Op::Convert(..) => !op.is_approximate() && op.operands().all(is_known),
        _ => false,
    }
}

/// Appends at most `room` arguments to the kernel, which the result computes. The code that they
/// replace is left for [`optimize`](super::optimize()) to remove.
pub fn hoist_invariants(kernel: &mut Kernel, room: usize) -> Preamble {
    let mut survey = Survey::default();
    visit(&kernel.body, &mut |statement| survey.note(statement));
    let mut wanted: Vec<_> = survey
        .frontier
        .iter()
        .copied()
        .filter(|it| survey.costs[it.index()] >= WORTH_AN_ARGUMENT)
        .collect();
    wanted.sort_by_key(|it| it.index());
    wanted.dedup();
    wanted.truncate(room);

    let first = kernel.arguments;
    kernel.arguments += wanted.len() as u32;
    replace_operations(kernel, |b, _| {
        let position = wanted.iter().position(|it| survey.numbers.get(&b.current()) == Some(it))?;
        let (ty, word) =
            (b.kernel.type_of(b.current()), b.op(Op::Argument(first + position as u32)));
        let bits =
            if ty.bits() == 64 { word } else { b.convert(Convert::Truncate, word, Type::I32) };
        Some(match ty {
            Type::Bool => b.compare_with(Compare::Ne, bits, 0),
            Type::I32 | Type::I64 => bits,
            Type::F32 | Type::F64 => b.convert(Convert::Bitcast, bits, ty),
        })
    });
    survey.preamble(&wanted)
}

/// A kernel's distinct invariant operations, renumbered in order.
#[derive(Default)]
struct Survey {
    operations: Vec<Op>,
    /// About how many instructions each takes, with those of its operands.
    costs: Vec<u32>,
    by_operation: FxHashMap<Op, Value>,
    /// The new number of each of the kernel's invariant values.
    numbers: FxHashMap<Value, Value>,
    /// Those that other statements use.
    frontier: Vec<Value>,
}

impl Survey {
    fn note(&mut self, statement: &Statement) {
        match *statement {
            Statement::Let(value, mut op)
                if is_invariant(op, |it| self.numbers.contains_key(&it)) =>
            {
                op.map_operands(|it| self.numbers[&it]);
                let number = *self.by_operation.entry(op).or_insert_with(|| {
                    let operands = op.operands().map(|it| self.costs[it.index()]);
                    self.costs.push(operands.fold(cost(op), u32::saturating_add));
                    self.operations.push(op);
                    Value::new(self.operations.len() - 1)
                });
                self.numbers.insert(value, number);
            }
            _ => statement.for_each_operand(|it| self.frontier.extend(self.numbers.get(&it))),
        }
    }

    /// The operations that `results` need.
    fn preamble(&self, results: &[Value]) -> Preamble {
        let mut is_needed = vec![false; self.operations.len()];
        results.iter().for_each(|it| is_needed[it.index()] = true);
        for (number, op) in self.operations.iter().enumerate().rev() {
            if is_needed[number] {
                op.operands().for_each(|it| is_needed[it.index()] = true);
            }
        }
        let (mut operations, mut renamed) = (Vec::new(), Vec::new());
        for (mut op, is_needed) in self.operations.iter().copied().zip(is_needed) {
            renamed.push(Value::new(operations.len()));
            if is_needed {
                op.map_operands(|it| renamed[it.index()]);
                operations.push(op);
            }
        }
        Preamble { operations, results: results.iter().map(|it| renamed[it.index()]).collect() }
    }
}

fn cost(op: Op) -> u32 {
    use {Binary::*, Convert::*};
    match op {
        Op::Constant(_) | Op::Argument(_) | Op::Convert(Truncate | ZeroExtend | Bitcast, ..) => 0,
        Op::Binary(DivU | RemU | DivS | FDiv, ..) | Op::Unary(Unary::Sqrt, _) => DIVISION_COST,
        _ => 1,
    }
}
