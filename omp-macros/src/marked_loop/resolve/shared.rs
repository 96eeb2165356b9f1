//! Resolves what iterations share on purpose: atomic places, and the scalars that a body assigns.
//!
//! An assigned scalar is borrowed as an array of one element, its cell. A first pass over the body
//! finds those scalars, and a second rewrites each use as `cell[0]`.

use super::place::Usage;
use super::{Resolved, Resolver};
use crate::directive::DirectiveKind;
use crate::host_code::is_of_std;
use crate::marked_loop::{atomic, intrinsic};
use crate::place::{FieldPath, peeled, root_of};
use crate::variables::{Collection, Holding, Variables};
use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprCall, parse_quote_spanned};

/// The places outside the loop that the body changes as a whole.
#[derive(Default)]
pub struct Changed {
    /// The assigned scalars, as the user wrote them.
    pub scalars: Vec<Expr>,
    /// The written arrays that are also used whole, which only `#[serial]` allows.
    pub arrays: Vec<FieldPath>,
    /// The places of which a `move` closure may change its own copy.
    pub copies: Vec<FieldPath>,
    /// Every place that a `move` closure names, changed or not.
    pub moved: Vec<FieldPath>,
    /// The places on which a method is called that seems to write.
    pub with_setters: Vec<FieldPath>,
}

/// What the first pass found, which tells the second how to rewrite each changed place.
#[derive(Default)]
pub struct Cells {
    pub scalars: Vec<(FieldPath, Ident)>,
    pub arrays: Vec<FieldPath>,
    /// Every place that the body changes in any way.
    pub changed: Vec<FieldPath>,
    /// The structs that the body reaches through one borrow.
    pub held: Vec<FieldPath>,
    /// False in the first pass.
    pub is_complete: bool,
}

impl Resolved {
    /// Completes `changed` for a `#[serial]` block, once all its uses are known.
    pub fn settle_serial(&mut self, variables: &Variables) {
        let unindexed = self.accesses.iter().filter(|access| access.path.is_empty());
        let mut whole = self.changed.arrays.clone();
        whole.extend(unindexed.map(|access| self.captures[access.capture].place.clone()));
        let indexed = (0..self.captures.len()).filter(|&each| self.captures[each].is_indexed);
        for capture in indexed.collect::<Vec<_>>() {
            let place = &self.captures[capture].place;
            let changes_all =
                self.changed.scalars.iter().any(|each| FieldPath::of(each).as_ref() == Some(place));
            if changes_all || self.is_written(capture) {
                self.changed.arrays.push(place.clone());
            }
        }
        let Changed { scalars, arrays, moved, .. } = &mut self.changed;
        scalars.retain(|scalar| FieldPath::of(scalar).is_none_or(|place| !arrays.contains(&place)));
        // A fixed-size array becomes a cell, so that it keeps its type. Other arrays are reached as
        // slices. So is a borrowed array that is only indexed, since just a part may be mapped.
        let is_fixed = |place: &mut FieldPath| {
            let variable = variables.find(&place.root).filter(|_| place.fields.is_empty());
            variable.is_some_and(|it| {
                it.collection == Some(Collection::Array)
                    && (matches!(it.holding, Holding::Other { .. }) || whole.contains(place))
            })
        };
        scalars.extend(arrays.extract_if(.., is_fixed).map(|array| {
            array.behind(usize::from(variables.get(&array.root) == Some(Holding::MutableReference)))
        }));
        // A struct that is used whole and changed in part is one cell.
        for scalar in scalars {
            let Some(place) = FieldPath::of(scalar) else { continue };
            if !place.fields.is_empty() && moved.iter().any(|moved| moved.overlaps(&place)) {
                *scalar = FieldPath::variable(&place.root).to_expr();
                continue;
            }
            let holders = self.captures.iter().filter(|each| each.place.overlaps(&place));
            if let Some(outer) = holders.min_by_key(|each| each.place.fields.len())
                && outer.place.fields.len() < place.fields.len()
            {
                let is_reference = outer.place.fields.is_empty()
                    && variables.get(&place.root) == Some(Holding::MutableReference);
                let derefs = outer.place.last_derefs().max(usize::from(is_reference));
                *scalar = outer.place.behind(derefs);
            }
        }
    }
}

