//! The bounds that a companion needs beyond its function's, so that its types have descriptions.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Type, WherePredicate, parse_quote};

pub fn mentions(tokens: &TokenStream, name: &str) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == name,
        TokenTree::Group(group) => mentions(&group.stream(), name),
        _ => false,
    })
}

fn mentions_closure_trait(tokens: &TokenStream) -> bool {
    ["Fn", "FnMut", "FnOnce"].iter().any(|name| mentions(tokens, name))
}

/// The type parameters, split into those that are bound to be closures and the others.
pub fn split_closures(generics: &Generics) -> (Vec<Ident>, Vec<Ident>) {
    let predicates = || generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let is_closure = |parameter: &&syn::TypeParam| {
        let in_clause = predicates().any(|predicate| {
            matches!(predicate, WherePredicate::Type(bound)
                if matches!(&bound.bounded_ty, Type::Path(ty) if ty.path.is_ident(&parameter.ident))
                    && mentions_closure_trait(&bound.bounds.to_token_stream()))
        });
        in_clause || mentions_closure_trait(&parameter.bounds.to_token_stream())
    };
    let (closures, others): (Vec<_>, Vec<_>) = generics.type_params().partition(is_closure);
    let names = |list: Vec<&syn::TypeParam>| list.iter().map(|each| each.ident.clone()).collect();
    (names(closures), names(others))
}

/// Whether `ty` has a closure in it, and so no description.
pub fn holds_closure(ty: &Type, closures: &[Ident]) -> bool {
    let tokens = ty.to_token_stream();
    mentions_closure_trait(&tokens)
        || closures.iter().any(|name| mentions(&tokens, &name.to_string()))
}

pub fn device_type() -> TokenStream {
    quote!(::omp::__private::front::DeviceType)
}

pub fn require_device_types(generics: &mut Generics, names: impl IntoIterator<Item = Ident>) {
    let bound = device_type();
    let predicates =
        names.into_iter().map(|name| -> WherePredicate { parse_quote!(#name: #bound) });
    generics.make_where_clause().predicates.extend(predicates);
}

/// Adds the bound to each `impl Trait`.
pub struct AnonymousParameters;

impl VisitMut for AnonymousParameters {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(anonymous) if !mentions_closure_trait(&anonymous.to_token_stream()) => {
                let bound = device_type();
                *ty = parse_quote!((#anonymous + #bound));
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
