//! Translates blocks and their statements.

use super::scopes::witness_label;
use super::translator::{Translated, Translator, unit};
use super::{names, refusal};
use omp_syntax::{self as tree, Statement};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::mem;
use syn::{Block, Expr, ExprBlock, Local, Pat, Stmt};

impl Translator {
    pub fn labelled_block(&mut self, block: &ExprBlock) -> Translated {
        let Some(name) = &block.label else {
            let (syntax, witness) = self.block(&block.block);
            return (syntax, quote!((#witness)));
        };
        let label = self.scopes.enter_target(Some(name), false);
        let (value, witness) = self.block(&block.block);
        self.scopes.targets.pop();
        let block = tree::Block { label: Some(label), statements: Vec::new(), value };
        let label = witness_label(label);
        (tree::Expr::Block(block.into()), quote!((#label: #witness)))
    }

    /// Translates a block. The witness keeps its braces.
    pub fn block(&mut self, block: &Block) -> Translated {
        self.block_with(block, Self::expr)
    }

    /// Translates a block, with `tail` translating its final expression.
    pub fn block_with(
        &mut self,
        block: &Block,
        tail: impl FnOnce(&mut Self, &Expr) -> Translated,
    ) -> Translated {
        let (mut statements, mut witness, mut tail) = (Vec::new(), TokenStream::new(), Some(tail));
        let mut value = tree::Expr::UNIT;
        self.scoped(|this| {
            names::items(&block.stmts).for_each(|item| this.scopes.hide(item));
            for (position, statement) in block.stmts.iter().enumerate() {
                let tail = tail.take_if(|_| position + 1 == block.stmts.len());
                witness.extend(this.with_preamble(|this| {
                    let (last, witness) = match (statement, tail) {
                        (Stmt::Expr(last, None), Some(tail)) => tail(this, last),
                        (Stmt::Macro(last), Some(_)) if last.semi_token.is_none() => {
                            this.macro_call(&last.mac)
                        }
                        _ => {
                            let (statement, witness) = this.statement(statement, block);
                            statements.extend(statement);
                            return witness;
                        }
                    };
                    value = last;
                    witness
                }));
            }
        });
        let syntax = tree::Expr::Block(tree::Block { label: None, statements, value }.into());
        let span = block.brace_token.span.join();
        (syntax, quote_spanned!(span=> { #witness }))
    }

    /// Prefixes a statement's witness with the slot variables that it fills, and with the constants
    /// of its patterns.
    fn with_preamble(&mut self, translate: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let (outer_slots, outer_constants) =
            (self.slots.open_group(), mem::take(&mut self.pattern_constants));
        let witness = translate(self);
        let constants = mem::replace(&mut self.pattern_constants, outer_constants);
        let variables = self.slots.close_group(outer_slots);
        quote!(#variables #constants #witness)
    }

    fn statement(&mut self, statement: &Stmt, block: &Block) -> (Option<Statement>, TokenStream) {
        let (syntax, witness) = match statement {
            Stmt::Local(local) => {
                let (statement, witness) = self.local(local);
                return (Some(statement), witness);
            }
            Stmt::Item(item) => match refusal::item_of(block, item) {
                Some(message) => self.refuse(item.to_token_stream().into_iter().next(), message),
                None => return (None, item.to_token_stream()),
            },
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Macro(call) => self.macro_call(&call.mac),
        };
        (Some(Statement::Expr(syntax)), quote!(#witness;))
    }

    fn local(&mut self, local: &Local) -> (Statement, TokenStream) {
        let (pattern, declared) = without_type(&local.pat);
        let Some(init) = &local.init else {
            let first = self.scopes.next_local();
            let (_, pattern) = self.pattern(pattern, false);
            let (locals, ty) = ((first..self.scopes.next_local()).collect(), declared.iter());
            return (Statement::Declare(locals), quote!(let #pattern #(: #ty)*;));
        };
        let (value, witness) = self.expr(&init.expr);
        let (ty, coerced) = declared.map(|ty| self.coerced(ty, &witness)).unzip();
        let witness = coerced.unwrap_or(witness);
        let (otherwise, exit) = self.optional(init.diverge.as_ref().map(|(_, block)| &**block));
        let (pattern, pattern_witness) = self.pattern(pattern, otherwise.is_some());
        let exit = exit.map(|exit| quote!(else { #exit }));
        let statement = Statement::Let(tree::Let { pattern, ty, value, otherwise }.into());
        (statement, quote!(let #pattern_witness = (#witness) #exit;))
    }

    /// Translates an optional expression, such as an `else` branch, with `()` for a missing one.
    pub fn or_unit(&mut self, expr: Option<&Expr>) -> Translated {
        expr.map_or_else(unit, |expr| self.expr(expr))
    }
}

/// Splits `pattern: Type`.
pub fn without_type(pattern: &Pat) -> (&Pat, Option<&syn::Type>) {
    match pattern {
        Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
        _ => (pattern, None),
    }
}
