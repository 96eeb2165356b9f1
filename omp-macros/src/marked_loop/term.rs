//! Integer expressions that a launch can evaluate without running the loop.

use omp_plan::Operator;
use std::rc::Rc;
use syn::{BinOp, Expr, Ident, Type};

/// Substituting `let`s can double a term at each one, so larger terms count as unknown.
const MAX_SIZE: usize = 400;

pub struct IndexTerm {
    pub kind: TermKind,
    /// Where generated code can find the term's type, if anywhere.
    pub ty: Option<Typing>,
    /// Whether the access table can hold it. Other terms serve only to scout a scatter.
    pub is_planned: bool,
    size: usize,
}

pub enum TermKind {
    Literal(i128),
    Parameter(Parameter),
    Axis(usize),
    Inner(InnerRange),
    Binary(Operator, Rc<IndexTerm>, Rc<IndexTerm>),
    Cast(Rc<IndexTerm>),
    /// `usize::from(..)` or its like, with the name of the type.
    From(Rc<IndexTerm>, Ident),
    /// An element of the capture with this number.
    Element(usize, Rc<IndexTerm>),
    /// An operation that the table lacks, with its one or two operands.
    Bits(BitOperation, Rc<IndexTerm>, Option<Rc<IndexTerm>>),
}

#[derive(Clone, Copy)]
pub enum BitOperation {
    And,
    Or,
    Xor,
    WrappingAdd,
    WrappingMul,
    Reverse,
}

/// A number that is the same in all iterations.
#[derive(Clone)]
pub enum Parameter {
    Capture(usize),
    /// The length of a capture.
    Length(usize),
    /// The length of an axis of a capture, if it is an `ndarray` array.
    AxisLength(usize, usize),
    /// A constant or a static.
    Item(Box<Expr>),
}

/// The range of a `for` in the body.
pub struct InnerRange {
    /// Tells loops with the same bounds apart.
    pub number: usize,
    pub start: Rc<IndexTerm>,
    pub end: Rc<IndexTerm>,
    pub inclusive: bool,
    pub step: Option<Rc<IndexTerm>>,
}

/// Something of the same type as a term.
#[derive(Clone)]
pub enum Typing {
    Parameter(Parameter),
    Axis(usize),
    Named(Box<Type>),
}

impl IndexTerm {
    pub fn new(kind: TermKind) -> Option<Rc<Self>> {
        let ty = match &kind {
            TermKind::Literal(_) | TermKind::Cast(_) | TermKind::From(..) => None,
            TermKind::Element(..) | TermKind::Bits(..) => None,
            TermKind::Parameter(parameter) => Some(Typing::Parameter(parameter.clone())),
            TermKind::Axis(axis) => Some(Typing::Axis(*axis)),
            TermKind::Inner(range) => range.start.ty.clone().or_else(|| range.end.ty.clone()),
            TermKind::Binary(Operator::Shl | Operator::Shr, left, _) => left.ty.clone(),
            TermKind::Binary(_, left, right) => left.ty.clone().or_else(|| right.ty.clone()),
        };
        Self::typed(kind, ty)
    }

    pub fn typed(kind: TermKind, ty: Option<Typing>) -> Option<Rc<Self>> {
        let size = 1 + kind.operands().map(|operand| operand.size).sum::<usize>();
        let is_planned = kind.is_planned() && kind.operands().all(|operand| operand.is_planned);
        (size <= MAX_SIZE).then(|| Rc::new(Self { kind, ty, is_planned, size }))
    }

    pub fn binary(operator: Operator, left: Rc<Self>, right: Rc<Self>) -> Option<Rc<Self>> {
        Self::new(TermKind::Binary(operator, left, right))
    }

    /// Whether the term is a literal or a counter between two literals, whose values fit its type
    /// whatever that is.
    pub fn is_literal_range(&self) -> bool {
        let is_literal = |term: &Self| matches!(term.kind, TermKind::Literal(_));
        is_literal(self)
            || matches!(&self.kind, TermKind::Inner(range) if is_literal(&range.start) && is_literal(&range.end))
    }

    /// Appends the axes and the inner loops that the term depends on.
    pub fn variables(&self, axes: &mut Vec<usize>, inner_loops: &mut Vec<usize>) {
        match &self.kind {
            TermKind::Axis(axis) => axes.push(*axis),
            TermKind::Inner(range) => inner_loops.push(range.number),
            _ => {}
        }
        self.kind.operands().for_each(|operand| operand.variables(axes, inner_loops));
    }
}

impl TermKind {
    fn is_planned(&self) -> bool {
        match self {
            Self::Binary(Operator::Shl | Operator::Shr, _, count) => {
                matches!(count.kind, Self::Literal(_) | Self::Parameter(_))
            }
            Self::Element(..) | Self::Bits(..) => false,
            _ => true,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Rc<IndexTerm>> {
        let operands = match self {
            Self::Literal(_) | Self::Parameter(_) | Self::Axis(_) => [None; 3],
            Self::Inner(range) => [Some(&range.start), Some(&range.end), range.step.as_ref()],
            Self::Binary(_, left, right) => [Some(left), Some(right), None],
            Self::Cast(operand) | Self::From(operand, _) | Self::Element(_, operand) => {
                [Some(operand), None, None]
            }
            Self::Bits(_, left, right) => [Some(left), right.as_ref(), None],
        };
        operands.into_iter().flatten()
    }
}

pub fn operator(op: &BinOp) -> Option<Operator> {
    Some(match op {
        BinOp::Add(_) => Operator::Add,
        BinOp::Sub(_) => Operator::Sub,
        BinOp::Mul(_) => Operator::Mul,
        BinOp::Div(_) => Operator::Div,
        BinOp::Rem(_) => Operator::Rem,
        BinOp::Shl(_) => Operator::Shl,
        BinOp::Shr(_) => Operator::Shr,
        _ => return None,
    })
}
