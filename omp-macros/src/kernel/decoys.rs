//! Refuses a method call that resolves to some other trait's method, and not to the one that the
//! kernel would run.
//!
//! Method lookup tries a receiver by value and then by each kind of reference, so a trait's method
//! can win at an earlier step. A decoy is a trait with a method of the same name for one such step.
//! If the user's trait would win there, the two are ambiguous, and rustc's error shows both names.

use super::call::{CallArguments, inheritance};
use super::names;
use crate::generated::hidden;
use omp_syntax::builtin::{
    COMPARED, Effect, ITERATOR, Method, NUMBER, OPTION, RECORD, SLICE, lists,
};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::BTreeMap;

/// How many types of a receiver's autoderef chain are tried, as in `&Vec<T>`, `Vec<T>` and `[T]`.
const LEVELS: usize = 3;

/// The methods of `Iterator` that take `&mut self`.
const BORROWING_ITERATOR: &str =
    "any all find find_map position next nth try_fold try_for_each by_ref";

/// The declarations of a witness's decoy traits, by name.
#[derive(Default)]
pub struct Decoys(BTreeMap<String, TokenStream>);

/// How a decoy's method takes `self`, and which types implement the decoy.
struct DecoyImpl {
    /// The `&` or `&mut` before `self`, if any.
    borrow: TokenStream,
    /// The bound on the `T` in `types`.
    bound: TokenStream,
    types: Vec<TokenStream>,
}

impl DecoyImpl {
    fn by_value(bound: TokenStream, ty: TokenStream) -> Self {
        Self { borrow: quote!(), bound, types: vec![ty] }
    }
}

