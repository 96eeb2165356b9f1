//! Resolves the names of a loop's body, once.
//!
//! Each use of something outside the loop is wrapped in a [`Marker`](crate::marker::Marker), and
//! each use of a captured array is listed as an [`Access`].

mod accumulate;
mod basis;
mod call;
mod closure;
mod extremes;
mod held;
mod macros;
mod place;
mod receivers;
mod shared;
mod strided;
mod subscript;
mod walk;

pub use held::Held;
pub use macros::is_host_macro;
pub use receivers::terminate_calls;

use super::nest::Nest;
use super::prelude::Source;
use super::table::{Access, Basis, Doubt, Nodes, Step};
use super::term::{IndexTerm, TermKind};
use crate::diagnostics::Diagnostics;
use crate::directive::{self, Clauses, Reduction};
use crate::function::Function;
use crate::place::FieldPath;
use crate::variables::{Callable, bindings};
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
    /// The numbers of the reductions that the body subtracts from.
    pub subtracted: Vec<usize>,
    /// The pointers that the body uses without a `*` where we took them for the scalar behind them.
    /// `hygiene` has rustc confirm that each is a `&mut` or a `Box`.
    pub pointers: Vec<Expr>,
    /// The calls of unknown methods on arrays that the body reaches as slices. `hygiene` has rustc
    /// confirm that the array's own type has no such method.
    pub sliced_calls: Vec<syn::ExprMethodCall>,
    /// Whether an unknown macro stands where it could declare one of the body's names again.
    pub may_rebind_locals: bool,
    /// The statements that confirm that a `min` or a `max` that is called by its path is std's.
    pub extremes: Vec<proc_macro2::TokenStream>,
    /// The accesses as they were listed before any struct was held.
    pub before_holding: Option<Box<Self>>,
    changed: Changed,
}

/// A variable or field from outside the loop that the body uses.
pub struct Capture {
    pub place: FieldPath,
    /// The number of `*`s between the place and its subscripts, for each spelling in the body.
    pub derefs: Vec<usize>,
    /// The name that messages use.
    pub name: String,
    /// Its first use, for errors.
    pub written: Expr,
    /// Whether the body indexes it or takes its length.
    pub is_indexed: bool,
    /// Whether the body takes nothing but its length.
    pub is_only_measured: bool,
    /// Whether the body may see its address.
    pub is_borrowed: bool,
    /// Whether its declaration lets it be written.
    pub is_mutable: bool,
    /// Its number among the reductions, if it is a reduced array.
    pub reduction: Option<usize>,
    /// Whether each access takes its element's claim, in place of a race check before the loop.
    pub is_claimed: bool,
    /// Whether a macro that we don't know indexes it, or the body takes a view of a part of it.
    pub is_unclaimable: bool,
    /// Set if it is a struct that the body both writes and uses as a whole.
    pub held: Option<Held>,
    /// `Some` if it is a closure or a function.
    pub callable: Option<Callable>,
}

impl Resolved {
    pub fn accesses_of(&self, capture: usize) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.capture == capture)
    }

    /// Whether the capture counts as written only because unknown methods, which may not write, are
    /// called on an iteration's own element.
    pub fn is_lent(&self, capture: usize) -> bool {
        let mut writes = self.accesses_of(capture).filter(|access| access.kind != AccessKind::Read);
        let is_guess = |access: &Access| access.doubt.is_some() && access.path.len() == 1;
        self.is_written(capture) && self.captures[capture].held.is_none() && writes.all(is_guess)
    }

    pub fn is_written(&self, capture: usize) -> bool {
        self.captures[capture].held.is_some()
            || self.accesses_of(capture).any(|access| access.kind != AccessKind::Read)
    }

    /// Whether the plan's race check gives each element of a written array to one iteration, so
    /// that the elements needn't be `Sync`.
    pub fn is_exclusive(&self, capture: usize) -> bool {
        let owns = |access: &Access| {
            access.path.len() == 1 && matches!(access.kind, AccessKind::Write | AccessKind::Update)
        };
        let Some(owner) = self.accesses_of(capture).find(|access| owns(access)) else {
            return false;
        };
        let is_planned = !self.captures[capture].is_claimed;
        self.accesses_of(capture)
            .all(|access| owns(access) || is_planned && access.path.starts_with(&owner.path))
    }

    /// Whether `access` is under `#[atomic]`. Updates of a reduced array have the same kind, but go
    /// to a private copy.
    pub fn is_atomic(&self, access: &Access) -> bool {
        access.kind == AccessKind::Atomic && self.captures[access.capture].reduction.is_none()
    }

    /// How many leading steps of the access's path the plan may rely on to tell iterations apart.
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
enum LocalValue {
    Unknown,
    Integer(Rc<IndexTerm>),
    /// A value that never changes and that the access table can't hold, with its term if it has one.
    Derived(Basis, Option<Rc<IndexTerm>>),
    /// A `&mut` borrow of the access with this number.
    Element(usize),
}

