//! Tells the runtime what a call is handed, in case its result holds references that can't be
//! served. The runtime's `opaque` then refuses to read stale values through them.

use super::chains::Consumer;
use super::early_reads::extends_temporary;
use super::mention::Base;
use super::methods::*;
use super::serving::bare;
use super::{HostCodeRewriter, fields, support};
use crate::place::peeled;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

impl HostCodeRewriter {
    /// Whether `call` may be of a plain function that returns borrows, or is a struct literal.
    pub(super) fn may_return_borrows(&self, call: &Expr) -> bool {
        let of_std = [OWNING, NEUTRAL, RESIZING, ON_NUMBERS, CHANGING, REPLACING, SELECTING];
        let is_std = matches!(call, Expr::MethodCall(call) if is_any(&of_std, call));
        let is_literal = matches!(call, Expr::Struct(_)) && !extends_temporary(call);
        !is_std && !self.is_in_header && (is_literal || self.may_be_users_iterator(call).is_some())
    }

    /// Wraps `call`, which is handed these places, and with `has_others` also other borrows.
    /// `consumer` gets its result.
    pub(super) fn note_handed(
        &mut self,
        call: &mut Expr,
        (handed, has_others): (&[Base], bool),
        consumer: Consumer,
    ) {
        let (support, span) = support(call.span());
        let places: Option<Vec<_>> = handed.iter().map(|it| self.shared_place(it)).collect();
        let arguments = match places.filter(|_| !has_others) {
            Some(places) => quote_spanned!(span=> #(.and(&#places))*),
            None => quote_spanned!(span=> .and_anything()),
        };
        let handed = quote_spanned!(span=> #support::Handed::nothing()#arguments);
        let (lender, is_kept) = (self.lender(), !consumer.is_spent && !consumer.is_taken_apart);
        // The call may never return.
        let last = quote_spanned!(span=> #[allow(unreachable_code)] (#lender, #is_kept));
        self.replace(call, quote_spanned!(span=> #support::returned(#handed, #call, #last)));
    }

    /// The place of `base`, if a brief `&` to it is sure to compile wherever it is handed on.
    fn shared_place(&self, Base { expr: place, .. }: &Base) -> Option<TokenStream> {
        let mention = self.names.mention(place)?;
        // A closure would capture the variable itself, where it had only reborrowed it.
        let is_captured = self.names.is_captured(&mention.root) && !mention.is_mapped;
        match peeled(place) {
            _ if self.names.has_borrowed_field(&mention.root) => None,
            _ if mention.reference.is_some() => Some(quote!(*#place)),
            _ if is_captured && !mention.is_behind_reference => None,
            Expr::Field(_) => Some(fields::aligned(place)),
            _ => Some(quote!(#place)),
        }
    }

    /// Wraps a value that is read whole, and that no function can serve if it is opaque.
    pub(super) fn require_readable(&mut self, value: &mut Expr) {
        let ((support, span), inner) = (support(value.span()), bare(value));
        self.replace(value, quote_spanned!(span=> #support::readable(#inner)));
    }

    /// The check that must run before std's code reads the items of `variable`, unless they were
    /// served when it was bound.
    pub(super) fn before_draining(&self, variable: &Expr) -> TokenStream {
        let Some(mention) = self.names.mention(variable) else { return TokenStream::new() };
        let is_unserved = matches!(peeled(variable), Expr::Path(_))
            && mention.may_point_at_stale
            && !mention.is_array
            && !self.lookahead.is_drained(&mention.root);
        let (support, span) = support(variable.span());
        let place = self.shared_place(&mention.base).filter(|_| is_unserved);
        place.map_or_else(
            TokenStream::new,
            |it| quote_spanned!(span=> #support::Drained(&#it).require_current();),
        )
    }
}
