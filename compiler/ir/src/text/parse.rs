//! Parses a kernel's text form.

use super::tokens::{ParseError, Result, Tokens};
use crate::*;
use std::str::FromStr;

/// Keeps the parser's recursion within a small stack.
const MAX_DEPTH: usize = 256;

/// Reads what `Display` writes. The result may still be invalid; see
/// [`validate`](crate::validate()).
///
/// Values are `v0`, variables `x0`, buffers `b0`, arrays `a0` and labels `l0`. Values and labels
/// may have any numbers, and the rest are declared in order. A constant may be given as bits, in
/// hexadecimal. Blocks nest at most 256 deep.
///
/// ```
/// let kernel: omp_ir::Kernel = r#"
///     kernel halve team_size 64 arguments 1 {
///       buffer b0 "samples" writable
///       v0: i64 = argument 0 // a byte offset
///       v1: f32 = load f32 b0[v0]
///       v2: f32 = const 0.5
///       v3: f32 = fmul v1, v2
///       store f32 b0[v0], v3
///     }"#.parse()?;
/// assert_eq!(kernel.to_string().parse(), Ok(kernel));
/// # Ok::<(), omp_ir::ParseError>(())
/// ```
impl FromStr for Kernel {
    type Err = ParseError;

    fn from_str(source: &str) -> Result<Self> {
        let mut tokens = Tokens::new(source);
        let is_name = |word: &str| word.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let name = tokens.expect("kernel")?.take("a name", |word| is_name(word).then_some(word))?;
        let mut kernel = Builder::new(name, tokens.expect("team_size")?.number()?).finish();
        kernel.arguments = tokens.expect("arguments")?.number()?;
        tokens.expect("{")?;
        while tokens.declaration(&mut kernel)? {}
        kernel.body = tokens.block(&mut kernel, 0)?;
        tokens.take("the end of the text", |token| token.is_empty().then_some(kernel))
    }
}

