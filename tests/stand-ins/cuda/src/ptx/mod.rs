//! Checks PTX text, and decodes it into a form that is quick to run.

mod arithmetic;
mod instruction;
mod lanes;
mod module;
mod scope;
mod tokens;
mod types;

pub use lanes::{Lanes, Row, WARP_SIZE, each_lane};
pub use module::parse;

/// A module that has been checked.
pub struct Module {
    /// The number in `.target sm_NN`.
    pub target: u32,
    pub entries: Vec<Entry>,
}

/// A kernel. All its operands are rows of a warp's register file, even the literals.
#[derive(Default)]
pub struct Entry {
    pub name: String,
    pub required_threads: Option<u32>,
    pub variables: Vec<Variable>,
    pub rows: usize,
    pub literals: Vec<(RowIndex, u64)>,
    pub specials: Vec<(RowIndex, Special)>,
    pub code: Vec<Instruction>,
}

pub type RowIndex = u32;

/// A state space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Param,
    Shared,
    Local,
}

/// A named piece of memory. The one at index `i` has the address `(i + 1) << VARIABLE_SHIFT`, so
/// that an access past its end hits no other.
#[derive(Clone, Copy)]
pub struct Variable {
    pub space: Space,
    /// Its place in the storage of its space.
    pub offset: usize,
    pub bytes: usize,
    pub alignment: usize,
}

pub const VARIABLE_SHIFT: u32 = 20;

/// A special register.
#[derive(Clone, Copy)]
pub enum Special {
    Thread,
    Threads,
    Block,
    Blocks,
    Lane,
}

pub struct Instruction {
    /// The predicate, and the value that it must have.
    pub guard: Option<(RowIndex, bool)>,
    pub action: Action,
    pub line: u32,
}

pub enum Action {
    /// The rows are the destination and three sources.
    Compute(Lanes, [RowIndex; 4]),
    Load(RowIndex, Access),
    Store(Access, RowIndex),
    /// The function makes the new value from the old one and the rows `b` and `c`.
    Atomic(fn(u64, u64, u64) -> u64, Access, [RowIndex; 3]),
    /// `shfl.sync.bfly`, with the rows `d`, `a`, `b`, `c` and `membermask`.
    Butterfly([RowIndex; 5]),
    Branch(u32),
    Barrier,
    Exit,
}

/// An address operand, with the size of what is accessed.
#[derive(Clone, Copy)]
pub struct Access {
    pub space: Space,
    pub bytes: u8,
    /// The size of the whole vector, for its first element.
    pub alignment: u8,
    pub base: RowIndex,
    pub offset: i32,
}

impl Entry {
    /// The size of all variables in `space`.
    pub fn bytes_in(&self, space: Space) -> usize {
        let last = self.variables.iter().rfind(|variable| variable.space == space);
        last.map_or(0, |variable| variable.offset + variable.bytes)
    }
}
