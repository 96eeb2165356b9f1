//! Finds the storage that a team's threads must share.
//!
//! Each thread has its own copy of the locals that a team makes in unison. The copies agree until a
//! thread writes one in an inner loop. Lowering notes such writes, whatever references or calls
//! they go through, and then lowers the code again with that storage in team memory. An array moves
//! there for its whole life. A register is *lent* to team memory for the length of the inner loop.

use super::storage::Content;
use super::team_region::{TeamRegion, has_same_layout};
use super::{MemoryPlace, MemoryRegion, Place};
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
    /// Its position among those arrays, which is the same in every attempt at the kernel.
    pub number: usize,
    pub ty: Type,
}

#[derive(Default)]
pub struct Sharing(RefCell<SharingState>);

#[derive(Default)]
struct SharingState {
    arrays_made: usize,
    /// The arrays that an earlier attempt has shown to be shared.
    wanted: Vec<TeamArray>,
    /// The memory that each of those arrays has been given, by its number.
    placed: HashMap<usize, (Type, Rc<TeamRegion>)>,
    /// The team's array that each private IR array is a part of.
    private: HashMap<Array, TeamArray>,
    /// The private IR arrays that should have been shared.
    misplaced: HashSet<Array>,
    /// The registers of the storage that is made in unison.
    registers: HashSet<Variable>,
    /// The team memory that stands in for each lent register.
    lent: HashMap<Variable, Rc<TeamRegion>>,
    /// The team's registers that a single thread has changed while they weren't lent.
    unlent: Vec<(Variable, Primitive)>,
}

impl Sharing {
    pub fn want(&self, arrays: &[TeamArray]) {
        self.0.borrow_mut().wanted = arrays.to_vec();
    }

    pub fn wanted(&self) -> Vec<TeamArray> {
        self.0.borrow().wanted.clone()
    }

    /// Reserves `memory` for `array`, to be used when lowering reaches the array's creation.
    pub fn place(&self, array: &TeamArray, memory: &MemoryPlace<'_>) {
        self.0.borrow_mut().placed.insert(array.number, (array.ty.clone(), memory.team_region()));
    }

    /// Numbers a new array that is made in unison. Gives its shared region if one is reserved, and
    /// otherwise its description.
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

    /// Notes that the private array `part` must be shared instead, if the team made it in unison.
    pub(super) fn require_shared(&self, part: Array) {
        let mut state = self.0.borrow_mut();
        if state.private.contains_key(&part) {
            state.misplaced.insert(part);
        }
    }

    /// The team's arrays that `kernel` keeps in private memory, though they must be shared.
    pub fn misplaced(&self, kernel: &Kernel) -> Vec<TeamArray> {
        let (state, mut arrays) = (self.0.borrow(), Vec::new());
        // A loop's body may be lowered several times, so count only the arrays that the final code
        // uses.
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

    /// Notes that a single thread changes `register`. If the team made it in unison, it has to be
    /// lent.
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

    /// Redirects all accesses of `register` to `memory`, until `end_loans`.
    pub fn lend(&self, register: Register<'_>, memory: &MemoryPlace<'_>) {
        self.0.borrow_mut().lent.insert(register.variable, memory.team_region());
    }

    pub fn end_loans(&self) {
        self.0.borrow_mut().lent.clear();
    }
}

impl<'a> Register<'a> {
    /// The team memory that stands in for this register, while it is lent.
    pub fn stand_in(self) -> Option<MemoryPlace<'a>> {
        let region = self.code.sharing.0.borrow().lent.get(&self.variable)?.clone();
        Some(MemoryPlace::start(self.code, MemoryRegion::Team(region), Type::Primitive(self.ty())))
    }
}

impl Place<'_> {
    /// Prepares a primitive for the atomic operation that must follow at once: redirects a lent
    /// register to its team memory, and tells the race check of the access.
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
