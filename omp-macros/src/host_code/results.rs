//! Tracks the results of calls, which may borrow what the callee was handed.
//!
//! A variable that receives such a result becomes a place that may be present. A result that is
//! used at once is brought up to date there.

use super::methods::*;
use super::names::{Base, Route};
use super::subscripts::type_probe;
use super::token_paths::field_paths;
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::{peeled, root_of};
use crate::region::is_constructor;
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprIndex, ExprMethodCall, Pat, Stmt, UnOp};

/// Whether the value of `expr` may contain the values of its operands, and so their borrows.
pub fn carries(expr: &Expr) -> bool {
    use Expr::*;
    matches!(expr, Call(_) | MethodCall(_) | Struct(_) | Tuple(_) | Array(_) | Macro(_))
        || matches!(expr, If(_) | Match(_) | Block(_) | Unsafe(_) | Loop(_) | Break(_) | Try(_))
        || matches!(expr, Paren(_) | Group(_) | Reference(_) | Closure(_))
        || is_part(expr)
}

pub fn is_part(expr: &Expr) -> bool {
    matches!(expr, Expr::Field(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }))
}

impl HostCodeRewriter {
    /// Rewrites `expr`, and returns the possibly present places that its value may borrow.
    pub(super) fn borrowing(&mut self, expr: &mut Expr) -> Vec<Base> {
        if matches!(expr, Expr::Path(it) if it.path.is_ident(&hidden("source"))) {
            return self.chain_source.clone();
        }
        let outer = self.carried.len();
        self.visit_expr_mut(expr);
        self.carried.split_off(outer)
    }

    /// Like [`Self::borrowing`], for a value whose elements are used at once, as in
    /// `self.row(y)[x]`.
    pub(super) fn used_result(&mut self, expr: &mut Expr, may_write: bool) -> Vec<Base> {
        let may_move = !is_part(peeled(expr)) && !matches!(peeled(expr), Expr::Macro(_));
        let borrowed = self.borrowing(expr);
        if may_move && !borrowed.is_empty() {
            self.serve(expr, "get", if may_write { &borrowed } else { &[] });
            self.serve(expr, "element", &[]);
        }
        borrowed
    }

