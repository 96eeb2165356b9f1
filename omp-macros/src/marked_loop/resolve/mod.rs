//! Resolves the names of a loop's body, once.
//!
//! Each use of something outside the loop is wrapped in a [`Marker`](crate::marker::Marker), and
//! each use of a captured array is listed as an [`Access`].

mod accumulate;
mod call;
mod closure;
mod macros;
mod place;
mod shared;
mod subscript;
mod walk;

pub use macros::is_host_macro;

use super::nest::Nest;
use super::prelude::Source;
use super::table::{Access, Doubt, Nodes, Step};
use super::term::{Kind, Term};
use crate::diagnostics::Diagnostics;
use crate::directive::{self, Clauses, Reduction};
use crate::function::Function;
use crate::place::FieldPath;
use crate::variables::bindings;
use omp_plan::AccessKind;
use proc_macro2::Ident;
use shared::{Cells, Changed};
use std::rc::Rc;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat};

#[derive(Default)]
pub struct Resolved {
    pub captures: Vec<Capture>,
    pub accesses: Vec<Access>,
    pub nodes: Nodes,
    /// The reductions that the body subtracts from.
    pub subtracted: Vec<usize>,
    /// What the body names without a `*`, and was taken for the scalar that it points to.
    pub pointers: Vec<Expr>,
    changed: Changed,
}

/// A place outside the loop.
pub struct Capture {
    pub place: FieldPath,
    /// The `*`s between the place and its subscripts, for each way in which the body spells them.
    pub derefs: Vec<usize>,
    /// What the user calls it.
    pub name: String,
    /// Its first use, for errors.
    pub written: Expr,
    /// Whether the body indexes it or takes its length.
    pub is_indexed: bool,
    /// Whether the body may see its address.
    pub is_borrowed: bool,
    /// Whether its declaration lets it be written.
    pub is_mutable: bool,
    /// Its number among the reductions, if it is a reduced array.
    pub reduction: Option<usize>,
}

impl Resolved {
    pub fn accesses_of(&self, capture: usize) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.capture == capture)
    }

    /// Whether it counts as written only because of methods that may not write, each of which is
    /// called on an element that is the iteration's own.
    pub fn is_lent(&self, capture: usize) -> bool {
        let mut writes = self.accesses_of(capture).filter(|access| access.kind != AccessKind::Read);
        let is_guess = |access: &Access| access.doubt.is_some() && access.path.len() == 1;
        self.is_written(capture) && writes.all(is_guess)
    }

    pub fn is_written(&self, capture: usize) -> bool {
        self.accesses_of(capture).any(|access| access.kind != AccessKind::Read)
    }

    /// Whether the plan's verdict on a written array leaves each element to one iteration, so that
    /// they needn't be `Sync`.
    pub fn is_exclusive(&self, capture: usize) -> bool {
        let owns = |access: &Access| {
            access.path.len() == 1 && matches!(access.kind, AccessKind::Write | AccessKind::Update)
        };
        let Some(owner) = self.accesses_of(capture).find(|access| owns(access)) else {
            return false;
        };
        self.accesses_of(capture).all(|access| owns(access) || access.path.starts_with(&owner.path))
    }

    /// Whether it is under `#[atomic]`, and not an update of a reduced array's private copy.
    pub fn is_atomic(&self, access: &Access) -> bool {
        access.kind == AccessKind::Atomic && self.captures[access.capture].reduction.is_none()
    }

    /// How many steps of a written array's access the plan may rely on to tell iterations apart.
    pub fn plain_steps(&self, access: &Access) -> usize {
        let is_field = |step: &&Step| matches!(step, Step::Field(_));
        let subscripts = access.path.iter().take_while(|step| !is_field(step)).count();
        let fields = || access.path[subscripts..].iter().take_while(is_field);
        if self.is_atomic(access) {
            return access.path.len();
        } else if fields().next().is_none() {
            return subscripts;
        }
        let first_difference = |other: &Access| {
            let others = other.path.get(subscripts..)?.iter().take_while(is_field);
            fields().zip(others).position(|(own, other)| own != other)
        };
        let last = self.accesses_of(access.capture).filter_map(first_difference).max();
        subscripts + last.map_or(0, |position| position + 1)
    }
}

/// What is known of a variable of the body.
#[derive(Clone)]
enum Local {
    Unknown,
    Integer(Rc<Term>),
    /// It is `&mut` this access.
    Element(usize),
}

/// How the variable that borrows an access is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ElementUse {
    Unused,
    Overwritten,
    Otherwise,
}