/// The decoys for the lookup steps that come before an inherent method of std.
fn before_inherent(row: Method) -> [DecoyImpl; 3] {
    let receivers = row.receivers;
    let kind = quote!(<Kind: Among<#receivers>>);
    let mutability = (row.effect != Effect::Reads).then(|| quote!(mut));
    [
        DecoyImpl::by_value(quote!(Referent #kind), quote!(T)),
        DecoyImpl {
            borrow: quote!(&#mutability),
            bound: quote!(Referent #kind + ?Sized),
            types: vec![quote!(T)],
        },
        DecoyImpl {
            borrow: quote!(),
            bound: quote!(Standard #kind + ?Sized),
            types: vec![quote!(&T), quote!(&mut T)],
        },
    ]
}

/// The decoy for the lookup step that comes before a trait method of std that borrows its receiver.
fn before_borrowing(name: &str, arguments: usize) -> Option<DecoyImpl> {
    let (owner, receivers) = match name {
        "clone" => (quote!(Referent), NUMBER | SLICE | OPTION),
        "cmp" | "partial_cmp" => (quote!(Referent), NUMBER | SLICE | OPTION),
        "take" if arguments == 0 => (quote!(Referent), OPTION),
        _ if lists("any all find find_map position len is_empty contains start end", name)
            || lists("as_slice peek next_if next_if_eq by_ref", name)
            || lists(
                "next next_back nth rfind rposition try_fold try_for_each remainder",
                name,
            ) =>
        {
            (quote!(Receiver), ITERATOR)
        }
        _ => return None,
    };
    Some(DecoyImpl::by_value(quote!(#owner<Kind: Among<#receivers>>), quote!(T)))
}

impl Decoys {
    /// Statements that try a decoy at each lookup step before the marked method's. They follow the
    /// companion's call, which fills the slots. They never reach the marked method, so they need no
    /// turbofish.
    pub fn for_marked(
        &mut self,
        method: &Ident,
        receiver: &Ident,
        arguments: &CallArguments,
    ) -> TokenStream {
        let (name, span) = (names::text(method), method.span());
        let CallArguments { variable, values, .. } = arguments;
        let decoy =
            format_ident!("kernels_run_the_{name}_that_is_marked_so_rename_yours_{}", values.len());
        let idle = format_ident!("Idle_{name}_{}", values.len());
        self.0.entry(decoy.to_string()).or_insert_with(|| {
            let mut method = method.clone();
            method.set_span(Span::call_site());
            let parameters = values.iter().map(|_| quote!(_: impl Sized));
            let function = quote!(fn #method(self #(, #parameters)*) -> Decoy { Decoy });
            quote! {
                pub trait #decoy: Sized { #function }
                impl<T> #decoy for T {}
                pub struct #idle;
                impl #idle { pub #function }
            }
        });
        let step = hidden("step");
        let steps =
            [quote!(#step), quote!(#step.by_reference()), quote!(#step.by_mutable_reference())];
        let tries = steps.map(|tried| {
            quote_spanned!(span=>
                let #step = (&&&&#tried).unless_wanted();
                __omp_witness::is_decoy((*#step.tried()).#method(#(#values),*));
            )
        });
        let levels = std::iter::repeat_n(quote!(#(#tries)*), LEVELS);
        let next = quote!(let #step = (&&#step).dereferenced(););
        let swizzle = (values.is_empty() && is_swizzle(&name)).then(|| {
            quote_spanned!(span=>
                let #step = (&&#variable).borrowed_vectors::<__omp_lookup::#idle>();
                __omp_witness::is_decoy(#step.0.#method());
                __omp_witness::is_decoy(#step.1.#method());
            )
        });
        quote_spanned!(span=> {
            use __omp_lookup::#decoy;
            #swizzle
            let #step = __omp_witness::first_step::<__omp_lookup::#idle, _, _, _>(#receiver, #variable);
            #(#levels #next)*
        })
    }

    /// Like [`Self::for_marked`], for a name in the table of built-in methods. Such calls are
    /// common, so only the steps of the type that has the method are tried.
    pub fn for_built_in(
        &mut self,
        method: &Ident,
        row: Method,
        receiver: &Ident,
        (variable, values): (&Ident, &[TokenStream]),
        result: &Ident,
    ) -> TokenStream {
        let (name, span) = (names::text(method), method.span());
        let of_std = row.inherent.then_some(row).into_iter().flat_map(before_inherent);
        let of_std = of_std.chain(before_borrowing(&name, values.len()));
        let mut decoys: Vec<_> = of_std
            .map(|shape| (shape, quote_spanned!(span=> __omp_witness::get(#receiver))))
            .collect();
        // The bound for the receivers on which a kernel would run a marked method of this name.
        let marked = match lists("min max clamp", &name) {
            true => Some(quote!(OwnExtremes)),
            false => (row.receivers & RECORD == 0).then(|| quote!(OwnMethods)),
        };
        if let Some(bound) = marked {
            // A companion is never looked up on a `&mut T` itself, so a method there would go
            // unseen.
            let of_mutable =
                DecoyImpl { borrow: quote!(&), bound: bound.clone(), types: vec![quote!(&mut T)] };
            decoys.push((of_mutable, quote_spanned!(span=> __omp_witness::get(#receiver))));
            decoys.extend([quote!(T), quote!(&T), quote!(&mut T)].into_iter().zip(0..).map(
                |(ty, index)| {
                    // `Ord` is implemented for references, and an iterator is used through `&mut`.
                    let may_clash = index == 2 || index == 1 && lists("min max clamp", &name);
                    let index = syn::Index { index, span };
                    let tried =
                        quote_spanned!(span=> (&&&&#variable).decoy_receivers(#receiver).#index);
                    let callee = quote_spanned!(span=> __omp_witness::slot_of(&__omp_answer.1));
                    let tried = match inheritance(method, values.len(), callee)
                        .filter(|_| may_clash)
                    {
                        Some(question) => quote_spanned!(span=> #question.unless_inherited(#tried)),
                        None => tried,
                    };
                    (DecoyImpl::by_value(bound.clone(), ty), tried)
                },
            ));
        }
        let by_value = match &*name {
            "clone" => Some(quote!(Receiver<Kind: Among<{ #RECORD | #ITERATOR | #COMPARED }>>)),
            "cmp" | "partial_cmp" => Some(quote!(OwnMethods)),
            _ if lists(BORROWING_ITERATOR, &name) => Some(quote!(Heir<overload::Iterator>)),
            _ => None,
        };
        if let Some(bound) = by_value {
            let receiver = quote_spanned!(span=> __omp_witness::get(#receiver));
            decoys.push((DecoyImpl::by_value(bound, quote!(T)), receiver));
        }
        let call = |(number, (shape, receiver))| {
            let decoy = format_ident!(
                "kernels_run_the_{name}_of_std_so_rename_yours_{}",
                4 * values.len() + number
            );
            self.0
                .entry(decoy.to_string())
                .or_insert_with(|| declare(&decoy, method, values.len(), shape));
            quote_spanned!(span=> {
                use __omp_lookup::#decoy;
                __omp_witness::of(#result, (*#receiver).#method(#(#values),*));
            })
        };
        (1..).zip(decoys).map(call).collect()
    }
}

/// Whether `name` only lists the axes of a vector, as `xzy` does.
fn is_swizzle(name: &str) -> bool {
    (2..=4).contains(&name.len()) && name.chars().all(|axis| "xyzw".contains(axis))
}

fn declare(decoy: &Ident, method: &Ident, arguments: usize, shape: DecoyImpl) -> TokenStream {
    let (DecoyImpl { borrow, bound, types }, mut method) = (shape, method.clone());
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
