//! Refuses the races that can be seen at compile time. The plan finds the rest at launch.

use super::nest::Nest;
use super::resolve::Resolved;
use super::table::{Access, Basis, Doubt, Step};
use crate::diagnostics::Diagnostics;
use crate::directive::{Clauses, DirectiveKind};
use crate::generated::is_hidden;
use crate::generated::line;
use crate::kernel::names;
use crate::strided::is_near_ndarray;

use crate::place::{identifiers, peeled, spelling};
use omp_plan::{AccessKind, Conflict, Node, Operator};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Error, Expr, ExprForLoop, Ident, Pat};

const REMEDIES: &str = "If iterations never meet, add the clause `independent`, which checks that as \
                        the loop runs. Or else write to a second array, or combine values with \
                        `reduction` or `#[atomic]`";

/// Decides which calls of unknown methods count as writes and which arrays need claims, and refuses
/// a loop whose iterations conflict.
pub fn check(
    is_lowered: bool,
    clauses: &Clauses,
    nest: &Nest,
    resolved: &mut Resolved,
) -> syn::Result<()> {
    let is_vouched = clauses.vouching.is_some() || nest.kind == DirectiveKind::Serial;
    let affine = &resolved.nodes.inspect(nest.axes.len(), &[], omp_plan::affine_nodes);

    for position in 0..resolved.accesses.len() {
        let (races, access) =
            (Races { nest, resolved, affine, is_lowered }, &resolved.accesses[position]);
        let is_accepted = is_vouched
            || clauses.independent
            || access.basis == Basis::Count
            || races.is_left_to_lowering(access);
        if races.may_write(access, is_accepted) {
            resolved.accesses[position].kind = AccessKind::Update;
        }
    }
    let mut diagnostics = Diagnostics::default();
    for capture in 0..resolved.captures.len() {
        if !resolved.is_written(capture) {
            continue;
        }
        let races = Races { nest, resolved, affine, is_lowered };
        let is_claimed = !is_vouched && races.needs_claims(capture, clauses.independent);
        let verdict = races.check_whole_uses(capture).and_then(|()| races.check_atomics(capture));
        diagnostics.check(verdict.and_then(|()| {
            if is_vouched || is_claimed { Ok(()) } else { races.check_array(capture) }
        }));
        resolved.captures[capture].is_claimed = is_claimed;
    }
    if !is_vouched {
        diagnostics.check(check_held(clauses, nest, resolved));
    }
    diagnostics.check(super::collapse::check_ranges(clauses, nest, resolved));
    diagnostics.finish(())
}

/// Refuses the plain races in the arrays of held structs.
fn check_held(clauses: &Clauses, nest: &Nest, resolved: &Resolved) -> syn::Result<()> {
    let Some(held) = resolved.captures.iter().find(|it| it.held.is_some()) else { return Ok(()) };
    if clauses.independent {
        let message = format!(
            "`independent` can't check what is touched through all of `{}`; before the loop, borrow \
             the array that it writes and copy what else it needs",
            held.name
        );
        return Err(Error::new_spanned(&held.written, message));
    }
    let Some(resolved) = &resolved.before_holding else { return Ok(()) };
    let affine = &resolved.nodes.inspect(nest.axes.len(), &[], omp_plan::affine_nodes);
    let races = Races { nest, resolved, affine, is_lowered: true };
    let mut arrays = (0..resolved.captures.len())
        .filter(|&it| resolved.captures[it].place.overlaps(&held.place));
    arrays.try_for_each(|capture| races.check_array(capture))
}

struct Races<'a> {
    nest: &'a Nest,
    resolved: &'a Resolved,
    /// For each node, whether it is affine.
    affine: &'a [bool],
    /// Whether a launch can ask the loop's IR about what the plan can't follow.
    is_lowered: bool,
}

