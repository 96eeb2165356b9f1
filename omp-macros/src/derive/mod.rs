//! The derives that let kernels use a user's type, and what they share.

mod device_copy;
mod device_view;
mod enumeration;
mod siblings;
mod survey;
mod traits;
mod variants;

use crate::generated::quietly;
use crate::kernel::names;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashSet;
use syn::spanned::Spanned;
use syn::{DeriveInput, Fields, Member, Type, Visibility};

pub use device_copy::device_copy;
pub use device_view::device_view;
pub use survey::{crate_files, functions, is_crate_known};
pub use survey::{is_of_a_marked_trait, is_unmarked_function};

/// A field that kernels see.
struct VisibleField<'a> {
    member: Member,
    ty: &'a Type,
    visibility: &'a Visibility,
    /// Whether kernels see it only if its type turns out to be `Capture`.
    is_probed: bool,
}

impl VisibleField<'_> {
    /// The type on which `field::HostField`'s items are looked up.
    fn probe(&self) -> TokenStream {
        let ty = self.ty;
        quote!(__omp::field::FieldOf::<#ty>)
    }
}

/// Whether kernels see a field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sight {
    Required,
    /// If its type allows it.
    Probed,
    Hidden,
}

/// The expressions for `DeviceType`'s `IS_ZEROABLE` and `any_valid_value`.
struct Blank {
    is_zeroable: TokenStream,
    value: TokenStream,
}

/// The type that the derive is on.
struct Subject<'a> {
    input: &'a DeriveInput,
    fields: Vec<VisibleField<'a>>,
    /// Whether `fields` holds all of the type's fields.
    is_whole: bool,
}

impl<'a> Subject<'a> {
    fn new(
        input: &'a DeriveInput,
        fields: &'a Fields,
        sight: impl Fn(&syn::Field) -> Sight,
    ) -> Self {
        let keep = |field: &syn::Field| sight(field) != Sight::Hidden;
        let kept = fields.members().zip(fields).filter(|(_, field)| keep(field));
        let kept = kept.map(|(member, field)| VisibleField {
            member,
            ty: &field.ty,
            visibility: &field.vis,
            is_probed: sight(field) == Sight::Probed,
        });
        Self { input, fields: kept.collect(), is_whole: fields.iter().all(keep) }
    }

