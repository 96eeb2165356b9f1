//! Rewrites assignments, compound assignments and swaps of places that may be present.

use super::mention::Mention;
use super::operands::is_inert;
use super::places::{Hoisted, names, subscripts_of};
use super::serving::{has_raw, is_owners_call};
use super::subscripts::type_probe;
use super::{HostCodeRewriter, fields, lines, support};
use crate::generated::hidden;
use crate::place::{FieldPath, identifiers, peeled, same_tokens};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

/// The runtime calls that must run just before an assignment, and just after it.
#[derive(Default)]
struct AssignmentEffects {
    beforehand: TokenStream,
    afterwards: TokenStream,
}

/// A call of the method `how` of `whole`, the `WholeMut` of a place.
fn probed(how: &TokenStream, whole: &TokenStream, mention: &Mention) -> TokenStream {
    let (support, span) = support(whole.span());
    match mention.is_typed {
        true => quote_spanned!(span=> #whole.#how()),
        false => quote_spanned!(span=> #support::AnyWholeMut::#how(#whole)),
    }
}

impl HostCodeRewriter {
    pub(super) fn assignment(&mut self, expr: &mut Expr) {
        let Expr::Assign(assign) = expr else { return };
        if let (Expr::Tuple(left), Expr::Tuple(right)) = (&*assign.left, &*assign.right)
            && left.elems.iter().all(|place| right.elems.iter().any(|it| same_tokens(it, place)))
            && let Some(effect) = self.swap(&left.elems.iter().cloned().collect::<Vec<_>>())
        {
            left.elems.iter().for_each(|place| self.names.note_borrower(place));
            return self.precede(expr, &effect);
        }
        let outer = self.carried.len();
        match *assign.left {
            Expr::Infer(_) => self.subscripts(&mut assign.right),
            _ => self.served(&mut assign.right),
        }
        let is_borrow = !self.carried.split_off(outer).is_empty();
        let mut effects = AssignmentEffects::default();
        self.assignee(&mut assign.left, is_borrow, &mut effects);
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
        // The places have one type.
        if mentions.iter().all(|it| !it.is_typed) {
            return Some(quote!(#(#support::changed(&mut #places);)*));
        }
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
        let whole = probed(how, &quote_spanned!(span=> #support::WholeMut(#borrow)), mention);
        match mention.holds.is_empty() {
            true => whole,
            false => {
                quote!(#support::after({ #(#support::WholeMut(&mut #held).#how();)* }, #whole))
            }
        }
    }

    /// `is_borrow` says that the new value may borrow a present array.
    fn assignee(&mut self, place: &mut Expr, is_borrow: bool, effects: &mut AssignmentEffects) {
        let parts: Vec<&mut Expr> = match place {
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. })
            | Expr::Call(syn::ExprCall { args: elems, .. }) => elems.iter_mut().collect(),
            Expr::Struct(record) => record.fields.iter_mut().map(|it| &mut it.expr).collect(),
            _ => {
                let original = place.clone();
                self.assigned(place, effects);
                if is_borrow {
                    self.names.note_borrower(&original);
                }
                return;
            }
        };
        parts.into_iter().for_each(|part| self.assignee(part, is_borrow, effects));
    }

    fn assigned(&mut self, place: &mut Expr, effects: &mut AssignmentEffects) {
        if self.names.mention(place).is_none() {
            return self.assigned_in_result(place, false);
        }
        let Some(mention) = self.place(place) else { return };
        let (support, span) = support(place.span());
        let is_variable = matches!(peeled(place), Expr::Path(_));
        let is_in_region = mention.is_mapped || !mention.holds.is_empty();
        let is_pointee = mention.is_pointed_at(place) && !is_variable;
        // An owner may have moved the field out. A variable that isn't `mut` can only be a pointer.
        let is_pointer = mention.is_behind_reference || !mention.is_variable_mutable;
        let is_field = matches!(peeled(place), Expr::Field(_)) && !mention.is_indexed;
        let is_pointee = is_pointee && (is_pointer || !is_field);
        let is_unseen = is_pointee || (is_pointer && mention.may_point_at_stale && !is_in_region);
        if is_field && is_unseen && mention.holds.is_empty() {
            let effect =
                fields::writing(place, |it| probed(&quote!(assigned), &quote!(#it), &mention));
            effects.beforehand.extend(quote!(#effect;));
        } else if let Some(element) = self.element(place) {
            self.replace(element, quote_spanned!(span=> (*#support::changed(&mut #element))));
        } else if mention.is_indexed && !mention.is_mapped {
            let replaced = match mention.may_lead_to_arrays() {
                true => {
                    quote_spanned!(span=> *#support::AnyWholeMut::assigned(#support::WholeMut(&mut #place)))
                }
                false => quote_spanned!(span=> *#support::replaced(&mut #place)),
            };
            self.replace(place, replaced);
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

    /// Rewrites a written place that lies in no tracked variable, such as `f(a).cells` or
    /// `f(a)[i]`.
    fn assigned_in_result(&mut self, place: &mut Expr, is_compound: bool) {
        let is_owners = matches!(peeled(place), Expr::Unary(it) if is_owners_call(&it.expr));
        if !has_raw(&self.borrowing(place)) {
            return;
        }
        let (support, span) = support(place.span());
        if let Some(element) = fields::element_of(place) {
            self.replace(element, quote_spanned!(span=> (*#support::changed(&mut #element))));
        } else if is_owners && !is_compound {
            self.replace(place, quote_spanned!(span=> *#support::WholeMut(&mut #place).assigned()));
        } else if !matches!(peeled(place), Expr::Field(_)) {
            let changed = quote_spanned!(span=> #support::changed(&mut #place));
            let written = match is_compound {
                true => quote_spanned!(span=> *#changed),
                false => {
                    quote_spanned!(span=> *#support::AnyWholeMut::assigned(#support::WholeMut(&mut #place)))
                }
            };
            self.replace(place, written);
        } else if !is_compound {
            let address = hidden("address");
            let field = quote!(match &raw mut #place { #address => unsafe { #support::written(#address) } });
            self.replace(place, quote!((#field).0));
        }
    }

    pub(super) fn compound_assignment(&mut self, expr: &mut Expr) {
        let before = (lines::start_of(expr), self.changes);
        let Expr::Binary(syn::ExprBinary { left, right, .. }) = expr else { return };
        let (mut hoisted, mut effect) = (Hoisted::default(), TokenStream::new());
        let has_order = !subscripts_of(left).into_iter().all(|it| is_inert(it))
            || subscripts_of(left).iter().any(|it| may_assign(right, it));
        let probe = has_order.then(|| type_probe(&quote!(&raw const #left)));
        let is_shared = |it: Mention| it.is_typed && it.reference == Some(false) && !it.is_array;
        if self.names.mention(right).is_some_and(is_shared) {
            let (support, span) = support(right.span());
            self.replace(right, quote_spanned!(span=> #support::Strided(#right).current()));
        } else {
            self.scalar(right);
        }
        if self.names.mention(left).is_none() {
            self.assigned_in_result(left, true);
        } else if let Some(mention) = self.place(left) {
            let (support, span) = support(left.span());
            // An array of `ndarray` changes elements that lie outside its own bytes.
            let is_whole = mention.is_typed && !mention.is_indexed && !mention.has_numbers;
            let elements = |place: &TokenStream| {
                is_whole.then(|| quote_spanned!(span=> #support::Strided(#place).changed();))
            };
            let is_variable = matches!(peeled(left), Expr::Path(_));
            if !(mention.is_indexed || mention.is_mapped || mention.is_pointed_at(left)) {
                effect.extend(elements(&quote!(&mut #left)).filter(|_| is_variable));
            } else if !is_variable || mention.is_mapped {
                // The right side reads the array, so it must run before the `&mut` that we add.
                match probe {
                    _ if !names(&right, &mention.root) => {}
                    Some(probe) => hoisted.take_in_order(subscripts_of(left), right, &probe),
                    None => hoisted.take(right),
                }
                if fields::is_field(left, &mention) {
                    effect = fields::writing(left, |it| {
                        let elements = elements(&quote!(&mut *#it.0));
                        quote_spanned!(span=> #elements #support::changed(#it.0))
                    });
                    self.changes += 1;
                } else if let Some(element) = self.element(left) {
                    self.replace(
                        element,
                        quote_spanned!(span=> (*#support::changed(&mut #element))),
                    );
                } else {
                    effect.extend(elements(&quote!(&mut #left)));
                    self.replace(left, quote_spanned!(span=> *#support::changed(&mut #left)));
                }
            }
        }
        self.changes += usize::from(!effect.is_empty());
        self.keep_line(expr, before);
        self.precede(expr, &effect);
        hoisted.before(expr);
    }
}

/// Whether evaluating `operand` may assign a variable that `subscript` names.
fn may_assign(operand: &Expr, subscript: &Expr) -> bool {
    let text = operand.to_token_stream().to_string();
    let has_effects = text.contains(['{', '!']) || text.contains("mut ");
    has_effects && identifiers(subscript.to_token_stream()).iter().any(|it| names(operand, it))
}
