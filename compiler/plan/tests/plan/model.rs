//! Loops written with operators, and the tables that the macro would make of them.

use std::ops::{Add, Div, Mul, Rem, Sub};
use std::rc::Rc;

use omp_plan::*;

pub const USIZE: IntType = IntType::USIZE;
pub const U8: IntType = IntType { bits: 8, signed: false };
pub const U32: IntType = IntType { bits: 32, signed: false };
pub const I32: IntType = IntType { bits: 32, signed: true };

#[derive(Clone, Copy, Debug)]
pub struct Expr(pub NodeId);

#[derive(Debug, Default)]
pub struct Parts {
    pub nodes: Vec<Node>,
    pub inner_loops: Vec<InnerLoop>,
    pub axes: Vec<Axis>,
    pub parameters: Vec<Option<i128>>,
    pub cast_sources: Vec<Option<IntType>>,
}

thread_local! {
    /// The loop that operators add to.
    static PARTS: std::cell::RefCell<Parts> = Default::default();
}

fn position<T>(list: &mut Vec<T>, item: T) -> u16 {
    list.push(item);
    list.len() as u16 - 1
}

fn intern(node: Node) -> Expr {
    PARTS.with_borrow_mut(|parts| {
        let old = parts.nodes.iter().position(|&old| old == node);
        Expr(old.map_or_else(|| position(&mut parts.nodes, node), |old| old as NodeId))
    })
}

pub fn axis(range: std::ops::Range<i128>) -> Expr {
    stepped_axis(range.start, 1, (range.end - range.start).max(0) as u64)
}

pub fn stepped_axis(start: i128, step: i128, count: u64) -> Expr {
    let at = PARTS.with_borrow_mut(|parts| position(&mut parts.axes, Axis { start, step, count }));
    intern(Node::Axis(at as u8))
}

pub fn parameter(value: impl Into<Option<i128>>) -> Expr {
    let at = PARTS.with_borrow_mut(|parts| position(&mut parts.parameters, value.into()));
    intern(Node::Parameter(at))
}

pub fn inner(start: impl Into<Expr>, end: impl Into<Expr>) -> Expr {
    inner_loop(start.into(), end.into(), false, None)
}

pub fn inner_loop(start: Expr, end: Expr, inclusive: bool, step: Option<Expr>) -> Expr {
    let inner = InnerLoop { start: start.0, end: end.0, inclusive, step: step.map(|step| step.0) };
    intern(Node::Inner(PARTS.with_borrow_mut(|parts| position(&mut parts.inner_loops, inner))))
}

impl From<i128> for Expr {
    fn from(value: i128) -> Self {
        intern(Node::Literal(value))
    }
}

impl Expr {
    pub fn apply(self, operator: Operator, right: impl Into<Self>) -> Self {
        intern(Node::Binary(operator, self.0, right.into().0))
    }

    pub fn min(self, right: impl Into<Self>) -> Self {
        self.apply(Operator::Min, right)
    }

    pub fn cast_from(self, source: impl Into<Option<IntType>>) -> Self {
        let source =
            PARTS.with_borrow_mut(|parts| position(&mut parts.cast_sources, source.into()));
        intern(Node::Cast { operand: self.0, source })
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<R: Into<Expr>> $name<R> for Expr {
            type Output = Self;

            fn $method(self, right: R) -> Self {
                self.apply(Operator::$name, right)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div, Rem rem);

pub fn at(index: impl Into<Expr>) -> Step<'static> {
    Step::Index(index.into().0)
}

pub fn range(start: impl Into<Expr>, end: impl Into<Expr>) -> Step<'static> {
    Step::Range { start: start.into().0, end: Some(end.into().0) }
}

pub fn chunk(start: Expr, len: impl Into<Expr>) -> Step<'static> {
    Step::Chunk { start: start.0, len: len.into().0 }
}

/// An access to the loop's one array.
#[derive(Clone, Debug)]
pub struct Use {
    pub path: Rc<[Step<'static>]>,
    pub kind: AccessKind,
    pub conditional: bool,
}

pub fn read(path: &[Step<'static>]) -> Use {
    Use { path: path.into(), kind: AccessKind::Read, conditional: false }
}

pub fn write(path: &[Step<'static>]) -> Use {
    Use { kind: AccessKind::Write, ..read(path) }
}

pub fn sometimes(access: Use) -> Use {
    Use { conditional: true, ..access }
}

#[derive(Debug)]
pub struct Loop {
    pub parts: Parts,
    pub shape: Vec<usize>,
    pub uses: Vec<Use>,
}

impl Loop {
    /// Takes all that this thread has declared since its last loop.
    pub fn new(shape: &[usize], uses: &[Use]) -> Self {
        Self { parts: PARTS.take(), shape: shape.into(), uses: uses.into() }
    }

    pub fn ask<T>(&self, question: impl FnOnce(&Table<'_>, &Numbers<'_>) -> T) -> T {
        let Parts { nodes, inner_loops, axes, parameters, cast_sources } = &self.parts;
        let accesses = self.uses.iter().map(|&Use { ref path, kind, conditional }| Access {
            array: 0,
            path,
            kind,
            conditional,
            text: "",
            line: 0,
        });
        let accesses: Vec<_> = accesses.collect();
        let table = Table { axes: axes.len(), nodes, inner_loops, accesses: &accesses };
        let (shapes, opaque) = (&[&*self.shape], &[false]);
        question(&table, &Numbers { axes, parameters, cast_sources, shapes, opaque })
    }
}
