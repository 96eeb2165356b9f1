//! Tracks the results of calls, which may borrow what the callee was handed.
//!
//! A variable that receives such a result becomes a place that may be present. A result that is
//! used at once is brought up to date there.

use super::mention::{Base, Route};
use super::methods::*;
use super::names::AliasInfo;
use super::serving::{
    bare, field_root, has_raw, is_call, is_mutable_call, is_owners_call, is_users_call,
};
use super::subscripts::type_probe;
use super::token_paths::{TokenPath, field_paths};
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::{is_place, peeled};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprIndex, ExprMethodCall, UnOp, parse_quote};

pub fn is_part(expr: &Expr) -> bool {
    matches!(expr, Expr::Field(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }))
}

impl HostCodeRewriter {
    /// Like [`Self::borrowing`], for a value whose elements are used at once, as in
    /// `self.row(y)[x]`.
    pub(super) fn used_result(&mut self, expr: &mut Expr, may_write: bool) -> Vec<Base> {
        let may_move = !is_place(expr) && !matches!(peeled(expr), Expr::Macro(_));
        let borrowed = self.borrowing(expr);
        if may_move && !borrowed.is_empty() {
            self.serve(expr, if may_write { &borrowed } else { &[] });
        }
        borrowed
    }

    /// Like [`Self::used_result`], for the receiver of a slice's method. It may also be a field of
    /// a result, as in `self.state().cells.iter()`.
    pub(super) fn used_receiver(
        &mut self,
        call: &mut ExprMethodCall,
        writes: bool,
        reads_rows: bool,
    ) -> Vec<Base> {
        let (is_part, is_owners) = (is_place(&call.receiver), is_owners_call(&call.receiver));
        let is_result = is_call(&call.receiver);
        let borrowed = self.used_result(&mut call.receiver, writes);
        if is_result && !borrowed.is_empty() {
            if is_owners {
                self.owners_result(&mut call.receiver);
            }
            if reads_rows {
                self.wrap(&mut call.receiver, "served");
            }
        }
        let receiver = &call.receiver;
        if !is_part || borrowed.is_empty() {
            return borrowed;
        }
        let (support, span) = support(receiver.span());
        let is_writable = borrowed.iter().any(|it| it.route != Route::SharedItems);
        let changes = [REPLACING, CHANGING, LENDING].iter().any(|list| is_named(list, call));
        // The `swap` of a cell or an atomic takes `&self`.
        let is_ordering = |it: &Expr| matches!(it, Expr::Path(it) if it.path.segments.last().is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase)));
        let is_shared = call.method == "swap" && call.args.get(1).is_none_or(is_ordering);
        let current = if changes && is_writable && !is_shared && !is_named(ON_NUMBERS, call) {
            self.loans.extend_from_slice(&borrowed);
            let lender = self.lender();
            let lent = quote_spanned!(span=> #support::WholeMut((#receiver).__omp_mutable()).lend(#lender));
            if reads_rows {
                quote_spanned!(span=> #support::lent_inside(#lent, #lender))
            } else {
                lent
            }
        } else if is_named(READING, call) {
            elements(&quote_spanned!(span=> (#receiver).__omp_shared()), reads_rows)
        } else if is_named("clone to_owned concat join", call) {
            quote_spanned!(span=> (*#support::inspected(&#receiver)))
        } else {
            return borrowed;
        };
        self.replace(&mut call.receiver, current);
        borrowed
    }

    /// Rewrites `expr` if it resizes or consumes a field of a call's result, as in
    /// `self.state_mut().cells.pop()`. The result is bound to a tracked variable. Returns whether
    /// it does.
    pub(super) fn method_of_field_of_result(&mut self, expr: &mut Expr) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_moved = is_named("drain splice into_iter map", call);
        let is_seen = is_moved || is_named(RESIZING, call);
        let Some(root) = field_root(&mut call.receiver) else { return false };
        if !is_seen || !is_users_call(root) || !self.names_tracked(root) {
            return false;
        }
        // Another type's `push` may take `&self`, so only the name shows the result to be mutable.
        let is_mutable = is_mutable_call(root);
        let name = hidden("result");
        // A borrow of the result keeps it alive to the end of the statement, but no longer.
        let (variable, borrow) = match is_moved {
            true => (parse_quote!(#name), None),
            false => (parse_quote!((*#name)), Some(quote!(&mut))),
        };
        let mut root = std::mem::replace(root, variable);
        self.unserved(&mut root);
        self.scoped(|this| {
            let alias = AliasInfo { reference: is_mutable.then_some(true), ..AliasInfo::default() };
            this.names.declare(&parse_quote!(#name), Some(alias));
            this.one_call(expr);
        });
        self.replace(
            expr,
            quote!((match (#borrow #root,) { #[allow(unused_mut)] (mut #name,) => #expr })),
        );
        true
    }

    /// Whether `tokens` name a place that may be present.
    pub(super) fn names_tracked(&self, tokens: &impl ToTokens) -> bool {
        let is_tracked = |it: &TokenPath| self.names.mention(&it.place).is_some() || it.is_owners();
        field_paths(tokens.to_token_stream()).iter().any(is_tracked)
    }

    /// Rewrites a subscript of something other than a place that may be present.
    pub(super) fn indexed_result(&mut self, index: &mut ExprIndex) {
        // Wrap the subscript and not the array in two cases. A field, as in
        // `self.state().cells[0]`, can't be moved into `Item`. For `mapped.device()[0]`, that would
        // update the whole array.
        let array = peeled(&index.expr);
        let is_owners = matches!(array, Expr::MethodCall(call) if is_owners_array(call));
        let probe = (is_part(array) || is_owners || matches!(array, Expr::Index(_)))
            .then(|| type_probe(&quote!(&#array)));
        let borrowed = match &probe {
            Some(_) => self.borrowing(&mut index.expr),
            None => self.used_result(&mut index.expr, true),
        };
        let is_borrow = !borrowed.is_empty();
        self.carried.extend(borrowed);
        self.scalar(&mut index.index);
        if let Some(probe) =
            probe.filter(|_| is_borrow && !matches!(*index.index, Expr::Reference(_)))
        {
            let subscript = &index.index;
            let at = quote!(#probe.at(#subscript));
            self.replace(&mut index.index, at);
        }
    }

    /// Rewrites what may be a reference to one element, as in `*self.at(i)` and `self.at(i).x`.
    pub(super) fn pointer(&mut self, expr: &mut Expr) {
        let is_call = is_call(expr);
        let borrowed = self.borrowing(expr);
        if is_call && has_raw(&borrowed) {
            self.loans.extend_from_slice(&borrowed);
            self.wrap(expr, "element");
        }
        self.carried.extend(borrowed);
    }

    /// Passes `value` through the runtime's `Item`, which may lend these places.
    pub(super) fn serve(&mut self, value: &mut Expr, places: &[Base]) {
        self.loans.extend_from_slice(places);
        let ((support, span), lender) = (support(value.span()), self.lender());
        let inner = bare(value);
        self.replace(value, quote_spanned!(span=> #support::Item(#inner).get(#lender)));
    }
}

/// The current elements behind `borrow`, and with `reads_rows` also the arrays that those hold.
pub fn elements(borrow: &TokenStream, reads_rows: bool) -> TokenStream {
    let (support, span) = support(borrow.span());
    let elements = quote_spanned!(span=> #support::Whole(#borrow).elements());
    if reads_rows {
        quote_spanned!(span=> #support::inspected_variable(#elements))
    } else {
        elements
    }
}