/// How the body uses a variable that mutably borrows an element.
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
    kind: directive::DirectiveKind,
    locals: Vec<(Ident, LocalValue)>,
    /// In a team's inner loop, how many of `locals` were declared by the team outside that loop.
    team_locals: Option<usize>,
    elements: Vec<(usize, ElementUse)>,
    /// Whether the current code may be skipped, other than by an empty range of `inner_loops`.
    conditional: bool,
    /// The numbers of the `for` loops around the current code whose ranges are terms.
    inner_loops: Vec<usize>,
    inner_loops_seen: usize,
    /// Whether the body declares items here, so that a path may resolve differently than before the
    /// loop.
    has_own_items: bool,
    /// Whether a `#[cfg]` may remove the current code.
    is_removable: bool,
    /// Whether the current code is in a `move` closure.
    is_moving: bool,
    /// Whether the loop has `unsafe(independent)`.
    is_vouched: bool,
    /// The last `swap` that has been spelled out, for messages.
    last_swap: Option<Expr>,
    /// The places that the body evidently writes a part of.
    written_places: Vec<FieldPath>,
    resolved: Resolved,
    diagnostics: Diagnostics,
}

pub fn resolve(function: &Function, clauses: &Clauses, nest: &mut Nest) -> syn::Result<Resolved> {
    let mut resolved = pass(function, clauses, nest, &Cells::default())?;
    if nest.kind == directive::DirectiveKind::Serial {
        resolved.settle_serial(&function.variables);
    }
    let written = (0..resolved.captures.len()).filter(|&capture| resolved.is_written(capture));
    let mut changed: Vec<_> =
        written.map(|capture| resolved.captures[capture].place.clone()).collect();
    let spellings =
        |place: &FieldPath| resolved.captures.iter().filter(|it| it.place == *place).count();
    let is_respelled = changed.iter().any(|place| spellings(place) > 1);
    let may_hold = function.is_lowered() && nest.kind != directive::DirectiveKind::Serial;
    let held = if may_hold { resolved.structs_to_hold() } else { Vec::new() };
    let Changed { scalars, arrays, copies, moved, .. } = std::mem::take(&mut resolved.changed);

    if scalars.is_empty()
        && arrays.is_empty()
        && moved.is_empty()
        && held.is_empty()
        && !is_respelled
    {
        return Ok(resolved);
    }
    changed.extend(scalars.iter().filter_map(FieldPath::of).chain(arrays.clone()).chain(copies));
    changed.extend(clauses.reductions.iter().map(|reduction| reduction.place.clone()));
    let mut cells = Cells { scalars: Vec::new(), arrays, changed, held, is_complete: true };
    for (place, scalar) in
        scalars.iter().filter_map(|scalar| Some((FieldPath::of(scalar)?, scalar)))
    {
        if cells.scalars.iter().all(|(known, _)| *known != place) {
            cells.scalars.push((place, nest.add_cell(scalar, false)));
        }
    }
    nest.body = nest.unresolved.clone();
    let before_holding = (!cells.held.is_empty()).then(|| resolved.into());
    Ok(Resolved { before_holding, ..pass(function, clauses, nest, &cells)? })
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
        last_swap: None,
        is_vouched: clauses.vouching.is_some(),
        written_places: super::subview::written_places(&nest.unresolved),
        resolved: Resolved::default(),
        diagnostics: Diagnostics::default(),
    };
    for (number, axis) in nest.axes.iter().enumerate() {
        resolver
            .bind(&axis.variable, IndexTerm::new(TermKind::Axis(number)).map(LocalValue::Integer));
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
    fn bind(&mut self, pattern: &Pat, value: Option<LocalValue>) {
        match (plain_name(pattern), value) {
            (Some(name), Some(value)) => {
                if let LocalValue::Element(access) = value {
                    self.elements.push((access, ElementUse::Unused));
                }
                self.locals.push((name.clone(), value));
            }
            (_, value) => {
                let derived = match value {
                    Some(LocalValue::Derived(basis, _)) => Some(LocalValue::Derived(basis, None)),
                    _ => None,
                };
                self.locals.extend(bindings(pattern).into_iter().map(|binding| {
                    let value = derived.clone().filter(|_| binding.mutability.is_none());
                    (binding.ident.clone(), value.unwrap_or(LocalValue::Unknown))
                }));
            }
        }
    }

    fn local(&self, name: &Ident) -> Option<&LocalValue> {
        self.locals.iter().rev().find(|(declared, _)| declared == name).map(|(_, local)| local)
    }

    /// Runs `visit` in a new scope, whose names and flags are dropped afterwards.
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = (self.locals.len(), self.conditional, self.has_own_items, self.is_removable);
        visit(self);
        self.locals.truncate(outer.0);
        (_, self.conditional, self.has_own_items, self.is_removable) = outer;
    }

    /// Visits code that may be skipped or repeated. Names that it declares stay in scope, as in
    /// `a && let ..`.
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
