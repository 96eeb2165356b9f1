//! The bounds that a companion adds to its function's, so that all its types can be described.

use crate::place::same_tokens;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Generics, Type, WherePredicate, parse_quote};

const CLOSURES: &[&str] = &["Fn", "FnMut", "FnOnce"];
pub const ITERATORS: &[&str] = &["Iterator", "ExactSizeIterator", "DoubleEndedIterator"];

pub fn mentions(tokens: &TokenStream, name: &str) -> bool {
    tokens.clone().into_iter().any(|token| match token {
        TokenTree::Ident(word) => word == name,
        TokenTree::Group(group) => mentions(&group.stream(), name),
        _ => false,
    })
}

/// Whether `tokens` have the type `name` itself, and not only an associated type of it.
pub fn mentions_whole(tokens: &TokenStream, name: &str) -> bool {
    let tokens = Vec::from_iter(tokens.clone());
    tokens.iter().enumerate().any(|(position, token)| match (token, tokens.get(position + 1)) {
        (TokenTree::Group(group), _) => mentions_whole(&group.stream(), name),
        (_, Some(TokenTree::Punct(next))) if next.as_char() == ':' => false,
        (TokenTree::Ident(word), _) => word == name,
        _ => false,
    })
}

fn mentions_any(tokens: impl ToTokens, names: &[&str]) -> bool {
    let tokens = tokens.into_token_stream();
    names.iter().any(|name| mentions(&tokens, name))
}

/// Whether a bound of the type parameter `name` mentions one of `traits`.
fn is_bound_by(generics: &Generics, name: &Ident, traits: &[&str]) -> bool {
    let declared = generics.type_params().filter(|it| it.ident == *name).map(|it| &it.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(bound) if same_tokens(&bound.bounded_ty, name) => Some(&bound.bounds),
        _ => None,
    });
    declared.chain(in_clause).any(|bounds| mentions_any(bounds, traits))
}

/// The type parameters, split into those with an `Fn` bound and the rest.
pub fn split_closures(generics: &Generics) -> (Vec<Ident>, Vec<Ident>) {
    let names = generics.type_params().map(|parameter| parameter.ident.clone());
    names.partition(|name| is_bound_by(generics, name, CLOSURES))
}

/// Whether `ty` contains a closure, and so can't be described.
pub fn holds_closure(ty: &Type, closures: &[Ident]) -> bool {
    let tokens = ty.to_token_stream();
    mentions_any(&tokens, CLOSURES)
        || closures.iter().any(|name| mentions(&tokens, &name.to_string()))
}

pub fn kernel_iterator() -> TokenStream {
    quote!(::omp::__private::front::KernelIterator)
}

fn bound(is_iterator: bool) -> TokenStream {
    if is_iterator { kernel_iterator() } else { quote!(::omp::__private::front::DeviceType) }
}

pub fn require_device_types(generics: &mut Generics, names: impl IntoIterator<Item = Ident>) {
    for name in names {
        let bound = bound(is_bound_by(generics, &name, ITERATORS));
        generics.make_where_clause().predicates.push(parse_quote!(#name: #bound));
    }
}

/// Adds the `DeviceType` or `KernelIterator` bound to each `impl Trait` that is no closure.
pub struct AnonymousParameters;

impl VisitMut for AnonymousParameters {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(anonymous) if !mentions_any(&*anonymous, CLOSURES) => {
                let bound = bound(mentions_any(&*anonymous, ITERATORS));
                *ty = parse_quote!((#anonymous + #bound));
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
