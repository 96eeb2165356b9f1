//! Rewrites operands that are formatted or compared, and so are read whole through a brief borrow.

use super::mention::Mention;
use super::serving::is_owners_call;
use super::{HostCodeRewriter, fields, support};
use crate::place::{is_place, peeled};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

/// The place `value`, once the runtime has checked that no struct in it owns a stale array. It looks
/// through `pointers` layers, whose types rustc must know.
pub fn without_stale_fields(value: &impl ToTokens, pointers: usize) -> TokenStream {
    let (support, span) = support(value.span());
    let pointees = std::iter::repeat_n(quote_spanned!(span=> .pointee()), pointers);
    quote_spanned!(span=> (*#support::Enclosing::new(&#value)#(#pointees)*.checked()))
}

impl HostCodeRewriter {
    /// Rewrites a formatted operand. `reads_fields` is false for `Display`, which is never derived
    /// and seldom shows a struct's arrays.
    pub(super) fn operand(&mut self, expr: &mut Expr, reads_fields: bool) {
        if let Expr::Reference(borrow) = expr
            && borrow.mutability.is_none()
        {
            return self.operand(&mut borrow.expr, reads_fields);
        }
        let (support, span) = support(expr.span());
        let Some(mention) = self.names.mention(expr) else {
            return self.untracked_operand(expr, reads_fields);
        };
        self.subscripts(expr);
        let is_variable = matches!(peeled(expr), Expr::Path(_));
        if !mention.holds.is_empty() {
            self.read_whole(expr, &mention);
        } else if self.element(expr).is_some() || (mention.is_indexed && !mention.is_mapped) {
            self.read(expr);
        } else if mention.is_typed {
            self.replace(expr, quote_spanned!(span=> (*#support::Whole(&#expr).operand())));
        } else if !is_variable && mention.may_point_at_stale {
            self.replace(expr, quote_spanned!(span=> (*#support::inspected(&#expr))));
        }
        let value = expr.to_token_stream();
        self.inspect(expr, value, &mention, reads_fields);
    }

    /// Replaces `expr` by the place `value`, whose own bytes are current, with current values in the
    /// arrays that it leads to.
    pub(super) fn inspect(
        &mut self,
        expr: &mut Expr,
        value: TokenStream,
        mention: &Mention,
        reads_fields: bool,
    ) {
        if mention.may_lead_to_arrays() || !mention.is_typed {
            let (support, span) = support(expr.span());
            let mut value = quote_spanned!(span=> (*#support::inspected_variable(&#value)));
            if reads_fields {
                value = without_stale_fields(&value, if mention.is_typed { 2 } else { 0 });
            }
            self.replace(expr, value);
        }
    }

    fn untracked_operand(&mut self, expr: &mut Expr, reads_fields: bool) {
        if !is_place(expr) {
            let outer = self.carried.len();
            self.served(expr);
            return self.carried.truncate(outer);
        }
        let is_owners = matches!(peeled(expr), Expr::Unary(it) if is_owners_call(&it.expr));
        if !self.borrowing(expr).is_empty() {
            let (support, span) = support(expr.span());
            let value = match is_owners {
                true => quote_spanned!(span=> (*#support::Whole(&#expr).operand())),
                false => quote_spanned!(span=> (*#support::inspected(&#expr))),
            };
            self.replace(expr, if reads_fields { without_stale_fields(&value, 0) } else { value });
        }
    }

    /// Rewrites an operand of a comparison. `is_last` says that no code runs between it and the
    /// comparison.
    ///
    /// A field may be packed, and a comparison of numbers doesn't borrow it, so neither may we.
    pub(super) fn compared(&mut self, expr: &mut Expr, is_last: bool) {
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
                    false if is_element || !mention.is_behind_reference => return,
                    false => quote!(#expr),
                };
                let field = match mention.is_pointed_at(expr) || mention.is_indexed {
                    _ if is_element => field,
                    true if mention.is_typed => {
                        quote_spanned!(span=> (*#support::Whole(&#field).operand()))
                    }
                    true => quote_spanned!(span=> (*#support::inspected(&#field))),
                    false => field,
                };
                self.replace(expr, field.clone());
                self.inspect(expr, field, &mention, true);
            }
            None if is_field && self.names.mention(expr).is_none() => {
                if !self.borrowing(expr).is_empty() && fields::element_of(expr).is_none() {
                    let (support, span) = support(expr.span());
                    self.replace(expr, quote_spanned!(span=> (*#support::inspected(&#expr))));
                }
            }
            _ => self.operand(expr, true),
        }
    }

    /// Like [`Self::compared`], for `<` and the like. A variable is nearly always a number there, so it
    /// gets only the checks that compile to nothing for one.
    pub(super) fn ordered(&mut self, expr: &mut Expr, is_last: bool) {
        let is_local = |it: &Mention| !it.is_array && !it.is_mapped && it.holds.is_empty();
        match self.names.mention(expr).filter(is_local) {
            Some(mention) if matches!(peeled(expr), Expr::Path(_)) => {
                let value = expr.to_token_stream();
                self.inspect(expr, value, &mention, false);
            }
            _ => self.compared(expr, is_last),
        }
    }

    /// Rewrites an operand that is compared with what is evidently a number.
    pub(super) fn number(&mut self, expr: &mut Expr) {
        match self.names.mention(expr) {
            Some(mention) if mention.is_indexed || mention.is_mapped => self.compared(expr, false),
            Some(mention) if mention.is_behind_reference || !mention.is_pointed_at(expr) => {}
            Some(_) => self.compared(expr, true),
            None if is_place(expr) => _ = self.borrowing(expr),
            None => self.scalar(expr),
        }
    }
}
