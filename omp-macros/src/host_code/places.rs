//! Rewrites reads of places that may be present.

use super::chains::Consumer;
use super::mention::{Base, Mention};
use super::serving::{bare, has_raw, is_call, is_owners_call};
use super::{HostCodeRewriter, support};
use crate::generated::hidden;
use crate::place::{identifiers, is_place, peeled};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, UnOp, parse_quote};

/// The subscripts of a place, in the order of their evaluation.
pub fn subscripts_of(place: &mut Expr) -> Vec<&mut Expr> {
    match place {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Deref(_), .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => subscripts_of(expr),
        Expr::Index(index) => {
            let mut subscripts = subscripts_of(&mut index.expr);
            subscripts.push(&mut index.index);
            subscripts
        }
        _ => Vec::new(),
    }
}

pub fn names(tokens: impl ToTokens, root: &Ident) -> bool {
    identifiers(tokens.into_token_stream()).contains(root)
}

/// Operands that are moved out of an expression, to be evaluated before it.
#[derive(Default)]
pub struct Hoisted(Vec<(TokenStream, Expr)>);

impl Hoisted {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, operand: &mut Expr) {
        let name = hidden(format!("operand_{}", self.0.len()));
        self.0.push((quote!(#name), std::mem::replace(operand, parse_quote!(#name))));
    }

    /// Hoists both sides of an `op=`. Rust evaluates the `right` one first only for primitives,
    /// and `probe` is that of the left one's type.
    pub fn take_in_order(&mut self, left: Vec<&mut Expr>, right: &mut Expr, probe: &TokenStream) {
        let mut both = Self::default();
        left.into_iter().chain([right]).for_each(|it| both.take(it));
        let (names, values): (Vec<_>, Vec<_>) = both.0.into_iter().unzip();
        let (right, left) = values.split_last().expect("the right side is there");

        let first = hidden("right");
        let ordered = match peeled(right) {
            // A reference is no primitive, and a branch would drop the temporary that it borrows.
            Expr::Reference(_) => parse_quote!((#(#left,)* #right)),
            _ => parse_quote!(if #probe.is_primitive() {
                match (#right,) { (#first,) => (#(#left,)* #first) }
            } else {
                (#(#left,)* #right)
            }),
        };
        self.0.push((quote!((#(#names,)*)), ordered));
    }

    /// Hoists the subscripts of `place`, so that it can be evaluated more than once.
    pub fn fix(&mut self, place: &mut Expr) {
        for subscript in subscripts_of(place) {
            self.take(subscript);
            *subscript = parse_quote!(::core::clone::Clone::clone(&#subscript));
        }
    }

    /// Binds the hoisted operands around `expr`, with a `match` that keeps their temporaries alive.
    pub fn before(self, expr: &mut Expr) {
        if !self.0.is_empty() {
            let (names, values): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
            *expr = parse_quote!((match (#(#values,)*) { (#(#names,)*) => #expr }));
        }
    }
}

impl HostCodeRewriter {
    /// Rewrites the subscripts of a place that may be present, or all of any other expression.
    pub(super) fn subscripts(&mut self, place: &mut Expr) {
        if self.names.mention(place).is_none() {
            return self.unserved(place);
        }
        subscripts_of(place).into_iter().for_each(|subscript| self.scalar(subscript));
    }

    /// Like [`Self::subscripts`], and describes `place` if it may be present.
    pub(super) fn place(&mut self, place: &mut Expr) -> Option<Mention> {
        let mention = self.names.mention(place);
        self.subscripts(place);
        mention
    }

    /// Wraps `place`, which may lie in a present array, so that it has the current value.
    pub(super) fn read(&mut self, place: &mut Expr) {
        if let Some(element) = self.element(place) {
            return self.read(element);
        }
        let (support, span) = support(place.span());
        self.replace(place, quote_spanned!(span=> (*#support::current(&#place))));
    }

    /// Wraps `place`, which may contain present arrays, so that they have their current values.
    pub(super) fn read_whole(&mut self, place: &mut Expr, mention: &Mention) {
        let (support, span) = support(place.span());
        let fetch = self.fetch_held(mention);
        let current = match mention.reference {
            _ if !mention.is_typed => quote_spanned!(span=> (*#support::inspected(&#place))),
            Some(false) => quote_spanned!(span=> #support::Escaping(#place).get()),
            _ => quote_spanned!(span=> (*#support::Escaping(&#place).get())),
        };
        let current = match fetch.is_empty() {
            true => current,
            false => quote_spanned!(span=> (*#support::after({ #fetch }, &#place))),
        };
        self.replace(place, current);
    }

    /// The calls that bring up to date each mapped place inside `mention`, whose own type need not
    /// be a device type.
    pub(super) fn fetch_held(&mut self, mention: &Mention) -> TokenStream {
        let (support, span) = support(mention.root.span());
        let fetch = |(base, is_writable): &(Base, bool)| match (&base.expr, is_writable) {
            (place, true) => {
                quote_spanned!(span=> #support::WholeMut((#place).__omp_mutable()).fetch();)
            }
            (place, false) => quote_spanned!(span=> #support::Whole(&#place).require_current();),
        };
        self.changes += mention.holds.len();
        mention.holds.iter().map(fetch).collect()
    }

    /// The calls that fetch the mapped places in `holder` which are copied in a way that can't be
    /// wrapped.
    pub(super) fn fetch_copied(
        &mut self,
        holder: Mention,
        is_copied: impl Fn(&Base) -> bool,
    ) -> TokenStream {
        let copied = |(base, _): &&(Base, bool)| !holder.is_behind_reference && is_copied(base);
        let holds = holder.holds.iter().filter(copied).cloned().collect();
        self.fetch_held(&Mention { holds, ..holder })
    }

    /// Rewrites a place whose value goes somewhere that the macro can't follow.
    pub(super) fn value(&mut self, place: &mut Expr) {
        let Some(mention) = self.place(place) else { return };
        self.carried.extend(mention.value());
        let is_deref = matches!(peeled(place), Expr::Unary(_));
        if mention.is_indexed || (is_deref && mention.is_array && mention.is_behind_reference) {
            return self.read(place);
        }
        let is_held = !mention.holds.is_empty() && !mention.is_behind_reference;
        let is_evident = mention.is_mapped || (mention.is_array && mention.is_typed) || is_held;
        if !self.is_in_header && is_evident {
            self.escaping_value(place, &mention);
        } else {
            self.field(place, &mention);
        }
    }

    /// Rewrites an expression that is turned into an iterator. It may well be an array, even if its
    /// declaration doesn't show that.
    pub(super) fn iterated(&mut self, items: &mut Expr, consumer: Consumer) {
        let outer = self.carried.len();
        // Nothing is left to do for the result of a method of slices.
        let mut is_served = false;
        match self.names.mention(items) {
            Some(it) if it.is_typed && !self.is_in_header && matches!(items, Expr::Path(_)) => {
                self.escaping_value(items, &it);
                self.carried.extend(it.items(it.is_writable != Some(false)));
            }
            Some(_) => self.unserved(items),
            None if is_place(items) => self.part_of_result(items),
            None => {
                let (is_call, is_owners) = (is_call(items), is_owners_call(items));
                let borrowed = self.source_of_items(items, consumer);
                is_served = !has_raw(&borrowed) && is_call;
                if is_owners && !borrowed.is_empty() {
                    self.owners_result(items);
                } else if is_call && !is_served {
                    self.serve(items, &borrowed);
                }
                self.carried.extend(borrowed);
            }
        }
        if self.carried.len() > outer && !is_served && !self.is_in_header {
            self.wrap(items, if consumer.is_followed { "iterable" } else { "served" });
        }
    }

    fn escaping_value(&mut self, place: &mut Expr, mention: &Mention) {
        let (support, span) = support(place.span());
        let (taken, lender) = (self.taken(place, mention), self.lend(mention));
        self.replace(place, quote_spanned!(span=> #support::Escaping(#taken.get(#lender)).get()));
    }

    /// Rewrites a by-value use of a field behind a reference, which may copy a present array.
    pub(super) fn field(&mut self, place: &mut Expr, mention: &Mention) {
        if self.is_in_header || matches!(peeled(place), Expr::Path(_)) {
            return;
        }
        if mention.is_pointed_at(place) {
            self.copy(place);
        } else if mention.may_point_at_stale {
            self.copy_with(place, "copied_array");
        }
    }

    /// Wraps a by-value use of `place`, so that the copy is brought up to date. `place` is
    /// evaluated twice. A `&mut` is still reborrowed, since the expected type passes through the
    /// call.
    pub(super) fn copy(&mut self, place: &mut Expr) {
        self.copy_with(place, "copied");
    }

    fn copy_with(&mut self, place: &mut Expr, function: &str) {
        let (support, span) = support(place.span());
        let function = Ident::new(function, span);
        let (address, value) =
            (quote_spanned!(span=> #support::address(&raw const #place)), bare(place));
        self.replace(place, quote_spanned!(span=> #support::#function(#address, #value)));
    }

    /// An expression that moves `place`, which has no subscripts, into the runtime's `Taken`.
    pub(super) fn taken(&mut self, place: &Expr, mention: &Mention) -> TokenStream {
        self.names.set_moved(&mention.root, true);
        let (support, span) = support(place.span());
        let fetch = self.fetch_held(mention);
        let address = quote_spanned!(span=> { #fetch #support::address(&raw const #place) });
        quote_spanned!(span=> #support::Taken::new(#address, (#place).__omp_value()))
    }

    /// Records a loan of `mention`, which lasts until the place is next handed on, and returns the
    /// lender.
    pub(super) fn lend(&mut self, mention: &Mention) -> TokenStream {
        self.loans.push(mention.base.clone());
        self.lender()
    }
}
