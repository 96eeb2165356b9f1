//! `#[derive(DeviceCopy)]`, for plain values that are copied to a device whole.

use super::{Sight, Subject, enclose, enumeration};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, Fields};

pub fn device_copy(input: TokenStream) -> TokenStream {
    enclose(syn::parse2(input).and_then(|input: DeriveInput| match &input.data {
        Data::Struct(data) => structure(&input, &data.fields),
        Data::Enum(data) => enumeration::derive(&input, data),
        Data::Union(data) => Err(Error::new_spanned(
            data.union_token,
            "a union can't be copied to a device; use a struct, or `to_bits` and `from_bits`",
        )),
    }))
}

fn structure(input: &DeriveInput, fields: &Fields) -> syn::Result<TokenStream> {
    let is_packed = |attribute: &&syn::Attribute| {
        attribute.path().is_ident("repr")
            && attribute.to_token_stream().to_string().contains("packed")
    };
    if let Some(packed) = input.attrs.iter().find(is_packed) {
        return Err(Error::new_spanned(packed, "a device needs aligned fields; remove `packed`"));
    }
    if let Some(lifetime) = input.generics.lifetimes().next() {
        let message = "a struct that holds references can't be copied to a device; \
                       write `#[derive(DeviceView)]`";
        return Err(Error::new_spanned(lifetime, message));
    }
    let subject = Subject::new(input, fields, |_| Sight::Required);
    let members = subject.members();
    let to_words = quote!(#(__omp::DeviceCopy::to_words(&self.#members, words);)*);
    let from_words = quote!(Self { #(#members: __omp::DeviceCopy::from_words(words)),* });
    let (checks, description) =
        (subject.require(quote!(__omp::DeviceCopy)), subject.describe_struct(true));
    let plain = plain_value(&subject, &to_words, &from_words);
    Ok(quote!(#checks #description #plain))
}

/// The `impl`s of `Capture` and `DeviceCopy`, given the bodies of `DeviceCopy`'s methods.
///
/// These unsafe `impl`s are sound because each field is `DeviceCopy`, and the description and both
/// bodies list the fields in the same order.
pub fn plain_value(
    subject: &Subject<'_>,
    to_words: &TokenStream,
    from_words: &TokenStream,
) -> TokenStream {
    let (name, is_concrete) = (&subject.input.ident, subject.input.generics.params.is_empty());
    let is_copy = is_concrete.then(|| quote!(const _: () = __omp::needs::is_copy::<#name>();));
    let header = |implemented| {
        let own = if is_concrete {
            quote!(::core::marker::Copy)
        } else {
            quote!(Copy + Send + Sync + 'static)
        };
        subject.header(implemented, quote!(__omp::DeviceCopy), own)
    };
    let (capture, device_copy) =
        (header(quote!(__omp::Capture)), header(quote!(__omp::DeviceCopy)));
    quote! {
        #is_copy

        #[diagnostic::do_not_recommend]
        unsafe #capture {
            type Plain = Self;
            fn visit_parts<'__a>(&'__a self, visitor: &mut impl __omp::Visitor<'__a>) {
                __omp::visit_struct(self, visitor);
            }

            unsafe fn restage(&mut self, stager: &mut impl __omp::Stager) {
                __omp::restage_struct(self, stager);
            }
        }

        #[diagnostic::do_not_recommend]
        unsafe #device_copy {
            fn to_words(&self, words: &mut ::std::vec::Vec<u64>) {
                #to_words
            }

            fn from_words(words: &mut __omp::Words<'_>) -> Self {
                #from_words
            }
        }
    }
}