impl Races<'_> {
    /// Whether a written array's accesses must claim their elements. They needn't if they all lie
    /// in one part that is the iteration's own, whatever the launch's numbers are.
    fn needs_claims(&self, capture: usize, is_declared: bool) -> bool {
        let accesses = || self.resolved.accesses_of(capture);
        let is_item = is_hidden(&self.resolved.captures[capture].place.root);
        let is_plain = |step: &Step| match step.planned() {
            omp_plan::Step::Index(index) => matches!(self.resolved.nodes.get(index), Node::Axis(_)),
            _ => matches!(step, Step::Field(_)),
        };
        let own = accesses()
            .next()
            .and_then(|first| self.own_prefix(first))
            .filter(|own| is_item || !is_declared || own.iter().all(is_plain));
        (is_declared || accesses().any(|access| access.basis == Basis::Count))
            && accesses().next().is_some()
            && !self.resolved.captures[capture].is_unclaimable
            && accesses().all(|access| access.kind != AccessKind::Atomic)
            && !own.is_some_and(|own| accesses().all(|access| access.path.starts_with(own)))
    }

    /// Whether the launch is to judge an access that isn't affine. A lone quotient or remainder, as
    /// in `a[i / 2]`, is a plain race, unless it only rotates all of the array's accesses.
    fn is_left_to_lowering(&self, access: &Access) -> bool {
        let nodes = &self.resolved.nodes;
        let mut subscripts = access.path.iter().filter(|it| matches!(it, Step::Subscript(..)));
        let sole = match (subscripts.next(), subscripts.next()) {
            (Some(sole @ Step::Subscript(omp_plan::Step::Index(index), _)), None) => {
                Some((sole, nodes.get(*index)))
            }
            _ => None,
        };
        let is_plain_race = match sole {
            Some((_, Node::Binary(Operator::Div | Operator::Shr, left, _))) => {
                self.affine[usize::from(left)]
            }
            Some((sole, Node::Binary(Operator::Rem, left, _))) => {
                !self.affine[usize::from(left)]
                    || matches!(nodes.get(left), Node::Axis(_))
                    || self
                        .resolved
                        .accesses_of(access.capture)
                        .any(|it| it.path.first() != Some(sole))
            }
            _ => false,
        };
        self.is_lowered && access.basis == Basis::Computed && !is_plain_race
    }
    /// Whether to borrow the receiver of an unknown method mutably. If we answer no and the method
    /// takes `&mut self`, rustc reports an error.
    fn may_write(&self, access: &Access, is_accepted: bool) -> bool {
        let is_mutable = self.resolved.captures[access.capture].is_mutable;
        let Some(doubt) = access.doubt.filter(|_| is_mutable && !access.path.is_empty()) else {
            return false;
        };
        let own = self.own_prefix(access);
        let keeps_to = |own: &[Step], other: &Access| {
            other.path.starts_with(own) || are_other_fields(access, other)
        };
        match doubt {
            Doubt::LikelyWrites => own.is_some() || is_accepted,
            Doubt::LikelyReads => own.is_some_and(|own| {
                self.resolved.accesses_of(access.capture).all(|other| keeps_to(own, other))
                    && self.check_whole_uses(access.capture).is_ok()
            }),
        }
    }

    /// The shortest prefix of the access's path that is affine and mentions every axis.
    fn own_prefix<'p>(&self, access: &'p Access) -> Option<&'p [Step]> {
        let mut missing: Vec<_> = (0..self.nest.axes.len()).collect();
        for (position, step) in
            access.path.iter().enumerate().take_while(|(_, step)| self.is_affine(step))
        {
            if let Step::Subscript(_, axes) = step {
                missing.retain(|axis| !axes.contains(axis));
            }
            if missing.is_empty() {
                return Some(&access.path[..=position]);
            }
        }
        None
    }

    fn is_affine(&self, step: &Step) -> bool {
        use omp_plan::Step::*;
        let affine = |node| self.affine[usize::from(node)];
        match step.planned() {
            Index(node) | Chunk { start: node, .. } => affine(node),
            Range { start, end } => affine(start) && end.is_none_or(affine),
            Field(_) => true,
            Unknown => false,
        }
    }

    /// Refuses a use of a written array without a subscript, which would borrow all of it while
    /// other threads write.
    fn check_whole_uses(&self, capture: usize) -> syn::Result<()> {
        let written = &self.resolved.captures[capture];
        let overlaps = |access: &&Access| match access.capture == capture {
            true => access.path.is_empty(),
            false => self.resolved.captures[access.capture].place.overlaps(&written.place),
        };
        let Some(whole) = self.resolved.accesses.iter().find(overlaps) else { return Ok(()) };
        let write =
            self.resolved.accesses_of(capture).find(|access| access.kind != AccessKind::Read);
        let (name, used) = (&written.name, spelling(&whole.written));
        let subject =
            if used == *name { "this uses".to_owned() } else { format!("`{used}` can reach") };
        let part = own_part(name, &write.unwrap_or(whole).written);
        let message = format!(
            "{subject} all of `{name}` while other iterations write to it, which is a race; \
             pass only this iteration's part, as in {part}, or write to a second array"
        );
        Err(pointing_at_both(whole, message, write.unwrap_or(whole)))
    }

    fn check_atomics(&self, capture: usize) -> syn::Result<()> {
        let (atomic, plain): (Vec<_>, Vec<_>) = self
            .resolved
            .accesses_of(capture)
            .partition(|access| access.kind == AccessKind::Atomic);
        let mut pairs =
            atomic.iter().flat_map(|atomic| plain.iter().map(move |plain| (atomic, plain)));
        let Some((atomic, plain)) = pairs.find(|(atomic, plain)| !are_other_fields(atomic, plain))
        else {
            return Ok(());
        };
        let message = format!(
            "`{}` is accessed under `#[atomic]` in this loop, so this plain access is a race; make it \
             atomic too, as in `#[atomic] let value = {};`",
            self.resolved.captures[capture].name,
            spelling(&plain.written)
        );
        Err(pointing_at_both(plain, message, atomic))
    }

    fn check_array(&self, capture: usize) -> syn::Result<()> {
        let accesses: Vec<_> = self.resolved.accesses_of(capture).collect();
        let name = &self.resolved.captures[capture].name;
        let is_unknown = |other: &&&Access| {
            self.own_prefix(other).is_none()
                && !other.path.iter().all(|step| self.is_affine(step))
                && !self.is_left_to_lowering(other)
                && !other.is_resliced
        };
        let unknown: Vec<_> = accesses.iter().filter(is_unknown).collect();
        for write in accesses
            .iter()
            .filter(|access| !matches!(access.kind, AccessKind::Read | AccessKind::Atomic))
        {
            if let Some(unknown) = unknown.iter().find(|other| !are_other_fields(write, other)) {
                if let Some(counter) = enumerated(&self.nest.unresolved, &unknown.written) {
                    let message = format!(
                        "the race check of `{name}` needs to know how far `{counter}` counts, and \
                         `enumerate` doesn't say; count with a range, as in \
                         `for ({counter}, item) in (0..n).zip(items)`"
                    );
                    return Err(Error::new_spanned(&unknown.written, message));
                }
                let message = format!(
                    "`{}` could be an element that another iteration writes, which is a race; since the \
                     loop writes `{name}`, index it only by sums of multiples of the loop variables, \
                     such as `{name}[i * width + j]`. {REMEDIES}",
                    spelling(&unknown.written)
                );
                return Err(pointing_at_both(unknown, message, write));
            }
        }
        let stepped: Vec<_> = self.nest.axes.iter().map(|axis| axis.has_step).collect();
        let conflict = self
            .resolved
            .nodes
            .inspect(stepped.len(), &accesses, |table| omp_plan::certain_conflict(table, &stepped));
        let Some(Conflict { write, other }) = conflict else { return Ok(()) };
        let (written, touched) =
            (spelling(&accesses[write].written), spelling(&accesses[other].written));
        let message = match written == touched {
            true => format!(
                "several iterations write the same element `{written}`, which is a race. {REMEDIES}"
            ),
            false => format!(
                "`{touched}` can be the element that another iteration writes as `{written}`, which is a race. {REMEDIES}"
            ),
        };
        Err(pointing_at_both(accesses[other], message, accesses[write]))
    }
}

