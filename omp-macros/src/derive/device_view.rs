//! `#[derive(DeviceView)]`, for structs that hold vectors or slices.

use super::{Subject, enclose};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Data, DeriveInput, Error, Field};

syn::custom_keyword!(skip);

pub fn device_view(input: TokenStream) -> TokenStream {
    enclose(syn::parse2(input).and_then(|input| derive(&input)))
}

fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        let message = "`DeviceView` is for a struct that holds vectors; \
                       for an enum, write `#[derive(DeviceCopy)]`";
        return Err(Error::new_spanned(&input.ident, message));
    };
    for option in data.fields.iter().flat_map(options) {
        let expected = |_| Error::new_spanned(option, "expected `#[omp(skip)]`");
        option.parse_args::<skip>().map_err(expected)?;
    }
    let subject = Subject::new(input, &data.fields, |field| options(field).next().is_none());
    let (checks, description) =
        (subject.require(quote!(__omp::ViewField)), subject.describe_struct(false));
    let capture = subject.header(quote!(__omp::Capture), quote!(__omp::Capture), quote!(Sync));
    let marker = subject.header(quote!(__omp::ViewStruct), quote!(__omp::Capture), quote!(Sync));
    let members = subject.members();
    let skips = (members.len() < data.fields.len()).then(|| quote!(visitor.skipped_field();));
    // The unsafe `impl` is sound because it visits the fields that the description lists, in the
    // same order.
    Ok(quote! {
        #checks
        #description
        #marker {}

        #[diagnostic::do_not_recommend]
        unsafe #capture {
            type Plain = ();
            fn visit<'__a>(&'__a self, visitor: &mut impl __omp::Visitor<'__a>) {
                #(__omp::Capture::visit(&self.#members, visitor);)*
                #skips
            }

            fn visit_mut<'__a>(
                &'__a mut self,
                is_borrowed: bool,
                visitor: &mut impl __omp::Visitor<'__a>,
            ) {
                #(__omp::Capture::visit_mut(&mut self.#members, is_borrowed, visitor);)*
            }

            unsafe fn restage(&mut self, stager: &mut impl __omp::Stager) {
                #(unsafe { __omp::Capture::restage(&mut self.#members, stager) };)*
            }
        }
    })
}

fn options(field: &Field) -> impl Iterator<Item = &Attribute> {
    field.attrs.iter().filter(|attribute| attribute.path().is_ident("omp"))
}