    /// Like [`Self::used_result`], for the receiver of a slice's method. It may also be a field of
    /// a result, as in `self.state().cells.iter()`.
    pub(super) fn used_receiver(&mut self, call: &mut ExprMethodCall, writes: bool) -> Vec<Base> {
        let borrowed = self.used_result(&mut call.receiver, writes);
        let receiver = &call.receiver;
        if !is_part(peeled(receiver)) || borrowed.is_empty() {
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
            quote_spanned!(span=> #support::WholeMut((#receiver).__omp_mutable()).lend(#lender))
        } else if is_named(READING, call) {
            quote_spanned!(span=> #support::Whole((#receiver).__omp_shared()).elements())
        } else if is_named("clone to_owned", call) {
            self.vector(receiver.to_token_stream(), span)
        } else {
            return borrowed;
        };
        self.replace(&mut call.receiver, current);
        borrowed
    }

    /// Wraps `place` so that it has current elements if it is itself a present vector or slice.
    pub(super) fn vector(&mut self, place: TokenStream, span: Span) -> TokenStream {
        let ((support, span), lender) = (support(span), self.lender());
        quote_spanned!(span=> (*#support::Item(&#place).get(#lender)))
    }

    /// Rewrites a subscript of something other than a place that may be present. Returns whether
    /// that may borrow such a place.
    pub(super) fn indexed_result(&mut self, index: &mut ExprIndex) -> bool {
        // Wrap the subscript and not the array in two cases. A field, as in
        // `self.state().cells[0]`, can't be moved into `Item`. For `mapped.device()[0]`, that would
        // update the whole array.
        let array = peeled(&index.expr);
        let is_owners = matches!(array, Expr::MethodCall(call) if is_owners_array(call));
        let probe = (is_part(array) || is_owners || matches!(array, Expr::Index(_)))
            .then(|| type_probe(&quote!(&#array)));
        let is_borrow = match (&mut *index.expr, &probe) {
            (Expr::Index(row), _) => self.indexed_result(row),
            (array, Some(_)) => !self.borrowing(array).is_empty(),
            (array, None) => !self.used_result(array, true).is_empty(),
        };
        self.visit_expr_mut(&mut index.index);
        if let Some(probe) =
            probe.filter(|_| is_borrow && !matches!(*index.index, Expr::Reference(_)))
        {
            let subscript = &index.index;
            let at = quote!(#probe.at(#subscript));
            self.replace(&mut index.index, at);
        }
        is_borrow
    }

    /// Rewrites what may be a reference to one element, as in `*self.at(i)` and `self.at(i).x`.
    pub(super) fn pointer(&mut self, expr: &mut Expr) {
        let is_call = is_call(expr);
        let borrowed = self.borrowing(expr);
        if is_call && !borrowed.is_empty() {
            self.serve(expr, "element", &borrowed);
        }
        self.carried.extend(borrowed);
    }

    /// Passes `value` through a method of the runtime's `Item`, which may lend these places.
    pub(super) fn serve(&mut self, value: &mut Expr, method: &str, places: &[Base]) {
        self.loans.extend_from_slice(places);
        let ((support, span), lender) = (support(value.span()), self.lender());
        let method = Ident::new(method, span);
        self.replace(value, quote_spanned!(span=> #support::Item(#value).#method(#lender)));
    }
}

/// Whether `expr` is a call that may be wrapped. A constructor may not, since a `let` extends the
/// lives of its arguments' temporaries.
fn is_call(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Call(call) => !is_constructor(&call.func),
        other => matches!(other, Expr::MethodCall(_) | Expr::Try(_)),
    }
}

/// Whether a `let` binds a call's result that the `rest` of its block first uses as `*name` or
/// `name.`. That proves that rustc knows the type by then, as [`HostCodeRewriter::pointer`] needs.
pub fn is_pointer(pattern: &Pat, value: &Expr, rest: &[Stmt]) -> bool {
    let Pat::Ident(name) = pattern else { return false };
    let first_use = |statement: &Stmt| looks_into(&name.ident, statement.to_token_stream(), false);
    // A slice method's result is tracked through what is known of its receiver.
    let is_of_slice = matches!(value, Expr::MethodCall(it) if may_borrow(it));
    is_call(value) && !is_of_slice && rest.iter().find_map(first_use) == Some(true)
}

/// Whether `closure` first uses each untyped parameter in a way that needs its type, which proves
/// that rustc knows that type, as the runtime's probes need.
pub fn has_inferred_inputs(closure: &Expr) -> bool {
    let Expr::Closure(closure) = closure else { return false };
    let is_inferred = |input: &Pat| match input {
        Pat::Ident(it) => looks_into(&it.ident, closure.body.to_token_stream(), true) == Some(true),
        _ => true,
    };
    closure.inputs.iter().all(is_inferred)
}

/// Whether `closure` indexes an untyped parameter, and rustc knows the types of all of them.
pub fn indexes_input(closure: &Expr) -> bool {
    let Expr::Closure(it) = closure else { return false };
    let paths = field_paths(it.body.to_token_stream());
    let is_indexed = |input: &Pat| {
        let Pat::Ident(name) = input else { return false };
        paths.iter().any(|path| path.is_indexed && root_of(&path.place) == Some(&name.ident))
    };
    it.inputs.iter().any(is_indexed) && has_inferred_inputs(closure)
}

/// Whether the first use of `name` in `tokens`, if any, is `*name` or `name.`, or with `or_indexes`
/// also `name[`.
fn looks_into(name: &Ident, tokens: TokenStream, or_indexes: bool) -> Option<bool> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_at = |position: usize, sign| matches!(tokens.get(position), Some(TokenTree::Punct(it)) if it.as_char() == sign);
    let is_subscript = |position: usize| matches!(tokens.get(position), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Bracket);
    tokens.iter().enumerate().find_map(|(position, token)| match token {
        TokenTree::Group(group) => looks_into(name, group.stream(), or_indexes),
        TokenTree::Ident(it) if it == name && !is_at(position.wrapping_sub(1), '.') => Some(
            is_at(position.wrapping_sub(1), '*')
                || is_at(position + 1, '.')
                || (or_indexes && is_subscript(position + 1)),
        ),
        _ => None,
    })
}
