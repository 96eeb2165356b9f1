//! Kernels, their storage and their statements.

use crate::{Arena, Handle, Op, visit};

/// The most buffers and argument words, together, that a kernel has. They fit the 4 KiB that every
/// driver passes.
pub const MAX_PARAMETERS: usize = 480;

/// A function that every thread of a one-dimensional grid of teams runs once.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// The exported symbol: ASCII letters, digits and `_`.
    pub name: String,
    /// Threads per team: a power of two, and no less than a subgroup if the kernel uses those.
    pub team_size: u32,
    /// How many 64-bit words a launch passes; see [`Op::Argument`].
    pub arguments: u32,
    /// Device memory that a launch passes, in this order.
    pub buffers: Arena<BufferInfo>,
    /// Memory that lives as long as a thread or a team.
    pub arrays: Arena<ArrayInfo>,
    /// Mutable registers.
    pub variables: Arena<VariableInfo>,
    /// Immutable registers.
    pub values: Arena<ValueInfo>,
    /// Targets of [`Statement::Break`].
    pub labels: Arena<LabelInfo>,
    /// The code.
    pub body: Block,
}

/// The type of a register. Integers have no sign; operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
}

/// The result of one [`Statement::Let`]. It is in scope for the rest of that statement's block.
pub type Value = Handle<ValueInfo>;
/// A mutable register of one thread. It starts as zero.
pub type Variable = Handle<VariableInfo>;
/// Device memory that all teams share, addressed in bytes.
pub type Buffer = Handle<BufferInfo>;
/// Typed memory of one thread or one team. Its contents start unspecified.
pub type Array = Handle<ArrayInfo>;
/// The name of one [`Statement::Loop`] or [`Statement::Block`].
pub type Label = Handle<LabelInfo>;

/// The declaration of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueInfo(pub Type);

/// The declaration of a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VariableInfo(pub Type);

/// The declaration of a [`Label`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabelInfo;

/// The declaration of a [`Buffer`].
///
/// Bytes that are written through one buffer are not accessed through another in the same launch.
/// In a buffer that has 64-bit atomics, no written byte is accessed both in a 64-bit cell and in a
/// narrower one.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferInfo {
    /// The user's name for the buffer, in any characters. It is only shown to people, and is never
    /// a symbol.
    pub name: String,
    /// Whether the kernel may store to it or use it atomically.
    pub writable: bool,
}

/// The declaration of an [`Array`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArrayInfo {
    /// Whether it is private to a thread or shared by a team.
    pub space: Space,
    /// Any type but `Bool`.
    pub element: Type,
    /// At least 1.
    pub len: u32,
}

/// The address space of an [`Array`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Each thread has its own.
    Private,
    /// The threads of a team share one.
    Team,
}

/// What a buffer access reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Cell {
    /// An `I32` in registers: loads extend with zeros and stores truncate.
    U8,
    /// Like `U8`.
    U16,
    I32,
    I64,
    F32,
    F64,
}

impl Cell {
    /// The cell that holds a whole register. A `Bool` takes an `I32`.
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::Bool | Type::I32 => Self::I32,
            Type::I64 => Self::I64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
        }
    }

    /// The size, which is also the alignment.
    pub fn bytes(self) -> u64 {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    /// The type that it has in a register.
    pub fn register(self) -> Type {
        match self {
            Self::U8 | Self::U16 | Self::I32 => Type::I32,
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
        }
    }
}

/// A location in memory. An access that executes is in bounds and aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Address {
    /// The buffer's base plus `offset`, an `I64` count of bytes. The sum wraps, and only the sum
    /// needs to lie in an allocation.
    Buffer { buffer: Buffer, offset: Value, cell: Cell },
    /// The element at `index`, an `I32`.
    Array { array: Array, index: Value },
}

/// Statements that run in order. A `Break` can only be the last one.
pub type Block = Vec<Statement>;

/// One step of a kernel.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// Defines a value.
    Let(Value, Op),
    /// Assigns a variable.
    Set(Variable, Value),
    /// Writes memory.
    Store(Address, Value),
    /// Runs the first block if the `Bool` is true, else the second.
    If(Value, Block, Block),
    /// Repeats the block until a `Break` leaves it.
    Loop(Label, Block),
    /// Runs the block once. A `Break` may leave it early.
    Block(Label, Block),
    /// Goes on after the enclosing loop or block with this label, at any depth.
    Break(Label),
    /// Waits for all threads of the team, and makes their writes to team arrays and buffers visible
    /// to each other. Every thread of a team reaches the same barriers in the same order.
    Barrier,
}

impl Kernel {
    /// The bytes of all its team arrays, which
    /// [`Capabilities::team_memory`](crate::Capabilities::team_memory) limits.
    pub fn team_bytes(&self) -> u64 {
        let arrays = self.arrays.iter().filter(|(_, info)| info.space == Space::Team);
        arrays.map(|(_, info)| u64::from(info.len) * u64::from(info.element.bits() / 8)).sum()
    }

    /// Whether it needs [`Capabilities::team_atomics64`](crate::Capabilities::team_atomics64).
    pub fn has_team_atomics64(&self) -> bool {
        let mut found = false;
        visit(&self.body, &mut |statement| found |= self.is_team_atomic64(statement));
        found
    }

    pub(crate) fn is_team_atomic64(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Let(_, Op::Atomic(..) | Op::CompareExchange { .. }))
            && matches!(statement.address(), Some(Address::Array { array, .. })
                if self.arrays[array].element == Type::I64)
    }

    /// The register type of what `address` holds.
    pub fn type_at(&self, address: Address) -> Type {
        match address {
            Address::Buffer { cell, .. } => cell.register(),
            Address::Array { array, .. } => self.arrays[array].element,
        }
    }

    /// The type of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].0
    }

    /// The type of the value that `op` gives, if its operands are right.
    pub fn result_type(&self, op: &Op) -> Type {
        match *op {
            Op::Constant(constant) => constant.ty,
            Op::Argument(_) => Type::I64,
            Op::Query(_) | Op::Misalignment(_) | Op::ShuffleXor { .. } => Type::I32,
            Op::Get(variable) => self.variables[variable].0,
            Op::Load(address) | Op::Atomic(_, address, _) | Op::CompareExchange { address, .. } => {
                self.type_at(address)
            }
            Op::Compare(..) => Type::Bool,
            Op::Convert(_, _, ty) => ty,
            Op::Unary(_, value)
            | Op::Binary(_, value, _)
            | Op::MulAdd(_, value, _, _)
            | Op::Select(_, value, _) => self.type_of(value),
        }
    }
}
