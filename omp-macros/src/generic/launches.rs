//! The hidden bounds of a `#[target]` function, which follow from what its loops capture.

use super::enclosing::Owner;
use super::needs::HiddenBounds;
use super::places::PlaceTypes;
use super::scope::{Scope, last};
use super::words::{Words, words};
use crate::place::{identifiers, same_tokens};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::RefCell;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ItemFn, Type};

/// What a loop does with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It takes only the length.
    Measured,
    Read,
    Written,
    /// It is reduced with one of the operators of numbers.
    Reduced,
}

/// What the loops that have been expanded so far use.
#[derive(Default)]
pub struct Captures {
    places: RefCell<Vec<(Expr, Use)>>,
    words: RefCell<Words>,
}

impl Captures {
    pub fn add_place(&self, place: Expr, usage: Use) {
        self.places.borrow_mut().push((place, usage));
    }

    pub fn add_body(&self, body: impl ToTokens) {
        self.words.borrow_mut().extend(words(body));
    }
}

/// A generic `#[target]` function, as the user wrote it.
pub struct Launches {
    function: ItemFn,
    scope: Scope,
}

impl Launches {
    /// `None` if the function is not generic, or can have no more bounds.
    pub fn of(function: &ItemFn, may_be_generic: bool) -> Option<Self> {
        let signature = &function.sig;
        let owner = may_be_generic.then(|| Owner::of(&signature.ident))?;
        let all = [&owner.generics, &signature.generics];
        let mut scope = Scope::new(&all, Some(signature), signature.ident.span())?;
        scope.self_type = owner.self_type;
        (!owner.is_trait_impl).then(|| Self { function: function.clone(), scope })
    }

    pub fn bound(self, captures: Captures, expanded: &mut ItemFn) {
        let Self { function, mut scope } = self;
        let types = PlaceTypes::of(&function, &scope);
        let (mut held, mut writes_unknown) = (Vec::new(), false);
        for (place, usage) in captures.places.into_inner() {
            let ty = types.of_expr(&place).filter(|ty| usage != Use::Measured || !is_array(ty));
            writes_unknown |= usage == Use::Written && ty.is_none();
            let subjects = ty.iter().flat_map(|ty| scope.held_by(ty));
            let is_record =
                ty.as_ref().is_some_and(|ty| scope.fields(&scope.element(ty)).is_some());
            let usage = if usage == Use::Reduced && is_record { Use::Written } else { usage };
            held.extend(subjects.map(|it| (it, usage, place.span())));
            let copied = ty.iter().flat_map(|ty| scope.copied_by(ty));
            held.extend(copied.map(|it| (it, Use::Written, place.span())));
        }
        let code = captures.words.into_inner();
        // A subject that no loop names or captures is the host's own.
        let is_used = |ty: &Type| {
            let names = identifiers(ty.to_token_stream());
            let Some(first) = names.first().map(ToString::to_string) else { return false };
            let is_held = |it: &Type| match ty {
                Type::ImplTrait(_) => same_tokens(it, ty),
                _ => words(it).contains(&first),
            };
            code.contains(&first) || held.iter().any(|it| is_held(&it.0))
        };
        scope.subjects.retain(|it| is_used(&it.ty));
        let mut hidden = HiddenBounds::for_reach(&scope, code);
        for subject in &scope.subjects {
            // Reductions need more of a number than operators do.
            for (name, own) in [("Float", quote!(Float)), ("PrimInt", quote!(Int))] {
                if subject.has_of_num_traits(name) {
                    hidden.push(subject.ty.clone(), quote!(::omp::#own));
                }
            }
        }
        for (ty, usage, span) in held {
            let subject = scope.find(&ty).map(|number| &scope.subjects[number]);
            let has_any = |names| subject.is_some_and(|it| it.has_any(names));
            let may_be_written = writes_unknown && has_any("Copy") && !has_any("DeviceView");
            let bound = match usage {
                _ if has_any("Num Float Int") || subject.is_some_and(|it| it.is_exempt()) => {
                    continue;
                }
                Use::Reduced => quote_spanned!(span=> ::omp::__private::ReducedNumber),
                _ if has_any("DeviceCopy") => continue,
                _ if usage == Use::Written || may_be_written => {
                    quote_spanned!(span=> ::omp::DeviceCopy)
                }
                _ => quote_spanned!(span=> ::omp::DeviceView),
            };
            hidden.push(ty, bound);
        }
        hidden.add_to(&mut expanded.sig.generics);
        expanded.sig.inputs.iter_mut().for_each(|input| hidden.visit_fn_arg_mut(input));
        if !same_tokens(&expanded.sig.inputs, &function.sig.inputs) {
            // The user's trait may have a hidden bound as its supertrait already.
            expanded.attrs.push(syn::parse_quote!(#[allow(clippy::implied_bounds_in_impls)]));
        }
    }
}

fn is_array(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => is_array(&reference.elem),
        Type::Path(path) => last(&path.path).ident == "Vec",
        other => matches!(other, Type::Slice(_) | Type::Array(_)),
    }
}
