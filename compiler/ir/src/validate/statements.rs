//! The rules for statements: scopes, labels, types and writes.

use crate::text::StatementHead;
use crate::*;
use std::fmt::Display;

/// The largest subgroup of any device.
const MAX_SUBGROUP_SIZE: u32 = 128;

pub(super) fn check(kernel: &Kernel, capabilities: &Capabilities) -> Result<(), ValidationError> {
    let values = vec![ScopeState::Ahead; kernel.values.len()];
    let labels = vec![ScopeState::Ahead; kernel.labels.len()];
    StatementChecker { kernel, capabilities, values, labels }.block(&kernel.body)
}

/// Where the scope of a value or a label lies, seen from the current statement.
#[derive(Clone, Copy, PartialEq)]
enum ScopeState {
    Ahead,
    Open,
    Closed,
}

struct StatementChecker<'a> {
    kernel: &'a Kernel,
    capabilities: &'a Capabilities,
    values: Vec<ScopeState>,
    labels: Vec<ScopeState>,
}

type Checked<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($problem:tt)*) => {
        if $condition { Ok(()) } else { Err(format!($($problem)*)) }
    };
}

fn declared<T>(arena: &Arena<T>, handle: Handle<T>) -> Checked<&T>
where
    Handle<T>: Display,
{
    ensure!(handle.index() < arena.len(), "{handle} is not declared").map(|()| &arena[handle])
}

fn open(scope: &mut ScopeState, name: impl Display) -> Checked {
    ensure!(
        std::mem::replace(scope, ScopeState::Open) == ScopeState::Ahead,
        "{name} is defined twice"
    )
}

