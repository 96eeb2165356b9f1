//! Finds which of std's traits a type derives. No stable bound tells a derived `impl` from a
//! handwritten one.

use super::siblings::{self, Sibling};
use super::survey::TypeSurvey;
use omp_syntax::builtin::lists;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{DeriveInput, Path};

/// An expression of type `Traits`. `is_whole` says that kernels see all the fields.
pub fn describe(input: &DeriveInput, is_whole: &TokenStream, survey: &TypeSurvey) -> TokenStream {
    let mut derives = siblings::of(input);
    let is_surely_clone = derives.iter().any(|it| is_of_std(&it.path, "Clone"));
    // A macro may have assembled the derive list from its arguments, which only the survey sees.
    for name in ["Clone", "Default", "PartialEq", "PartialOrd", "Ord"] {
        if survey.derives.contains(name)
            && !derives
                .iter()
                .any(|it| it.path.segments.last().is_some_and(|last| last.ident == name))
        {
            let path = syn::Ident::new(name, Span::call_site()).into();
            derives.push(Sibling { path, condition: quote!(all()) });
        }
    }
    let implementation = |name: &str, right: TokenStream| {
        let operator = syn::Ident::new(name, Span::call_site());
        let listed = || derives.iter().filter(|it| is_of_std(&it.path, name));
        let otherwise = match listed().next() {
            Some(_) => {
                let conditions = listed().map(|it| &it.condition);
                let supertraits = supertraits(name);
                let check = listed().find_map(|it| it.path.get_ident()).map(|name| {
                    quote! {
                        use __omp::witness::derives_that_kernels_know::*;
                        #[derive(#name)]
                        struct IsTheDeriveOfStd;
                        #supertraits
                    }
                });
                quote!({
                    #check
                    match #is_whole && ::core::cfg!(any(#(#conditions),*)) {
                        true => __omp::Implementation::Derived,
                        false => __omp::Implementation::Unknown,
                    }
                })
            }
            _ => quote!(__omp::Implementation::Unknown),
        };
        quote!(ImplementationOf::<Self, __omp::overload::#operator, #right>(::core::marker::PhantomData).or(#otherwise))
    };
    let [equality, partial_order, order] =
        ["PartialEq", "PartialOrd", "Ord"].map(|name| implementation(name, quote!(Self)));
    let [clone, default] = ["Clone", "Default"].map(|name| implementation(name, quote!(())));
    let next = implementation("Iterator", quote!(()));
    let is_default = |it: &syn::Variant| it.attrs.iter().any(|it| it.path().is_ident("default"));
    let default_variant = match &input.data {
        syn::Data::Enum(data) if let Some(at) = data.variants.iter().position(is_default) => {
            quote!(::core::option::Option::Some(#at))
        }
        _ => quote!(::core::option::Option::None),
    };
    // An inherent `clone` would win over the derived one in `x.clone()`.
    let clone = match is_surely_clone && input.generics.type_params().next().is_none() {
        _ if survey.methods.contains("clone") => quote!(__omp::Implementation::Unknown),
        true => quote!({
            use ::core::{any::type_name_of_val, clone::Clone};
            match type_name_of_val(&Self::clone) == type_name_of_val(&<Self as Clone>::clone) {
                true => #clone,
                false => __omp::Implementation::Unknown,
            }
        }),
        false => clone,
    };
    quote!({
        use __omp::traits::{Dereferences as _, DoesNotDereference as _, ImplementationOf};
        use __omp::traits::{Iterable as _, NotIterable as _};
        use __omp::traits::{MarkedImplementation as _, UnmarkedImplementation as _};
        __omp::Traits {
            equality: #equality,
            partial_order: #partial_order,
            order: #order,
            clone: #clone,
            default: #default,
            default_variant: #default_variant,
            next: __omp::witness::slot::<&Self>().unless_iterable(#next),
            dereferences: __omp::witness::slot::<Self>().dereferences(),
            items: ::core::option::Option::None,
        }
    })
}

/// The `impl`s without which the trait `name` can't be derived for `IsTheDeriveOfStd`.
fn supertraits(name: &str) -> TokenStream {
    let implement = |name, body| quote!(impl ::core::cmp::#name for IsTheDeriveOfStd { #body });
    let order = quote!(::core::option::Option<::core::cmp::Ordering>);
    let all = [
        implement(
            quote!(PartialEq),
            quote!(
                fn eq(&self, _: &Self) -> bool {
                    true
                }
            ),
        ),
        implement(quote!(Eq), quote!()),
        implement(
            quote!(PartialOrd),
            quote!(fn partial_cmp(&self, _: &Self) -> #order { loop {} }),
        ),
    ];
    let needed = match name {
        "PartialOrd" => 1,
        "Ord" => 3,
        _ => 0,
    };
    all.into_iter().take(needed).collect()
}

fn is_of_std(path: &Path, name: &str) -> bool {
    let (first, last) = (&path.segments[0].ident, &path.segments[path.segments.len() - 1].ident);
    last == name && (path.get_ident().is_some() || lists("std core", &first.to_string()))
}
