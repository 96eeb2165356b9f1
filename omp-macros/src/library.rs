//! Adapts generated paths when the user's crate renames its dependency on the library.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};

/// The name that `Cargo.toml` gives the dependency, if it renames it.
pub fn renamed() -> Option<String> {
    match crate_name("omp-offload") {
        // `omp_offload` is the package's own name, under which its library is called `omp`.
        Ok(FoundCrate::Name(name)) if name != "omp_offload" && name != "omp" => Some(name),
        _ => None,
    }
}

/// `code` with each `omp::__private` changed to the name that the user's crate uses.
pub fn respelled(code: TokenStream) -> TokenStream {
    match renamed() {
        Some(name) => rename(code, &name),
        None => code,
    }
}

fn rename(code: TokenStream, name: &str) -> TokenStream {
    let mut tokens: Vec<_> = code.into_iter().collect();
    for position in 0..tokens.len() {
        tokens[position] = match &tokens[position..] {
            [TokenTree::Ident(library), _, _, TokenTree::Ident(module), ..]
                if library == "omp" && module == "__private" =>
            {
                Ident::new(name, library.span()).into()
            }
            [TokenTree::Group(group), ..] if group.to_string().contains("__private") => {
                let mut renamed = Group::new(group.delimiter(), rename(group.stream(), name));
                renamed.set_span(group.span());
                renamed.into()
            }
            _ => continue,
        };
    }
    tokens.into_iter().collect()
}

/// An item that doesn't compile if the user's crate has the name of one of std's, and one of the
/// modules by whose paths the runtime knows std's pointers.
pub fn refusal_of_std_paths() -> Option<syn::Stmt> {
    let modules = match std::env::var("CARGO_CRATE_NAME").ok()?.as_str() {
        "alloc" => quote::quote!(vec boxed),
        "core" => quote::quote!(option slice),
        _ => return None,
    };
    let modules: Vec<_> = modules.into_iter().collect();
    Some(syn::parse_quote! {
        #[allow(unused_imports)]
        mod __omp_paths {
            mod rename_this_crate_since_its_paths_are_those_of_std { #(pub mod #modules {})* }
            use crate::*;
            use rename_this_crate_since_its_paths_are_those_of_std::*;
            #(use self::#modules as _;)*
        }
    })
}
