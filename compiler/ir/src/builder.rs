//! Writes kernels statement by statement.

use crate::*;
use std::mem;

/// Appends statements to the innermost open block of a kernel.
#[derive(Debug)]
pub struct Builder {
    /// The declarations so far. Its body is the innermost open block.
    pub kernel: Kernel,
    outer: Vec<Block>,
}

impl Builder {
    /// Starts an empty kernel.
    pub fn new(name: impl Into<String>, team_size: u32) -> Self {
        Self::resume(Kernel {
            name: name.into(),
            team_size,
            arguments: 0,
            buffers: Arena::default(),
            arrays: Arena::default(),
            variables: Arena::default(),
            values: Arena::default(),
            labels: Arena::default(),
            body: Block::new(),
        })
    }

    /// Continues at the end of an existing `kernel`.
    pub fn resume(kernel: Kernel) -> Self {
        Self { kernel, outer: Vec::new() }
    }

    /// The kernel, once every block is closed.
    pub fn finish(self) -> Kernel {
        assert!(self.outer.is_empty(), "a block is still open");
        self.kernel
    }

    /// Starts a nested block.
    pub fn open(&mut self) {
        self.outer.push(mem::take(&mut self.kernel.body));
    }

    /// Ends the innermost block, for use in a statement.
    pub fn close(&mut self) -> Block {
        mem::replace(&mut self.kernel.body, self.outer.pop().expect("a block is open"))
    }

    /// The block that `fill` writes.
    pub fn block(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        self.open();
        fill(self);
        self.close()
    }

    /// Appends a statement, unless a `Break` has ended the block.
    pub fn push(&mut self, statement: Statement) {
        if !matches!(self.kernel.body.last(), Some(Statement::Break(_))) {
            self.kernel.body.push(statement);
        }
    }

    /// Appends a `Let`.
    pub fn op(&mut self, op: Op) -> Value {
        let value = self.kernel.values.push(ValueInfo(self.kernel.result_type(&op)));
        self.push(Statement::Let(value, op));
        value
    }

    /// Declares a variable.
    pub fn variable(&mut self, ty: Type) -> Variable {
        self.kernel.variables.push(VariableInfo(ty))
    }

    /// Declares a label.
    pub fn label(&mut self) -> Label {
        self.kernel.labels.push(LabelInfo)
    }

    /// Declares the kernel's next buffer parameter.
    pub fn buffer(&mut self, name: impl Into<String>, writable: bool) -> Buffer {
        self.kernel.buffers.push(BufferInfo { name: name.into(), writable })
    }

    /// Declares and reads the kernel's next argument word.
    pub fn argument(&mut self) -> Value {
        self.kernel.arguments += 1;
        self.op(Op::Argument(self.kernel.arguments - 1))
    }

    /// A constant of type `ty` from the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.op(Op::Constant(Constant::new(ty, bits)))
    }

    /// A `Bool` constant.
    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    /// An `I32` constant.
    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    /// An `I64` constant.
    pub fn i64(&mut self, value: u64) -> Value {
        self.constant(Type::I64, value)
    }

    /// Appends an [`Op::Unary`].
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.op(Op::Unary(op, a))
    }

    /// Appends an [`Op::Binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(Op::Binary(op, a, b))
    }

    /// Appends an [`Op::Binary`] whose second operand is a constant.
    pub fn binary_with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.constant(op.second_operand(self.kernel.type_of(a)), bits);
        self.binary(op, a, b)
    }

    /// Appends an [`Op::Compare`].
    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.op(Op::Compare(op, a, b))
    }

    /// Appends an [`Op::Compare`] whose second operand is a constant.
    pub fn compare_with(&mut self, op: Compare, a: Value, bits: u64) -> Value {
        let b = self.constant(self.kernel.type_of(a), bits);
        self.compare(op, a, b)
    }

    /// Appends an [`Op::Select`].
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.op(Op::Select(condition, a, b))
    }

    /// Appends an [`Op::Convert`].
    pub fn convert(&mut self, op: Convert, a: Value, to: Type) -> Value {
        self.op(Op::Convert(op, a, to))
    }

    /// Reads a variable.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.op(Op::Get(variable))
    }

    /// Assigns a variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.push(Statement::Set(variable, value));
    }

    /// Appends an `If` with no second block.
    pub fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let then = self.block(fill);
        self.push(Statement::If(condition, then, Block::new()));
    }

    /// Leaves `label` if `condition` holds.
    pub fn break_if(&mut self, condition: Value, label: Label) {
        self.when(condition, |builder| builder.push(Statement::Break(label)));
    }
}

impl Kernel {
    /// Appends a `Let` to a block that a pass is rewriting.
    pub(crate) fn define(&mut self, op: Op, out: &mut Block) -> Value {
        let value = self.values.push(ValueInfo(self.result_type(&op)));
        out.push(Statement::Let(value, op));
        value
    }
}
