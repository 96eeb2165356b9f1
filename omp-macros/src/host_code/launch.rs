//! Wraps the places that a marked loop borrows, so that its launch sees current values with no
//! needless copy.

use super::support;
use crate::function::{Function, Mode};
use crate::generated::{hidden, is_hidden};
use crate::place::{FieldPath, is_place, peeled, root_of};
use crate::strided::is_near_ndarray;
use crate::variables::Holding;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

/// The array that a loop runs over, without the copy that dereferencing a `Mapped` would make.
pub fn source(array: &Expr, is_mutable: bool) -> TokenStream {
    let (support, span) = support(array.span());
    match peeled(array) {
        Expr::Index(index) if root_of(array).is_some() => {
            let (base, subscript) = (source(&index.expr, is_mutable), &index.index);
            quote_spanned!(index.bracket_token.span.join()=> #base[#subscript])
        }
        place if FieldPath::of(place).is_some() => {
            let array = match is_mutable {
                true => quote_spanned!(span=> (#place).__omp_source_mut()),
                false => quote_spanned!(span=> #support::Source(&#place).__omp_source()),
            };
            quote_spanned!(span=> (*{ use #support::methods::*; #array }))
        }
        _ => quote!((#array)),
    }
}

/// Like [`source`], for the borrow `&a[..]`. Any other `borrow` is kept, since its type has its own
/// `IntoIterator`.
pub fn borrowed_source(array: &Expr, is_mutable: bool, borrow: TokenStream) -> TokenStream {
    let (source, mutability) = (source(array, is_mutable), is_mutable.then(|| quote!(mut)));
    match (peeled(array), borrow.to_string().starts_with('&')) {
        (Expr::Index(_), true) => quote_spanned!(array.span()=> &#mutability #source),
        _ => borrow,
    }
}

/// The iterator of a loop that takes `items` by value, which may copy a present array.
pub fn items(function: &Function, items: &Expr, is_converted: bool) -> TokenStream {
    let (support, span) = support(items.span());
    let is_constant = |root: &Ident| {
        function.variables.get(root).is_none() && !root.to_string().contains(char::is_lowercase)
    };
    let items = match FieldPath::of(items) {
        // A constant has no address.
        Some(place) if is_constant(&place.root) => quote!(#items),
        Some(_) => {
            quote_spanned!(span=> #support::copied(#support::address(&raw const #items), #items))
        }
        None if is_place(items) && root_of(items).is_some() => {
            quote_spanned!(span=> *#support::current(&#items))
        }
        None => quote!(#items),
    };
    let lender = hidden("loop_lender");
    let items = match function.mode {
        Mode::Target => items,
        Mode::Parallel => quote_spanned!(span=> #support::served(#items, &#lender)),
    };
    let iterator = match is_converted {
        true if is_near_ndarray(span) => {
            quote_spanned!(span=> ::omp::__private::runtime::traversed::Traversed(#items).__omp_items())
        }
        true => quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#items)),
        false => items,
    };
    match function.mode {
        Mode::Target => iterator,
        Mode::Parallel => quote_spanned!(span=> #support::Items(#iterator).on_host(&#lender)),
    }
}

/// The imports and the lender that a launch needs under `#[parallel]`.
pub fn prologue(function: &Function) -> Option<TokenStream> {
    let (lender, (support, _)) = (hidden("loop_lender"), support(Span::call_site()));
    (function.mode == Mode::Parallel)
        .then(|| quote!(use #support::methods::*; let #lender = #support::Lender::new();))
}

/// Declares `view` as a reference to the current value of a place that the loop only reads.
///
/// A `#[target]` launch knows all its types, and brings arrays up to date itself.
pub fn read(function: &Function, view: &Ident, place: &Expr) -> TokenStream {
    let (support, span) = support(place.span());
    if function.mode == Mode::Target {
        return match peeled(place) {
            Expr::Path(_) => quote!(let #view = &#place;),
            _ => quote_spanned!(span=> let #view = #support::scalar(&#place);),
        };
    }
    let holding = root_of(place).and_then(|root| function.variables.get(root));
    let (slot, is_variable) = (hidden("slot"), matches!(peeled(place), Expr::Path(_)));
    // Only a place behind a reference can be a caller's present array, and its type is known by
    // now.
    let whole = match holding {
        Some(Holding::SharedReference) if is_variable => {
            quote_spanned!(span=>
                let #view = &#support::Escaping(*#view).get();
                let #view = #support::Rebound(&#place, #view).get();
            )
        }
        Some(Holding::SharedReference | Holding::MutableReference) => {
            quote_spanned!(span=> let #view = #support::Escaping(#view).get();)
        }
        _ => quote!(),
    };
    // The other probes don't look into a view.
    let may_be_view = root_of(place).is_some_and(is_hidden) || is_near_ndarray(span);
    let viewed = may_be_view.then(|| {
        quote_spanned!(span=> let #view = ::omp::__private::runtime::traversed::Traversed(#view).__omp_current();)
    });
    quote_spanned!(span=>
        let mut #slot = ::core::option::Option::None;
        let #view = #support::Captured(&#place).on_host(&mut #slot);
        #whole
        #viewed
    )
}

/// Under `#[parallel]`, brings the array of `view` up to date on the host.
pub fn array(function: &Function, view: &Ident) -> Option<TokenStream> {
    let lender = hidden("loop_lender");
    (function.mode == Mode::Parallel).then(|| quote!(#view.on_host(&#lender);))
}