impl Tokens<'_> {
    fn declaration(&mut self, kernel: &mut Kernel) -> Result<bool> {
        if self.eat("buffer") {
            let name = self.expect(&Buffer::new(kernel.buffers.len()).to_string())?.quoted()?;
            kernel.buffers.push(BufferInfo { name, writable: self.eat("writable") });
        } else if self.eat("array") {
            self.expect(&Array::new(kernel.arrays.len()).to_string())?.expect(":")?;
            let space = self.take("`private` or `team`", Space::from_mnemonic)?;
            let (element, len) = (self.ty()?, self.expect("[")?.number()?);
            self.expect("]")?;
            kernel.arrays.push(ArrayInfo { space, element, len });
        } else if self.eat("variable") {
            self.expect(&Variable::new(kernel.variables.len()).to_string())?.expect(":")?;
            kernel.variables.push(VariableInfo(self.ty()?));
        } else if !self.eat("unused") {
            return Ok(false);
        } else if self.peek().starts_with('l') {
            self.new_label(kernel)?;
        } else {
            self.new_value(kernel)?;
        }
        Ok(true)
    }

    fn new_value(&mut self, kernel: &mut Kernel) -> Result<Value> {
        let value = self.value()?;
        let info = ValueInfo(self.expect(":")?.ty()?);
        while kernel.values.len() <= value.index() {
            kernel.values.push(info);
        }
        kernel.values[value] = info;
        Ok(value)
    }

    fn new_label(&mut self, kernel: &mut Kernel) -> Result<Label> {
        let label: Label = self.handle('l')?;
        while kernel.labels.len() <= label.index() {
            kernel.labels.push(LabelInfo);
        }
        Ok(label)
    }

    /// Parses the statements after a `{`, and the closing `}`.
    fn block(&mut self, kernel: &mut Kernel, depth: usize) -> Result<Block> {
        if depth > MAX_DEPTH {
            return Err(self.error(format!("at most {MAX_DEPTH} nested blocks")));
        }
        let inner =
            |this: &mut Self, kernel: &mut Kernel| this.expect("{")?.block(kernel, depth + 1);
        let mut block = Block::new();
        while !self.eat("}") {
            block.push(if self.eat("if") {
                let (condition, then) = (self.value()?, inner(self, kernel)?);
                let otherwise = if self.eat("else") { inner(self, kernel)? } else { Block::new() };
                Statement::If(condition, then, otherwise)
            } else if self.eat("loop") {
                Statement::Loop(self.new_label(kernel)?, inner(self, kernel)?)
            } else if self.eat("block") {
                Statement::Block(self.new_label(kernel)?, inner(self, kernel)?)
            } else {
                self.simple_statement(kernel)?
            });
        }
        Ok(block)
    }

    fn simple_statement(&mut self, kernel: &mut Kernel) -> Result<Statement> {
        Ok(if self.eat("set") {
            Statement::Set(self.handle('x')?, self.next_value()?)
        } else if self.eat("store") {
            Statement::Store(self.address()?, self.next_value()?)
        } else if self.eat("break") {
            Statement::Break(self.handle('l')?)
        } else if self.eat("barrier") {
            Statement::Barrier
        } else if self.peek().starts_with('v') {
            let value = self.new_value(kernel)?;
            Statement::Let(value, self.expect("=")?.op(kernel.type_of(value))?)
        } else {
            return Err(self.error("a statement or `}`"));
        })
    }

    fn op(&mut self, ty: Type) -> Result<Op> {
        Ok(if self.eat("const") {
            Op::Constant(self.take("a constant of the value's type", |word| constant(ty, word))?)
        } else if let Some(op) = self.accept(Binary::from_mnemonic) {
            Op::Binary(op, self.value()?, self.next_value()?)
        } else if let Some(op) = self.accept(Unary::from_mnemonic) {
            Op::Unary(op, self.value()?)
        } else if let Some(op) = self.accept(Compare::from_mnemonic) {
            Op::Compare(op, self.value()?, self.next_value()?)
        } else if let Some(op) = self.accept(Convert::from_mnemonic) {
            Op::Convert(op, self.value()?, ty)
        } else if let Some(fusion) = self.accept(Fusion::from_mnemonic) {
            Op::MulAdd(fusion, self.value()?, self.next_value()?, self.next_value()?)
        } else if let Some(query) = self.accept(Query::from_mnemonic) {
            Op::Query(query)
        } else if self.eat("argument") {
            Op::Argument(self.number()?)
        } else if self.eat("misalignment") {
            Op::Misalignment(self.handle('b')?)
        } else if self.eat("get") {
            Op::Get(self.handle('x')?)
        } else if self.eat("load") {
            Op::Load(self.address()?)
        } else if self.eat("select") {
            Op::Select(self.value()?, self.next_value()?, self.next_value()?)
        } else if self.eat("atomic") {
            let op = self.take("an atomic operation", Atomic::from_mnemonic)?;
            Op::Atomic(op, self.address()?, self.next_value()?)
        } else if self.eat("compare_exchange") {
            let address = self.address()?;
            Op::CompareExchange { address, expected: self.next_value()?, new: self.next_value()? }
        } else if self.eat("shuffle_xor") {
            Op::ShuffleXor { value: self.value()?, mask: self.expect(",")?.number()? }
        } else {
            return Err(self.error("an operation"));
        })
    }

    fn address(&mut self) -> Result<Address> {
        let address = if let Some(cell) = self.accept(Cell::from_mnemonic) {
            Address::Buffer { cell, buffer: self.handle('b')?, offset: self.expect("[")?.value()? }
        } else if self.peek().starts_with('a') {
            Address::Array { array: self.handle('a')?, index: self.expect("[")?.value()? }
        } else {
            return Err(self.error("an address such as `f32 b0[v0]` or `a0[v0]`"));
        };
        self.expect("]")?;
        Ok(address)
    }

    fn ty(&mut self) -> Result<Type> {
        self.take("a type", Type::from_mnemonic)
    }

    fn value(&mut self) -> Result<Value> {
        self.handle('v')
    }

    fn next_value(&mut self) -> Result<Value> {
        self.expect(",")?.value()
    }
}

fn constant(ty: Type, word: &str) -> Option<Constant> {
    let bits = match (ty, word.strip_prefix("0x")) {
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok()?,
        (Type::Bool, _) => word.parse::<bool>().ok()?.into(),
        (Type::I32, _) => word.parse().or(word.parse().map(i32::cast_unsigned)).ok()?.into(),
        (Type::I64, _) => word.parse().or(word.parse().map(i64::cast_unsigned)).ok()?,
        (Type::F32, _) => word.parse::<f32>().ok()?.to_bits().into(),
        (Type::F64, _) => word.parse::<f64>().ok()?.to_bits(),
    };
    Some(Constant::new(ty, bits)).filter(|constant| constant.bits == bits)
}
