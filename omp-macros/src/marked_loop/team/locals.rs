//! Finds the locals of a team that must lie in its shared memory.
//!
//! Those are the ones that an inner loop writes, directly or through a reference. Each thread keeps
//! its own copy of the rest.

use crate::diagnostics::Diagnostics;
use crate::marked_loop::intrinsic::{self, INNER_LOOP};
use crate::place::identifiers;
use crate::variables::bindings;
use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat};

pub fn share(body: &mut Expr, written: &[Ident]) -> syn::Result<()> {
    let mut locals =
        Locals { shared: written.to_vec(), marks: false, diagnostics: Diagnostics::default() };
    let mut known = 0;
    while known < locals.shared.len() {
        known = locals.shared.len();
        locals.visit_expr_mut(body);
    }
    locals.marks = true;
    locals.visit_expr_mut(body);
    locals.diagnostics.finish(())
}

struct Locals {
    shared: Vec<Ident>,
    /// Whether all the names are known.
    marks: bool,
    diagnostics: Diagnostics,
}

impl Locals {
    /// A variable that is written through and not `mut` may borrow anything that its value names.
    fn follow(&mut self, pattern: &Pat, value: &Expr) {
        let may_borrow = !matches!(value, Expr::Repeat(_) | Expr::Lit(_));
        if may_borrow
            && bindings(pattern).iter().any(|binding| self.shared.contains(&binding.ident))
        {
            for name in identifiers(value.to_token_stream()) {
                if !self.shared.contains(&name) {
                    self.shared.push(name);
                }
            }
        }
    }
}

impl VisitMut for Locals {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) if intrinsic::name_of(call).is_some_and(|name| name == INNER_LOOP) => {
                return;
            }
            Expr::ForLoop(each) => self.follow(&each.pat, &each.expr),
            Expr::Let(test) => self.follow(&test.pat, &test.expr),
            Expr::Match(choice) => {
                choice.arms.iter().for_each(|arm| self.follow(&arm.pat, &choice.expr))
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        let Some(init) = &mut local.init else { return self.visit_pat_mut(&mut local.pat) };
        self.follow(&local.pat, &init.expr);
        self.visit_local_init_mut(init);
        let name = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        match name {
            Pat::Ident(name)
                if self.marks && name.mutability.is_some() && self.shared.contains(&name.ident) =>
            {
                let value = &init.expr;
                *init.expr = intrinsic::call("team_shared", name.span(), quote!(#value));
            }
            _ => self.visit_pat_mut(&mut local.pat),
        }
    }

    fn visit_pat_ident_mut(&mut self, name: &mut syn::PatIdent) {
        let is_owned = name.mutability.is_some() && name.by_ref.is_none();
        if self.marks && is_owned && self.shared.contains(&name.ident) {
            let name = &name.ident;
            let message = format!(
                "the team's threads share `{name}`, so give it a statement of its own: `let mut {name} = ..;`"
            );
            self.diagnostics.error(name, message);
        }
    }
}
