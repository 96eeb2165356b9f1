//! Makes all the Rust contenders of a benchmark loop from one text, so that they can't drift apart.

mod inputs;
mod version;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident, Item, ItemMod};
use version::Version;

/// Goes on a module that holds a `#[target]` function `run` and its helpers. They see all the names
/// of the enclosing file.
///
/// The first parameter of `run` is the slice that it overwrites. The others become the fields of a
/// struct `Inputs`, which implements `Contenders`. The option `fast_math` adds a second contender of
/// ours. Before its directive, the loop has `#[rayon(statement)]`, which replaces the loop for
/// rayon. `BODY` in that statement stands for the loop's body.
#[proc_macro_attribute]
pub fn contenders(
    option: proc_macro::TokenStream,
    module: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    expand(option.into(), module.into()).unwrap_or_else(Error::into_compile_error).into()
}

/// Goes before the `#[target]` of a function, and adds its text without directives as the function
/// `unmarked`.
#[proc_macro_attribute]
pub fn also_unmarked(
    _: proc_macro::TokenStream,
    marked: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let marked = TokenStream::from(marked);
    let unmarked =
        syn::parse2(Version::Serial.rewrite(marked.clone())).map(|mut it: syn::ItemFn| {
            it.sig.ident = Ident::new("unmarked", it.sig.ident.span());
            quote!(#[allow(clippy::all, reason = "a marked loop may be written so")] #it)
        });
    [marked, unmarked.unwrap_or_else(Error::into_compile_error)]
        .into_iter()
        .collect::<TokenStream>()
        .into()
}

fn expand(option: TokenStream, module: TokenStream) -> syn::Result<TokenStream> {
    let has_math = match syn::parse2::<Option<Ident>>(option)? {
        Some(option) if option != "fast_math" => {
            return Err(Error::new(option.span(), "the only option is `fast_math`"));
        }
        option => option.is_some(),
    };
    let ItemMod { ident: name, content, .. } = syn::parse2(module)?;
    let items = content.map(|(_, items)| items).unwrap_or_default();
    let run = items.iter().find_map(|item| match item {
        Item::Fn(function) if function.sig.ident == "run" => Some(&function.sig),
        _ => None,
    });
    let run = run.ok_or_else(|| Error::new(name.span(), "this module needs a `pub fn run`"))?;
    let inputs = inputs::declare(run, has_math)?;

    // Each version gets its own helpers, since their number of callers decides what is inlined.
    let versions = Version::ALL.into_iter().filter(|&it| has_math || it != Version::FastMath);
    let copies = versions.map(|version| {
        let (module, items) = (version.module(), version.rewrite(quote!(#(#items)*)));
        quote! {
            #[allow(clippy::needless_range_loop, reason = "a marked loop may be written so")]
            mod #module {
                #[allow(unused_imports, reason = "the serial version may need nothing")]
                use super::*;
                #items
            }
        }
    });
    Ok(quote!(mod #name { use super::*; #(#copies)* #inputs }))
}
