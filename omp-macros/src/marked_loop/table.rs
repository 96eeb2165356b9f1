//! Builds a loop's access table, which `omp-plan` reads, and emits it as a constant.

use super::term::{IndexTerm, Parameter, TermKind, Typing};
use crate::generated::{hidden, literally};
use crate::place::same_tokens;
use omp_plan::{AccessKind, InnerLoop, Node, NodeId, Table};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use syn::{Expr, ExprForLoop, LitInt, parse_quote};

/// The interned index expressions of a loop. Equal expressions share a node.
#[derive(Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    inner_loops: Vec<(usize, InnerLoop)>,
    pub parameters: Vec<Parameter>,
    pub cast_sources: Vec<CastSource>,
    /// The integer types whose `from` was taken for a cast, as the user wrote them.
    pub conversions: Vec<Ident>,
    ids: HashMap<Node, NodeId>,
}

/// What is known of the type of a cast's operand.
pub enum CastSource {
    Like(Typing),
    /// The type is unknown, but the operand's values lie between literals, so they fit it.
    Literal,
    Unknown,
}

/// One place in the body that touches a captured array.
#[derive(Clone)]
pub struct Access {
    pub capture: usize,
    pub path: Vec<Step>,
    pub kind: AccessKind,
    pub conditional: bool,
    /// Whether a `#[cfg]` may remove the access from the body.
    pub may_be_removed: bool,
    /// Set for the receiver of a method that may or may not take `&mut self`.
    pub doubt: Option<Doubt>,
    /// What its subscripts are computed from.
    pub basis: Basis,
    /// The values of its first subscript, if a scout can compute them.
    pub reach: Option<Rc<IndexTerm>>,
    /// Whether its first step is written as `[start..][rest]`.
    pub is_resliced: bool,
    /// The access as the user wrote it.
    pub written: Expr,
}

/// What a subscript is computed from, by the look of it. That decides who checks it for races.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// Loop variables and invariants, with operators that the plan follows or that nothing does.
    #[default]
    Plain,
    /// Calls, divisions or the bounds of a segment, which lowering may follow.
    Computed,
    /// The running total of a scan.
    Count,
    /// Elements of arrays, or variables that change.
    Data,
}

/// A guess at whether an unknown method changes its receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The call is a statement, so it is there for its effect.
    LikelyWrites,
    LikelyReads,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A subscript, and the axes that it depends on.
    Subscript(omp_plan::Step<'static>, Vec<usize>),
    Field(String),
}

impl Step {
    pub const UNKNOWN: Self = Self::Subscript(omp_plan::Step::Unknown, Vec::new());

    pub fn planned(&self) -> omp_plan::Step<'_> {
        match self {
            Self::Subscript(step, _) => *step,
            Self::Field(name) => omp_plan::Step::Field(name),
        }
    }
}

impl Nodes {
    /// The node for `term`, or `None` if the table is full.
    pub fn intern(&mut self, term: &IndexTerm) -> Option<NodeId> {
        let node = match &term.kind {
            TermKind::Literal(value) => Node::Literal(*value),
            TermKind::Axis(axis) => Node::Axis(*axis as u8),
            TermKind::Parameter(parameter) => {
                Node::Parameter(position(&mut self.parameters, parameter.clone(), same_parameter)?)
            }
            TermKind::Inner(range) => {
                let step = range.step.as_ref().map(|step| self.intern(step));
                let bounds = InnerLoop {
                    start: self.intern(&range.start)?,
                    end: self.intern(&range.end)?,
                    inclusive: range.inclusive,
                    step: step.map_or(Some(None), |step| step.map(Some))?,
                };
                Node::Inner(position(&mut self.inner_loops, (range.number, bounds), PartialEq::eq)?)
            }
            TermKind::Binary(operator, left, right) => {
                Node::Binary(*operator, self.intern(left)?, self.intern(right)?)
            }
            TermKind::Cast(operand) | TermKind::From(operand, _) => {
                if let TermKind::From(_, ty) = &term.kind {
                    position(&mut self.conversions, ty.clone(), PartialEq::eq)?;
                }
                let source = match &operand.ty {
                    Some(typing) => CastSource::Like(typing.clone()),
                    None if operand.is_literal_range() => CastSource::Literal,
                    None => CastSource::Unknown,
                };
                let source = position(&mut self.cast_sources, source, same_source)?;
                Node::Cast { operand: self.intern(operand)?, source }
            }
            TermKind::Element(..) | TermKind::Bits(..) => return None,
        };
        if let Some(&id) = self.ids.get(&node) {
            return Some(id);
        }
        let id = self.nodes.len().try_into().ok()?;
        self.ids.insert(node, id);
        self.nodes.push(node);
        Some(id)
    }

    pub fn get(&self, id: NodeId) -> Node {
        self.nodes[usize::from(id)]
    }

