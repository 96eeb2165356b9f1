//! Which of std's traits a type derives.
//!
//! No stable bound tells a derived `impl` from a written one, and rustc hands a derive only the
//! attributes after its own. So the others are read from the file, where the derive's span points.

use crate::kernel::source;
use omp_syntax::builtin::lists;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, DeriveInput, Meta, Path, Token};

/// An expression of type `Traits`. `is_whole` says that kernels see all the fields.
pub fn describe(input: &DeriveInput, is_whole: bool) -> TokenStream {
    let around = source::around(Span::call_site());
    let mut derives = around.map_or_else(Vec::new, |(text, at)| derives_up_to(&text, at));
    derives.extend(input.attrs.iter().flat_map(|attribute| derived_by(&attribute.meta)));
    let implementation = |name: &str, right: TokenStream| {
        let operator = syn::Ident::new(name, Span::call_site());
        let otherwise = match derives.iter().find(|path| is_of_std(path, name)) {
            Some(path) if is_whole => {
                let check = path.get_ident().map(|name| {
                    quote! {
                        use __omp::witness::derives_that_kernels_know::*;
                        #[derive(#name)]
                        struct IsTheDeriveOfStd;
                    }
                });
                quote!({ #check __omp::Implementation::Derived })
            }
            _ => quote!(__omp::Implementation::Unknown),
        };
        quote!(ImplementationOf::<Self, __omp::overload::#operator, #right>(::core::marker::PhantomData).or(#otherwise))
    };
    let equality = implementation("PartialEq", quote!(Self));
    let [clone, default] = ["Clone", "Default"].map(|name| implementation(name, quote!(())));
    // `x.clone()` would call the type's own method of that name.
    let clone = match derives.iter().any(|it| is_of_std(it, "Clone"))
        && input.generics.type_params().next().is_none()
    {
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
        use __omp::traits::{MarkedImplementation as _, UnmarkedImplementation as _};
        __omp::Traits {
            equality: #equality,
            clone: #clone,
            default: #default,
            dereferences: __omp::witness::slot::<Self>().dereferences(),
        }
    })
}

fn is_of_std(path: &Path, name: &str) -> bool {
    let (first, last) = (&path.segments[0].ident, &path.segments[path.segments.len() - 1].ident);
    last == name && (path.get_ident().is_some() || lists("std core", &first.to_string()))
}

fn derived_by(attribute: &Meta) -> Vec<Path> {
    let Some(list) = attribute.require_list().ok().filter(|it| it.path.is_ident("derive")) else {
        return Vec::new();
    };
    let paths = list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    paths.into_iter().flatten().collect()
}

/// The derives in the attribute that `at` lies in, and in the attributes just before it.
fn derives_up_to(text: &str, at: usize) -> Vec<Path> {
    let Some(end) = text[at..].find(']').map(|length| at + length + 1) else { return Vec::new() };
    let is_code =
        |&start: &usize| !text[..start].rsplit('\n').next().is_some_and(|it| it.contains("//"));
    let starts = text[..at].rmatch_indices("#[").map(|(start, _)| start).filter(is_code);
    let runs = starts.map_while(|start| Attribute::parse_outer.parse_str(&text[start..end]).ok());
    let mut attributes: Vec<_> = runs.last().into_iter().flatten().map(|it| it.meta).collect();
    // The condition of the derive's own `cfg_attr` holds. That of any other may not.
    if let Some(Meta::List(own)) = attributes.last()
        && own.path.is_ident("cfg_attr")
        && let Ok(inner) = own.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
    {
        attributes.extend(inner);
    }
    attributes.iter().flat_map(derived_by).collect()
}

#[test]
fn only_the_attributes_of_the_item_count() {
    let derives = |text: &str| {
        let paths = derives_up_to(text, text.find("Here").unwrap());
        paths.iter().map(|path| path.segments[0].ident.to_string()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(derives("#[derive(A)] struct S; #[derive(B, Here, C)] struct T;"), "B Here C");
    assert_eq!(derives("#[derive(\nA,\n)]\n/// Text.\n#[repr(C)] #[derive(Here)]"), "A Here");
    assert_eq!(derives("#[derive(A)]\n// #[derive(B)]\n#[derive(/* C, */ Here)]"), "A Here");
    assert_eq!(derives("/*\n#[derive(A)]\n*/\n#[derive(Here)]"), "Here");
    assert_eq!(derives("#[cfg_attr(a, derive(A))] #[cfg_attr(b, derive(B, Here))]"), "B Here");
    assert_eq!(derives("#[derive(A)] struct S; generate!(Here, [1]);"), "");
}
