//! The kernel under construction, and the registers that lowering declares in it.

mod evident;
mod flow;
mod marks;
mod registers;
mod unison;

pub use evident::History;
pub use flow::{Flow, Join, Stop};
pub use marks::{Mark, Marks, MemoryId};
pub use registers::{RegisterList, Scalars};

use crate::memory::Sharing;
use crate::number::{Scalar, register_type};
use omp_front::Primitive;
use omp_ir::{self as ir, ArrayInfo, Block, Builder, Constant, Kernel, Op, Space, Statement};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// An IR builder behind a shared reference. Each [`Scalar`] holds one, so that `a + b` can append
/// an instruction.
pub struct Code {
    builder: RefCell<Builder>,
    /// Runs first, so its values are in scope everywhere.
    prologue: RefCell<Block>,
    constants: RefCell<HashMap<Constant, ir::Value>>,
    evident: evident::Evident,
    /// How many loops have been begun.
    loops: Cell<usize>,
    /// Whether the current block is inside a loop.
    is_in_loop: Cell<bool>,
    /// The age of the oldest storage that has changed shape after it was read.
    oldest_reshaped: Cell<usize>,
    /// Whether a team's threads run the current block in unison.
    unison: Cell<bool>,
    pub sharing: Sharing,
    /// Present while code is written for the race check.
    marks: Cell<Option<Marks>>,
}

/// A mutable number of one thread.
#[derive(Clone, Copy)]
pub struct Register<'a> {
    pub code: &'a Code,
    ty: Primitive,
    pub variable: ir::Variable,
}

impl Code {
    pub fn new(name: &str, team_size: u32) -> Self {
        Self {
            builder: RefCell::new(Builder::new(name, team_size)),
            prologue: RefCell::default(),
            constants: RefCell::default(),
            evident: Default::default(),
            loops: Cell::new(0),
            is_in_loop: Cell::new(false),
            oldest_reshaped: Cell::new(usize::MAX),
            unison: Cell::new(false),
            sharing: Sharing::default(),
            marks: Cell::new(None),
        }
    }

    pub fn finish(self) -> Kernel {
        let mut kernel = self.builder.into_inner().finish();
        kernel.body.splice(..0, self.prologue.into_inner());
        kernel
    }

    /// A kernel with all that has been declared so far, and no arguments or code.
    pub fn declarations(&self) -> Kernel {
        let kernel = &self.builder.borrow().kernel;
        Kernel { arguments: 0, body: Block::new(), ..kernel.clone() }
    }

    /// The number of values and labels so far, as a measure of the kernel's size.
    pub fn size(&self) -> usize {
        let kernel = &self.builder.borrow().kernel;
        kernel.values.len() + kernel.labels.len()
    }

    /// How many loops have been begun, which also serves as the age of new storage.
    pub fn loops(&self) -> usize {
        self.loops.get()
    }

    pub fn is_in_loop(&self) -> bool {
        self.is_in_loop.get()
    }

    pub fn push(&self, statement: Statement) {
        self.builder.borrow_mut().push(statement);
    }

    pub fn append(&self, block: Block) {
        block.into_iter().for_each(|statement| self.push(statement));
    }

