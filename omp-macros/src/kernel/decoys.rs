//! Refuses a call that an unknown trait takes from the method that a kernel would run.
//!
//! Method lookup tries a receiver by value and by each kind of reference in turn, so a trait's method
//! can come first. A decoy is a trait with a method of that name for one of those ways. Where the
//! user's trait would win, the two are ambiguous, and rustc shows both names.

use super::call::Arguments;
use super::names;
use omp_syntax::builtin::{self, Effect, ITERATOR, Method, NUMBER, OPTION, RECORD, SLICE, lists};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::BTreeMap;

/// The decoys of a witness, by name.
#[derive(Default)]
pub struct Decoys(BTreeMap<String, TokenStream>);

/// One way to receive a method.
struct Way {
    /// What stands before `self`.
    borrow: TokenStream,
    /// Of the `T` in `types`.
    bound: TokenStream,
    types: Vec<TokenStream>,
}

impl Way {
    fn by_value(bound: TokenStream, ty: TokenStream) -> Self {
        Self { borrow: quote!(), bound, types: vec![ty] }
    }
}

/// The ways that come before a method that std's types have of their own.
fn before_inherent(row: Method) -> [Way; 3] {
    let receivers = row.receivers;
    let kind = quote!(<Kind: Among<#receivers>>);
    let mutability = (row.effect != Effect::Reads).then(|| quote!(mut));
    [
        Way::by_value(quote!(Referent #kind), quote!(T)),
        Way {
            borrow: quote!(&#mutability),
            bound: quote!(Referent #kind + ?Sized),
            types: vec![quote!(T)],
        },
        Way {
            borrow: quote!(),
            bound: quote!(Standard #kind + ?Sized),
            types: vec![quote!(&T), quote!(&mut T)],
        },
    ]
}

/// The way that comes before any other method of std's that borrows its receiver.
fn before_borrowing(name: &str, arguments: usize) -> Option<Way> {
    let (owner, receivers) = match name {
        "clone" => (quote!(Referent), NUMBER | SLICE | OPTION),
        "cmp" | "partial_cmp" => (quote!(Referent), NUMBER),
        "take" if arguments == 0 => (quote!(Referent), OPTION),
        _ if lists("any all find find_map position len is_empty contains", name) => {
            (quote!(Receiver), ITERATOR)
        }
        _ => return None,
    };
    Some(Way::by_value(quote!(#owner<Kind: Among<#receivers>>), quote!(T)))
}

impl Decoys {
    /// Statements that try a method's decoys, once its companion has filled the slots.
    pub fn calls(
        &mut self,
        method: &Ident,
        receiver: &Ident,
        arguments: &Arguments,
        result: &Ident,
    ) -> TokenStream {
        let (name, span) = (names::text(method), method.span());
        let Arguments { variable, values, .. } = arguments;
        let row = builtin::method(&name);
        let of_std = row.filter(|row| row.inherent).into_iter().flat_map(before_inherent);
        let of_std = of_std.chain(before_borrowing(&name, values.len()));
        let mut ways: Vec<_> =
            of_std.map(|way| (way, quote_spanned!(span=> __omp_witness::get(#receiver)))).collect();
        // The receivers on which a kernel runs a marked method of this name.
        let marked = match row {
            None => Some(quote!(Receiver)),
            Some(_) if lists("min max clamp", &name) => Some(quote!(OwnExtremes)),
            Some(row) => (row.receivers & RECORD == 0).then(|| quote!(OwnMethods)),
        };
        if let Some(bound) = marked {
            ways.extend([quote!(T), quote!(&T), quote!(&mut T)].into_iter().zip(0..).map(
                |(ty, index)| {
                    let index = syn::Index { index, span };
                    (
                        Way::by_value(bound.clone(), ty),
                        quote_spanned!(span=> (&&&#variable).decoy_receivers(#receiver).#index),
                    )
                },
            ));
        }
        let owner = if row.is_some() { "of_std" } else { "that_is_marked" };
        let call = |(number, (way, receiver))| {
            let decoy = format_ident!(
                "kernels_run_the_{name}_{owner}_so_rename_yours_{}",
                4 * values.len() + number
            );
            self.0
                .entry(decoy.to_string())
                .or_insert_with(|| declare(&decoy, method, values.len(), way));
            quote_spanned!(span=> {
                use __omp_lookup::#decoy;
                __omp_witness::of(#result, (*#receiver).#method(#(#values),*));
            })
        };
        (1..).zip(ways).map(call).collect()
    }
}

fn declare(decoy: &Ident, method: &Ident, arguments: usize, way: Way) -> TokenStream {
    let (Way { borrow, bound, types }, mut method) = (way, method.clone());
    method.set_span(Span::call_site());
    let size = borrow.is_empty().then(|| quote!(Sized));
    let parameters = (0..arguments).map(|_| quote!(_: impl Sized));
    quote! {
        pub trait #decoy: #size {
            fn #method<R>(#borrow self #(, #parameters)*) -> R { loop {} }
        }
        #(impl<T: #bound> #decoy for #types {})*
    }
}

impl ToTokens for Decoys {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.values().cloned());
    }
}