/// The variable in `access`, if any, that an inner loop of `body` binds to the count of
/// `enumerate`.
fn enumerated(body: &Expr, access: &Expr) -> Option<Ident> {
    struct Counters(Vec<Ident>);

    impl Visit<'_> for Counters {
        fn visit_expr_for_loop(&mut self, inner: &ExprForLoop) {
            if let (Pat::Tuple(pair), Expr::MethodCall(call)) = (&*inner.pat, peeled(&inner.expr))
                && call.method == "enumerate"
                && let Some(Pat::Ident(counter)) = pair.elems.first()
            {
                self.0.push(counter.ident.clone());
            }
            visit::visit_expr_for_loop(self, inner);
        }
    }

    let mut counters = Counters(Vec::new());
    counters.visit_expr(body);
    identifiers(access.to_token_stream()).into_iter().find(|name| counters.0.contains(name))
}

/// An example of a part of the array `name`, for the kind of array that `write` suggests.
fn own_part(name: &str, write: &Expr) -> String {
    let of_slice = format!("`&{name}[start..end]`");
    if !is_near_ndarray(names::start(write)) {
        return of_slice;
    }
    let axes = match peeled(write) {
        Expr::Index(index) => match peeled(&index.index) {
            Expr::Array(axes) => axes.elems.len(),
            Expr::Tuple(axes) => axes.elems.len(),
            _ => 1,
        },
        _ => 2,
    };
    match axes {
        0 | 1 => format!("{of_slice} or ndarray's `{name}.slice(s![start..end])`"),
        2 => format!("`{name}.row(i)`"),
        _ => format!("`{name}.slice(s![i{}])`", ", ..".repeat(axes - 1)),
    }
}

fn pointing_at_both(access: &Access, message: String, write: &Access) -> Error {
    if std::ptr::eq(access, write) {
        return Error::new_spanned(&access.written, message);
    }
    let (written, line) = (spelling(&write.written), line(&write.written));
    Error::new_spanned(
        &access.written,
        format!("{message}\nthe write is `{written}`, on line {line}"),
    )
}

pub fn are_other_fields(a: &Access, b: &Access) -> bool {
    a.path
        .iter()
        .zip(&b.path)
        .any(|steps| matches!(steps, (Step::Field(a), Step::Field(b)) if a != b))
}
