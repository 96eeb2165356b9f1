//! Walks scopes, branches and loops, and tracks which variables may have been moved out of.

use super::HostCodeRewriter;
use super::borrows::LoopVariables;
use super::mention::{Base, Mention};
use super::names::AliasInfo;
use super::places::names;
use super::rebinding;
use super::uses::{PlaceUse, UseFinder};
use crate::variables::bindings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, Pat, Stmt, parse_quote};

impl HostCodeRewriter {
    pub(super) fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.names.mark();
        visit(self);
        self.names.forget_since(outer);
    }

    /// Visits code that may not run.
    pub(super) fn conditionally(&mut self, visit: impl FnOnce(&mut Self)) {
        let moves = self.names.moves();
        self.scoped(visit);
        self.names.keep_moves(&moves);
    }

    /// Visits pieces of code of which exactly one runs.
    fn one_of<T>(
        &mut self,
        paths: impl IntoIterator<Item = T>,
        mut visit: impl FnMut(&mut Self, T),
    ) {
        let (before, mut joined) = (self.names.moves(), Vec::new());
        for path in paths {
            self.names.set_moves(&before);
            self.scoped(|this| visit(this, path));
            self.names.keep_moves(&joined);
            joined = self.names.moves();
        }
    }

    pub(super) fn for_body(&mut self, inner: &mut syn::ExprForLoop, variables: &LoopVariables) {
        self.scoped(|this| {
            this.names.declare(&inner.pat, variables.alias);
            variables.unrelated.iter().for_each(|part| this.names.declare(part, None));
            this.names.note_opaque(&inner.pat, variables.are_opaque);
            this.body_with_items(&mut inner.body, &names_in([&*inner.pat]), Self::loop_body);
            // The iterator itself serves an item that is a reference.
            let is_apart = !matches!(*inner.pat, Pat::Ident(_) | Pat::Reference(_))
                || this.goes_to_macro(&inner.pat);
            let alias = variables.alias.filter(|_| is_apart || rebinding::is_nested(&inner.pat));
            let rebindings = this.irrefutable_rebindings(&mut inner.pat, alias);
            rebinding::precede_block(&mut inner.body, rebindings);
        });
    }

    /// Rewrites a closure. `passed` says what is known of each argument, by its distance from the
    /// last. `is_callback` says that the arguments come from code that hasn't served its elements.
    pub(super) fn closure(
        &mut self,
        expr: &mut Expr,
        passed: &dyn Fn(usize) -> Option<AliasInfo>,
        is_callback: bool,
    ) {
        let Expr::Closure(closure) = expr else { return };
        let fetch = closure.capture.map(|_| self.fetch_moved(&closure.body)).unwrap_or_default();
        self.conditionally(|this| {
            this.names.repeats += 1;
            let (last, outside) = (closure.inputs.len().saturating_sub(1), this.names.mark().0);
            for (position, input) in closure.inputs.iter().enumerate() {
                this.names.declare_input(input, passed(last - position));
                this.names.note_opaque(input, !matches!(input, Pat::Type(_)));
            }
            let (inputs, body) = (names_in(&closure.inputs), &mut *closure.body);
            let loans = this.loans.len();
            let lender = this.with_own_lender(outside, |this| {
                this.closure_body(body, &inputs);
                let mut rebindings = Vec::new();
                for (position, input) in closure.inputs.iter_mut().enumerate() {
                    let alias = passed(last - position).filter(|_| is_callback);
                    rebindings.extend(this.irrefutable_rebindings(input, alias));
                }
                rebinding::precede(body, rebindings);
            });
            this.names.repeats -= 1;
            // The closure's loans end when it returns, so what it has lent is stale again.
            if has_value(body) {
                this.carried.extend(this.loans[loans..].iter().map(Base::handed_untyped));
            }
            if let Some(lender) = lender {
                rebinding::precede(body, vec![lender]);
            }
        });
        if !fetch.is_empty() {
            self.replace(expr, quote!({ #fetch #expr }));
        }
    }

    fn closure_body(&mut self, body: &mut Expr, inputs: &[Ident]) {
        if !inputs.iter().any(|input| self.names.alias_of(input).is_some_and(|it| it.is_item)) {
            return self.visit_expr_mut(body);
        }
        let stmts = vec![Stmt::Expr(body.clone(), None)];
        let mut block = Block { brace_token: Default::default(), stmts };
        self.body_with_items(&mut block, inputs, Self::visit_block_mut);
        *body = match &block.stmts[..] {
            [Stmt::Expr(value, None)] => value.clone(),
            _ => Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block }),
        };
    }

    /// The calls that fetch the mapped arrays of a fixed size that a `move` closure copies.
    fn fetch_moved(&mut self, body: &Expr) -> TokenStream {
        let mut copied = Vec::new();
        let mut note = |it: PlaceUse, _: &mut Expr| copied.push(it.mention);
        UseFinder::new(&self.names, &mut note).visit_expr_mut(&mut body.clone());
        let fetch = |mut mention: Mention| {
            let whole = (mention.base.clone(), mention.is_writable == Some(true));
            mention.holds.extend(mention.is_mapped.then_some(whole));
            self.fetch_copied(mention, |_| true)
        };
        copied.into_iter().map(fetch).collect()
    }

    pub(super) fn loop_body(&mut self, body: &mut Block) {
        let outer = self.loops_in_region;
        self.loops_in_region = outer.map(|loops| loops + 1);
        self.names.repeats += 1;
        self.conditionally(|this| this.visit_block_mut(body));
        self.names.repeats -= 1;
        self.loops_in_region = outer;
    }

    /// Rewrites a condition. Returns the statements that must run before it, and those that its
    /// block must start with.
    pub(super) fn condition(
        &mut self,
        condition: &mut Expr,
        is_guard: bool,
    ) -> (TokenStream, Vec<Stmt>) {
        let outer = self.conditions.len();
        let is_chain = is_guard || matches!(condition, Expr::Binary(_));
        let was_chain = std::mem::replace(&mut self.is_in_chain, is_chain);
        let (preceding, ()) = self.with_preceding(|this| this.scalar(condition));
        self.is_in_chain = was_chain;
        // An earlier pattern's variables can't be moved, since a later one may borrow from them.
        let last = self.conditions.split_off(outer).pop();
        let rebindings = last.map(|(pattern, alias)| self.rebindings(&pattern, alias));
        (preceding, rebindings.unwrap_or_default())
    }

    /// Runs `visit`, and returns the statements that must precede what it has rewritten.
    pub(super) fn with_preceding<R>(
        &mut self,
        visit: impl FnOnce(&mut Self) -> R,
    ) -> (TokenStream, R) {
        let outer = std::mem::take(&mut self.preceding);
        let result = visit(self);
        (std::mem::replace(&mut self.preceding, outer), result)
    }

    pub(super) fn let_condition(&mut self, expr: &mut Expr) {
        let Expr::Let(condition) = expr else { return };
        let (preceding, alias) = self.with_preceding(|this| {
            this.bound(&mut condition.expr, |this, it| this.matched(it, &[&condition.pat]))
        });
        self.names.declare(&condition.pat, alias);
        self.names.note_origin(&condition.pat, self.originals.of(&condition.expr));
        self.conditions.push(((*condition.pat).clone(), alias));
        if !self.is_in_chain {
            self.preceding.extend(preceding);
        } else if !preceding.is_empty() {
            // An earlier link may bind the scrutinee. The edition of `&&` must allow chains.
            let op = syn::BinOp::And(syn::Token![&&]([condition.let_token.span; 2]));
            let (left, right) = (parse_quote!(({ #preceding true })), Box::new(expr.clone()));
            *expr = Expr::Verbatim(
                syn::ExprBinary { attrs: Vec::new(), left, op, right }.into_token_stream(),
            );
        }
    }

    pub(super) fn while_loop(&mut self, inner: &mut syn::ExprWhile) {
        self.scoped(|this| {
            this.names.repeats += 1;
            let (preceding, rebindings) = this.condition(&mut inner.cond, false);
            this.names.repeats -= 1;
            this.loop_body(&mut inner.body);
            rebinding::precede_block(&mut inner.body, rebindings);
            if !preceding.is_empty() {
                let syn::ExprWhile { attrs, label, cond, body, .. } = &*inner;
                *inner = parse_quote!(#(#attrs)* #label while ({ #preceding true }) {
                    if #cond #body else { break }
                });
            }
        });
    }

    pub(super) fn branches(
        &mut self,
        branch: &mut syn::ExprIf,
        then: impl FnOnce(&mut Self, &mut Block),
        otherwise: impl FnOnce(&mut Self, &mut Expr),
    ) {
        let (mut before, mut preceding) = (Vec::new(), TokenStream::new());
        self.scoped(|this| {
            let rebindings;
            (preceding, rebindings) = this.condition(&mut branch.cond, false);
            before = this.names.moves();
            then(this, &mut branch.then_branch);
            rebinding::precede_block(&mut branch.then_branch, rebindings);
        });
        let after = self.names.moves();
        self.names.set_moves(&before);
        if let Some((_, other)) = &mut branch.else_branch {
            otherwise(self, other);
        }
        self.names.keep_moves(&after);
        if !preceding.is_empty() {
            let attrs = std::mem::take(&mut branch.attrs);
            *branch = parse_quote!(#(#attrs)* if ({ #preceding true }) { #branch } else {
                ::core::unreachable!()
            });
        }
    }

    pub(super) fn arms(
        &mut self,
        choice: &mut syn::ExprMatch,
        mut body: impl FnMut(&mut Self, &mut Expr),
    ) {
        let patterns: Vec<_> = choice.arms.iter().map(|arm| &arm.pat).collect();
        let scrutinee = (*choice.expr).clone();
        let (preceding, alias) =
            self.with_preceding(|this| this.matched(&mut choice.expr, &patterns));
        self.one_of(&mut choice.arms, |this, arm| {
            this.names.declare(&arm.pat, alias);
            this.names.note_origin(&arm.pat, &scrutinee);
            let (pattern, mut rebindings) = match &mut arm.pat {
                Pat::Guard(guarded)
                    if names(&guarded.guard, &Ident::new("let", Span::call_site())) =>
                {
                    (None, this.condition(&mut guarded.guard, true).1)
                }
                Pat::Guard(guarded) => {
                    (Some(&*guarded.pat), this.condition(&mut guarded.guard, true).1)
                }
                pattern => (Some(&*pattern), Vec::new()),
            };
            rebindings.extend(pattern.into_iter().flat_map(|it| this.rebindings(it, alias)));
            body(this, &mut arm.body);
            rebinding::precede(&mut arm.body, rebindings);
        });
        if !preceding.is_empty() {
            let attrs = std::mem::take(&mut choice.attrs);
            *choice = parse_quote!(#(#attrs)* match ({ #preceding }) { () => #choice });
        }
    }
}

fn has_value(body: &Expr) -> bool {
    match body {
        Expr::Block(inner) => match inner.block.stmts.last() {
            Some(Stmt::Expr(value, None)) => has_value(value),
            _ => crate::place::identifiers(body.to_token_stream()).iter().any(|it| it == "return"),
        },
        other => !matches!(other, Expr::Assign(_) | Expr::Binary(_) | Expr::ForLoop(_)),
    }
}

fn names_in<'p>(patterns: impl IntoIterator<Item = &'p Pat>) -> Vec<Ident> {
    patterns.into_iter().flat_map(bindings).map(|it| it.ident.clone()).collect()
}
