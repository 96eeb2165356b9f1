//! An open range computes the value after each that it gives, which can overflow.

use super::{Items, Kind};
use crate::profile;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Stmt, parse_quote};

/// The number at which an open range overflows, and its greatest value.
pub type Limit = (Ident, Ident, Span);

impl Items {
    pub fn has_open_range(&self) -> bool {
        !self.open_ranges(&parse_quote!(0)).is_empty()
    }

    /// The statements that overflow where making the item with this number does.
    pub(super) fn step_open_ranges(&self, number: &Expr) -> impl Iterator<Item = Stmt> {
        self.open_ranges(number).into_iter().map(|((last, greatest, span), number)| {
            let next = quote_spanned!(*span=> (#greatest) + 1);
            parse_quote!(if #number >= #last { let _ = #next; })
        })
    }

    /// The number of iterations. Where finding that no item is left overflows, one more is there to panic.
    pub fn trips(&self) -> TokenStream {
        let (len, checks) = (&self.len, profile::overflow_checks());
        if !self.has_open_range() {
            return quote!(#len);
        }
        let overflows = self.overflows_at_end();
        quote!(#len.saturating_add((#checks && (#overflows)) as usize))
    }

    /// Each open range, with the number there of the item with this one.
    fn open_ranges(&self, number: &Expr) -> Vec<(&Limit, Expr)> {
        match (&self.kind, self.renumbered(number)) {
            (Kind::Range { limit: Some(limit), .. }, _) => vec![(limit, number.clone())],
            (Kind::Zip(left, right), _) => {
                [left, right].into_iter().flat_map(|side| side.open_ranges(number)).collect()
            }
            (Kind::Enumerate(inner), _) => inner.open_ranges(number),
            (_, Some((inner, number))) => inner.open_ranges(&number),
            _ => Vec::new(),
        }
    }

    /// Whether making the first `count` items overflows.
    fn overflows_within(&self, count: TokenStream) -> TokenStream {
        let ranges = self.open_ranges(&parse_quote!((#count - 1)));
        let tests = ranges.iter().map(|((last, ..), number)| quote!(#number >= #last));
        quote!((#count > 0 && (false #(|| #tests)*)))
    }

    /// Whether asking for items until there is none overflows.
    fn overflows_at_end(&self) -> TokenStream {
        let len = &self.len;
        match &self.kind {
            // The left is asked first, so it makes one more than the right has.
            Kind::Zip(left, right) => {
                let (lefts, ends) = (&left.len, [left, right].map(|side| side.overflows_at_end()));
                let [left_end, right_end] = ends;
                let left_over = left.overflows_within(quote!((#len + 1)));
                let right_paired = right.overflows_within(quote!(#len));
                quote!((if #lefts > #len { #left_over || #right_end } else { #left_end || #right_paired }))
            }
            Kind::Take(inner, most) => {
                let (taken, end) = (inner.overflows_within(quote!(#len)), inner.overflows_at_end());
                quote!((if #most > #len { #end } else { #taken }))
            }
            Kind::Enumerate(inner) | Kind::Skip(inner, _) | Kind::StepBy(inner, _) => {
                inner.overflows_at_end()
            }
            _ => quote!(false),
        }
    }
}