    /// The position and the bounds of the `for` with this number, if a subscript uses its variable.
    pub fn inner_loop(&self, number: usize) -> Option<(usize, InnerLoop)> {
        let position = self.inner_loops.iter().position(|&(known, _)| known == number)?;
        Some((position, self.inner_loops[position].1))
    }

    /// Calls `inspect` with a table of `accesses`, in which an array's number is its capture
    /// number.
    pub fn inspect<R>(
        &self,
        axes: usize,
        accesses: &[&Access],
        inspect: impl FnOnce(&Table<'_>) -> R,
    ) -> R {
        let paths: Vec<Vec<_>> =
            accesses.iter().map(|access| access.path.iter().map(Step::planned).collect()).collect();
        let accesses: Vec<_> = (accesses.iter().zip(&paths))
            .map(|(access, path)| omp_plan::Access {
                array: access.capture as u16,
                path,
                kind: access.kind,
                conditional: access.conditional,
                text: "",
                line: 0,
            })
            .collect();
        let inner_loops: Vec<_> = self.inner_loops.iter().map(|&(_, bounds)| bounds).collect();
        inspect(&Table { axes, nodes: &self.nodes, inner_loops: &inner_loops, accesses: &accesses })
    }

    /// The table as a constant expression. An array's number is its capture's position in `arrays`.
    /// Also gives how many of its accesses, from the first, pass `is_first`.
    pub fn generate(
        &self,
        axes: usize,
        accesses: &[Access],
        arrays: &[usize],
        is_first: impl Fn(&Access) -> bool,
    ) -> (TokenStream, usize) {
        let mut seen = HashSet::new();
        let distinct = accesses.iter().filter_map(|access| {
            let array = arrays.iter().position(|&capture| capture == access.capture)?;
            let key = format!("{:?}", (array, access.kind, access.conditional, &access.path));
            seen.insert(key).then_some((array, access))
        });
        let (first, rest): (Vec<_>, Vec<_>) = distinct.partition(|(_, access)| is_first(access));
        let count = first.len();
        let accesses = first.into_iter().chain(rest).map(|(array, access)| {
            let Access { conditional, written, .. } = access;
            let path = literally(&access.path.iter().map(Step::planned).collect::<Vec<_>>());
            let (array, kind) = (array as u16, literally(&access.kind));
            let (text, line) = (crate::place::spelling(written), crate::generated::line(written));
            quote!(Access { array: #array, path: &#path, kind: #kind, conditional: #conditional, text: #text, line: #line })
        });
        let nodes = literally(&self.nodes);
        let inner_loops =
            literally(&self.inner_loops.iter().map(|(_, bounds)| bounds).collect::<Vec<_>>());
        let table = quote!({
            use ::omp::__private::table::*;
            Table { axes: #axes, nodes: &#nodes, inner_loops: &#inner_loops, accesses: &[#(#accesses),*] }
        });
        (table, count)
    }
}

/// Tags an inner loop with a hidden attribute, which says that its variable is the
/// [`TermKind::Inner`] with this number.
pub fn number_inner_loop(inner: &mut ExprForLoop, number: usize) {
    let name = hidden("inner_loop");
    inner.attrs.push(parse_quote!(#[#name(#number)]));
}

/// The number that [`number_inner_loop`] gave `inner`, and the loop without that attribute.
pub fn inner_loop_number(inner: &ExprForLoop) -> Option<(usize, ExprForLoop)> {
    let note = inner.attrs.last().filter(|it| it.path().is_ident(&hidden("inner_loop")))?;
    let (number, mut inner) =
        (note.parse_args::<LitInt>().ok()?.base10_parse().ok()?, inner.clone());
    inner.attrs.pop();
    Some((number, inner))
}

fn position<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> Option<u16> {
    let known = list.iter().position(|known| is_same(known, &item));
    let position = known.unwrap_or(list.len()).try_into().ok()?;
    list.extend(known.is_none().then_some(item));
    Some(position)
}

fn same_parameter(a: &Parameter, b: &Parameter) -> bool {
    match (a, b) {
        (Parameter::Capture(a), Parameter::Capture(b))
        | (Parameter::Length(a), Parameter::Length(b)) => a == b,
        (Parameter::AxisLength(a, i), Parameter::AxisLength(b, j)) => (a, i) == (b, j),
        (Parameter::Item(a), Parameter::Item(b)) => same_tokens(a, b),
        _ => false,
    }
}

fn same_source(a: &CastSource, b: &CastSource) -> bool {
    use CastSource::{Like, Literal, Unknown};
    match (a, b) {
        (Like(Typing::Parameter(a)), Like(Typing::Parameter(b))) => same_parameter(a, b),
        (Like(Typing::Axis(a)), Like(Typing::Axis(b))) => a == b,
        (Like(Typing::Named(a)), Like(Typing::Named(b))) => same_tokens(a, b),
        (Literal, Literal) | (Unknown, Unknown) => true,
        _ => false,
    }
}
