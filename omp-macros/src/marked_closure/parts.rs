//! Finds the places that a closure captures, and has its body reach each through a reference.

use super::scopes::{Hooks, Walk};
use crate::diagnostics::Diagnostics;
use crate::generated::{hidden, located};
use crate::host_code::is_closure_guard;
use crate::place::{FieldPath, is_assigning, peeled, root_of};
use crate::variables::Variables;
use proc_macro2::{Ident, Span};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprClosure, parse_quote_spanned};

/// A place outside a closure that its body uses.
pub struct Part {
    pub place: FieldPath,
    /// Whether it is a closure or a function.
    pub is_code: bool,
    /// The variable that refers to it in the body.
    pub reference: Ident,
}

/// Who is to run a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Kernel,
    Host,
}

/// A closure's body, with `(*reference)` in place of each part.
pub struct Redirected {
    pub body: Expr,
    pub parts: Vec<Part>,
    /// The other names that it takes from outside, which are those of items.
    pub items: Vec<Ident>,
}

struct Redirection {
    runner: Runner,
    /// How many variables are declared outside the closure.
    outside: usize,
    parts: Vec<Part>,
    items: Vec<Ident>,
    diagnostics: Diagnostics,
}

/// The result's parts start with those that are `known`.
pub fn redirect(
    closure: &ExprClosure,
    outside: &Variables,
    runner: Runner,
    known: &[Part],
) -> syn::Result<Redirected> {
    let (parts, items, diagnostics) = Default::default();
    let mut hooks = Redirection { runner, outside: outside.mark(), parts, items, diagnostics };
    known.iter().for_each(|part| _ = hooks.part(part.place.clone(), part.is_code));
    let (mut walk, mut body) =
        (Walk { variables: outside.clone(), hooks }, (*closure.body).clone());
    closure.inputs.iter().for_each(|input| walk.variables.declare(input, None));
    walk.visit_expr_mut(&mut body);
    let Redirection { parts, items, diagnostics, .. } = walk.hooks;
    diagnostics.finish(Redirected { body, parts, items })
}

impl Redirection {
    /// The reference to `place`, which becomes a part if it is none yet.
    fn part(&mut self, place: FieldPath, is_code: bool) -> Ident {
        if let Some(part) = self.parts.iter_mut().find(|part| part.place == place) {
            part.is_code |= is_code;
            return part.reference.clone();
        }
        let mut reference = hidden(format!("part_{}", self.parts.len()));
        // rustc's errors about the host's body then show the user's name. Hygiene keeps the two apart.
        if self.runner == Runner::Host && place.fields.is_empty() && place.root != "self" {
            reference = place.root.clone();
            reference.set_span(Span::mixed_site());
        }
        let reference = located(reference, place.root.span());
        self.parts.push(Part { place, is_code, reference: reference.clone() });
        reference
    }
}

impl Hooks for Redirection {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) -> bool {
        match expr {
            Expr::Call(call) if FieldPath::of(&call.func).is_some() => {
                walk.place(&mut call.func, true);
                call.args.iter_mut().for_each(|argument| walk.visit_expr_mut(argument));
                return true;
            }
            Expr::Assign(assign) => walk.refuse_change(&assign.left),
            Expr::Binary(it) if is_assigning(&it.op) => walk.refuse_change(&it.left),
            Expr::Reference(it) if it.mutability.is_some() => walk.refuse_change(&it.expr),
            _ if FieldPath::of(expr).is_some() => {
                walk.place(expr, false);
                return true;
            }
            _ => {}
        }
        false
    }
}

impl Walk<Redirection> {
    fn is_outside(&self, name: &Ident) -> bool {
        match self.variables.position(name) {
            // In a pattern, `None` looks like a variable.
            Some(position) => position < self.hooks.outside && name != "None",
            None => is_closure_guard(name),
        }
    }

    fn place(&mut self, expr: &mut Expr, is_called: bool) {
        match expr {
            // The last `*`s stay in the body, since they may lead to a value with no size.
            Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. }) => return self.place(expr, is_called),
            _ => {}
        }
        let Some(place) = FieldPath::of(expr) else { return };
        if self.is_outside(&place.root) {
            let is_code = is_called || self.variables.callable(&place).is_some();
            let reference = located(self.hooks.part(place, is_code), expr.span());
            *expr = parse_quote_spanned!(expr.span()=> (*#reference));
        } else if self.variables.position(&place.root).is_none() {
            self.hooks.items.push(place.root);
        }
    }

    fn refuse_change(&mut self, place: &Expr) {
        if let Some(root) = root_of(place).filter(|root| self.is_outside(root)) {
            let message = format!(
                "all iterations share this closure, so it can't change `{root}`; return the value, \
                 and store or reduce it in the loop"
            );
            self.hooks.diagnostics.error(peeled(place), message);
        }
    }
}
