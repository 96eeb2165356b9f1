//! Visiting statements and their operands.

use crate::{Address, Block, Convert, Kernel, Op, Statement, Value};
use std::collections::{HashMap, HashSet};

/// Calls `visitor` on every statement at any depth, each before those nested in it.
pub fn visit<'a>(block: &'a [Statement], visitor: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visitor(statement);
        statement.blocks().for_each(|inner| visit(inner, visitor));
    }
}

/// Like [`visit`], but may change each statement before it enters that statement's blocks.
pub fn visit_mut(block: &mut [Statement], visitor: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visitor(statement);
        statement.blocks_mut().for_each(|inner| visit_mut(inner, visitor));
    }
}

impl Kernel {
    /// The values that some statement reads.
    pub fn used_values(&self) -> HashSet<Value> {
        let mut used = HashSet::new();
        visit(&self.body, &mut |statement| statement.for_each_operand(|it| _ = used.insert(it)));
        used
    }

    /// For each argument, whether the code reads it, and never as the bits of a float.
    pub fn integer_arguments(&self) -> Vec<bool> {
        let (mut origins, mut floats) = (HashMap::new(), HashSet::new());
        visit(&self.body, &mut |statement| match *statement {
            Statement::Let(value, Op::Argument(position)) => _ = origins.insert(value, position),
            Statement::Let(value, Op::Convert(op, word, _))
                if let Some(&position) = origins.get(&word) =>
            {
                match op {
                    Convert::Truncate => _ = origins.insert(value, position),
                    Convert::Bitcast => _ = floats.insert(position),
                    _ => {}
                }
            }
            _ => {}
        });
        let read: HashSet<_> = origins.into_values().collect();
        (0..self.arguments).map(|it| read.contains(&it) && !floats.contains(&it)).collect()
    }
}

impl Address {
    /// The offset or the index.
    pub fn operand(mut self) -> Value {
        *self.operand_mut()
    }

    fn operand_mut(&mut self) -> &mut Value {
        let (Self::Buffer { offset: value, .. } | Self::Array { index: value, .. }) = self;
        value
    }
}

impl Op {
    /// The values that it reads, in order.
    pub fn operands(mut self) -> impl Iterator<Item = Value> {
        let mut operands = [None; 3];
        let mut count = 0;
        self.map_operands(|value| {
            operands[count] = Some(value);
            count += 1;
            value
        });
        operands.into_iter().take(count).flatten()
    }

    /// Replaces each value that it reads, in order.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut replace = |value: &mut Value| *value = map(*value);
        match self {
            Self::Constant(_)
            | Self::Argument(_)
            | Self::Query(_)
            | Self::Misalignment(_)
            | Self::Get(_) => {}
            Self::Load(address) => replace(address.operand_mut()),
            Self::Unary(_, a) | Self::Convert(_, a, _) | Self::ShuffleXor { value: a, .. } => {
                replace(a);
            }
            Self::Binary(_, a, b) | Self::Compare(_, a, b) => [a, b].into_iter().for_each(replace),
            Self::MulAdd(_, a, b, c) | Self::Select(a, b, c) => {
                [a, b, c].into_iter().for_each(replace);
            }
            Self::Atomic(_, address, a) => [address.operand_mut(), a].into_iter().for_each(replace),
            Self::CompareExchange { address, expected, new } => {
                [address.operand_mut(), expected, new].into_iter().for_each(replace);
            }
        }
    }

    /// The memory that it accesses.
    pub fn address(mut self) -> Option<Address> {
        self.address_mut().copied()
    }

    fn address_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::Load(address)
            | Self::Atomic(_, address, _)
            | Self::CompareExchange { address, .. } => Some(address),
            _ => None,
        }
    }
}

impl Statement {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (first, second) = match self {
            Self::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            Self::Loop(_, body) | Self::Block(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// The blocks directly inside it.
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (first, second) = match self {
            Self::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            Self::Loop(_, body) | Self::Block(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Calls `visitor` on each operand of this statement, but not on those in its nested blocks.
    pub fn for_each_operand(&self, mut visitor: impl FnMut(Value)) {
        match *self {
            Self::Let(_, op) => op.operands().for_each(visitor),
            Self::Set(_, value) | Self::If(value, ..) => visitor(value),
            Self::Store(address, value) => [address.operand(), value].into_iter().for_each(visitor),
            Self::Loop(..) | Self::Block(..) | Self::Break(_) | Self::Barrier => {}
        }
    }

    /// Replaces each operand of this statement, but not those in its nested blocks.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Let(_, op) => op.map_operands(map),
            Self::Set(_, value) | Self::If(value, ..) => *value = map(*value),
            Self::Store(address, value) => {
                *address.operand_mut() = map(address.operand());
                *value = map(*value);
            }
            Self::Loop(..) | Self::Block(..) | Self::Break(_) | Self::Barrier => {}
        }
    }

    /// The memory that it accesses itself.
    pub fn address(&self) -> Option<Address> {
        match *self {
            Self::Let(_, op) => op.address(),
            Self::Store(address, _) => Some(address),
            _ => None,
        }
    }

    /// The memory that it accesses itself.
    pub fn address_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::Let(_, op) => op.address_mut(),
            Self::Store(address, _) => Some(address),
            _ => None,
        }
    }
}
