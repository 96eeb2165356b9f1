//! `#[derive(DeviceCopy)]` on an enum with data.

use super::device_copy::plain_value;
use super::{Subject, VisibleField};
use crate::kernel::names;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{DataEnum, DeriveInput, Error, Variant};

pub fn derive(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "an enum that holds references can't be copied to a device; hold an index";
        return Err(Error::new_spanned(lifetime, message));
    }
    let variants: Vec<_> = data.variants.iter().collect();
    if let Some((_, value)) = variants.iter().find_map(|variant| variant.discriminant.as_ref()) {
        let message = "an enum with data for a device can't choose its discriminants; remove them";
        return Err(Error::new_spanned(value, message));
    }
    let fields = variants.iter().flat_map(|it| it.fields.members().zip(&it.fields));
    let subject = Subject { input, fields: fields.map(visible).collect(), is_whole: true };
    let described = variants.iter().map(|variant| describe(variant));
    let description = quote! {
        let variants = [#(#described),*];
        __omp::Type::Record(::std::sync::Arc::new(__omp::Record::of_variants::<Self>(&variants, traits)))
    };
    let (first, members) = (&variants[0].ident, variants[0].fields.members());
    // Zeros are the tag of the first variant, or the zeroed fields of the one that has no tag.
    let blank = subject.blank(&quote!(Self::#first), members);
    let (checks, description) =
        (subject.require(quote!(__omp::DeviceCopy)), subject.describe(&description, Some(blank)));
    let plain = plain_value(&subject, &to_words(&variants), &from_words(&variants));
    Ok(quote!(#checks #description #plain))
}

fn visible((member, field): (syn::Member, &syn::Field)) -> VisibleField<'_> {
    VisibleField { member, ty: &field.ty, visibility: &field.vis, is_probed: false }
}

/// The variant as a pattern or an expression, and the variables that stand for its fields in that.
fn with_variables(variant: &Variant) -> (TokenStream, Vec<Ident>) {
    let variables: Vec<_> =
        (0..variant.fields.len()).map(|it| format_ident!("__omp_{it}")).collect();
    let (name, members) = (&variant.ident, variant.fields.members());
    (quote!(Self::#name { #(#members: #variables),* }), variables)
}

/// An expression of type `Variant<Self>`.
fn describe(variant: &Variant) -> TokenStream {
    let (name, (whole, variables)) = (names::text(&variant.ident), with_variables(variant));
    let (members, types) = (variant.fields.members(), variant.fields.iter().map(|it| &it.ty));
    let members = members.map(|member| names::field(&member));
    quote!(__omp::variants::Variant::<Self> {
        name: #name,
        fields: ::std::vec![#((#members, <#types as __omp::DeviceType>::device_type())),*],
        assign: |value| {
            #(let #variables = __omp::variants::blank();)*
            *value = #whole;
            let #whole = value else { ::core::unreachable!() };
            ::std::vec![#(__omp::variants::address(#variables)),*]
        },
    })
}

/// The position of the current variant, and then the fields of all, with blanks for the others'.
fn to_words(variants: &[&Variant]) -> TokenStream {
    let (names, positions) = (variants.iter().map(|variant| &variant.ident), 0u64..);
    let fields = variants.iter().map(|variant| {
        let ((whole, variables), types) =
            (with_variables(variant), variant.fields.iter().map(|field| &field.ty));
        quote!(match self {
            #whole => { #(__omp::DeviceCopy::to_words(#variables, words);)* }
            _ => { #(__omp::DeviceCopy::to_words(&__omp::variants::blank::<#types>(), words);)* }
        })
    });
    let arms = names.zip(positions).map(|(name, position)| quote!(Self::#name { .. } => #position));
    quote! {
        words.push(match self { #(#arms),* });
        #(#fields)*
    }
}

fn from_words(variants: &[&Variant]) -> TokenStream {
    let each = variants.iter().zip(0u64..).map(|(variant, position)| {
        let (whole, variables) = with_variables(variant);
        quote! {
            #(let #variables = words.read_if(position == #position);)*
            if let (#position, #(::core::option::Option::Some(#variables),)*) = (position, #(#variables,)*) {
                value = ::core::option::Option::Some(#whole);
            }
        }
    });
    quote! {
        let (position, mut value) = (words.take(), ::core::option::Option::None);
        #(#each)*
        value.expect("a kernel makes only valid values of an enum")
    }
}
