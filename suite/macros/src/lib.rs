//! Declares the cases of the device suite.

use proc_macro::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{Attribute, ItemFn, parse_macro_input};

/// A function with directives, whose result must be that of the same function without them.
///
/// Results are compared as `Debug` prints them. If one version panics, the other must panic with the
/// same message at the same line. `#[case(panics)]` also requires that they do.
#[proc_macro_attribute]
pub fn case(option: TokenStream, item: TokenStream) -> TokenStream {
    let panics = parse_macro_input!(option as Option<syn::Ident>).is_some();
    let marked = parse_macro_input!(item as ItemFn);
    let mut serial = marked.clone();
    DeleteDirectives.visit_item_fn_mut(&mut serial);
    let name = &marked.sig.ident;
    let run = quote!(|| {
        let serial = {
            #[allow(warnings, clippy::all)]
            #serial
            #name
        };
        crate::case::compare(#name, serial, #panics);
    });
    register(&marked, &run, false)
}

/// A function with directives that makes its own assertions.
///
/// `#[scenario(uses_host)]` allows it to run loops on the host too.
#[proc_macro_attribute]
pub fn scenario(option: TokenStream, item: TokenStream) -> TokenStream {
    let uses_host = parse_macro_input!(option as Option<syn::Ident>).is_some();
    let marked = parse_macro_input!(item as ItemFn);
    register(&marked, &marked.sig.ident, uses_host)
}

fn register(marked: &ItemFn, run: &dyn quote::ToTokens, uses_host: bool) -> TokenStream {
    let name = marked.sig.ident.to_string();
    quote! {
        #[::omp::target]
        #marked
        ::inventory::submit! {
            crate::case::Case { module: module_path!(), name: #name, run: #run, uses_host: #uses_host }
        }
    }
    .into()
}

struct DeleteDirectives;

impl VisitMut for DeleteDirectives {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        const NAMES: &str =
            "target parallel parallel_for teams_distribute target_data kernels serial atomic";
        attributes
            .retain(|attribute| !NAMES.split(' ').any(|name| attribute.path().is_ident(name)));
    }
}
