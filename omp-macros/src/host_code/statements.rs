//! The rewriter's walk over blocks and statements.

use super::names::{AliasInfo, is_plain_name};
use super::place_macros::PlaceMacros;
use super::{HostCodeRewriter, fields, shapes};
use crate::directive::DirectiveKind;
use crate::generated::hidden;
use crate::place::peeled;
use crate::region::is_constructor;
use crate::variables::bindings;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::mem::{replace, take};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, Item, Pat, PatIdent, Stmt, parse_quote};

impl VisitMut for HostCodeRewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.served(expr);
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.block(block, Self::served);
    }

    /// Types, paths and attributes hold only constants, so they are skipped.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}

impl HostCodeRewriter {
    /// Rewrites the statements of `block` in a new scope, and its value with `tail`.
    pub(super) fn block(&mut self, block: &mut Block, mut tail: impl FnMut(&mut Self, &mut Expr)) {
        self.scoped(|this| {
            let mut rest = take(&mut block.stmts).into_iter();
            while let Some(mut statement) = rest.next() {
                block.stmts.extend(this.two_bodies(&mut statement, rest.as_slice()));
                let was_chain = take(&mut this.is_in_chain);
                let outer = replace(&mut this.place_macros, PlaceMacros::of(&mut statement));

                let (preceding, rebindings) = this.with_preceding(|this| match rest.as_slice() {
                    [] => this.statement(&mut statement, &mut tail),
                    _ => this.statement(&mut statement, &mut Self::served),
                });
                this.is_in_chain = was_chain;

                let macros = replace(&mut this.place_macros, outer);
                if let (Stmt::Local(local), false) = (&statement, preceding.is_empty()) {
                    let conditions = local.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                    block.stmts.push(parse_quote!(#(#conditions)* { #preceding };));
                }
                let keeper =
                    if let Stmt::Local(it) = &statement { this.keeper_after(it) } else { None };
                block.stmts.extend(macros.around(statement, rest.as_slice().is_empty()));
                block.stmts.extend(rebindings.into_iter().chain(keeper));
            }
        });
    }

    /// Returns the statements that must follow it.
    fn statement(
        &mut self,
        statement: &mut Stmt,
        tail: &mut dyn FnMut(&mut Self, &mut Expr),
    ) -> Vec<Stmt> {
        let has_value = match statement {
            Stmt::Expr(expr, end) => end.is_none() || matches!(expr, Expr::Break(_)),
            Stmt::Macro(call) => call.semi_token.is_none(),
            _ => false,
        };
        let carried = self.carried.len();
        let borrowed = self.names.note_borrowed_fields(fields::with_borrowed_fields(statement));
        match statement {
            Stmt::Local(local) => {
                crate::directive::Directive::move_to_value(local);
                let shapes = local
                    .init
                    .as_ref()
                    .map(|it| shapes::of_variables(&local.pat, &it.expr, &self.names));
                let is_opaque =
                    local.init.as_ref().is_none_or(|it| self.names.may_own_mapped(&it.expr));
                let is_users = is_plain_name(&local.pat)
                    && local.init.as_ref().is_some_and(|it| is_literal(&it.expr));
                let alias = local.init.as_mut().and_then(|init| {
                    init.diverge.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
                    self.bound(&mut init.expr, |this, value| this.matched(value, &[&local.pat]))
                });
                let alias = alias.map(|alias| match &local.pat {
                    Pat::Type(typed) => {
                        AliasInfo { is_typed: shapes::is_complete(&typed.ty), ..alias }
                    }
                    _ => alias,
                });
                let alias = alias.map(|alias| AliasInfo { is_users, ..alias });
                self.carried.truncate(carried);
                // If a `cfg` removes the `let`, its names mean the variables from before it.
                let is_conditional = local.attrs.iter().any(|it| it.path().is_ident("cfg"));
                let shadows = |it: &&PatIdent| {
                    let name = &it.ident;
                    self.names.mention(&parse_quote!(#name)).is_some()
                };
                if is_conditional && bindings(&local.pat).iter().any(shadows) {
                    self.names.declare(&local.pat, Some(AliasInfo::default()));
                    return Vec::new();
                }
                self.names.declare(&local.pat, alias);
                self.names.note_opaque(&local.pat, is_opaque && !matches!(local.pat, Pat::Type(_)));
                shapes
                    .into_iter()
                    .flatten()
                    .for_each(|(name, shape)| self.names.note_shape(name, shape));
                if let Pat::Type(typed) = &local.pat
                    && is_plain_name(&local.pat)
                    && local.attrs.is_empty()
                    && alias.is_some_and(|it| !it.is_item && !it.is_array)
                {
                    return self.rebindings_of_drained(typed);
                }
                // What is bound whole has been served by `matched`.
                let is_apart = !is_plain_name(&local.pat) && local.attrs.is_empty();
                return self.rebindings(&local.pat, alias.filter(|_| is_apart));
            }
            Stmt::Macro(call) => {
                let effect = self.macro_call(&mut call.mac);
                // The macro may declare variables, so it can't go in a block.
                if !effect.is_empty() {
                    let conditions = call.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                    let (conditions, watch) = (quote!(#(#conditions)*), hidden("watch"));
                    // With no semicolon, the macro may be the value of its block.
                    let end = call.semi_token.map(|_| quote!(#conditions { _ = { #watch }; }));
                    let both = quote!(#conditions let #watch = { #effect }; #call #end);
                    *statement = Stmt::Expr(Expr::Verbatim(both), None);
                }
            }
            Stmt::Item(Item::Macro(definition)) => {
                let name = definition.ident.clone();
                self.local_macros.extend(name.map(|name| (name, definition.mac.tokens.clone())));
            }
            Stmt::Item(_) => {}
            Stmt::Expr(expr, semicolon) => match split_attributes(expr) {
                // Only a block is sure to take the attributes, whatever the expression becomes.
                Some((attributes, mut bare)) => {
                    let before = self.changes;
                    if has_value {
                        tail(self, &mut bare)
                    } else {
                        self.unserved(&mut bare)
                    }
                    if self.changes > before {
                        *expr = parse_quote!(#(#attributes)* { #bare #semicolon });
                    }
                }
                None if has_value => tail(self, expr),
                None => {
                    self.consumer.is_discarded = true;
                    self.unserved(expr)
                }
            },
        }
        self.names.keep_borrowed_fields(borrowed);
        if !has_value {
            self.carried.truncate(carried);
        }
        Vec::new()
    }
}

/// Whether `value` is a struct literal or a constructor's call, and so no slice.
fn is_literal(value: &Expr) -> bool {
    match peeled(value) {
        Expr::Call(call) => is_constructor(&call.func),
        other => matches!(other, Expr::Struct(_)),
    }
}

/// The attributes of a statement that is a call or an assignment, and the rest of it.
fn split_attributes(expr: &Expr) -> Option<(Vec<Attribute>, Expr)> {
    if !matches!(
        peeled(expr),
        Expr::Assign(_) | Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_)
    ) {
        return None;
    }
    let split = |input: ParseStream<'_>| {
        let attributes = Attribute::parse_outer(input)?;
        Ok((attributes, input.parse::<TokenStream>()?))
    };
    let (attributes, rest) = split.parse2(expr.to_token_stream()).ok()?;
    let are_plain =
        !attributes.is_empty() && attributes.iter().all(|it| DirectiveKind::of(it).is_none());
    are_plain.then(|| Some((attributes, syn::parse2(rest).ok()?)))?
}
