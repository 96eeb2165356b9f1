//! Prepares the present arrays that a `#[parallel]` loop reaches without its launch knowing: the
//! rows of an array of vectors, and what the body gives to unknown macros.

use super::macros::arguments_of_unknown_macros;
use super::names::Mention;
use super::token_paths::{TokenPath, field_paths};
use super::uses::{PlaceUse, UseFinder, UseKind};
use super::{HostCodeRewriter, fields, support};
use crate::generated::hidden;
use crate::variables::declares;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop};

impl HostCodeRewriter {
    /// The statements that run before the loop, in a block that ends after it.
    pub(super) fn before_threads(&mut self, marked: &ExprForLoop) -> TokenStream {
        let code = Expr::ForLoop(marked.clone());
        let mut effects = self.rows(&code);
        for path in field_paths(arguments_of_unknown_macros(marked.body.to_token_stream())) {
            let mention = self.names.mention(&path.place).filter(|it| !declares(&code, &it.root));
            effects.extend(mention.and_then(|it| for_macro(&it, &path)));
        }
        effects
    }

    /// Lends the rows of each array that the loop writes, and refuses stale rows in the others.
    fn rows(&self, code: &Expr) -> TokenStream {
        let mut places = Vec::<(Mention, bool)>::new();
        let mut note = |PlaceUse { mention, kind, .. }, _: &mut Expr| {
            // The type of any other variable may not have been inferred yet.
            let is_typed = mention.is_behind_reference || mention.has_sequences;
            let may_have_rows = is_typed && mention.may_lead_to_arrays();
            if may_have_rows && kind != UseKind::Length && !declares(code, &mention.root) {
                match places.iter_mut().find(|(known, _)| known.base.is(&mention.base)) {
                    Some((_, is_written)) => *is_written |= kind.writes(),
                    None => places.push((mention, kind.writes())),
                }
            }
        };
        UseFinder::new(&self.names, &mut note).visit_expr_mut(&mut code.clone());
        let prepare = |(mention, is_written): &(Mention, bool)| {
            let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
            let (lender, whole) = (hidden("row_lender"), whole(mention));
            match is_written {
                true => quote_spanned!(span=>
                    let #lender = #support::Lender::new();
                    #support::WholeMut((#place).__omp_mutable()).lend_rows(&#lender);
                ),
                false => quote_spanned!(span=> #whole.require_current_rows();),
            }
        };
        places.iter().map(prepare).collect()
    }
}

/// The statement that keeps an unknown macro from reading stale values of a place.
fn for_macro(mention: &Mention, path: &TokenPath) -> Option<TokenStream> {
    let ((support, span), name) = (support(mention.root.span()), &mention.root);
    let is_field = mention.base.depth() > 0;
    if mention.is_array && mention.reference == Some(false) {
        return Some(quote_spanned!(span=> let #name = #support::Escaping(#name).get();));
    }
    // If a writable variable is indexed, the launch sees that use and updates the array itself.
    let is_seen = path.is_indexed && !is_field && mention.is_writable == Some(true);
    let whole = whole(mention);
    (path.uses_elements(mention) && !is_seen)
        .then(|| quote_spanned!(span=> #whole.require_current();))
}

/// The runtime's probe for reading all of a place's base.
fn whole(mention: &Mention) -> TokenStream {
    let ((support, span), place) = (support(mention.root.span()), &mention.base.expr);
    let place = if mention.base.depth() > 0 { fields::aligned(place) } else { quote!(#place) };
    quote_spanned!(span=> #support::Whole(&#place))
}