impl Resolver<'_> {
    /// Resolves `expr` if `#[atomic]` stood on it, or on the `let` whose value it is.
    pub(super) fn atomic(&mut self, expr: &mut Expr, is_value: bool) {
        if let Some(atomic) = self.diagnostics.check(atomic::desugar(expr, is_value)) {
            // An iteration's own variables can't race, so their updates stay plain.
            let own = &self.locals[self.team_locals.unwrap_or(0)..];
            if root_of(&atomic.place).is_none_or(|root| own.iter().all(|(name, _)| name != root)) {
                *expr = atomic.desugared;
            } else if self.is_vouched {
                let message = "this variable may borrow what other iterations use; name the array's \
                               element here, as in `#[atomic] a[k] += 1;`, or remove `#[atomic]`";
                self.diagnostics.error(&atomic.place, message);
            }
        }
        self.visit_expr_mut(expr);
    }

    /// Resolves the arguments of an intrinsic.
    pub(super) fn intrinsic(&mut self, name: &Ident, call: &mut ExprCall) {
        let outer = self.team_locals;
        if name == intrinsic::INNER_LOOP {
            self.team_locals = Some(self.locals.len());
        }
        for (position, argument) in call.args.iter_mut().enumerate() {
            match argument {
                Expr::Reference(borrow) if position == 0 && intrinsic::is_atomic(name) => {
                    self.place(&mut borrow.expr, Usage::Atomic);
                }
                _ => self.visit_expr_mut(argument),
            }
        }
        self.team_locals = outer;
    }

    /// Records a use that changes all of `place`. Returns false if the use changes nothing, or if
    /// the directive doesn't allow the change.
    pub(super) fn change_whole(&mut self, expr: &Expr, place: &FieldPath, usage: Usage) -> bool {
        let is_variable = place.fields.is_empty() && matches!(peeled(expr), Expr::Path(_));
        let variable = self.function.variables.find(&place.root).filter(|_| is_variable);
        let is_reference = variable.is_some_and(|it| it.holding == Holding::MutableReference);
        let may_change = usage.writes() || is_variable && matches!(usage, Usage::Receiver(_));
        let is_owned =
            self.function.variables.get(&place.root) == Some(Holding::Other { mutable: true });
        if self.is_moving && may_change && is_owned {
            self.resolved.changed.copies.push(place.clone());
            return true;
        }
        let changes = match usage {
            Usage::Atomic => true,
            _ if self.kind != DirectiveKind::Serial => false,
            Usage::Value => is_reference && place.root != "self",
            Usage::Receiver(doubt) => {
                doubt == super::Doubt::LikelyWrites
                    && self.function.variables.is_writable(&place.root)
            }
            other => other.writes(),
        };
        let changed = &mut self.resolved.changed;
        if !changes {
            return false;
        } else if matches!(usage, Usage::Fill | Usage::Rearrange)
            || variable.is_some_and(|it| it.is_array())
        {
            changed.arrays.push(place.clone());
        } else {
            changed.scalars.push(if is_reference {
                syn::parse_quote!(*#expr)
            } else {
                expr.clone()
            });
        }
        true
    }

    /// Rewrites a scalar with a cell as `cell[0]`, and with `is_whole` a written array as
    /// `array[..]`. Returns whether `expr` changed.
    pub(super) fn substitute(&mut self, expr: &mut Expr, is_whole: bool) -> bool {
        let Some(place) = FieldPath::of(expr).filter(|place| self.local(&place.root).is_none())
        else {
            return false;
        };
        let span = expr.span();
        *expr = match self.cells.scalars.iter().find(|(scalar, _)| *scalar == place) {
            // Extra `*`s stay in place, and will apply to the cell.
            Some((scalar, _)) if place.last_derefs() > scalar.last_derefs() => return false,
            Some((scalar, cell)) => {
                let left_out = place.last_derefs()..scalar.last_derefs();
                self.resolved.pointers.extend(left_out.map(|derefs| place.behind(derefs)));
                // A panic reports the line of its expression's first token, so keep the user's
                // span.
                parse_quote_spanned!(span=> (#cell[0]))
            }
            None if is_whole && self.cells.arrays.contains(&place) => {
                parse_quote_spanned!(span=> #place[..])
            }
            None => return false,
        };
        true
    }

    /// Refuses `&mut p` where the block has a cell for `*p`, since that could repoint `p`.
    pub(super) fn refuse_changed_pointer(&mut self, borrowed: &Expr) {
        let place = FieldPath::of(borrowed).filter(|place| self.local(&place.root).is_none());
        let is_pointer = |place: &FieldPath| {
            let mut cells = self.cells.scalars.iter().map(|(scalar, _)| scalar);
            cells.any(|scalar| scalar == place && place.last_derefs() < scalar.last_derefs())
        };
        if place.is_some_and(|place| is_pointer(&place)) {
            let message = "this block can change what this reference points to, but not the \
                           reference itself; remove `&mut`, or exchange the references outside";
            self.diagnostics.error(borrowed, message);
        }
    }

    /// Notes a call of an unknown method on an array that is reached as a slice.
    pub(super) fn note_sliced_receiver(&mut self, call: &syn::ExprMethodCall) {
        let place = FieldPath::of(&call.receiver).filter(|it| self.local(&it.root).is_none());
        if place.is_some_and(|it| self.cells.arrays.contains(&it)) && !is_of_std(call) {
            self.resolved.sliced_calls.push(call.clone());
        }
    }

    /// Refuses a use that needs an array's own type, if the array is reached as a slice.
    pub(super) fn refuse_sliced(&mut self, array: &Expr, remedy: &str) {
        let place = FieldPath::of(array).filter(|place| self.local(&place.root).is_none());
        if place.is_some_and(|place| self.cells.arrays.contains(&place)) {
            self.diagnostics.error(array, format!("this block changes the array, so {remedy}"));
        }
    }

    /// In `#[serial]`, turns a by-value use of a `&mut` variable, as in `f(a)`, into an explicit
    /// reborrow. Returns whether `expr` changed.
    pub(super) fn lend(&mut self, expr: &mut Expr) -> bool {
        let is_reference = matches!(expr, Expr::Path(path) if path.path.get_ident().is_some_and(|name| {
            self.function.variables.get(name) == Some(Holding::MutableReference)
        }));
        let lends =
            is_reference && self.kind == DirectiveKind::Serial && self.substitute(expr, true);
        if lends {
            self.place(expr, Usage::Update);
            *expr = parse_quote_spanned!(expr.span()=> &mut #expr);
        }
        lends
    }
}
