//! Runs IR on symbols, to find each value as an expression of the kernel's arguments.

use omp_ir::{self as ir, Address, Block, Op, Statement};
use std::collections::HashMap;

/// The most statements that are followed, which ends any loop.
const MAX_STEPS: usize = 200_000;

/// A number, by its position in [`Symbols::definitions`]. Equal expressions have one symbol.
type Symbol = ir::Value;

/// The symbol in each variable, and in each element of a local array.
type State = HashMap<Storage, Symbol>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Variable(ir::Variable),
    Element(ir::Array, u64),
}

/// How a block is left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    End,
    Break(ir::Label),
}

#[derive(Default)]
pub struct Symbols {
    /// Operations whose operands are symbols.
    definitions: Vec<Op>,
    by_definition: HashMap<Op, Symbol>,
    of_values: HashMap<ir::Value, Symbol>,
    steps: usize,
}

impl Symbols {
    /// Gives `None` for code that may panic, print, or jump on a number that is not constant.
    pub fn of(body: &Block) -> Option<Self> {
        let mut symbols = Self::default();
        symbols.follow(body, &mut State::default()).map(|_| symbols)
    }

    /// Whether both values were last computed by the same expression of the arguments.
    pub fn are_equal(&self, a: ir::Value, b: ir::Value) -> bool {
        self.of_values.get(&a).is_some_and(|a| self.of_values.get(&b) == Some(a))
    }

    fn constant(&self, symbol: Symbol) -> Option<ir::Constant> {
        if let Op::Constant(it) = self.definitions[symbol.index()] { Some(it) } else { None }
    }

    fn define(&mut self, mut op: Op) -> Symbol {
        match op {
            Op::Select(_, a, b) if a == b => return a,
            Op::Select(test, a, b) if let Some(test) = self.constant(test) => {
                return if test.bits != 0 { a } else { b };
            }
            _ if op.operands().all(|it| self.constant(it).is_some()) => {
                let folded = ir::evaluate(&op, |it| self.constant(it).expect("all are constants"));
                op = folded.and_then(Result::ok).map_or(op, Op::Constant);
            }
            _ => {}
        }
        *self.by_definition.entry(op).or_insert_with(|| {
            self.definitions.push(op);
            Symbol::new(self.definitions.len() - 1)
        })
    }

    fn storage(&self, address: Address) -> Option<Storage> {
        let Address::Array { array, index } = address else { return None };
        Some(Storage::Element(array, self.constant(*self.of_values.get(&index)?)?.bits))
    }

    fn follow(&mut self, block: &Block, state: &mut State) -> Option<Exit> {
        for statement in block {
            self.steps += 1;
            match self.step(statement, state).filter(|_| self.steps < MAX_STEPS)? {
                Exit::End => {}
                exit => return Some(exit),
            }
        }
        Some(Exit::End)
    }

    fn step(&mut self, statement: &Statement, state: &mut State) -> Option<Exit> {
        match *statement {
            Statement::Let(value, op) => {
                // Lowering also reads what it hasn't set, where the result doesn't matter.
                match self.symbol_of(op, state) {
                    Some(symbol) => self.of_values.insert(value, symbol),
                    None if matches!(op, Op::Atomic(..) | Op::CompareExchange { .. }) => {
                        return None;
                    }
                    None => self.of_values.remove(&value),
                };
            }
            Statement::Set(variable, value) => self.set(state, Storage::Variable(variable), value),
            Statement::Store(address, value) => self.set(state, self.storage(address)?, value),
            Statement::If(test, ref then, ref otherwise) => {
                return self.branch(*self.of_values.get(&test)?, [then, otherwise], state);
            }
            Statement::Block(label, ref body) | Statement::Loop(label, ref body) => loop {
                match self.follow(body, state)? {
                    Exit::End if matches!(statement, Statement::Loop(..)) && !body.is_empty() => {}
                    Exit::Break(other) if other != label => return Some(Exit::Break(other)),
                    _ => break,
                }
            },
            Statement::Break(label) => return Some(Exit::Break(label)),
            Statement::Barrier => return None,
        }
        Some(Exit::End)
    }

    fn symbol_of(&mut self, mut op: Op, state: &State) -> Option<Symbol> {
        match op {
            Op::Get(variable) => state.get(&Storage::Variable(variable)).copied(),
            Op::Load(address) => state.get(&self.storage(address)?).copied(),
            Op::Atomic(..) | Op::CompareExchange { .. } => None,
            _ => {
                op.operands().all(|it| self.of_values.contains_key(&it)).then_some(())?;
                op.map_operands(|it| self.of_values[&it]);
                Some(self.define(op))
            }
        }
    }

    fn set(&self, state: &mut State, storage: Storage, value: ir::Value) {
        match self.of_values.get(&value) {
            Some(&symbol) => state.insert(storage, symbol),
            None => state.remove(&storage),
        };
    }

    /// Follows both sides of an `if`, which must end alike, and selects between their results.
    fn branch(&mut self, test: Symbol, sides: [&Block; 2], state: &mut State) -> Option<Exit> {
        if let Some(test) = self.constant(test) {
            return self.follow(sides[usize::from(test.bits == 0)], state);
        }
        let mut otherwise = state.clone();
        let exit = self.follow(sides[0], state)?;
        (self.follow(sides[1], &mut otherwise)? == exit).then_some(())?;
        state.retain(|storage, symbol| {
            let other = otherwise.get(storage);
            other.map(|&other| *symbol = self.define(Op::Select(test, *symbol, other))).is_some()
        });
        Some(exit)
    }
}
