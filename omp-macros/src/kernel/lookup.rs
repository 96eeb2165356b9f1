//! Finds a callee's companion, with a stand-in for callees that have none.

use super::call::Arguments;
use super::names;
use omp_syntax::builtin::{self, Effect};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};
use syn::{ExprMethodCall, ExprPath, PathArguments};

/// The traits that a witness declares, which depend on the names that it calls.
#[derive(Default)]
pub struct Lookup {
    /// The companions that are called as methods.
    methods: BTreeSet<String>,
    /// The companions with built-in names that are called through a type.
    by_path: BTreeSet<String>,
    /// By the name of the first of each three.
    decoys: BTreeMap<String, TokenStream>,
}

pub struct Companion {
    /// A call of it.
    pub call: TokenStream,
    /// What the name is built in for.
    pub receivers: u8,
}

impl Companion {
    /// Whether a path goes through a type or a trait, and not a module.
    pub fn is_associated(path: &ExprPath) -> bool {
        let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        path.qself.is_some()
            || path.path.segments.len() > 1 && path.path.segments[0].ident == "Self"
            || owner.is_some_and(|name| names::is_capitalized(name) || names::is_primitive(name))
    }
}

impl Lookup {
    /// The companion of the function `path`, for the types in the slot `arguments`.
    pub fn of_function(&mut self, path: &ExprPath, arguments: &Ident) -> Companion {
        let mut path = path.clone();
        let associated = Companion::is_associated(&path);
        let mut segments = path.path.segments.iter_mut().rev();
        let last = segments.next().expect("a path has a segment");
        let (name, span) = (names::text(&last.ident), last.ident.span());
        let of_std = segments.next().is_some_and(|owner| {
            names::is_primitive(&owner.ident) || owner.ident == "Ord" || owner.ident == "Option"
        });
        if !associated {
            let listed = builtin::is_function(&name);
            let turbofish = std::mem::take(&mut last.arguments);
            let turbofish = (!listed).then_some(turbofish);
            // A function without a companion leaves the type `__omp_function` as it was.
            let call = quote_spanned!(span=> {
                use __omp_witness::Function as __omp_function;
                {
                    use #path as __omp_function;
                    __omp_function::with_declare_target #turbofish(#arguments)
                }
            });
            return Companion { call, receivers: listed.into() };
        }
        let built_in = builtin::method(&name);
        if built_in.is_some() && of_std {
            // Lowering checks that the function's identity is std's.
            let call = quote!(__omp_witness::Function::with_declare_target(#arguments));
            return Companion { call, receivers: 1 };
        }
        last.ident = names::companion(&last.ident);
        let stand_in = built_in.map(|_| {
            last.arguments = PathArguments::None;
            self.by_path.insert(last.ident.to_string());
            quote!(
                use __omp_lookup::StandInByPath as _;
            )
        });
        let call = quote_spanned!(span=> { #stand_in #path(__omp_witness::any(), #arguments) });
        Companion { call, receivers: built_in.map_or(0, |method| method.receivers) }
    }

    /// The companion of a method, for the types in the slots `receiver` and `result`.
    pub fn of_method(
        &mut self,
        call: &ExprMethodCall,
        receiver: &Ident,
        arguments: &Arguments,
        result: &Ident,
    ) -> Companion {
        let (method, span) = (&call.method, call.method.span());
        let row = builtin::method(&names::text(method));
        let (receivers, built_in) = (row.map_or(0, |row| row.receivers), row.is_some());
        let mut checks = TokenStream::new();
        if let Some(row) = row.filter(|row| row.inherent && call.turbofish.is_none()) {
            let values = &arguments.values;
            for decoy in self.decoys(method, values.len(), row) {
                checks.extend(quote_spanned!(span=> {
                    use __omp_lookup::#decoy;
                    __omp_witness::of(#result, (*__omp_witness::get(#receiver)).#method(#(#values),*));
                }));
            }
        }
        let (name, variable) = (names::companion(method), &arguments.variable);
        let turbofish = call.turbofish.as_ref().filter(|_| !built_in);
        self.methods.insert(name.to_string());
        let call = quote_spanned!(span=> {
            use __omp_lookup::StandIn as _;
            #checks
            __omp_witness::probe::<#receivers, #built_in, _>(#receiver)
                .receiver_in_a_kernel()
                .#name #turbofish(#variable)
        });
        Companion { call, receivers }
    }

    /// Traits that give std's types a method of this name, one for each way to receive it. Where a
    /// trait of the user's would take the call over, the two are ambiguous, and rustc shows both names.
    fn decoys(&mut self, method: &Ident, arguments: usize, row: builtin::Method) -> [Ident; 3] {
        let method = Ident::new(&names::text(method), Span::call_site());
        let names = [1, 2, 3].map(|way| {
            format_ident!("kernels_run_the_{method}_of_std_so_rename_yours_{}", 3 * arguments + way)
        });
        let decoy =
            |name: &Ident, borrow: TokenStream, bound: TokenStream, types: &[TokenStream]| {
                let size = borrow.is_empty().then(|| quote!(Sized));
                let parameters = (0..arguments).map(|_| quote!(_: impl Sized));
                quote! {
                    pub trait #name: #size {
                        fn #method<R>(#borrow self #(, #parameters)*) -> R { loop {} }
                    }
                    #(impl<T: #bound> #name for #types {})*
                }
            };
        self.decoys.entry(names[0].to_string()).or_insert_with(|| {
            let receivers = row.receivers;
            let kind = quote!(<Kind: Among<#receivers>>);
            let mutability = (row.effect != Effect::Reads).then(|| quote!(mut));
            TokenStream::from_iter([
                decoy(&names[0], quote!(), quote!(Referent #kind), &[quote!(T)]),
                decoy(
                    &names[1],
                    quote!(&#mutability),
                    quote!(Referent #kind + ?Sized),
                    &[quote!(T)],
                ),
                decoy(
                    &names[2],
                    quote!(),
                    quote!(Standard #kind + ?Sized),
                    &[quote!(&T), quote!(&mut T)],
                ),
            ])
        });
        names
    }
}

impl ToTokens for Lookup {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        // Nothing infers a receiver's place among the arguments, so a method's stand-in fixes it.
        let methods = stand_ins(quote!(StandIn), &self.methods, quote!(((), A)));
        let by_path = stand_ins(quote!(StandInByPath), &self.by_path, quote!(A));
        let decoys = self.decoys.values();
        if methods.is_some() || by_path.is_some() {
            tokens.extend(quote!(mod __omp_lookup {
                use ::omp::__private::front::{receiver::{Among, Receiver, Referent, Standard}, witness::{BuiltIn, Slot}};
                #methods
                #by_path
                #(#decoys)*
            }));
        }
    }
}

/// A trait that answers for each of `companions` that it is built in.
fn stand_ins(
    name: TokenStream,
    companions: &BTreeSet<String>,
    arguments: TokenStream,
) -> Option<TokenStream> {
    let names = companions.iter().map(|name| format_ident!("{name}"));
    (!companions.is_empty()).then(|| quote! {
        pub trait #name {
            #(fn #names<A, R>(&mut self, _: Slot<#arguments>) -> (R, BuiltIn<Self>) { loop {} })*
        }
        impl<T: Receiver + ?Sized> #name for T {}
    })
}
