//! The access table of `omp-plan`, while it is built and as generated code.

use super::term::{Kind, Parameter, Term, Typing};
use crate::generated::literally;
use crate::place::same_tokens;
use omp_plan::{AccessKind, InnerLoop, Node, NodeId, Table};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;

/// The index expressions of a loop. Equal ones are one node.
#[derive(Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    inner_loops: Vec<(usize, InnerLoop)>,
    pub parameters: Vec<Parameter>,
    pub cast_sources: Vec<CastSource>,
}

/// What is known of the type of a cast's operand.
pub enum CastSource {
    Like(Typing),
    /// Nothing, but its values fit.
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
    /// Set for the receiver of a method that may or may not take `&mut self`.
    pub doubt: Option<Doubt>,
    /// As the user wrote it.
    pub written: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The call is a statement, so it is there for its effect.
    LikelyWrites,
    LikelyReads,
}

#[derive(Clone, PartialEq)]
pub enum Step {
    /// With the axes that it depends on.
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
    /// Gives `None` once the table is full.
    pub fn intern(&mut self, term: &Term) -> Option<NodeId> {
        let node = match &term.kind {
            Kind::Literal(value) => Node::Literal(*value),
            Kind::Axis(axis) => Node::Axis(*axis as u8),
            Kind::Parameter(parameter) => {
                Node::Parameter(position(&mut self.parameters, parameter.clone(), same_parameter)?)
            }
            Kind::Inner(range) => {
                let step = range.step.as_ref().map(|step| self.intern(step));
                let bounds = InnerLoop {
                    start: self.intern(&range.start)?,
                    end: self.intern(&range.end)?,
                    inclusive: range.inclusive,
                    step: step.map_or(Some(None), |step| step.map(Some))?,
                };
                Node::Inner(position(&mut self.inner_loops, (range.number, bounds), PartialEq::eq)?)
            }
            Kind::Binary(operator, left, right) => {
                Node::Binary(*operator, self.intern(left)?, self.intern(right)?)
            }
            Kind::Cast(operand) => {
                let source = match &operand.ty {
                    Some(typing) => CastSource::Like(typing.clone()),
                    None if operand.is_literal_range() => CastSource::Literal,
                    None => CastSource::Unknown,
                };
                let source = position(&mut self.cast_sources, source, same_source)?;
                Node::Cast { operand: self.intern(operand)?, source }
            }
        };
        position(&mut self.nodes, node, PartialEq::eq)
    }

    /// Shows `inspect` the table of `accesses`, in which arrays have the numbers of their captures.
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

    /// The table as a constant expression. `arrays` lists the captures that it numbers.
    pub fn generate(&self, axes: usize, accesses: &[Access], arrays: &[usize]) -> TokenStream {
        let mut distinct: Vec<(usize, &Access)> = Vec::new();
        for access in accesses {
            let Some(array) = arrays.iter().position(|&capture| capture == access.capture) else {
                continue;
            };
            let key = |access: &Access| (access.capture, access.kind, access.conditional);
            if !distinct
                .iter()
                .any(|(_, known)| key(known) == key(access) && known.path == access.path)
            {
                distinct.push((array, access));
            }
        }
        let accesses = distinct.into_iter().map(|(array, access)| {
            let Access { conditional, written, .. } = access;
            let path = literally(&access.path.iter().map(Step::planned).collect::<Vec<_>>());
            let (array, kind) = (array as u16, literally(&access.kind));
            let (text, line) = (crate::place::spelling(written), crate::generated::line(written));
            quote!(Access { array: #array, path: &#path, kind: #kind, conditional: #conditional, text: #text, line: #line })
        });
        let nodes = literally(&self.nodes);
        let inner_loops =
            literally(&self.inner_loops.iter().map(|(_, bounds)| bounds).collect::<Vec<_>>());
        quote!({
            use ::omp::__private::table::*;
            Table { axes: #axes, nodes: &#nodes, inner_loops: &#inner_loops, accesses: &[#(#accesses),*] }
        })
    }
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
