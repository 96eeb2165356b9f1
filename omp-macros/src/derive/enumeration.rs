//! `#[derive(DeviceCopy)]` on an enum without fields, which a device sees as its discriminant.

use super::device_copy::plain_value;
use super::{Blank, Subject};
use crate::place::identifiers;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{DataEnum, DeriveInput, Error, Fields};

pub fn derive(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    if data.variants.iter().any(|variant| !matches!(variant.fields, Fields::Unit)) {
        return super::variants::derive(input, data);
    }
    let is_aligned = |it: &&syn::Attribute| {
        it.path().is_ident("repr") && identifiers(quote!(#it)).iter().any(|it| it == "align")
    };
    if let Some(aligned) = input.attrs.iter().find(is_aligned) {
        let message = "an enum for a device can't have `align`; put it in a struct that has it";
        return Err(Error::new_spanned(aligned, message));
    }
    let name = &input.ident;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();

    let bad_size = format!("`{name}` needs a size of 1 to 8 bytes; give it `#[repr(u8)]` or wider");
    let checks = quote_spanned!(name.span()=> const _: () = {
        ::core::assert!(::core::matches!(::core::mem::size_of::<#name>(), 1..=8), #bad_size);
    };);
    let subject = Subject { input, fields: Vec::new(), is_whole: true };
    let description = subject.describe(
        &quote!(
            __omp::Type::enumeration::<Self>(&[#(Self::#variants as i128),*], traits)
        ),
        Some(Blank {
            is_zeroable: quote!(false #(|| Self::#variants as i128 == 0)*),
            value: quote!([#(Self::#variants),*][0]),
        }),
    );
    let from_words = quote! {
        let word = words.take();
        __omp::variant_of(word, &[#((Self::#variants as u64, Self::#variants)),*])
    };
    let plain = plain_value(&subject, &quote!(words.push(*self as u64);), &from_words);
    Ok(quote!(#checks #description #plain))
}
