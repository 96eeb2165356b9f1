//! Declares the cases of the device suite.
//!
//! A case fails unless its loops run on the device, and only there. Both attributes take these
//! options, which say otherwise:
//!
//! - `uses_host`: some of its loops run on the host.
//! - `parallel`: it is a `#[parallel]` function, so all of them do.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Ident, ItemFn, Token, parse_macro_input};

type Options = Punctuated<Ident, Token![,]>;

/// A function with directives, whose result must be that of the same function without them.
///
/// Results are compared as `Debug` prints them. With `#[case(panics)]`, both versions must panic,
/// with the same message at the same line.
#[proc_macro_attribute]
pub fn case(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = parse_macro_input!(options with Options::parse_terminated);
    let (panics, options): (Vec<_>, _) = options.into_iter().partition(|name| name == "panics");
    let panics = !panics.is_empty();
    let marked = parse_macro_input!(item as ItemFn);
    let mut serial = marked.clone();
    DeleteDirectives.visit_item_fn_mut(&mut serial);
    let name = &marked.sig.ident;
    let run = quote!(|| {
        let serial = || {
            #[allow(warnings, clippy::all)]
            #serial
            format!("{:?}", #name())
        };
        crate::case::compare(|| format!("{:?}", #name()), serial, #panics);
    });
    register(&marked, &run, &options)
}

/// A function with directives that makes its own assertions.
#[proc_macro_attribute]
pub fn scenario(options: TokenStream, item: TokenStream) -> TokenStream {
    let options = parse_macro_input!(options with Options::parse_terminated);
    let marked = parse_macro_input!(item as ItemFn);
    register(&marked, &marked.sig.ident, &Vec::from_iter(options))
}

fn register(marked: &ItemFn, run: &dyn ToTokens, options: &[Ident]) -> TokenStream {
    let (attribute, runs_on) = match options {
        [] => (quote!(target), quote!(Device)),
        [option] if option == "uses_host" => (quote!(target), quote!(Both)),
        [option] if option == "parallel" => (quote!(parallel), quote!(Host)),
        [.., option] => {
            let error = syn::Error::new(option.span(), "expected `uses_host` or `parallel`");
            return error.into_compile_error().into();
        }
    };
    let name = marked.sig.ident.to_string();
    quote! {
        #[::omp::#attribute]
        #marked
        ::inventory::submit! {
            crate::case::Case {
                module: module_path!(),
                name: #name,
                run: #run,
                runs_on: crate::case::RunsOn::#runs_on,
            }
        }
    }
    .into()
}

struct DeleteDirectives;

impl VisitMut for DeleteDirectives {
    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        closure.attrs.retain(|attribute| !attribute.path().is_ident("declare_target"));
        syn::visit_mut::visit_expr_closure_mut(self, closure);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        const NAMES: &str =
            "target parallel parallel_for teams_distribute target_data kernels serial atomic";
        attributes
            .retain(|attribute| !NAMES.split(' ').any(|name| attribute.path().is_ident(name)));
    }
}
