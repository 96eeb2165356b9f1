//! Rewrites operands that are formatted or compared, and so are read whole through a brief borrow.

use super::mention::Mention;
use super::serving::{has_raw, is_call, is_owners_call};
use super::token_paths::{TokenPath, field_paths};
use super::{HostCodeRewriter, fields, support};
use crate::place::{is_assigning, is_place, peeled};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, Lit};

/// The place `value`, once the runtime has checked that no struct in it owns a stale array. It
/// looks through `pointers` layers, whose types rustc must know.
pub fn without_stale_fields(value: &impl ToTokens, pointers: usize) -> TokenStream {
    let (support, span) = support(value.span());
    let pointees = std::iter::repeat_n(quote_spanned!(span=> .pointee()), pointers);
    quote_spanned!(span=> (*#support::Enclosing::new(&#value)#(#pointees)*.checked()))
}

/// Whether `place` is a variable or what one points at, and so no stale element.
fn is_bound(place: &Expr, mention: &Mention) -> bool {
    let is_variable = mention.base.depth() == 0 && !mention.is_indexed;
    let is_pointee = matches!(peeled(place), Expr::Unary(_));
    is_variable && !mention.is_mapped && !(is_pointee && mention.is_behind_reference)
}

/// How an operand is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// By `Display`, which is never derived and seldom shows a struct's arrays.
    Display,
    Debug,
    /// By a comparison, whose other side may decide the operand's type.
    Comparison,
}

impl HostCodeRewriter {
    /// Rewrites an operand that may be borrowed.
    pub(super) fn operand(&mut self, expr: &mut Expr, reading: Reading) {
        if let Expr::Reference(borrow) = expr
            && borrow.mutability.is_none()
        {
            return self.operand(&mut borrow.expr, reading);
        }
        let (support, span) = support(expr.span());
        let Some(mention) = self.names.mention(expr) else {
            return self.untracked_operand(expr, reading);
        };
        self.subscripts(expr);
        if !mention.holds.is_empty() {
            self.read_whole(expr, &mention);
        } else if self.element(expr).is_some() || (mention.is_indexed && !mention.is_mapped) {
            self.read(expr);
        } else if is_bound(expr, &mention) {
            let current = match mention.is_typed {
                true => quote_spanned!(span=> (*#support::Whole(&#expr).variable())),
                false => quote_spanned!(span=> (*#support::inspected_pointee(&#expr))),
            };
            self.replace(expr, current);
        } else if mention.is_typed {
            self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#expr).operand())));
        } else if mention.may_point_at_stale {
            self.replace(expr, quote_spanned!(span=> (*#support::inspected(&#expr))));
        }
        let value = expr.to_token_stream();
        self.inspect(expr, value, &mention, reading);
    }

    /// Replaces `expr` by the place `value`, whose own bytes are current, with current values in
    /// the arrays that it leads to.
    fn inspect(
        &mut self,
        expr: &mut Expr,
        value: TokenStream,
        mention: &Mention,
        reading: Reading,
    ) {
        if mention.may_lead_to_arrays() || !mention.is_typed {
            let (support, span) = support(expr.span());
            let mut value = quote_spanned!(span=> (*#support::inspected_variable(&#value)));
            if reading != Reading::Display {
                value = without_stale_fields(&value, if mention.is_typed { 2 } else { 0 });
            }
            self.replace(expr, value);
        }
    }

    fn untracked_operand(&mut self, expr: &mut Expr, reading: Reading) {
        if !is_place(expr) {
            let outer = self.carried.len();
            let is_result = is_call(expr);
            self.served_whole(expr);
            match reading {
                _ if !is_result || !has_raw(&self.carried[outer..]) => {}
                Reading::Debug => self.probed(expr, "printed"),
                Reading::Comparison => self.require_readable(expr),
                Reading::Display => {}
            }
            return self.carried.truncate(outer);
        }
        let is_owners = matches!(peeled(expr), Expr::Unary(it) if is_owners_call(&it.expr));
        if !self.borrowing(expr).is_empty() {
            let (support, span) = support(expr.span());
            let value = match is_owners {
                true => quote_spanned!(span=> (*#support::Whole(&#expr).operand())),
                false => quote_spanned!(span=> (*#support::inspected(&#expr))),
            };
            self.replace(
                expr,
                if reading != Reading::Display { without_stale_fields(&value, 0) } else { value },
            );
        }
    }

    /// Rewrites a comparison's operands, and returns the check that must run before it.
    pub(super) fn comparison(&mut self, comparison: &mut ExprBinary) -> TokenStream {
        let ExprBinary { left, op, right, .. } = comparison;
        let (may_be_arrays, is_last) = (!is_number(left) && !is_number(right), is_inert(right));
        // Numbers are compared by value, so the right side may change the left one. It then can't
        // be kept borrowed, but only checked beforehand.
        let may_be_changed = |it: &Mention| {
            let is_number = !it.is_array && !it.is_indexed && it.is_writable != Some(false);
            may_be_arrays && is_number && may_change(right, &it.root)
        };
        if self.names.mention(left).is_some_and(|it| may_be_changed(&it)) {
            let ((support, span), value) = (support(left.span()), fields::aligned(left));
            self.compared(right, true);
            return quote_spanned!(span=> #support::require_current(&#value););
        }
        for (operand, is_last) in [(left, is_last), (right, true)] {
            match op {
                _ if !may_be_arrays => self.number(operand),
                BinOp::Eq(_) | BinOp::Ne(_) => self.compared(operand, is_last),
                _ => self.ordered(operand, is_last),
            }
        }
        TokenStream::new()
    }

    /// Rewrites an operand of a comparison. `is_last` says that no code runs between it and the
    /// comparison.
    ///
    /// A field may be packed, and a comparison of numbers doesn't borrow it, so neither may we.
    fn compared(&mut self, expr: &mut Expr, is_last: bool) {
        let is_field = matches!(peeled(expr), Expr::Field(_));
        let mention = self.names.mention(expr);
        match mention.filter(|it| !it.is_array || it.is_indexed) {
            Some(mention) if is_field && mention.holds.is_empty() => {
                self.subscripts(expr);
                let (support, span) = support(expr.span());
                let is_element = self.element(expr).is_some();
                if is_element {
                    self.read(expr);
                }
                let field = match is_last {
                    true => fields::aligned(expr),
                    false if is_element => return,
                    false => quote!(#expr),
                };
                let field = match mention.is_pointed_at(expr) || mention.is_indexed {
                    _ if is_element => field,
                    true if mention.is_typed => {
                        quote_spanned!(span=> (*#support::Whole(&#field).operand()))
                    }
                    true => quote_spanned!(span=> (*#support::inspected(&#field))),
                    false => quote_spanned!(span=> (*#support::inspected_pointee(&#field))),
                };
                self.replace(expr, field.clone());
                self.inspect(expr, field, &mention, Reading::Comparison);
            }
            None if is_field && self.names.mention(expr).is_none() => {
                if !self.borrowing(expr).is_empty() && fields::element_of(expr).is_none() {
                    let (support, span) = support(expr.span());
                    self.replace(expr, quote_spanned!(span=> (*#support::inspected(&#expr))));
                }
            }
            _ => self.operand(expr, Reading::Comparison),
        }
    }

    /// Like [`Self::compared`], for `<` and the like. A variable is nearly always a number there,
    /// so it gets only the checks that compile to nothing for one.
    fn ordered(&mut self, expr: &mut Expr, is_last: bool) {
        let is_local = |it: &Mention| !it.is_array && !it.is_mapped && it.holds.is_empty();
        match self.names.mention(expr).filter(is_local) {
            Some(mention) if is_bound(expr, &mention) => {
                let (support, span) = support(expr.span());
                self.replace(expr, quote_spanned!(span=> (*#support::inspected_pointee(&#expr))));
            }
            _ => self.compared(expr, is_last),
        }
    }

    /// Rewrites an operand that is compared with what is evidently a number.
    fn number(&mut self, expr: &mut Expr) {
        match self.names.mention(expr) {
            Some(mention) if mention.is_indexed || mention.is_mapped => self.compared(expr, false),
            Some(mention) if !mention.is_pointed_at(expr) => {}
            Some(mention) if is_bound(expr, &mention) => {}
            Some(_) => self.compared(expr, true),
            None if is_place(expr) => _ = self.borrowing(expr),
            None => self.scalar(expr),
        }
    }
}

/// Whether evaluating `operand` can change no variable.
pub fn is_inert(operand: &Expr) -> bool {
    match peeled(operand) {
        Expr::Binary(binary) => {
            !is_assigning(&binary.op) && is_inert(&binary.left) && is_inert(&binary.right)
        }
        Expr::Index(index) => is_inert(&index.expr) && is_inert(&index.index),
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => is_inert(expr),
        Expr::Array(array) => array.elems.iter().all(is_inert),
        other => matches!(other, Expr::Path(_) | Expr::Lit(_)),
    }
}

/// Whether `operand` calls a method of the variable `root`, or passes it to a call mutably.
fn may_change(operand: &Expr, root: &Ident) -> bool {
    let tokens = operand.to_token_stream();
    let is_receiver = |it: &TokenPath| {
        it.has_method() && matches!(&it.place, Expr::Path(it) if it.path.is_ident(root))
    };
    tokens.to_string().contains(&format!("mut {root}"))
        || field_paths(tokens).iter().any(is_receiver)
}

/// Whether the syntax shows `operand` to be a number.
fn is_number(operand: &Expr) -> bool {
    match peeled(operand) {
        Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Float(_)),
        Expr::Cast(_) => true,
        Expr::MethodCall(call) => call.method == "len",
        _ => false,
    }
}
