//! Resolves closures and `async` blocks. With `move`, they copy the variables that they name.
//!
//! The body reaches an outside variable through a view, and moving the view would copy only a
//! reference. So a variable that the loop or the closure changes is first copied into a local.

use super::{LocalValue, Resolver};
use crate::function::Mode;
use crate::place::FieldPath;
use crate::std_macro::StdMacro;
use crate::variables::{Holding, bindings};
use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, parse_quote};

impl Resolver<'_> {
    /// Resolves a closure or an `async` block.
    pub(super) fn closure(&mut self, closure: &mut Expr) {
        let moves = matches!(closure, Expr::Closure(syn::ExprClosure { capture: Some(_), .. }))
            || matches!(closure, Expr::Async(syn::ExprAsync { capture: Some(_), .. }));
        let named = if moves { self.outside_places(closure) } else { Vec::new() };
        self.resolved.changed.moved.extend(named.iter().cloned());
        let mut copied: Vec<&Ident> = Vec::new();
        for place in named.iter().filter(|it| self.cells.changed.iter().any(|at| at.overlaps(it))) {
            // A reference that is moved still points at the original.
            let holding = self.function.variables.get(&place.root);
            if !matches!(holding, Some(Holding::Other { .. })) {
                let variable = FieldPath::variable(&place.root).to_expr();
                let is_hinted = holding == Some(Holding::MutableReference);
                self.resolved.pointers.extend(is_hinted.then_some(variable));
                continue;
            } else if place.root == "self" {
                let message = "this `move` closure copies `self`, which the loop changes; copy what it needs with a `let`, and remove `move`";
                self.diagnostics.error(&place.root, message);
            } else if !copied.contains(&&place.root) {
                copied.push(&place.root);
            }
        }
        let mut values: Vec<Expr> = copied.iter().map(|name| parse_quote!(#name)).collect();
        values.iter_mut().for_each(|value| self.visit_expr_mut(value));

        let was_moving = self.is_moving;
        self.is_moving |= moves;
        self.scoped(|this| {
            this.conditional = true;
            // Under `#[parallel]`, the other variables stay unmarked too. rustc then captures them,
            // and the closure may outlive the loop.
            let is_left = |root: &&Ident| {
                copied.contains(root)
                    || this.function.mode == Mode::Parallel && this.cells.is_complete
            };
            let left: Vec<_> = named.iter().map(|place| &place.root).filter(is_left).collect();
            this.locals.extend(left.into_iter().map(|name| (name.clone(), LocalValue::Unknown)));
            match &mut *closure {
                Expr::Closure(closure) => {
                    closure.inputs.iter().for_each(|input| this.bind(input, None));
                    this.visit_expr_mut(&mut closure.body);
                }
                block => visit_mut::visit_expr_mut(this, block),
            }
        });
        self.is_moving = was_moving;
        if !copied.is_empty() {
            *closure = parse_quote!({ #(let mut #copied = #values;)* #closure });
        }
    }

    /// The places outside the loop that `closure` may name.
    fn outside_places(&self, closure: &Expr) -> Vec<FieldPath> {
        let mut places = Places(Vec::new());
        places.visit_expr(closure);
        let inputs =
            if let Expr::Closure(closure) = closure { Some(&closure.inputs) } else { None };
        let own: Vec<_> = inputs.into_iter().flatten().flat_map(bindings).collect();
        places.0.retain(|FieldPath { root, .. }| {
            self.local(root).is_none()
                && self.function.variables.get(root).is_some()
                && own.iter().all(|binding| binding.ident != *root)
        });
        places.0
    }
}

struct Places(Vec<FieldPath>);

impl Visit<'_> for Places {
    fn visit_expr(&mut self, expr: &Expr) {
        match FieldPath::of(expr) {
            Some(place) => self.0.push(place),
            None => visit::visit_expr(self, expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(Ok(mut known)) = StdMacro::parse(call) {
            known.operands_mut().into_iter().for_each(|operand| self.visit_expr(operand));
        } else {
            let names = crate::place::identifiers(call.tokens.clone());
            self.0.extend(names.iter().map(FieldPath::variable));
        }
    }
}
