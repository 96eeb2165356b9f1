//! The stand-ins that only a refused call finds. Without them, rustc's error would be about the
//! missing companion, and name it.

use super::{names, source};
use crate::derive;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::BTreeMap;
use syn::{AngleBracketedGenericArguments, ExprPath, GenericArgument, PathArguments};

/// The crates that a feature covers, each with a bound that holds while the feature is off.
const FEATURES: &[(&str, &str)] = &[
    ("glam", "WithoutGlam"),
    ("half", "WithoutHalf"),
    ("ndarray", "WithoutNdarray"),
    ("num_complex", "WithoutComplex"),
];

/// The stand-ins of one witness.
#[derive(Default)]
pub struct UnmarkedCallees {
    /// Each stand-in's name, by the text of the rest of its declaration.
    names: BTreeMap<String, Ident>,
    declarations: TokenStream,
    /// The first call of each associated function, by its text.
    first_calls: BTreeMap<String, ExprPath>,
}

impl UnmarkedCallees {
    /// The path of a type that stands in for a free function with these generic arguments.
    pub fn function(&mut self, given: &AngleBracketedGenericArguments) -> TokenStream {
        let generics = parameters(given);
        self.declare(|name| {
            quote! {
                pub struct #name<A, R>(A, R);
                impl<A, R> #name<A, R> {
                    pub fn with_declare_target #generics(_: Slot<A>) -> (R, Function) { loop {} }
                }
            }
        })
    }

    /// The path of a trait that stands in for a method's `companion` with these generic arguments.
    pub fn method(
        &mut self,
        companion: &Ident,
        given: &AngleBracketedGenericArguments,
    ) -> TokenStream {
        let (companion, generics) = (at_call_site(companion), parameters(given));
        self.declare(|name| {
            quote! {
                pub trait #name<A, R> {
                    fn #companion #generics(&mut self, _: Slot<((), A)>) -> (R, BuiltIn<Self>) { loop {} }
                }
                impl<T: Receiver + ?Sized, A, R> #name<A, R> for T {}
            }
        })
    }

    /// The call of the companion of the associated function `path`, whose name isn't built in.
    pub fn associated(&mut self, path: &ExprPath, arguments: &Ident) -> TokenStream {
        // rustc prints equal errors at one span once.
        let text = path.to_token_stream().to_string();
        let mut path = self.first_calls.entry(text).or_insert_with(|| path.clone()).clone();
        let bound = stand_in_bound(&path);
        let last = path.path.segments.last_mut().expect("a path has a segment");
        last.ident = names::companion(&last.ident);
        let (span, companion) = (last.ident.span(), at_call_site(&last.ident));
        let generics = match &last.arguments {
            PathArguments::AngleBracketed(given) => Some(parameters(given)),
            _ => None,
        };
        let stand_in = self.declare(|name| {
            quote! {
                pub trait #name<A, R> {
                    fn #companion #generics(_: (), _: Slot<A>) -> (R, Function) { loop {} }
                }
                impl<T: ?Sized + #bound, A, R> #name<A, R> for T {}
            }
        });
        quote_spanned!(span=> {
            use #stand_in as _;
            #path(__omp_witness::any(), #arguments)
        })
    }

    /// The path of the item that `declaration` gives for a name. Equal items are declared once.
    fn declare(&mut self, declaration: impl Fn(&Ident) -> TokenStream) -> TokenStream {
        // rustc may show this name, and leaves out the path of one that is this long.
        let fresh = format_ident!("TypeWhoseFunctionAKernelCanCallAsWritten{}", self.names.len());
        let text = declaration(&format_ident!("Callable")).to_string();
        let name = self.names.entry(text).or_insert_with(|| {
            self.declarations.extend(declaration(&fresh));
            fresh
        });
        quote!(__omp_lookup::#name)
    }
}

impl ToTokens for UnmarkedCallees {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.declarations.to_tokens(tokens);
    }
}

/// The bound on the types that have a stand-in for the associated function `path`.
///
/// Beside a trait's companion, a stand-in would be ambiguous. So it applies only where the source
/// shows that no trait gives one. Elsewhere its bound fails, and only words the error.
fn stand_in_bound(path: &ExprPath) -> Option<TokenStream> {
    let names = Vec::from_iter(path.path.segments.iter().map(|segment| &segment.ident));
    let ([.., owner, name], None) = (&names[..], &path.qself) else {
        return Some(quote!(witness::TypeWhoseFunctionIsMarkedForKernels));
    };
    let is_of_unmarked_trait = || {
        let has_it = |(_, body): &(String, String)| source::follows(&["fn"], name, body);
        source::unmarked_traits(name.span()).iter().any(has_it)
    };
    if !derive::is_of_a_marked_trait(name)
        && (derive::is_unmarked_function(owner, name) || is_of_unmarked_trait())
    {
        return None;
    }
    let is_from = |library: &str| match names.len() {
        2 => !source::declares_type(owner) && source::imports_by_name(library, owner),
        _ => names[0] == library,
    };
    let feature = FEATURES.iter().find(|(library, _)| is_from(library));
    let bound = format_ident!(
        "{}",
        feature.map_or("TypeWhoseFunctionIsMarkedForKernels", |(_, bound)| bound)
    );
    Some(quote!(witness::#bound))
}

/// Generic parameters that take the arguments `given`.
fn parameters(given: &AngleBracketedGenericArguments) -> TokenStream {
    let parameters = given.args.iter().enumerate().filter_map(|(position, argument)| {
        let name = format_ident!("G{position}");
        match argument {
            GenericArgument::Const(_) => Some(quote!(const #name: usize)),
            GenericArgument::Type(_) => Some(quote!(#name: ?Sized)),
            _ => None,
        }
    });
    quote!(<#(#parameters),*>)
}

fn at_call_site(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site());
    name
}
