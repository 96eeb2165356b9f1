//! Serves the references to single elements that a pattern binds, so that no variable ever refers
//! to a stale element. Its fields, methods and operators then need no checks.

use super::names::AliasInfo;
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::variables::bindings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Expr, ExprBlock, Pat, PatIdent, PatType, Stmt, Type, parse_quote};

impl HostCodeRewriter {
    /// The statements that bind the variables of `pattern` again, if `alias` says that they may
    /// refer to stale elements. All are moved, so that they are dropped in their old order.
    pub(super) fn rebindings(&mut self, pattern: &Pat, alias: Option<AliasInfo>) -> Vec<Stmt> {
        // A `cfg` may remove a binding.
        let has_attributes = pattern.to_token_stream().to_string().contains('#');
        let is_in_macro = self.goes_to_macro(pattern);
        let is_current = |it: AliasInfo| (it.is_item && !is_in_macro) || it.is_array;
        if alias.is_none_or(is_current) || has_attributes || self.is_in_header {
            return Vec::new();
        }
        let (mut statements, mut seen) = (Vec::new(), Vec::new());
        for binding in bindings(pattern) {
            let name = &binding.ident;
            if name.to_string().starts_with(char::is_uppercase) || seen.contains(name) {
                continue;
            }
            seen.push(name.clone());
            let mutability = binding.mutability.filter(|_| binding.by_ref.is_none());
            let old = moved(name, mutability.is_some());
            let ((support, _), lender) = (support(name.span()), self.lender());
            let serve = match self.lookahead.is_matched(name) || self.lookahead.is_in_macro(name) {
                true => quote!(served),
                false => quote!(element),
            };
            let value: Expr = parse_quote!(#support::#serve(#old, #lender));
            self.originals.note_rebinding(&value);
            self.changes += 1;
            // A guard may have been its only use.
            statements
                .push(parse_quote!(#[allow(unused_variables)] let #mutability #name = #value;));
        }
        statements
    }

    /// Whether an unknown macro names one of the variables of `pattern`.
    pub(super) fn goes_to_macro(&self, pattern: &Pat) -> bool {
        bindings(pattern).iter().any(|it| self.lookahead.is_in_macro(&it.ident))
    }

    /// Like [`Self::rebindings`], for a pattern that can't fail. A part that is written `&x` reads
    /// its element at once, so it is replaced by a variable. With `is_deep`, so are such parts of
    /// tuples.
    pub(super) fn irrefutable_rebindings(
        &mut self,
        pattern: &mut Pat,
        alias: Option<AliasInfo>,
        is_deep: bool,
    ) -> Vec<Stmt> {
        let (original, mut statements) = (pattern.clone(), Vec::new());
        let alias =
            alias.filter(|it| !(it.is_served && is_whole(pattern)) || self.goes_to_macro(pattern));
        if alias.is_some_and(|it| !it.is_item && !it.is_array) && !self.is_in_header {
            self.defer_reads(pattern, is_deep, &mut statements);
        }
        statements.extend(self.rebindings(&original, alias));
        statements
    }

    /// The statements that serve a parameter that is taken apart, or whose later uses need that.
    pub(super) fn rebindings_of_parameter(&mut self, parameter: &mut PatType) -> Vec<Stmt> {
        let raw = parameter.attrs.is_empty().then(AliasInfo::default);
        let Pat::Ident(PatIdent { ident: name, by_ref: None, .. }) = &*parameter.pat else {
            return self.irrefutable_rebindings(&mut parameter.pat, raw, false);
        };
        let is_opaque = self.names.alias_of(name).is_some_and(|it| !it.is_array);
        let is_served =
            self.lookahead.is_matched(name) || (self.lookahead.is_in_macro(name) && is_opaque);
        let mut statements = self.rebindings(&parameter.pat, raw.filter(|_| is_served));
        statements.extend(self.rebindings_of_drained(parameter));
        statements
    }

    /// The statement that serves the items of an iterator whose type is written out, if std's code
    /// drains it.
    pub(super) fn rebindings_of_drained(&mut self, variable: &PatType) -> Vec<Stmt> {
        let Pat::Ident(PatIdent { ident: name, mutability, by_ref: None, .. }) = &*variable.pat
        else {
            return Vec::new();
        };
        let is_reference = matches!(*variable.ty, Type::Reference(_));
        if !self.lookahead.is_drained(name) || is_reference || !variable.attrs.is_empty() {
            return Vec::new();
        }
        let (old, (support, _)) = (moved(name, mutability.is_some()), support(name.span()));
        let value = parse_quote!(#support::Iterated(#old).classified().served(false));
        self.originals.note_rebinding(&value);
        self.changes += 1;
        vec![parse_quote!(let #mutability #name = #value;)]
    }

    fn defer_reads(&mut self, pattern: &mut Pat, is_deep: bool, statements: &mut Vec<Stmt>) {
        match pattern {
            Pat::Type(typed) => self.defer_reads(&mut typed.pat, is_deep, statements),
            Pat::Tuple(parts) if is_deep => {
                parts.elems.iter_mut().for_each(|part| self.defer_reads(part, is_deep, statements))
            }
            Pat::Reference(_) => {
                self.changes += 1;
                let (name, (support, _)) =
                    (hidden(format!("bound_{}", self.changes)), support(Span::call_site()));
                let (read, lender) =
                    (std::mem::replace(pattern, parse_quote!(#name)), self.lender());
                statements.push(parse_quote!(let #read = #support::iterable(#name, #lender);));
            }
            _ => {}
        }
    }
}

/// The value of a variable. One that is `mut` is also borrowed, so that rustc finds its `mut`
/// needed.
fn moved(name: &Ident, is_mutable: bool) -> TokenStream {
    if is_mutable { quote!({ _ = &mut #name; #name }) } else { quote!(#name) }
}

/// Whether `pattern` takes no tuple or struct apart.
fn is_whole(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(syn::PatType { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
            is_whole(pat)
        }
        other => matches!(other, Pat::Ident(_) | Pat::Wild(_)),
    }
}

/// Puts `statements` before `body`. The `match` drops the body's temporaries before their
/// variables.
pub fn precede(body: &mut Expr, statements: Vec<Stmt>) {
    if !statements.is_empty() {
        let mut scope: syn::ExprMatch = parse_quote!(match () {
            () => (),
        });
        *scope.arms[0].body = std::mem::replace(body, Expr::PLACEHOLDER);
        let stmts = statements.into_iter().chain([Stmt::Expr(Expr::Match(scope), None)]).collect();
        *body = braced(Block { brace_token: Default::default(), stmts });
    }
}

pub fn precede_block(block: &mut Block, statements: Vec<Stmt>) {
    if !statements.is_empty() {
        let empty = Block { brace_token: block.brace_token, stmts: Vec::new() };
        let mut body = braced(std::mem::replace(block, empty));
        precede(&mut body, statements);
        let Expr::Block(both) = body else { unreachable!("`precede` makes a block") };
        block.stmts = both.block.stmts;
    }
}

fn braced(block: Block) -> Expr {
    Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block })
}
