//! The rewriter's walk over blocks and statements.

use super::names::AliasInfo;
use super::{HostCodeRewriter, calls, fields, results, shapes};
use crate::directive::DirectiveKind;
use crate::generated::hidden;
use crate::place::peeled;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Block, Expr, Item, Stmt, parse_quote};

impl VisitMut for HostCodeRewriter {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let (outer, carries) = (self.carried.len(), results::carries(expr));
        if !self.directed(expr) && !self.two_versions(expr) {
            self.plain(expr);
        }
        if !carries {
            self.carried.truncate(outer);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            let mut rest = std::mem::take(&mut block.stmts).into_iter();
            while let Some(mut statement) = rest.next() {
                block.stmts.extend(this.two_bodies(&mut statement, rest.as_slice()));
                this.statement(&mut statement, rest.as_slice());
                let keeper =
                    if let Stmt::Local(it) = &statement { this.keeper_after(it) } else { None };
                block.stmts.extend([statement].into_iter().chain(keeper));
            }
        });
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        self.statement(statement, &[]);
    }

    /// Types, paths and attributes hold only constants, so they are skipped.
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_path_mut(&mut self, _: &mut syn::Path) {}

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}

impl HostCodeRewriter {
    fn statement(&mut self, statement: &mut Stmt, rest: &[Stmt]) {
        let has_value = matches!(statement, Stmt::Expr(_, None) | Stmt::Expr(Expr::Break(_), _));
        let carried = self.carried.len();
        let borrowed = self.names.note_borrowed_fields(fields::with_borrowed_fields(statement));
        match statement {
            Stmt::Local(local) => {
                crate::directive::Directive::move_to_value(local);
                let shapes = local
                    .init
                    .as_ref()
                    .map(|it| shapes::of_variables(&local.pat, &it.expr, &self.names));
                let is_collect = local.init.as_ref().is_some_and(|it| calls::is_collect(&it.expr));
                let alias = local.init.as_mut().and_then(|init| {
                    init.diverge.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
                    self.bound(&mut init.expr, |this, value| {
                        if !results::is_pointer(&local.pat, value, rest) {
                            return this.matched(value, &[&local.pat]);
                        }
                        this.pointer(value);
                        (!this.carried.split_off(carried).is_empty()).then(AliasInfo::default)
                    })
                });
                self.names.declare(&local.pat, alias);
                shapes
                    .into_iter()
                    .flatten()
                    .for_each(|(name, shape)| self.names.note_shape(name, shape));
                if is_collect && self.has_collected_borrows {
                    self.names.note_collection(&local.pat);
                }
                return;
            }
            Stmt::Macro(call) => {
                let effect = self.macro_call(&mut call.mac);
                // The macro may declare variables, so it can't go in a block.
                if !effect.is_empty() {
                    let conditions = call.attrs.iter().filter(|it| it.path().is_ident("cfg"));
                    let (conditions, watch) = (quote!(#(#conditions)*), hidden("watch"));
                    // With no semicolon, the macro may be the value of its block.
                    let end = call.semi_token.map(|_| quote!(#conditions _ = { #watch };));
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
                    self.visit_expr_mut(&mut bare);
                    if self.changes > before {
                        *expr = parse_quote!(#(#attributes)* { #bare #semicolon });
                    }
                }
                None => self.visit_expr_mut(expr),
            },
        }
        self.names.keep_borrowed_fields(borrowed);
        if !has_value {
            self.carried.truncate(carried);
        }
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
