//! Registers the functions that the crate passes by name, for the loops that get them as `impl Fn`.

use super::bounds::mentions;
use crate::derive::functions;
use crate::generated::{front, quietly};
use omp_syntax::builtin::{self, lists};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Signature;

/// The methods of floats that take and give only floats, beside the elementary functions.
const OF_FLOATS: &str = "sqrt abs recip signum floor ceil round round_ties_even trunc fract \
    to_degrees to_radians min max copysign rem_euclid div_euclid midpoint";

/// Registers a marked free function, unless it is generic or no host code seems to pass it.
pub fn of_marked(signature: &Signature) -> Option<TokenStream> {
    let is_generic = super::signature::parameters(signature).next().is_some()
        || mentions(&signature.to_token_stream(), "impl");
    let name = &signature.ident;
    (!is_generic && functions::is_passed_on_host(name)).then(|| before_main(&quote!(#name), name))
}

/// Items that register each method of floats that the crate passes to the function `callee`.
pub fn of_floats(callee: &Ident) -> TokenStream {
    let item = |(owner, name): (String, String)| {
        let is_listed = lists(builtin::ELEMENTARY_FUNCTIONS, &name) || lists(OF_FLOATS, &name);
        let is_plain = lists("f32 f64", &owner) && is_listed && !lists("powi sin_cos", &name);
        let count = builtin::number_parameters(&name).filter(|_| is_plain)?;
        let [owner, name, twin] =
            [&owner, &name, "__omp_twin"].map(|it| Ident::new(it, callee.span()));
        let inputs: Vec<_> = (0..count).map(|it| format_ident!("__omp_{it}")).collect();
        let ty = quote!(::core::primitive::#owner);
        let marked = quote!(fn #twin(#(#inputs: #ty),*) -> #ty { #ty::#name(#(#inputs),*) });
        let (marked, allow) = (super::expand(quote!(), marked), quietly());
        let registration = before_main(&quote!(#ty::#name), &twin);
        Some(quote!(#allow const _: () = { #marked #registration };))
    };
    functions::passed_to(callee).into_iter().filter_map(item).collect()
}

/// A constructor that registers `function` with the description of `marked`, which must do the
/// same. It runs before those that `cargo omp` adds for closures and loops.
fn before_main(function: &TokenStream, marked: &Ident) -> TokenStream {
    let (front, allow) = (front(), quietly());
    quote! {
        #[cfg(target_os = "linux")]
        #allow
        const _: () = {
            extern "C" fn __omp_register() {
                unsafe { #front::named::register(#function, #marked::with_declare_target) }
            }

            #[used]
            #[unsafe(link_section = ".init_array.00198")]
            static __OMP_REGISTER: extern "C" fn() = __omp_register;
        };
    }
}
