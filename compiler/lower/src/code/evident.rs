//! The numbers that are evident while a kernel is written, and the code that they show to be dead.
//!
//! This is what ends the inlining of a recursion. All other folding is left to the optimizer.

use super::{Code, Flow, Stop};
use crate::number::Scalar;
use omp_ir::{Block, Constant, Op, Value};
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub(super) struct Evident {
    /// Indexed by value.
    constants: RefCell<Vec<Option<Constant>>>,
    /// Whether the rest of the current block never runs.
    pub is_dead: Cell<bool>,
}

/// What has been stored in a register so far.
#[derive(Clone, Copy, Default)]
pub enum History {
    #[default]
    Nothing,
    Only(Constant),
    Unknown,
}

impl Evident {
    fn of(&self, value: Value) -> Option<Constant> {
        self.constants.borrow().get(value.index()).copied().flatten()
    }

    fn note(&self, value: Value, constant: Option<Constant>) {
        if constant.is_some() {
            let mut constants = self.constants.borrow_mut();
            let len = constants.len().max(value.index() + 1);
            constants.resize(len, None);
            constants[value.index()] = constant;
        }
    }

    pub fn fold(&self, value: Value, op: Op) {
        if op.operands().into_iter().all(|operand| self.of(operand).is_some()) {
            let operand = |operand| self.of(operand).expect("all are known");
            self.note(value, omp_ir::evaluate(&op, operand).and_then(Result::ok));
        }
    }
}

impl History {
    /// The history after a store of `scalar`.
    pub fn then(self, scalar: Scalar<'_>) -> Self {
        match (self, scalar.code.evident.of(scalar.id)) {
            _ if scalar.code.is_dead() => self,
            (Self::Nothing, Some(constant)) => Self::Only(constant),
            _ => Self::Unknown,
        }
    }

    /// Notes that `scalar` has been read from the register, with no other store before it.
    pub fn tell(self, scalar: Scalar<'_>) {
        if let Self::Only(constant) = self {
            scalar.code.evident.note(scalar.id, Some(constant));
        }
    }
}

impl Code {
    pub fn is_dead(&self) -> bool {
        self.evident.is_dead.get()
    }

    /// The bits of `scalar`, if they are evident.
    pub fn evident_bits(&self, scalar: Scalar<'_>) -> Option<u64> {
        self.evident.of(scalar.id).map(|constant| constant.bits)
    }

    pub(super) fn truth(&self, condition: Scalar<'_>) -> Option<bool> {
        self.evident.of(condition.id).map(|constant| constant.bits != 0)
    }

    /// Notes that `scalar` is evident if `same` is.
    pub(super) fn note_equal(&self, scalar: Scalar<'_>, same: Scalar<'_>) {
        self.evident.note(scalar.id, self.evident.of(same.id));
    }

    /// One side of a branch. If it is sure to be taken and never ends, what follows is dead.
    pub(super) fn side(
        &self,
        is_taken: Option<bool>,
        fill: impl FnOnce() -> Flow<()>,
    ) -> Flow<Block> {
        let mut never_ends = false;
        let block = self.nested(|| {
            self.evident.is_dead.update(|is_dead| is_dead || is_taken == Some(false));
            let result = fill();
            never_ends = self.is_dead() || matches!(result, Err(Stop::Diverged));
            result
        })?;
        self.evident.is_dead.update(|is_dead| is_dead || never_ends && is_taken == Some(true));
        Ok(block)
    }
}
