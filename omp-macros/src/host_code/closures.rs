//! Gives a local closure a second, direct body with no per-element checks.
//!
//! The closure borrows its arrays for as long as it lives, so one guard before it is enough.

use super::HostCodeRewriter;
use super::direct::DynUseFinder;
use crate::generated::{PREFIX, hidden};
use crate::place::identifiers;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, Pat, Stmt, parse_quote};

const GUARD: &str = "is_direct_";

/// Whether `name` is the variable that chooses between a closure's two bodies.
pub fn is_closure_guard(name: &Ident) -> bool {
    name.to_string().strip_prefix(PREFIX).is_some_and(|it| it.starts_with(GUARD))
}

impl HostCodeRewriter {
    /// If `statement` declares a closure that the `rest` of its block only calls, adds the direct
    /// body and returns the `let` that evaluates its guard.
    pub(super) fn two_bodies(&mut self, statement: &mut Stmt, rest: &[Stmt]) -> Option<Stmt> {
        let Stmt::Local(local) = statement else { return None };
        let (Pat::Ident(name), Some(init)) = (&local.pat, &mut local.init) else { return None };
        let Expr::Closure(closure) = &*init.expr else { return None };
        // The closure will borrow the guard's result, so it must not leave the block.
        let (rest, is_plain) =
            (quote!(#(#rest)*), closure.capture.is_none() && closure.asyncness.is_none());
        let may_leave = identifiers(rest.clone()).iter().any(|it| it == "move" || it == "async");
        if !is_plain || !local.attrs.is_empty() || may_leave || !is_only_called(&name.ident, rest) {
            return None;
        }
        let (guard, direct) = self.direct_version(&init.expr, body, None)?;
        let (Expr::Closure(closure), Expr::Closure(direct)) = (&mut *init.expr, direct) else {
            return None;
        };
        self.copies += 1;
        let (is_direct, pace) = (hidden(format!("{GUARD}{}", self.copies)), hidden("pace"));
        // Built by hand, since parsing would undo the `Verbatim` nodes that hide the direct body's
        // places.
        let block = |body| match body {
            Expr::Block(inner) if inner.label.is_none() => inner.block,
            _ => Block { brace_token: Default::default(), stmts: vec![Stmt::Expr(body, None)] },
        };
        let braced = |body| {
            Expr::Block(syn::ExprBlock { attrs: Vec::new(), label: None, block: block(body) })
        };
        let mut either: syn::ExprIf = parse_quote!(if #is_direct {});
        either.then_branch = block(*direct.body);
        either.else_branch = Some((Default::default(), Box::new(braced((*closure.body).clone()))));
        *closure.body = braced(Expr::If(either));
        let (condition, (support, _)) = (guard.condition(&pace), super::support(name.ident.span()));
        self.changes += 1;
        Some(parse_quote!(let #is_direct = { let #pace = #support::Pace::ONCE; #condition };))
    }
}

fn body(uses: &mut DynUseFinder<'_, '_>, closure: &mut Expr) {
    if let Expr::Closure(closure) = closure {
        closure.inputs.iter_mut().for_each(|input| uses.visit_pat_mut(input));
        uses.visit_expr_mut(&mut closure.body);
        // Loops in the closure get direct versions of their own.
        uses.is_unfit |= uses.has_loops;
    }
}

fn is_only_called(name: &Ident, tokens: TokenStream) -> bool {
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_fine = match token {
            TokenTree::Group(group) => is_only_called(name, group.stream()),
            TokenTree::Ident(it) if it == *name => {
                matches!(tokens.peek(), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis)
            }
            _ => true,
        };
        if !is_fine {
            return false;
        }
    }
    true
}
