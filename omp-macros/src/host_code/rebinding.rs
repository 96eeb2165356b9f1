//! Serves the references to single elements that a pattern binds, so that no variable ever refers
//! to a stale element. Its fields, methods and operators then need no checks.

use super::names::AliasInfo;
use super::shapes::is_number;
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::variables::bindings;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{
    Block, Expr, ExprBlock, FnArg, Pat, PatIdent, PatType, Signature, Stmt, Type, parse_quote,
};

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

    /// Like [`Self::rebindings`], for the pattern of a `for` or a parameter. If that reads its value
    /// at once, it is replaced by a variable.
    pub(super) fn irrefutable_rebindings(
        &mut self,
        pattern: &mut Pat,
        alias: Option<AliasInfo>,
    ) -> Vec<Stmt> {
        let (original, mut statements) = (pattern.clone(), Vec::new());
        let alias =
            alias.filter(|it| !(it.is_served && is_whole(pattern)) || self.goes_to_macro(pattern));
        if alias.is_some_and(|it| !it.is_item && !it.is_array) {
            statements = parsed(self.deferred(pattern));
        }
        statements.extend(self.rebindings(&original, alias));
        statements
    }

    /// The statements that serve the parameters. One that is bound again becomes a local, and is
    /// dropped before all parameters. So each later one becomes a local too.
    pub(super) fn rebindings_of_parameters(&mut self, signature: &mut Signature) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for (position, parameter) in signature.inputs.iter_mut().enumerate() {
            let FnArg::Typed(parameter) = parameter else { continue };
            let own = self.rebindings_of_parameter(parameter);
            let may_drop =
                !matches!(*parameter.ty, Type::Reference(_)) && !is_number(&parameter.ty);
            let is_moved = !statements.is_empty() || !own.is_empty();
            if may_drop && is_moved {
                statements.extend(self.moved_to_local(parameter, position));
            }
            statements.extend(own);
        }
        statements
    }

    /// The statements that move all of a parameter into the body.
    fn moved_to_local(&mut self, parameter: &mut PatType, position: usize) -> Vec<Stmt> {
        let attributes = parameter.attrs.iter().filter(|it| it.path().is_ident("cfg"));
        let attributes = quote!(#(#attributes)*);
        if let Pat::Ident(PatIdent { ident, mutability, by_ref: None, subpat: None, .. }) =
            &*parameter.pat
        {
            let old = moved(ident, mutability.is_some());
            let value: Expr = parse_quote!(::core::convert::identity(#old));
            self.originals.note_rebinding(&value);
            let lints = quote!(#[allow(unused_variables, clippy::pedantic)]);
            return parsed(quote!(#attributes #lints let #mutability #ident = #value;));
        }
        let whole = hidden(format!("parameter_{position}"));
        let written = std::mem::replace(&mut *parameter.pat, parse_quote!(#whole));
        parsed(quote! {
            #attributes #[allow(unused_mut, clippy::all)] let mut #whole = #whole;
            #attributes let #written = #whole;
        })
    }

    /// The statements that serve a parameter that is taken apart, or whose later uses need that.
    fn rebindings_of_parameter(&mut self, parameter: &mut PatType) -> Vec<Stmt> {
        let raw = parameter.attrs.is_empty().then(AliasInfo::default);
        let Pat::Ident(PatIdent { ident: name, by_ref: None, .. }) = &*parameter.pat else {
            return self.irrefutable_rebindings(&mut parameter.pat, raw);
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
}

pub fn parsed(statements: TokenStream) -> Vec<Stmt> {
    let block: Block = parse_quote!({ #statements });
    block.stmts
}

/// Whether `pattern` looks inside what a `&` in it points at.
pub fn is_nested(pattern: &Pat) -> bool {
    !is_whole(pattern)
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