struct Resolver<'a> {
    function: &'a Function,
    reductions: &'a [Reduction],
    sources: &'a [Source],
    cells: &'a Cells,
    kind: directive::Kind,
    locals: Vec<(Ident, Local)>,
    /// In a team's inner loop, how many of the locals are the team's.
    team_locals: Option<usize>,
    elements: Vec<(usize, ElementUse)>,
    /// Whether the current code may be skipped, other than by an empty range of `inner_loops`.
    conditional: bool,
    /// The numbers of the `for` loops around the current code whose ranges are terms.
    inner_loops: Vec<usize>,
    inner_loops_seen: usize,
    /// Whether a path may mean here what it can't mean before the loop.
    has_own_items: bool,
    /// Whether a `#[cfg]` may take the current code out.
    is_removable: bool,
    /// Whether the current code is in a `move` closure.
    is_moving: bool,
    resolved: Resolved,
    diagnostics: Diagnostics,
}

pub fn resolve(function: &Function, clauses: &Clauses, nest: &mut Nest) -> syn::Result<Resolved> {
    let mut resolved = pass(function, clauses, nest, &Cells::default())?;
    if nest.kind == directive::Kind::Serial {
        resolved.settle_serial(&function.variables);
    }
    let written = (0..resolved.captures.len()).filter(|&capture| resolved.is_written(capture));
    let mut changed: Vec<_> =
        written.map(|capture| resolved.captures[capture].place.clone()).collect();
    let spellings =
        |place: &FieldPath| resolved.captures.iter().filter(|it| it.place == *place).count();
    let is_respelled = changed.iter().any(|place| spellings(place) > 1);
    let Changed { scalars, arrays, copies, moved } = std::mem::take(&mut resolved.changed);
    if scalars.is_empty() && arrays.is_empty() && moved.is_empty() && !is_respelled {
        return Ok(resolved);
    }
    changed.extend(scalars.iter().filter_map(FieldPath::of).chain(arrays.clone()).chain(copies));
    changed.extend(clauses.reductions.iter().map(|reduction| reduction.place.clone()));
    let mut cells = Cells { scalars: Vec::new(), arrays, changed, is_complete: true };
    for (place, scalar) in
        scalars.iter().filter_map(|scalar| Some((FieldPath::of(scalar)?, scalar)))
    {
        if cells.scalars.iter().all(|(known, _)| *known != place) {
            cells.scalars.push((place, nest.add_cell(scalar, false)));
        }
    }
    nest.body = nest.unresolved.clone();
    pass(function, clauses, nest, &cells)
}

fn pass(
    function: &Function,
    clauses: &Clauses,
    nest: &mut Nest,
    cells: &Cells,
) -> syn::Result<Resolved> {
    let mut resolver = Resolver {
        function,
        reductions: &clauses.reductions,
        sources: &nest.sources,
        cells,
        kind: nest.kind,
        locals: Vec::new(),
        team_locals: None,
        elements: Vec::new(),
        conditional: false,
        inner_loops: Vec::new(),
        inner_loops_seen: 0,
        has_own_items: false,
        is_removable: false,
        is_moving: false,
        resolved: Resolved::default(),
        diagnostics: Diagnostics::default(),
    };
    for (number, axis) in nest.axes.iter().enumerate() {
        resolver.bind(&axis.variable, Term::new(Kind::Axis(number)).map(Local::Integer));
    }
    resolver.visit_expr_mut(&mut nest.body);
    for (access, usage) in resolver.elements {
        if usage == ElementUse::Overwritten {
            resolver.resolved.accesses[access].kind = AccessKind::Write;
        }
    }
    resolver.diagnostics.finish(resolver.resolved)
}

impl Resolver<'_> {
    /// Declares the names of `pattern`. If it is one immutable name, `value` is what it holds.
    fn bind(&mut self, pattern: &Pat, value: Option<Local>) {
        match (plain_name(pattern), value) {
            (Some(name), Some(value)) => {
                if let Local::Element(access) = value {
                    self.elements.push((access, ElementUse::Unused));
                }
                self.locals.push((name.clone(), value));
            }
            _ => {
                let names = bindings(pattern).into_iter().map(|binding| binding.ident.clone());
                self.locals.extend(names.map(|name| (name, Local::Unknown)));
            }
        }
    }

    fn local(&self, name: &Ident) -> Option<&Local> {
        self.locals.iter().rev().find(|(declared, _)| declared == name).map(|(_, local)| local)
    }

    /// Forgets the names that `visit` declares.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.locals.len(), self.conditional, self.has_own_items, self.is_removable);
        visit(self);
        self.locals.truncate(outer.0);
        (_, self.conditional, self.has_own_items, self.is_removable) = outer;
    }

    /// Visits code that may be skipped or repeated. Its names stay, as those of `a && let ..` do.
    fn conditionally(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.conditional, true);
        visit(self);
        self.conditional = outer;
    }
}

fn plain_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(binding) => {
            let is_plain = binding.by_ref.is_none() && binding.mutability.is_none();
            (is_plain && binding.subpat.is_none()).then_some(&binding.ident)
        }
        Pat::Type(typed) => plain_name(&typed.pat),
        Pat::Paren(paren) => plain_name(&paren.pat),
        _ => None,
    }
}
