//! `#[derive(DeviceView)]`, for structs that hold vectors or slices.

use super::{Sight, Subject, VisibleField, enclose};
use crate::kernel::source;
use crate::place::identifiers;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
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
    let subject = Subject::new(input, &data.fields, |field| sight(input, field));
    let description = subject.describe_struct(false);
    let capture = subject.header(quote!(__omp::Capture), quote!(__omp::Capture), quote!(Sync));
    let marker = subject.header(quote!(__omp::ViewStruct), quote!(__omp::Capture), quote!(Sync));
    let (members, sees_all) = (subject.members(), subject.sees_all());
    let probes: Vec<_> = subject.fields.iter().map(VisibleField::probe).collect();
    // The unsafe `impl` is sound because it visits the fields that the description lists, in the
    // same order.
    Ok(quote! {
        #description
        #marker {}

        #[diagnostic::do_not_recommend]
        unsafe #capture {
            type Plain = ();
            fn visit_parts<'__a>(&'__a self, visitor: &mut impl __omp::Visitor<'__a>) {
                #(#probes::visit_parts(&self.#members, visitor);)*
                if !#sees_all {
                    visitor.skipped_field();
                }
            }

            fn visit_parts_mut<'__a>(
                &'__a mut self,
                is_borrowed: bool,
                visitor: &mut impl __omp::Visitor<'__a>,
            ) {
                #(#probes::visit_parts_mut(&mut self.#members, is_borrowed, visitor);)*
            }

            unsafe fn restage(&mut self, stager: &mut impl __omp::Stager) {
                #(unsafe { #probes::restage(&mut self.#members, stager) };)*
            }
        }
    })
}

/// rustc can tell whether kernels may see a field, unless that depends on the struct's parameters
/// or on the struct itself. Then the field's tokens decide.
fn sight(input: &DeriveInput, field: &Field) -> Sight {
    const HOST_ONLY: &str = "dyn fn HashMap HashSet BTreeMap BTreeSet VecDeque BinaryHeap \
        LinkedList Mutex RwLock OnceLock Sender";
    let (tokens, mut parameters) = (field.ty.to_token_stream(), input.generics.type_params());
    let (text, words) = (tokens.to_string(), identifiers(tokens));
    let is_recursive = words.iter().any(|it| it == "Self" && !text.contains("Self ::"))
        || words.contains(&input.ident) && !text.contains(&format!(":: {}", input.ident));
    // A macro may name a parameter too.
    let is_generic = parameters.any(|it| words.contains(&it.ident) || text.contains('!'));
    let is_host_only =
        |it: &syn::Ident| lists(HOST_ONLY, &it.to_string()) && !source::declares_type(it);
    if options(field).next().is_some() || is_recursive && !text.contains("PhantomData") {
        Sight::Hidden
    } else if !is_generic {
        Sight::Probed
    } else if words.iter().any(is_host_only) {
        Sight::Hidden
    } else {
        Sight::Required
    }
}

fn options(field: &Field) -> impl Iterator<Item = &Attribute> {
    field.attrs.iter().filter(|attribute| attribute.path().is_ident("omp"))
}
