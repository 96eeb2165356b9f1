//! Tracks the results of calls, which may borrow what the callee was handed.
//!
//! A variable that receives such a result becomes a place that may be present. A result that is
//! used at once is brought up to date there.

use super::names::Base;
use super::{HostCodeRewriter, support};
use crate::place::peeled;
use crate::region::is_constructor;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Pat, Stmt, UnOp};

/// Whether the value of `expr` may contain the values of its operands, and so their borrows.
pub fn carries(expr: &Expr) -> bool {
    use Expr::*;
    matches!(expr, Call(_) | MethodCall(_) | Struct(_) | Tuple(_) | Array(_) | Macro(_))
        || matches!(expr, If(_) | Match(_) | Block(_) | Unsafe(_) | Loop(_) | Break(_) | Try(_))
        || matches!(expr, Paren(_) | Group(_) | Reference(_) | Closure(_))
        || is_part(expr)
}

fn is_part(expr: &Expr) -> bool {
    matches!(expr, Expr::Field(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }))
}

impl HostCodeRewriter {
    /// Rewrites `expr`, and returns the possibly present places that its value may borrow.
    pub(super) fn borrowing(&mut self, expr: &mut Expr) -> Vec<Base> {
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
    fn serve(&mut self, value: &mut Expr, method: &str, places: &[Base]) {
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
    let first_use = |statement: &Stmt| looks_into(&name.ident, statement.to_token_stream());
    // A slice method's result is tracked through what is known of its receiver.
    let is_of_slice = matches!(value, Expr::MethodCall(it) if super::methods::may_borrow(it));
    is_call(value) && !is_of_slice && rest.iter().find_map(first_use) == Some(true)
}

fn looks_into(name: &Ident, tokens: TokenStream) -> Option<bool> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is_at = |position: usize, sign| matches!(tokens.get(position), Some(TokenTree::Punct(it)) if it.as_char() == sign);
    tokens.iter().enumerate().find_map(|(position, token)| match token {
        TokenTree::Group(group) => looks_into(name, group.stream()),
        TokenTree::Ident(it) if it == name && !is_at(position.wrapping_sub(1), '.') => {
            Some(is_at(position.wrapping_sub(1), '*') || is_at(position + 1, '.'))
        }
        _ => None,
    })
}
