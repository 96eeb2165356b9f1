//! Finds the storage that a team's threads must share.
//!
//! Each thread has its own copy of what the team makes in unison, which stays right until an inner
//! loop writes to it. Lowering notes those writes as it meets them, by whatever way they come, and
//! then lowers the code again with that storage in team memory: an array for all its life, and a
//! register for the length of the loop.

use super::shared::{TeamRegion, has_same_layout};
use super::storage::Content;
use super::{Memory, Place, Region};
use crate::code::{Code, Register};
use omp_front::{Primitive, Type};
use omp_ir::{Address, Array, Kernel, Variable, visit};
use omp_plan::AccessKind;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// An array that a team makes in unison.
#[derive(Clone)]
pub struct TeamArray {
    /// Its position among them, which is the same each time that the kernel is written.
    pub number: usize,
    pub ty: Type,
}

#[derive(Default)]
pub struct Sharing(RefCell<State>);

#[derive(Default)]
struct State {
    arrays_made: usize,
    /// The arrays that an earlier draft has shown to be shared, and where each is to lie.
    wanted: Vec<TeamArray>,
    placed: HashMap<usize, (Type, Rc<TeamRegion>)>,
    /// What each private array of the IR is a part of.
    private: HashMap<Array, TeamArray>,
    misplaced: HashSet<Array>,
    /// The registers of the storage that is made in unison.
    registers: HashSet<Variable>,
    lent: HashMap<Variable, Rc<TeamRegion>>,
    unlent: Vec<(Variable, Primitive)>,
}

impl Sharing {
    pub fn want(&self, arrays: &[TeamArray]) {
        self.0.borrow_mut().wanted = arrays.to_vec();
    }

    pub fn wanted(&self) -> Vec<TeamArray> {
        self.0.borrow().wanted.clone()
    }

    /// Has `array` lie in `memory` once it is made.
    pub fn place(&self, array: &TeamArray, memory: &Memory<'_>) {
        self.0.borrow_mut().placed.insert(array.number, (array.ty.clone(), memory.team_region()));
    }

    /// Counts a new array, and gives its region if it has been placed.
    pub(super) fn next_array(&self, ty: &Type) -> Result<Rc<TeamRegion>, TeamArray> {
        let mut state = self.0.borrow_mut();
        state.arrays_made += 1;
        match state.placed.get(&state.arrays_made) {
            Some((placed, region)) if has_same_layout(placed, ty) => Ok(region.clone()),
            _ => Err(TeamArray { number: state.arrays_made, ty: ty.clone() }),
        }
    }

    pub(super) fn note_private(&self, part: Array, whole: &TeamArray) {
        self.0.borrow_mut().private.insert(part, whole.clone());
    }

    /// Notes that the threads can't each have a copy of `part`, if it is of a team's array.
    pub(super) fn require_shared(&self, part: Array) {
        let mut state = self.0.borrow_mut();
        if state.private.contains_key(&part) {
            state.misplaced.insert(part);
        }
    }

    /// The arrays that `kernel` has in private memory, and must not.
    pub fn misplaced(&self, kernel: &Kernel) -> Vec<TeamArray> {
        let (state, mut arrays) = (self.0.borrow(), Vec::new());
        // A loop's body may be lowered several times, and only the last counts.
        visit(&kernel.body, &mut |statement| {
            if let Some(Address::Array { array, .. }) = statement.address()
                && state.misplaced.contains(&array)
            {
                arrays.push(&state.private[&array]);
            }
        });
        arrays.sort_by_key(|array| array.number);
        arrays.dedup_by_key(|array| array.number);
        arrays.into_iter().cloned().collect()
    }

    pub(super) fn note_register(&self, register: Register<'_>) {
        self.0.borrow_mut().registers.insert(register.variable);
    }

    /// Notes that one thread changes `register`, which is wrong if it is the team's and isn't lent.
    pub fn note_change(&self, register: Register<'_>) {
        let (mut state, entry) = (self.0.borrow_mut(), (register.variable, register.ty()));
        if state.registers.contains(&register.variable) && !state.unlent.contains(&entry) {
            state.unlent.push(entry);
        }
    }

    /// The registers that threads have changed since the last call, and that weren't lent.
    pub fn take_unlent<'a>(&self, code: &'a Code) -> Vec<Register<'a>> {
        let unlent = std::mem::take(&mut self.0.borrow_mut().unlent);
        unlent.into_iter().map(|(variable, ty)| Register::existing(code, ty, variable)).collect()
    }

    /// Has `memory` stand in for `register`, until `end_loans`.
    pub fn lend(&self, register: Register<'_>, memory: &Memory<'_>) {
        self.0.borrow_mut().lent.insert(register.variable, memory.team_region());
    }

    pub fn end_loans(&self) {
        self.0.borrow_mut().lent.clear();
    }
}

impl<'a> Register<'a> {
    /// The team memory that stands in for it at present.
    pub fn stand_in(self) -> Option<Memory<'a>> {
        let region = self.code.sharing.0.borrow().lent.get(&self.variable)?.clone();
        Some(Memory::start(self.code, Region::Team(region), Type::Primitive(self.ty())))
    }
}

impl Place<'_> {
    /// The same primitive for an atomic operation, which must follow at once.
    pub fn for_atomics(&self) -> Self {
        match self.resolved() {
            Self::Choice(selector, places) => {
                Self::Choice(selector, places.iter().map(Self::for_atomics).collect())
            }
            Self::Memory(memory) => {
                memory.note_access(AccessKind::Atomic);
                Self::Memory(memory)
            }
            Self::Local(storage)
                if let Content::Scalar(register) = storage.content()
                    && let Some(memory) = register.stand_in() =>
            {
                Self::Memory(memory).for_atomics()
            }
            place => place,
        }
    }
}
