//! Walks scopes, branches and loops, and tracks which variables may have been moved out of.

use super::HostCodeRewriter;
use super::borrows::LoopVariables;
use super::mention::Mention;
use super::names::AliasInfo;
use super::places::names;
use super::rebinding;
use super::uses::{PlaceUse, UseFinder};
use crate::variables::bindings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, Pat, Stmt};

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
            this.body_with_items(&mut inner.body, &names_in([&*inner.pat]), Self::loop_body);
            // The iterator itself serves an item that is a reference.
            let is_apart = !matches!(*inner.pat, Pat::Ident(_) | Pat::Reference(_))
                || this.goes_to_macro(&inner.pat);
            let rebindings = this.rebindings(&inner.pat, variables.alias.filter(|_| is_apart));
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
            let last = closure.inputs.len().saturating_sub(1);
            for (position, input) in closure.inputs.iter().enumerate() {
                this.names.declare_input(input, passed(last - position));
            }
            let (inputs, body) = (names_in(&closure.inputs), &mut *closure.body);
            let lender = this.with_own_lender(|this| {
                this.closure_body(body, &inputs);
                let mut rebindings = Vec::new();
                for (position, input) in closure.inputs.iter_mut().enumerate() {
                    let alias = passed(last - position).filter(|_| is_callback);
                    rebindings.extend(this.irrefutable_rebindings(input, alias, false));
                }
                rebinding::precede(body, rebindings);
            });
            this.names.repeats -= 1;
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

    /// Rewrites the condition of an `if` or a `while`. Returns the statements that its block must
    /// start with.
    pub(super) fn condition(&mut self, condition: &mut Expr) -> Vec<Stmt> {
        let outer = self.conditions.len();
        self.scalar(condition);
        // An earlier pattern's variables can't be moved, since a later one may borrow from them.
        let last = self.conditions.split_off(outer).pop();
        last.map(|(pattern, alias)| self.rebindings(&pattern, alias)).unwrap_or_default()
    }

    pub(super) fn branches(
        &mut self,
        branch: &mut syn::ExprIf,
        then: impl FnOnce(&mut Self, &mut Block),
        otherwise: impl FnOnce(&mut Self, &mut Expr),
    ) {
        let mut before = Vec::new();
        self.scoped(|this| {
            let rebindings = this.condition(&mut branch.cond);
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
    }

    pub(super) fn arms(
        &mut self,
        choice: &mut syn::ExprMatch,
        mut body: impl FnMut(&mut Self, &mut Expr),
    ) {
        let patterns: Vec<_> = choice.arms.iter().map(|arm| &arm.pat).collect();
        let alias = self.matched(&mut choice.expr, &patterns);
        self.one_of(&mut choice.arms, |this, arm| {
            this.names.declare(&arm.pat, alias);
            let (pattern, mut rebindings) = match &mut arm.pat {
                Pat::Guard(guarded)
                    if names(&guarded.guard, &Ident::new("let", Span::call_site())) =>
                {
                    (None, this.condition(&mut guarded.guard))
                }
                Pat::Guard(guarded) => (Some(&*guarded.pat), this.condition(&mut guarded.guard)),
                pattern => (Some(&*pattern), Vec::new()),
            };
            rebindings.extend(pattern.into_iter().flat_map(|it| this.rebindings(it, alias)));
            body(this, &mut arm.body);
            rebinding::precede(&mut arm.body, rebindings);
        });
    }
}

fn names_in<'p>(patterns: impl IntoIterator<Item = &'p Pat>) -> Vec<Ident> {
    patterns.into_iter().flat_map(bindings).map(|it| it.ident.clone()).collect()
}
