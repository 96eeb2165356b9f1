//! Reproduces the overflow panic of `start..`, which computes the next value whenever it yields
//! one.

use super::{IndexedItems, ItemsKind};
use crate::profile;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Stmt, parse_quote};

/// The variables that hold the index at which an open range overflows and its greatest value, and
/// the range's span.
pub type OverflowLimit = (Ident, Ident, Span);

impl IndexedItems {
    pub fn has_open_range(&self) -> bool {
        !self.open_ranges(&parse_quote!(0)).is_empty()
    }

    /// Statements that overflow if producing the item with this number would overflow an open
    /// range.
    pub(super) fn step_open_ranges(&self, number: &Expr) -> impl Iterator<Item = Stmt> {
        let (item, len) = (number.clone(), self.len.clone());
        self.open_ranges(number).into_iter().map(move |((last, greatest, span), number)| {
            let next = quote_spanned!(*span=> (#greatest) + 1);
            // The extra iteration of `trips` has no item, so it ends here even if the macro is
            // wrong about rustc's options.
            parse_quote!(if #number >= #last {
                let _ = #next;
                ::core::assert!(#item < #len, "attempt to add with overflow");
            })
        })
    }

    /// The trip count. If the final call of `next` would overflow, one extra iteration runs to
    /// panic.
    pub fn trips(&self) -> TokenStream {
        let (len, checks) = (&self.len, profile::overflow_checks());
        if !self.has_open_range() {
            return quote!(#len);
        }
        let overflows = self.overflows_at_end();
        quote!(#len.saturating_add((#checks && (#overflows)) as usize))
    }

    /// Each open range under this iterator, with the index in it that item `number` comes from.
    fn open_ranges(&self, number: &Expr) -> Vec<(&OverflowLimit, Expr)> {
        match (&self.kind, self.renumbered(number)) {
            (ItemsKind::Range { limit: Some(limit), .. }, _) => vec![(limit, number.clone())],
            (ItemsKind::Zip(left, right), _) => {
                [left, right].into_iter().flat_map(|side| side.open_ranges(number)).collect()
            }
            (ItemsKind::Enumerate(inner), _) => inner.open_ranges(number),
            (_, Some((inner, number))) => inner.open_ranges(&number),
            _ => Vec::new(),
        }
    }

    /// An expression for whether producing the first `count` items overflows.
    fn overflows_within(&self, count: TokenStream) -> TokenStream {
        let ranges = self.open_ranges(&parse_quote!((#count - 1)));
        let tests = ranges.iter().map(|((last, ..), number)| quote!(#number >= #last));
        quote!((#count > 0 && (false #(|| #tests)*)))
    }

    /// An expression for whether calling `next` until it returns `None` overflows.
    fn overflows_at_end(&self) -> TokenStream {
        let len = &self.len;
        match &self.kind {
            // `zip` advances its left side first, so a longer left side produces one extra item.
            ItemsKind::Zip(left, right) => {
                let (lefts, ends) = (&left.len, [left, right].map(|side| side.overflows_at_end()));
                let [left_end, right_end] = ends;
                let left_over = left.overflows_within(quote!((#len + 1)));
                let right_paired = right.overflows_within(quote!(#len));
                quote!((if #lefts > #len { #left_over || #right_end } else { #left_end || #right_paired }))
            }
            ItemsKind::Take(inner, most) => {
                let (taken, end) = (inner.overflows_within(quote!(#len)), inner.overflows_at_end());
                quote!((if #most > #len { #end } else { #taken }))
            }
            ItemsKind::Enumerate(inner)
            | ItemsKind::Skip(inner, _)
            | ItemsKind::StepBy(inner, _) => inner.overflows_at_end(),
            _ => quote!(false),
        }
    }
}