    /// An expression that says whether kernels see all the fields.
    fn sees_all(&self) -> TokenStream {
        let probes = self.fields.iter().filter(|it| it.is_probed).map(VisibleField::probe);
        let is_whole = self.is_whole;
        quote!((#is_whole #(&& #probes::IS_SEEN)*))
    }

    /// The blank that `constructor` makes from its `members`.
    fn blank(&self, constructor: &TokenStream, members: impl Iterator<Item = Member>) -> Blank {
        let types = self.fields.iter().map(|field| field.ty);
        Blank {
            is_zeroable: quote!(true #(&& <#types as __omp::DeviceType>::IS_ZEROABLE)*),
            value: quote!(#constructor { #(#members: __omp::variants::blank()),* }),
        }
    }

    fn members(&self) -> Vec<&Member> {
        self.fields.iter().map(|field| &field.member).collect()
    }

    /// `impl Trait for Self where ..`, which holds if each field has `field_bound`, and `Self` has
    /// `own_bound`.
    fn header(
        &self,
        implemented: TokenStream,
        field_bound: TokenStream,
        own_bound: TokenStream,
    ) -> TokenStream {
        let (name, (parameters, arguments, clause)) =
            (&self.input.ident, self.input.generics.split_for_impl());
        let given = clause.iter().flat_map(|clause| &clause.predicates);
        // With `for<>`, an unsatisfiable bound is no error here. `require` reports it, once.
        let required = self.fields.iter().filter(|field| !field.is_probed);
        let fields = required.map(|VisibleField { ty, .. }| quote!(for<'__omp> #ty: #field_bound));
        quote! {
            impl #parameters #implemented for #name #arguments
            where #(#given,)* #(#fields,)* for<'__omp> Self: #own_bound
        }
    }

    /// An error at the first field of each type that lacks `bound`. A generic type's fields are checked where it is
    /// used.
    fn require(&self, bound: TokenStream) -> Option<TokenStream> {
        let (name, mut seen) = (&self.input.ident, HashSet::new());
        let types = self.fields.iter().map(|field| field.ty);
        let checks = types
            .filter(|ty| seen.insert(ty.to_token_stream().to_string()))
            .map(|ty| quote_spanned!(ty.span()=> field::<#ty>();));
        self.input.generics.params.is_empty().then(|| {
            quote! {
                const _: () = {
                    const fn field<T: #bound>() {}
                    #(#checks)*
                };
                impl __omp::needs::Derived for #name {}
                impl __omp::needs::HoldsDerived for #name {}
            }
        })
    }

    /// The `impl` of `DeviceType`, which returns `description`, and those of the traits that method
    /// calls need. Only a `DeviceCopy` type has a `blank`.
    fn describe(&self, description: &TokenStream, blank: Option<Blank>) -> TokenStream {
        let types = self.fields.iter().map(|field| field.ty);
        let plain = blank.map(|Blank { is_zeroable, value }| {
            quote! {
                const IS_PLAIN: bool = true #(&& <#types as __omp::DeviceType>::IS_PLAIN)*;
                const IS_ZEROABLE: bool = #is_zeroable;

                fn any_valid_value() -> Self {
                    #value
                }
            }
        });
        let device_type =
            self.header(quote!(__omp::DeviceType), quote!(__omp::DeviceType), quote!());
        let receiver = self.header(quote!(__omp::receiver::Receiver), quote!(), quote!());
        let (name, (parameters, arguments, clause)) =
            (&self.input.ident, self.input.generics.split_for_impl());
        let survey = survey::of(name);
        let traits = traits::describe(self.input, &self.sees_all(), &survey);
        let (methods, are_all) = (Vec::from_iter(survey.methods).join(" "), survey.is_complete);
        quote! {
            impl #parameters #name #arguments #clause {
                #[doc(hidden)]
                pub const __OMP_IS_DERIVED_FOR: bool = true;
            }

            impl #parameters __omp::dispatch::UserType for #name #arguments #clause {}

            impl #parameters __omp::dispatch::Owner for #name #arguments #clause {
                fn rival(name: &::core::primitive::str) -> __omp::dispatch::Rival {
                    __omp::dispatch::Rival::among(#methods, name, #are_all)
                }
            }

            #[diagnostic::do_not_recommend]
            unsafe #device_type {
                #plain

                fn device_type() -> __omp::Type {
                    let traits = #traits;
                    #description
                }
            }

            #receiver {
                type Kind = __omp::receiver::UserTypeKind;
            }
        }
    }

    /// [`Self::describe`], for a struct.
    fn describe_struct(&self, is_copied: bool) -> TokenStream {
        let fields = self.fields.iter().map(|field| {
            let VisibleField { member, ty, visibility, is_probed } = field;
            let (name, visibility) = (names::field(member), describe_visibility(visibility));
            let (probe, some) = (field.probe(), quote!(::core::option::Option::Some));
            let ty = match is_probed {
                true => quote!(#probe::device_type()),
                false => quote!(#some(<#ty as __omp::DeviceType>::device_type())),
            };
            quote!((#name, ::core::mem::offset_of!(Self, #member), #ty, #visibility))
        });
        let fields = quote!(__omp::field::seen([#(#fields),*]));
        let (kind, fields) = match is_copied {
            true => (quote!(Struct), fields),
            false => (quote!(View), quote!(__omp::field::unless_recursive::<Self>(|| #fields))),
        };
        let blank =
            is_copied.then(|| self.blank(&quote!(Self), self.members().into_iter().cloned()));
        self.describe(
            &quote!(__omp::Type::record::<Self>(__omp::RecordKind::#kind, #fields, traits)),
            blank,
        )
    }
}

/// An expression of type `omp_front::Visibility`.
fn describe_visibility(visibility: &Visibility) -> TokenStream {
    let path: Vec<_> = match visibility {
        Visibility::Public(_) => return quote!(__omp::Visibility::Public),
        Visibility::Restricted(to) => {
            to.path.segments.iter().map(|it| it.ident.to_string()).collect()
        }
        Visibility::Inherited => Vec::new(),
    };
    quote!(__omp::Visibility::Restricted { module: ::core::module_path!(), path: &[#(#path),*] })
}

/// Wraps generated items in an anonymous constant, so that their imports and lint levels affect
/// nothing else.
fn enclose(items: syn::Result<TokenStream>) -> TokenStream {
    let (items, allow) = (items.unwrap_or_else(syn::Error::into_compile_error), quietly());
    quote! {
        #allow
        const _: () = {
            use ::omp::__private::front::{self as __omp, field::HostField as _};
            #items
        };
    }
}
