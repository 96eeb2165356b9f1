//! Rewrites assignments, compound assignments and swaps of places that may be present.

use super::names::Mention;
use super::places::{Hoisted, names};
use super::{HostCodeRewriter, fields, lines, support};
use crate::place::{FieldPath, peeled, same_tokens};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;

/// The runtime calls that must run just before an assignment, and just after it.
#[derive(Default)]
struct AssignmentEffects {
    beforehand: TokenStream,
    afterwards: TokenStream,
}

impl HostCodeRewriter {
    pub(super) fn assignment(&mut self, expr: &mut Expr) {
        let Expr::Assign(assign) = expr else { return };
        if let (Expr::Tuple(left), Expr::Tuple(right)) = (&*assign.left, &*assign.right)
            && left.elems.iter().all(|place| right.elems.iter().any(|it| same_tokens(it, place)))
            && let Some(effect) = self.swap(&left.elems.iter().cloned().collect::<Vec<_>>())
        {
            return self.precede(expr, &effect);
        }
        let mut is_borrow = false;
        match *assign.left {
            Expr::Infer(_) => self.subscripts(&mut assign.right),
            _ => {
                let is_alias = self.names.mention(&assign.right).is_some_and(|it| {
                    it.may_point_at_stale && matches!(*assign.right, Expr::Path(_))
                });
                is_borrow = !self.borrowing(&mut assign.right).is_empty() || is_alias;
            }
        }
        let (mut effects, assignee) = (AssignmentEffects::default(), assign.left.clone());
        self.assignee(&mut assign.left, &mut effects);
        if is_borrow && FieldPath::of(&assignee).is_some() {
            self.names.note_borrower(&assignee);
        }
        let AssignmentEffects { beforehand, afterwards } = effects;
        if !beforehand.is_empty() {
            let (value, (support, span)) = (&mut *assign.right, support(assign.left.span()));
            self.replace(value, quote_spanned!(span=> #support::before(#value, { #beforehand })));
        }
        if !afterwards.is_empty() {
            self.replace(expr, quote!({ #expr; #afterwards }));
        }
    }

    /// The calls that must run before `places` swap their values. `None` if a place has a
    /// subscript, or if none may be present. Vectors stay mapped if all are mapped, and are
    /// otherwise copied back.
    pub(super) fn swap(&mut self, places: &[Expr]) -> Option<TokenStream> {
        let mentions: Vec<_> = places.iter().filter_map(|it| self.names.mention(it)).collect();
        if mentions.is_empty() || places.iter().any(|it| FieldPath::of(it).is_none()) {
            return None;
        }
        let (support, _) = support(Span::call_site());
        let held = mentions.iter().flat_map(|it| &it.holds).map(|(base, _)| &base.expr);
        Some(quote! {
            #(#support::WholeMut(&mut #held).swapped();)*
            if #support::are_alike([#(#support::Whole(&#places).holds_mapped()),*]) {
                #(#support::WholeMut(&mut #places).swapped();)*
            } else {
                #(#support::WholeMut(&mut #places).emptied();)*
            }
        })
    }

    /// An expression that gives `borrow`, after calling `WholeMut`'s method `how` on the borrowed
    /// place and on each mapped place inside it.
    pub(super) fn about_to_be(
        how: &TokenStream,
        borrow: &TokenStream,
        mention: &Mention,
    ) -> TokenStream {
        let (support, span) = support(borrow.span());
        let held = mention.holds.iter().map(|(base, _)| &base.expr);
        let whole = quote_spanned!(span=> #support::WholeMut(#borrow).#how());
        match mention.holds.is_empty() {
            true => whole,
            false => {
                quote!(#support::after({ #(#support::WholeMut(&mut #held).#how();)* }, #whole))
            }
        }
    }

    fn assignee(&mut self, place: &mut Expr, effects: &mut AssignmentEffects) {
        let parts: Vec<&mut Expr> = match place {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => elems.iter_mut().collect(),
            Expr::Struct(record) => record.fields.iter_mut().map(|it| &mut it.expr).collect(),
            _ => return self.assigned(place, effects),
        };
        parts.into_iter().for_each(|part| self.assignee(part, effects));
    }

    fn assigned(&mut self, place: &mut Expr, effects: &mut AssignmentEffects) {
        let Some(mention) = self.place(place) else { return };
        let (support, span) = support(place.span());
        let is_variable = matches!(peeled(place), Expr::Path(_));
        let is_in_region = mention.is_mapped || !mention.holds.is_empty();
        let is_pointee = mention.is_pointed_at(place) && !is_variable;
        if fields::is_field(place, &mention) {
            let effect = fields::writing(place, |whole| quote_spanned!(span=> #whole.assigned()));
            effects.beforehand.extend(quote!(#effect;));
        } else if let Some(element) = self.element(place) {
            self.replace(element, quote_spanned!(span=> (*#support::changed(&mut #element))));
        } else if mention.is_indexed && !mention.is_mapped {
            self.replace(place, quote_spanned!(span=> *#support::replaced(&mut #place)));
        } else if mention.is_indexed || is_pointee || (is_in_region && !mention.was_moved) {
            let assigned =
                Self::about_to_be(&quote!(assigned), &quote_spanned!(span=> &mut #place), &mention);
            self.replace(place, quote_spanned!(span=> *#assigned));
        } else if is_in_region {
            // The place may have been moved out of, so it can't be borrowed until after the
            // assignment.
            let held = mention.holds.iter().map(|(base, _)| &base.expr);
            let places = held.chain([&*place]);
            effects
                .afterwards
                .extend(quote_spanned!(span=> #(#support::WholeMut(&mut #places).arrived();)*));
            self.names.set_moved(&mention.root, !is_variable);
        }
    }

    pub(super) fn compound_assignment(&mut self, expr: &mut Expr) {
        let before = (lines::start_of(expr), self.changes);
        let Expr::Binary(syn::ExprBinary { left, right, .. }) = expr else { return };
        let (mut hoisted, mut effect) = (Hoisted::default(), TokenStream::new());
        self.visit_expr_mut(right);
        let is_variable = matches!(peeled(left), Expr::Path(_));
        if let Some(mention) = self.place(left)
            && (mention.is_indexed
                || mention.is_mapped
                || mention.is_pointed_at(left) && !is_variable)
        {
            // The right side reads the array, so it must run before the `&mut` that we add.
            if names(&right, &mention.root) {
                hoisted.take(right);
            }
            let (support, span) = support(left.span());
            if fields::is_field(left, &mention) {
                effect =
                    fields::writing(left, |it| quote_spanned!(span=> #support::changed(#it.0)));
                self.changes += 1;
            } else if let Some(element) = self.element(left) {
                self.replace(element, quote_spanned!(span=> (*#support::changed(&mut #element))));
            } else {
                self.replace(left, quote_spanned!(span=> *#support::changed(&mut #left)));
            }
        }
        self.keep_line(expr, before);
        self.precede(expr, &effect);
        hoisted.before(expr);
    }
}
