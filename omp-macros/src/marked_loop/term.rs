//! Integer expressions that a launch can evaluate without running the loop.

use omp_plan::Operator;
use std::rc::Rc;
use syn::{BinOp, Expr, Ident, Type};

/// Substituting `let`s can double a term at each one, so larger terms count as unknown.
const MAX_SIZE: usize = 400;

pub struct Term {
    pub kind: Kind,
    /// Where its type can be found, if anywhere.
    pub ty: Option<Typing>,
    size: usize,
}

pub enum Kind {
    Literal(i128),
    Parameter(Parameter),
    Axis(usize),
    Inner(InnerRange),
    Binary(Operator, Rc<Term>, Rc<Term>),
    Cast(Rc<Term>),
    /// `usize::from(..)` or its like, with the name of the type.
    From(Rc<Term>, Ident),
}

/// A number that is the same in all iterations.
#[derive(Clone)]
pub enum Parameter {
    Capture(usize),
    /// The length of a capture.
    Length(usize),
    /// A constant or a static.
    Item(Box<Expr>),
}

/// The range of a `for` in the body.
pub struct InnerRange {
    /// Tells loops with the same bounds apart.
    pub number: usize,
    pub start: Rc<Term>,
    pub end: Rc<Term>,
    pub inclusive: bool,
    pub step: Option<Rc<Term>>,
}

/// Something of the same type as a term.
#[derive(Clone)]
pub enum Typing {
    Parameter(Parameter),
    Axis(usize),
    Named(Box<Type>),
}

impl Term {
    pub fn new(kind: Kind) -> Option<Rc<Self>> {
        let ty = match &kind {
            Kind::Literal(_) | Kind::Cast(_) | Kind::From(..) => None,
            Kind::Parameter(parameter) => Some(Typing::Parameter(parameter.clone())),
            Kind::Axis(axis) => Some(Typing::Axis(*axis)),
            Kind::Inner(range) => range.start.ty.clone().or_else(|| range.end.ty.clone()),
            Kind::Binary(Operator::Shl | Operator::Shr, left, _) => left.ty.clone(),
            Kind::Binary(_, left, right) => left.ty.clone().or_else(|| right.ty.clone()),
        };
        Self::typed(kind, ty)
    }

    pub fn typed(kind: Kind, ty: Option<Typing>) -> Option<Rc<Self>> {
        let size = 1 + kind.operands().map(|operand| operand.size).sum::<usize>();
        (size <= MAX_SIZE).then(|| Rc::new(Self { kind, ty, size }))
    }

    pub fn binary(operator: Operator, left: Rc<Self>, right: Rc<Self>) -> Option<Rc<Self>> {
        let is_shift = matches!(operator, Operator::Shl | Operator::Shr);
        if is_shift && !matches!(right.kind, Kind::Literal(_) | Kind::Parameter(_)) {
            return None;
        }
        Self::new(Kind::Binary(operator, left, right))
    }

    /// Whether its values are literals or lie between two, and so fit whatever type it has.
    pub fn is_literal_range(&self) -> bool {
        let is_literal = |term: &Self| matches!(term.kind, Kind::Literal(_));
        is_literal(self)
            || matches!(&self.kind, Kind::Inner(range) if is_literal(&range.start) && is_literal(&range.end))
    }

    /// The axes and the inner loops that its value depends on.
    pub fn variables(&self, axes: &mut Vec<usize>, inner_loops: &mut Vec<usize>) {
        match &self.kind {
            Kind::Axis(axis) => axes.push(*axis),
            Kind::Inner(range) => inner_loops.push(range.number),
            _ => {}
        }
        self.kind.operands().for_each(|operand| operand.variables(axes, inner_loops));
    }
}

impl Kind {
    fn operands(&self) -> impl Iterator<Item = &Rc<Term>> {
        let operands = match self {
            Self::Literal(_) | Self::Parameter(_) | Self::Axis(_) => [None; 3],
            Self::Inner(range) => [Some(&range.start), Some(&range.end), range.step.as_ref()],
            Self::Binary(_, left, right) => [Some(left), Some(right), None],
            Self::Cast(operand) | Self::From(operand, _) => [Some(operand), None, None],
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