impl StatementChecker<'_> {
    fn block(&mut self, block: &Block) -> Result<(), ValidationError> {
        for (position, statement) in block.iter().enumerate() {
            let place = || StatementHead(self.kernel, statement).to_string();
            self.statement(statement, position + 1 == block.len())
                .map_err(|problem| ValidationError::Malformed { place: place(), problem })?;
            if let Some(capability) = self.missing_capability(statement) {
                return Err(ValidationError::MissingCapability { statement: place(), capability });
            }
            statement.blocks().try_for_each(|inner| self.block(inner))?;
            if let Statement::Loop(label, _) | Statement::Block(label, _) = statement {
                self.labels[label.index()] = ScopeState::Closed;
            }
        }
        for statement in block {
            if let Statement::Let(value, _) = statement {
                self.values[value.index()] = ScopeState::Closed;
            }
        }
        Ok(())
    }

    fn missing_capability(&self, statement: &Statement) -> Option<&'static str> {
        match (statement, statement.address()) {
            (_, Some(Address::Buffer { cell: Cell::U8 | Cell::U16, .. })) => {
                (!self.capabilities.narrow_storage).then_some("narrow_storage")
            }
            _ if self.kernel.is_team_atomic64(statement) => {
                (!self.capabilities.team_atomics64).then_some("team_atomics64")
            }
            (Statement::Let(_, op), _) => self.capabilities.missing_for(op),
            _ => None,
        }
    }

    fn statement(&mut self, statement: &Statement, is_last: bool) -> Checked {
        let kernel = self.kernel;
        match *statement {
            Statement::Let(value, op) => {
                let ValueInfo(ty) = *declared(&kernel.values, value)?;
                self.op(op)?;
                let result = kernel.result_type(&op);
                ensure!(result == ty, "the result is {result}, not {ty}")?;
                open(&mut self.values[value.index()], value)
            }
            Statement::Set(variable, value) => {
                self.expect(value, declared(&kernel.variables, variable)?.0)
            }
            Statement::Store(address, value) => self.expect(value, self.written(address)?),
            Statement::If(condition, ..) => self.expect(condition, Type::Bool),
            Statement::Loop(label, _) | Statement::Block(label, _) => {
                declared(&kernel.labels, label)?;
                open(&mut self.labels[label.index()], label)
            }
            Statement::Break(label) => {
                let encloses = self.labels.get(label.index()) == Some(&ScopeState::Open);
                ensure!(encloses, "{label} does not enclose it")?;
                ensure!(is_last, "it is not the last statement of its block")
            }
            Statement::Barrier => Ok(()),
        }
    }

    fn op(&self, op: Op) -> Checked {
        let kernel = self.kernel;
        let first = |value, accepts: &dyn Fn(Type) -> bool| {
            let ty = self.type_of(value)?;
            ensure!(accepts(ty), "the operation does not take {ty}").map(|()| ty)
        };
        match op {
            Op::Constant(constant @ Constant { ty, bits }) => {
                ensure!(constant == Constant::new(ty, bits), "{bits:#x} is too wide for {ty}")
            }
            Op::Argument(position) => {
                ensure!(position < kernel.arguments, "there are {} arguments", kernel.arguments)
            }
            Op::Query(_) => Ok(()),
            Op::Misalignment(buffer) => declared(&kernel.buffers, buffer).map(drop),
            Op::Get(variable) => declared(&kernel.variables, variable).map(drop),
            Op::Load(address) => self.read(address).map(drop),
            Op::Unary(op, a) => first(a, &|ty| op.accepts(ty)).map(drop),
            Op::Binary(op, a, b) => {
                self.expect(b, op.second_operand(first(a, &|ty| op.accepts(ty))?))
            }
            Op::Compare(op, a, b) => self.expect(b, first(a, &|ty| op.accepts(ty))?),
            Op::MulAdd(_, a, b, c) => {
                let ty = first(a, &Type::is_float)?;
                self.expect(b, ty).and(self.expect(c, ty))
            }
            Op::Select(condition, a, b) => {
                self.expect(condition, Type::Bool).and(self.expect(b, self.type_of(a)?))
            }
            Op::Convert(op, a, to) => {
                let from = self.type_of(a)?;
                ensure!(op.accepts(from, to), "the operation does not turn {from} into {to}")
            }
            Op::Atomic(Atomic::FAdd, address, a) => {
                let ty = self.written(address)?;
                let in_buffer = matches!(address, Address::Buffer { .. });
                ensure!(in_buffer && ty.is_float(), "it takes a float in a buffer")?;
                self.expect(a, ty)
            }
            Op::Atomic(_, address, a) => self.expect(a, self.updated(address)?),
            Op::CompareExchange { address, expected, new } => {
                let ty = self.updated(address)?;
                self.expect(expected, ty).and(self.expect(new, ty))
            }
            Op::ShuffleXor { value, mask } => {
                ensure!(mask < MAX_SUBGROUP_SIZE, "no subgroup is wide enough for the mask")?;
                self.expect(value, Type::I32)
            }
        }
    }

    fn type_of(&self, value: Value) -> Checked<Type> {
        ensure!(
            self.values.get(value.index()) == Some(&ScopeState::Open),
            "{value} is not in scope"
        )?;
        Ok(self.kernel.type_of(value))
    }

    fn expect(&self, value: Value, expected: Type) -> Checked {
        let ty = self.type_of(value)?;
        ensure!(ty == expected, "{value} is {ty}, not {expected}")
    }

    fn read(&self, address: Address) -> Checked<Type> {
        match address {
            Address::Buffer { buffer, offset, .. } => {
                declared(&self.kernel.buffers, buffer).and(self.expect(offset, Type::I64))?;
            }
            Address::Array { array, index } => {
                declared(&self.kernel.arrays, array).and(self.expect(index, Type::I32))?;
            }
        }
        Ok(self.kernel.type_at(address))
    }

    fn written(&self, address: Address) -> Checked<Type> {
        let ty = self.read(address)?;
        if let Address::Buffer { buffer, .. } = address {
            ensure!(self.kernel.buffers[buffer].writable, "{buffer} is not writable")?;
        }
        Ok(ty)
    }

    fn updated(&self, address: Address) -> Checked<Type> {
        let ty = self.written(address)?;
        let atomic = match address {
            Address::Buffer { cell, .. } => matches!(cell, Cell::I32 | Cell::I64),
            Address::Array { array, .. } => {
                ty.is_integer() && self.kernel.arrays[array].space == Space::Team
            }
        };
        ensure!(atomic, "atomics take an i32 or i64 in a buffer or a team array").map(|()| ty)
    }
}
