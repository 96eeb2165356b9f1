//! Names, paths and attributes that all generated code shares.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::fmt::{Debug, Display};
use syn::spanned::Spanned;
use syn::{Lifetime, Pat, Stmt, parse_quote};

/// What every generated name starts with.
pub const PREFIX: &str = "__omp_";

/// A name that the user's code can't see.
pub fn hidden(name: impl Display) -> Ident {
    Ident::new(&format!("{PREFIX}{name}"), Span::mixed_site())
}

pub fn is_hidden(name: &Ident) -> bool {
    name.to_string().starts_with(PREFIX)
}

/// `name` with its own hygiene, but reported by errors and panics at `span`.
pub fn located(mut name: Ident, span: Span) -> Ident {
    name.set_span(name.span().located_at(span));
    name
}

/// A label that the user's code can't see, shown by errors at `span`.
pub fn label(name: impl Display, span: Span) -> Lifetime {
    Lifetime::new(&format!("'{PREFIX}{name}"), Span::mixed_site().located_at(span))
}

/// The line on which `tokens` start.
pub fn line(tokens: &impl ToTokens) -> u32 {
    tokens.span().start().line as u32
}

/// The path of the runtime's support for generated code. Errors about it are reported at `span`.
pub fn runtime(span: Span) -> TokenStream {
    quote_spanned!(span=> ::omp::__private::runtime)
}

/// The path of the traits and functions through which a witness reports types.
pub fn front() -> TokenStream {
    quote!(::omp::__private::front)
}

/// Plain data as a Rust expression, by way of its `Debug` output.
pub fn literally(data: &impl Debug) -> TokenStream {
    format!("{data:?}").parse().expect("`Debug` prints balanced tokens")
}

/// Attributes that turn off warnings in generated code. Where that code repeats the user's, the
/// first copy gets the warnings.
pub fn quietly() -> TokenStream {
    quote! {
        #[allow(warnings, unused, nonstandard_style, unreachable_pub, unused_qualifications)]
        #[allow(dangerous_implicit_autorefs, clippy::undocumented_unsafe_blocks)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
    }
}

/// A `let` that binds a `for` loop's pattern. An or-pattern needs parentheses there.
pub fn binding(pattern: &Pat, value: impl ToTokens) -> Stmt {
    match pattern {
        Pat::Or(_) => parse_quote!(let (#pattern) = #value;),
        _ => parse_quote!(let #pattern = #value;),
    }
}