    /// Appends `op`, whose result has the Rust type `ty`.
    pub fn op(&self, ty: Primitive, op: Op) -> Scalar<'_> {
        let id = self.builder.borrow_mut().op(op);
        self.evident.fold(id, op);
        Scalar { code: self, ty, id }
    }

    /// The `ty` with the low bits of `word`.
    pub fn constant(&self, ty: Primitive, word: u64) -> Scalar<'_> {
        let spare = 64 - 8 * ty.bytes() as u32;
        let bits = match ty {
            Primitive::Bool => word & 1,
            Primitive::Int { signed: true, .. } => ((word << spare) as i64 >> spare) as u64,
            _ => word << spare >> spare,
        };
        let constant = Constant::new(register_type(ty), bits);
        let id = *self.constants.borrow_mut().entry(constant).or_insert_with(|| {
            let id = self.builder.borrow_mut().kernel.values.push(ir::ValueInfo(constant.ty));
            self.prologue.borrow_mut().push(Statement::Let(id, Op::Constant(constant)));
            self.evident.fold(id, Op::Constant(constant));
            id
        });
        Scalar { code: self, ty, id }
    }

    pub fn bool(&self, truth: bool) -> Scalar<'_> {
        self.constant(Primitive::Bool, truth.into())
    }

    pub fn usize(&self, number: usize) -> Scalar<'_> {
        self.constant(Primitive::USIZE, number as u64)
    }

    /// The bits of `scalar`, if it comes straight from a constant.
    pub fn known(&self, scalar: Scalar<'_>) -> Option<u64> {
        self.constant_in(scalar.id).map(|constant| constant.bits)
    }

    pub fn constant_in(&self, value: ir::Value) -> Option<Constant> {
        self.constants.borrow().iter().find(|&(_, &id)| id == value).map(|(constant, _)| *constant)
    }

    /// Puts the code that `fill` writes in the kernel's prologue.
    pub fn in_prologue<T>(&self, fill: impl FnOnce() -> T) -> T {
        let (mut block, result) = self.unmarked(|| {
            self.block(|| {
                self.evident.is_dead.set(false);
                fill()
            })
        });
        self.prologue.borrow_mut().append(&mut block);
        result
    }

    /// The block that `fill` writes, which is not appended to the kernel.
    pub fn block<T>(&self, fill: impl FnOnce() -> T) -> (Block, T) {
        self.builder.borrow_mut().open();
        let (was_dead, result) = (self.is_dead(), fill());
        self.evident.is_dead.set(was_dead);
        (self.builder.borrow_mut().close(), result)
    }

    pub fn label(&self) -> ir::Label {
        self.builder.borrow_mut().label()
    }

    pub fn register(&self, ty: Primitive) -> Register<'_> {
        Register { code: self, ty, variable: self.builder.borrow_mut().variable(register_type(ty)) }
    }

    pub fn buffer(&self, name: &str, writable: bool) -> ir::Buffer {
        self.builder.borrow_mut().buffer(name, writable)
    }

    pub fn array(&self, space: Space, element: ir::Type, len: u32) -> ir::Array {
        self.builder.borrow_mut().kernel.arrays.push(ArrayInfo { space, element, len })
    }

    /// Makes an array at least `len` long.
    pub fn lengthen(&self, array: ir::Array, len: u32) {
        let info = &mut self.builder.borrow_mut().kernel.arrays[array];
        info.len = info.len.max(len);
    }

    /// Declares and reads the kernel's next argument word.
    pub fn argument(&self) -> Scalar<'_> {
        let id = self.in_prologue(|| self.builder.borrow_mut().argument());
        Scalar { code: self, ty: Primitive::USIZE, id }
    }
}

impl<'a> Register<'a> {
    /// A new register that starts with `value`.
    pub fn holding(value: Scalar<'a>) -> Self {
        let register = value.code.register(value.ty);
        register.set(value);
        register
    }

    pub fn existing(code: &'a Code, ty: Primitive, variable: ir::Variable) -> Self {
        Self { code, ty, variable }
    }

    pub fn ty(self) -> Primitive {
        self.ty
    }

    pub fn get(self) -> Scalar<'a> {
        match self.stand_in() {
            Some(memory) => memory.read(self.ty),
            None => self.code.op(self.ty, Op::Get(self.variable)),
        }
    }

    pub fn set(self, value: Scalar<'a>) {
        if let Some(memory) = self.stand_in() {
            return memory.write_alone(value);
        }
        if !self.code.is_in_unison() {
            self.code.sharing.note_change(self);
        }
        self.code.push(Statement::Set(self.variable, value.id));
    }

    /// Adds 1, and gives the value before.
    pub fn advance(self) -> Scalar<'a> {
        let before = self.get();
        self.set(before + 1);
        before
    }
}
