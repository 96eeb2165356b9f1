//! The stored syntax of functions and expressions. Each node means what it means in Rust.

#![expect(missing_docs, reason = "the variants are Rust's own expressions")]

use crate::Pattern;
use nanoserde::{DeBin, SerBin};

/// An index into the facts that rustc supplies for a function: its types, constants and callees.
pub type Slot = u32;
/// A binding's number in its function.
pub type Local = u32;
/// The number of a loop or labelled block in its function.
pub type Label = u32;
/// A line of the user's file.
pub type Line = u32;

/// A `#[declare_target]` function, or a marked loop's body as a function of its loop variables.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    /// The declared result type, to which the body's value is coerced.
    pub result: Option<Slot>,
    pub body: Expr,
    pub line: Line,
    /// Whether it has type parameters, whose values are moved even where their types are `Copy`.
    pub is_generic: bool,
    /// Whether a bound makes it call a closure by value, and yet lets it do so again.
    pub copies_closures: bool,
    /// The bindings that are declared `mut`.
    pub mutable: Vec<Local>,
}

impl Function {
    /// The bytes that the macro stores.
    pub fn encode(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    /// Decodes the result of `encode`. The macro and the runtime always use one version of this
    /// crate.
    pub fn decode(bytes: &[u8]) -> Self {
        Self::deserialize_bin(bytes).expect("the macro stored a whole function")
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Parameter {
    pub pattern: Pattern,
    /// The declared type, to which an argument is coerced.
    pub ty: Option<Slot>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Expr {
    Literal(Literal, Typing),
    Local(Local),
    /// A place outside the marked loop, by its index among the loop's captures.
    Capture(u32),
    /// A `reduction` variable.
    Accumulator(u32),
    /// A constant, a static or a unit variant.
    Constant(Slot),
    Field(Box<Expr>, String),
    Index(Box<Index>),
    Deref(Box<Expr>),
    Borrow(Box<Expr>),
    BorrowMut(Box<Expr>),
    Operation(Box<Operation>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Assign(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Slot),
    /// A value that rustc may coerce, with the reference type that it then has. For an array, that
    /// is the type of its elements.
    Coerced(Box<Expr>, Slot),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    /// `[value; _]`, with the array's type.
    Repeat(Box<Expr>, Slot),
    Struct(Box<Struct>),
    Range(Box<Range>),
    Some(Box<Expr>),
    None(Slot),
    Call(Box<Call>),
    Closure(Box<Closure>),
    CallClosure(Box<Expr>, Vec<Expr>),
    Block(Box<Block>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `let pattern = value` in a condition.
    Let(Box<Pattern>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// A `while` is stored as a `loop`.
    Loop(Label, Box<Expr>),
    For(Box<For>),
    Break(Label, Box<Expr>),
    Continue(Label),
    Return(Box<Expr>),
    Try(Box<Try>),
    /// Ends the iteration, and has the host call the slot's reporter with these values.
    Panic(Slot, Vec<Expr>),
    /// Has the host call the slot's reporter with these values, and goes on.
    Print(Slot, Vec<Expr>),
}

impl Expr {
    /// `()`.
    pub const UNIT: Self = Self::Tuple(Vec::new());

    /// The expression without its coercion, for a value that is known to be no reference.
    pub fn uncoerced(&self) -> &Self {
        if let Self::Coerced(inner, _) = self { inner } else { self }
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Literal {
    Bool(bool),
    /// In two's complement.
    Int(u128),
    /// As written, since rounding to `f64` first would round an `f32` twice.
    Float(String),
}

/// Where a literal's type comes from.
#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Typing {
    /// The slot has it.
    Exact(Slot),
    /// The literal is cast to the slot's type. It has that type if it can, else `i32` or `f64`.
    CastTo(Slot),
    /// The literal is a `bool`, and needs no slot.
    Evident,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Index {
    pub base: Expr,
    pub index: Expr,
    /// The callee of `Index`, which is built in for arrays and slices.
    pub shared: Slot,
    /// The callee of `IndexMut`.
    pub mutable: Slot,
    pub planned: Planned,
    /// Set where the body of a loop reaches into an array that the loop writes.
    pub touch: Option<Touch>,
    pub line: Line,
}

/// What an iteration does with the part of a written array that a subscript selects. The host's
/// closure borrows all of that part, whatever is then done with it.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Touch {
    pub capture: u32,
    pub kind: TouchKind,
    /// The fields that lead on to the part.
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum TouchKind {
    Read,
    Write,
    Atomic,
    /// A read that first takes the element's claim.
    ClaimedRead,
    ClaimedWrite,
}

impl TouchKind {
    pub const ALL: [Self; 5] =
        [Self::Read, Self::Write, Self::Atomic, Self::ClaimedRead, Self::ClaimedWrite];
}

/// Whether the launch's plan covers a subscript's bounds check, and if so whether the access is
/// conditional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Planned {
    No,
    Conditional,
    Unconditional,
}

/// An operator that can be overloaded.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Operation {
    pub operator: Operator,
    pub left: Expr,
    /// `None` for a unary operator.
    pub right: Option<Expr>,
    /// Whether this is the `op=` form.
    pub assigns: bool,
    /// The callee. If that of `==` or `!=` is built in, the operands' types decide the comparison.
    pub overload: Option<Slot>,
    /// For an `op=` whose left side needs evaluating, whether both operands are primitives. That
    /// decides the order of evaluation.
    pub primitive_operands: Option<Slot>,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Operator {
    Neg,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Struct {
    pub ty: Slot,
    /// The variant, if the type is an enum.
    pub name: String,
    pub fields: Vec<FieldValue>,
    pub rest: Option<Expr>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct FieldValue {
    pub name: String,
    pub value: Expr,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Range {
    pub start: Option<Expr>,
    pub end: Option<Expr>,
    pub inclusive: bool,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Call {
    pub name: String,
    /// Whether the first argument is a method's receiver, which is borrowed or dereferenced to fit.
    pub method: bool,
    pub arguments: Vec<Expr>,
    pub callee: Slot,
    /// For a call by path, the identity of the function that the host calls.
    pub identity: Option<Slot>,
    /// For a call such as `T::zero()`, its value on the host.
    pub constant: Option<Slot>,
    /// For a method of `Iterator`, whether its receiver is behind a shared reference.
    pub is_shared: Option<Slot>,
    /// For `unwrap` and `expect`, what formats the error of a `Result`.
    pub error: Option<Slot>,
    /// The message of `expect`.
    pub message: Option<Slot>,
    pub result: Slot,
    pub line: Line,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Closure {
    pub parameters: Vec<Parameter>,
    pub body: Expr,
    /// The bindings that a `move` closure copies.
    pub moved: Vec<Local>,
    /// The bindings that any other closure uses.
    pub borrowed: Vec<Local>,
    /// Those of either list that are declared `mut`.
    pub mutable: Vec<Local>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Block {
    pub label: Option<Label>,
    pub statements: Vec<Statement>,
    pub value: Expr,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Statement {
    Let(Box<Let>),
    /// `let a;` or `let (a, b);`.
    Declare(Vec<Local>),
    Expr(Expr),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Let {
    pub pattern: Pattern,
    /// The declared type, to which the value is coerced.
    pub ty: Option<Slot>,
    pub value: Expr,
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct For {
    pub label: Label,
    pub pattern: Pattern,
    pub items: Expr,
    pub body: Expr,
}

/// `operand?`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Try {
    pub operand: Expr,
    /// The type of the enclosing function's result.
    pub result: Slot,
    /// The `From` that converts an error.
    pub conversion: Slot,
}
