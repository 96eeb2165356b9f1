//! The state of lowering: of the whole kernel, and of one inlined call.

use super::ReportWriter;
use crate::code::{Code, Flow, Join, Stop};
use crate::grid::Accumulators;
use crate::memory::{Inputs, LocalStorage, Place, Value};
use crate::number::Scalar;
use crate::team::Team;
use crate::{FloatMode, Request};
use omp_front::{Callee, Describe, Description, Fact, Type};
use omp_syntax::{Function, Label, Line, Local, Slot};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

/// What all the frames of one kernel share.
pub struct Lowering<'a> {
    pub code: &'a Code,
    pub request: &'a Request<'a>,
    pub inputs: &'a Inputs<'a>,
    pub reports: &'a ReportWriter<'a>,
    pub team: Team<'a>,
    pub captures: Vec<Place<'a>>,
    pub accumulators: Accumulators<'a>,
    /// The file and line that lowering has reached in the user's code, for error messages.
    pub position: &'a Cell<(&'static str, Line)>,
    /// The functions that have been decoded, by the address of their `Describe`.
    pub callables: RefCell<HashMap<usize, Rc<Callable<'a>>>>,
    /// The factors of each float product that may be fused with a sum.
    pub products: RefCell<HashMap<omp_ir::Value, [Scalar<'a>; 2]>>,
    /// Whether the body calls an elementary function whose last bits may differ from std's.
    pub uses_own_math: Cell<bool>,
    /// Whether the body is only being analysed, for a [`RaceCheck`](crate::RaceCheck).
    pub is_race_check: bool,
    /// Whether that check is only of what the body loads and stores.
    pub ignores_borrows: bool,
}

/// A function that has been decoded.
pub struct Callable<'a> {
    pub description: Description,
    pub function: Function,
    /// The places of the constants that the function has used so far.
    pub constants: RefCell<HashMap<Slot, Place<'a>>>,
}

/// Whose code a frame runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CodeOrigin {
    User,
    /// The math library, which has no checks and whose products and sums are never fused.
    Library,
    /// The library's `divide` and `sqrt`, which refine the hardware's approximations.
    Refinement,
}

/// Where `break` and `continue` go.
#[derive(Clone)]
pub struct JumpTargets<'a> {
    pub after: Join<'a>,
    pub next: Option<omp_ir::Label>,
    /// The type to which the value of a `break` is coerced.
    pub ty: Option<Slot>,
}

/// One inlined call of a function or a closure.
#[derive(Clone)]
pub struct Frame<'a> {
    pub code: &'a Code,
    pub kernel: Rc<Lowering<'a>>,
    pub callable: Rc<Callable<'a>>,
    pub origin: CodeOrigin,
    /// The addresses of this function's `Describe` and of its callers'.
    pub ancestry: Vec<usize>,
    pub locals: RefCell<HashMap<Local, LocalStorage<'a>>>,
    pub exits: RefCell<HashMap<Label, JumpTargets<'a>>>,
    /// Where `return` goes, and the type that it coerces to.
    pub result: Option<(Join<'a>, Option<Slot>)>,
    /// Set if the function runs as a loop.
    pub restart: Option<super::tail_call::Restart<'a>>,
    pub line: Cell<Line>,
}

impl<'a> Lowering<'a> {
    /// The frame for a call, before its parameters are bound.
    pub fn frame(
        self: &Rc<Self>,
        describe: Describe,
        origin: CodeOrigin,
        callers: &[usize],
    ) -> Frame<'a> {
        let decode = || {
            let description = describe();
            let function = Function::decode(description.syntax);
            Rc::new(Callable { description, function, constants: RefCell::default() })
        };
        let address = describe as usize;
        let callable = self.callables.borrow_mut().entry(address).or_insert_with(decode).clone();
        Frame {
            code: self.code,
            kernel: self.clone(),
            line: Cell::new(callable.function.line),
            callable,
            origin,
            ancestry: [callers, &[address]].concat(),
            locals: RefCell::default(),
            exits: RefCell::default(),
            result: None,
            restart: None,
        }
    }
}

impl<'a> Frame<'a> {
    /// Sets the source line of the operations that follow.
    pub fn at(&self, line: Line) {
        self.line.set(line);
        if self.origin == CodeOrigin::User {
            self.kernel.position.set((self.callable.description.file, line));
        }
    }

    pub fn checks_overflow(&self) -> bool {
        self.origin == CodeOrigin::User && self.callable.description.overflow_checks
    }

    pub fn floats(&self) -> FloatMode {
        if self.origin == CodeOrigin::User { self.kernel.request.floats } else { FloatMode::Exact }
    }

    pub fn fact(&self, slot: Slot) -> Fact {
        self.callable.description.facts[slot as usize]
    }

    pub fn ty(&self, slot: Slot) -> Type {
        let Fact::Type { describe, .. } = self.fact(slot) else {
            unreachable!("the slot holds a type")
        };
        describe()
    }

    pub fn callee(&self, slot: Slot) -> Callee {
        let Fact::Callee(callee) = self.fact(slot) else { unreachable!("the slot holds a callee") };
        callee
    }

    /// Gives a binding storage with nothing in it.
    pub fn declare(&self, local: Local) {
        self.locals.borrow_mut().insert(local, LocalStorage::new(self.code));
    }

    pub fn define(&self, local: Local, value: Value<'a>) -> Flow<()> {
        let storage = LocalStorage::holding(self.code, value)?;
        self.locals.borrow_mut().insert(local, storage);
        self.finalize(local)
    }

    /// Notes that a binding has its value for good, unless it is `mut`.
    pub fn finalize(&self, local: Local) -> Flow<()> {
        let is_mutable = self.callable.function.mutable.contains(&local);
        self.storage(local).map(|storage| {
            if !is_mutable {
                storage.finalize()
            }
        })
    }

    pub fn local(&self, local: Local) -> Flow<Place<'a>> {
        self.storage(local).map(Place::Local)
    }

    /// The storage of a binding. It is missing only in unreachable code, after a `let` that
    /// diverged.
    pub(super) fn storage(&self, local: Local) -> Flow<LocalStorage<'a>> {
        self.locals.borrow().get(&local).cloned().ok_or(Stop::Diverged)
    }
}
