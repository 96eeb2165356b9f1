//! Writes a kernel together with its inputs.

use crate::case::{Case, Data, SLOT};
use crate::column::Column;
use omp_ir::*;
use std::ops::{Deref, DerefMut};

/// The size that allocations are a multiple of.
pub(crate) const GRANULE: usize = 256;

/// The fewest teams of one thread. They fill several of the widest vectors, and part of another.
const LONE_THREADS: u32 = 211;

/// What memory holds where nothing should be written.
const UNTOUCHED: u8 = 0xa5;

/// A [`Builder`] whose first buffer takes what each thread records.
pub(crate) struct Author {
    builder: Builder,
    teams: u32,
    buffers: Vec<Data>,
    arguments: Vec<u64>,
    pub columns: Vec<Column>,
    /// The thread's number in the grid, as an `I32`.
    pub id: Value,
    /// The thread's offset in a column.
    pub slot: Value,
}

/// A team that is no smaller than any subgroup.
pub(crate) fn team_size(capabilities: &Capabilities) -> u32 {
    capabilities.max_team_size.min(128)
}

/// The thread's number in the grid, given its number in the team.
pub(crate) fn grid_position(builder: &mut Builder, in_team: Value) -> Value {
    let team = builder.op(Op::Query(Query::Team));
    let first = builder.binary_with(Binary::Mul, team, builder.kernel.team_size.into());
    builder.binary(Binary::Add, first, in_team)
}

/// The `I64` offset `start + index * stride`.
pub(crate) fn offset(builder: &mut Builder, index: Value, stride: u64, start: u64) -> Value {
    let wide = builder.convert(Convert::ZeroExtend, index, Type::I64);
    let scaled = builder.binary_with(Binary::Mul, wide, stride);
    builder.binary_with(Binary::Add, scaled, start)
}

/// The types that memory holds on a device.
pub(crate) fn number_types(capabilities: &Capabilities) -> Vec<Type> {
    let is_present = |&ty: &Type| ty != Type::Bool && (ty != Type::F64 || capabilities.f64);
    Type::ALL.iter().copied().filter(is_present).collect()
}

impl Author {
    pub fn new(name: impl Into<String>, team_size: u32, teams: u32) -> Self {
        let teams = if team_size == 1 { teams.max(LONE_THREADS) } else { teams };
        let mut builder = Builder::new(name, team_size);
        builder.buffer("results", true);
        let thread = builder.op(Op::Query(Query::Thread));
        let id = grid_position(&mut builder, thread);
        let slot = offset(&mut builder, id, SLOT as u64, 0);
        let buffers = vec![Data { bytes: Vec::new(), base: 0 }];
        Self { builder, teams, buffers, arguments: Vec::new(), columns: Vec::new(), id, slot }
    }

    pub fn finish(mut self) -> Case {
        self.buffers[0].bytes = vec![UNTOUCHED; self.columns.len() * self.threads() * SLOT];
        for Data { bytes, .. } in &mut self.buffers {
            bytes.resize((bytes.len() + 1).next_multiple_of(GRANULE), UNTOUCHED);
        }
        let Self { builder, teams, buffers, arguments, columns, .. } = self;
        let kernel = builder.finish();
        Case { kernel, teams, buffers, arguments, columns, reports_subgroup_size: false }
    }

    pub fn threads(&self) -> usize {
        (self.teams * self.kernel.team_size) as usize
    }

    /// Declares a buffer over `bytes`.
    pub fn data(&mut self, name: &str, writable: bool, bytes: Vec<u8>, base: i64) -> Buffer {
        self.buffers.push(Data { bytes, base });
        self.builder.buffer(name, writable)
    }

    /// Declares and reads an argument, which no compiler sees through.
    pub fn word(&mut self, word: u64) -> Value {
        self.arguments.push(word);
        self.builder.argument()
    }

    pub fn array(&mut self, space: Space, element: Type, len: u32) -> Array {
        self.kernel.arrays.push(ArrayInfo { space, element, len })
    }

    /// Adds a column to `buffer`, and gives this thread's slot in it.
    pub fn column(&mut self, buffer: Buffer, ty: Type, bits: impl Fn(usize) -> u64) -> Address {
        let threads = self.threads();
        let bytes = &mut self.buffers[buffer.index()].bytes;
        let start = bytes.len();
        (0..threads).for_each(|thread| bytes.extend_from_slice(&bits(thread).to_le_bytes()));
        self.slot_after(buffer, start, ty)
    }

    fn slot_after(&mut self, buffer: Buffer, start: usize, ty: Type) -> Address {
        let offset = self.builder.binary_with(Binary::Add, self.slot, start as u64);
        Address::Buffer { buffer, offset, cell: Cell::of(ty) }
    }

    /// Stores `value` in a new column of the results.
    pub fn record(&mut self, what: impl Into<String>, mut value: Value) {
        if self.kernel.type_of(value) == Type::Bool {
            let (one, zero) = (self.i32(1), self.i32(0));
            value = self.select(value, one, zero);
        }
        let (ty, start) = (self.kernel.type_of(value), self.columns.len() * self.threads() * SLOT);
        let address = self.slot_after(Buffer::new(0), start, ty);
        self.store(address, value);
        self.columns.push(Column { what: what.into(), ty, source: None });
    }

    pub fn record_op(&mut self, what: impl Into<String>, op: Op) {
        let value = self.op(op);
        self.record(what, value);
    }

    pub fn store(&mut self, address: Address, value: Value) {
        self.push(Statement::Store(address, value));
    }

    /// A number of type `ty` that depends on all bits of `seed`, an `I32`, and on `salt`.
    pub fn scramble(&mut self, seed: Value, salt: u64, ty: Type) -> Value {
        let wide = offset(self, seed, 0x9e37_79b9_7f4a_7c15, salt);
        let high = self.binary_with(Binary::ShrU, wide, 29);
        let folded = self.binary(Binary::Xor, wide, high);
        let mixed = self.binary_with(Binary::Mul, folded, 0xbf58_476d_1ce4_e5b9);
        if ty == Type::I64 {
            return mixed;
        }
        let top = self.binary_with(Binary::ShrU, mixed, 32);
        let top = self.convert(Convert::Truncate, top, Type::I32);
        if ty == Type::I32 { top } else { self.convert(Convert::SignedToFloat, top, ty) }
    }

    /// The block that `fill` writes.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        self.open();
        fill(self);
        self.close()
    }

    pub fn only_if(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let then = self.nested(fill);
        self.push(Statement::If(condition, then, Block::new()));
    }

    /// Starts a loop of `count` iterations, and gives its label and its counter. The caller closes
    /// the block.
    pub fn open_counted(&mut self, count: Value) -> (Label, Value) {
        let (label, counter, zero) = (self.label(), self.variable(Type::I32), self.i32(0));
        self.set(counter, zero);
        self.open();
        let index = self.get(counter);
        let done = self.compare(Compare::LeU, count, index);
        self.break_if(done, label);
        let next = self.binary_with(Binary::Add, index, 1);
        self.set(counter, next);
        (label, index)
    }

    pub fn repeat(&mut self, count: u32, fill: impl FnOnce(&mut Self, Value)) {
        let count = self.i32(count);
        let (label, index) = self.open_counted(count);
        fill(self, index);
        let body = self.close();
        self.push(Statement::Loop(label, body));
    }
}

impl Deref for Author {
    type Target = Builder;

    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for Author {
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}
