//! The hidden bounds of a `#[target]` function, which follow from what its loops capture.

use super::enclosing::Owner;
use super::needs::HiddenBounds;
use super::places::PlaceTypes;
use super::scope::{Scope, last};
use super::words::{Words, words};
use quote::{ToTokens, quote, quote_spanned};
use std::cell::RefCell;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ItemFn, Signature, Type};

/// What a loop does with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It takes only the length.
    Measured,
    Read,
    Written,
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

    pub fn bound(self, captures: Captures, signature: &mut Signature) {
        let Self { function, mut scope } = self;
        let types = PlaceTypes::of(&function, &scope);
        let (mut held, mut writes_unknown) = (Vec::new(), false);
        for (place, usage) in captures.places.into_inner() {
            let ty = types.of_expr(&place).filter(|ty| usage != Use::Measured || !is_array(ty));
            let is_written = usage == Use::Written;
            writes_unknown |= is_written && ty.is_none();
            let subjects = ty.iter().flat_map(|ty| scope.held_by(ty));
            held.extend(subjects.map(|it| (it, is_written, place.span())));
        }
        let code = captures.words.into_inner();
        // A subject that no loop names or captures is the host's own.
        let is_used = |ty: &Type| {
            let named = words(ty);
            let is_named = named.len() == 1 && named.is_subset(&code);
            is_named || held.iter().any(|it| !words(&it.0).is_disjoint(&named))
        };
        scope.subjects.retain(|it| it.is_associated || is_used(&it.ty));
        let mut hidden = HiddenBounds::for_reach(&scope, code);
        for subject in &scope.subjects {
            // Reductions need more of a number than operators do.
            for (name, own) in [("Float", quote!(Float)), ("PrimInt", quote!(Int))] {
                if subject.has_of_num_traits(name) {
                    hidden.push(subject.ty.clone(), quote!(::omp::#own));
                }
            }
        }
        for (ty, is_written, span) in held {
            let subject = scope.find(&ty).map(|number| &scope.subjects[number]);
            let has_any = |names| subject.is_some_and(|it| it.has_any(names));
            let is_copied = is_written || writes_unknown && has_any("Copy") && !has_any("DeviceView");
            let name = if is_copied { "DeviceCopy" } else { "DeviceView" };
            let is_bound = has_any("DeviceCopy Num Float Int") || has_any(name);
            if !is_bound && subject.is_none_or(|it| !it.is_exempt()) {
                let name = syn::Ident::new(name, span);
                hidden.push(ty, quote_spanned!(span=> ::omp::#name));
            }
        }
        hidden.add_to(&mut signature.generics);
        signature.inputs.iter_mut().for_each(|input| hidden.visit_fn_arg_mut(input));
    }
}

fn is_array(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => is_array(&reference.elem),
        Type::Path(path) => last(&path.path).ident == "Vec",
        other => matches!(other, Type::Slice(_) | Type::Array(_)),
    }
}
