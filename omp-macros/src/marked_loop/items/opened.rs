//! The fallback for an iterator whose syntax doesn't show what it is, so that its type must decide.

use super::source;
use crate::host_code::launch;
use crate::marked_loop::prelude::{Iterable, Prelude};
use proc_macro2::Ident;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote};

/// A range, a slice or owned items, whichever the type turns out to be. See `items` in the facade.
pub struct Opened {
    items: Ident,
    is_shared: bool,
}

impl Opened {
    /// Adds the iterator to the prelude. Also returns the variable that holds its runtime `Axis`.
    pub fn prepare(
        Iterable { expr, is_converted }: Iterable<'_>,
        prelude: &mut Prelude<'_>,
    ) -> (Ident, Self) {
        let (span, is_shared) = (expr.span(), prelude.repeats_items);
        let iterator = launch::items(prelude.function, expr, is_converted);
        let module = quote_spanned!(span=> ::omp::__private::items);
        // A variable at the user's token puts the error there.
        let opened = prelude.evaluate(quote_spanned!(span=> match (#iterator) { __omp_items => __omp_items.in_a_marked_loop() }));
        let axis = prelude.evaluate(quote!(#opened.0));
        let items = prelude.evaluate(match is_shared {
            true => quote_spanned!(span=> #module::Repeatable::share(&#opened.1)),
            false => quote!(#opened.1),
        });
        prelude.sources.push(source(&items, expr, expr, None));
        (axis, Self { items, is_shared })
    }

    /// The expression that fetches the item for `count`. `sole_item` moves the item out, so each
    /// count must be fetched only once: here by its own iteration.
    pub fn item(&self, count: &impl ToTokens) -> Expr {
        let items = &self.items;
        match self.is_shared {
            true => parse_quote!(#items.shared_item(#count)),
            false => parse_quote!(unsafe { #items.sole_item(#count) }),
        }
    }
}
