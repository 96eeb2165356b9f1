//! Generates the call of a callee's companion, with a stand-in trait for callees that have none.

use super::call::CallArguments;
use super::decoys::Decoys;
use super::unmarked::UnmarkedCallees;
use super::{names, source};
use crate::strided;
use omp_syntax::builtin;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};
use syn::{ExprMethodCall, ExprPath, PathArguments};

/// The traits of std and num-traits whose functions are constants.
const CONSTANT_TRAITS: &str = "Default Zero One Bounded Float FloatCore FloatConst Real";

/// The helper traits that a witness must declare, which depend on the names that it calls.
#[derive(Default)]
pub struct Lookup {
    /// The companions that are called as methods.
    methods: BTreeSet<String>,
    /// The companions with built-in names that are called through a type.
    by_path: BTreeSet<String>,
    /// The companions of functions such as `zero`, each with the trait that gives std's types a
    /// stand-in.
    constants: BTreeMap<String, TokenStream>,
    unmarked: UnmarkedCallees,
    decoys: Decoys,
}

pub struct Companion {
    /// The companion's call in the witness.
    pub call: TokenStream,
    /// The receiver kinds for which the name is built in, as bits. Zero if it isn't built in.
    pub receivers: u8,
    /// The callee's name or path. Calls that agree in it share one error.
    pub name: String,
    /// Whether there may be neither a companion nor a stand-in, so that the call itself is an error.
    pub may_be_missing: bool,
}

impl Companion {
    /// The stand-in for a function of std. Lowering checks that the function's identity is std's.
    fn of_std(path: &ExprPath, arguments: &Ident) -> Self {
        Self::new(path, quote!(__omp_witness::Function::with_declare_target(#arguments)), 1)
    }

    fn new(callee: impl ToTokens, call: TokenStream, receivers: u8) -> Self {
        Self {
            call,
            receivers,
            name: callee.into_token_stream().to_string(),
            may_be_missing: false,
        }
    }

    /// Whether a path goes through a type or a trait, and not a module.
    pub fn is_associated(path: &ExprPath) -> bool {
        let owner = path.path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        path.qself.is_some()
            || path.path.segments.len() > 1 && path.path.segments[0].ident == "Self"
            || owner.is_some_and(names::is_type)
    }
}

impl Lookup {
    /// The companion of the function `path`, for the types in the slot variable `arguments`.
    pub fn of_function(&mut self, written: &ExprPath, arguments: &Ident) -> Companion {
        let mut path = written.clone();
        let associated = Companion::is_associated(&path);
        let mut segments = path.path.segments.iter_mut().rev();
        let last = segments.next().expect("a path has a segment");
        let (name, span) = (names::text(&last.ident), last.ident.span());
        let of_std = segments.next().is_some_and(|owner| {
            let owner = &owner.ident;
            (names::is_primitive(owner)
                || builtin::lists(
                    "Clone Ord PartialOrd Option Result Ordering",
                    &names::text(owner),
                ))
                && !source::declares_type(owner)
        });
        if !associated {
            let listed = builtin::is_function(&name) || name == "size_of";
            let turbofish = std::mem::take(&mut last.arguments);
            let turbofish =
                (!listed || source::declares(&["fn"], &last.ident)).then_some(turbofish);
            // If the function has no companion, the inner `use` imports no type, and the outer
            // stand-in stays visible.
            let stand_in = match &turbofish {
                Some(PathArguments::AngleBracketed(given)) => self.unmarked.function(given),
                _ => quote_spanned!(span=> __omp_witness::Function),
            };
            let call = quote_spanned!(span=> {
                use #stand_in as __omp_function;
                {
                    use #path as __omp_function;
                    __omp_function::with_declare_target #turbofish(#arguments)
                }
            });
            return Companion::new(written, call, listed.into());
        }
        let owner = written.path.segments.first().filter(|_| written.path.segments.len() == 2);
        if written.qself.is_none() && owner.is_some_and(|it| source::is_unmarked_trait(&it.ident)) {
            return Companion { receivers: 0, ..Companion::of_std(written, arguments) };
        }
        let built_in = builtin::method(&name);
        if built_in.is_some() && of_std {
            return Companion::of_std(written, arguments);
        }
        let Some(built_in) = built_in else {
            let call = self.unmarked.associated(written, arguments);
            return Companion { may_be_missing: true, ..Companion::new(written, call, 0) };
        };
        last.ident = names::companion(&last.ident);
        last.arguments = PathArguments::None;
        self.by_path.insert(last.ident.to_string());
        let call = quote_spanned!(span=> {
            use __omp_lookup::StandInByPath as _;
            #path(__omp_witness::any(), #arguments)
        });
        Companion::new(written, call, built_in.receivers)
    }

    /// The companion of a function whose namesake in std is a constant, such as `T::zero`.
    pub fn of_constant(&mut self, written: &ExprPath, arguments: &Ident) -> Companion {
        if !Companion::is_associated(written) {
            return self.of_function(written, arguments);
        }
        let mut path = written.clone();
        let mut segments = path.path.segments.iter_mut().rev();
        let last = segments.next().expect("a path has a segment");
        if segments.next().is_some_and(|owner| {
            builtin::lists(CONSTANT_TRAITS, &names::text(&owner.ident))
                && !source::declares(&["trait", "struct", "enum"], &owner.ident)
        }) {
            return Companion::of_std(written, arguments);
        }
        let provider = match last.ident == "default" {
            true => quote!(::core::default::Default),
            false => quote!(Zero),
        };
        let (span, name) = (last.ident.span(), names::companion(&last.ident));
        self.constants.insert(name.to_string(), provider);
        last.ident = name.clone();
        let call = quote_spanned!(span=> {
            use __omp_lookup::#name as _;
            #path(__omp_witness::any(), #arguments)
        });
        Companion::new(written, call, 1)
    }

    /// The companion of a method, for the types in the slot variables `receiver` and `result`. With
    /// `has_message`, the call is of `expect`, whose message is not among the `arguments`.
    pub fn of_method(
        &mut self,
        call: &ExprMethodCall,
        has_message: bool,
        receiver: &Ident,
        arguments: &CallArguments,
        result: &Ident,
        is_generic: bool,
    ) -> Companion {
        let (method, span) = (&call.method, call.method.span());
        let row = builtin::method(&names::text(method));
        let (receivers, built_in) = (row.map_or(0, |row| row.receivers), row.is_some());
        let CallArguments { variable, values, .. } = arguments;
        let checks = match row {
            Some(row) => {
                let message = [quote!("")];
                let values = if has_message { &message } else { &values[..] };
                self.decoys.for_built_in(method, row, receiver, (variable, values), result)
            }
            None => self.decoys.for_marked(method, receiver, arguments),
        };
        let rivals = strided::is_measure(method).then(|| {
            strided::refuse_rivals(&quote_spanned!(span=> __omp_witness::get(#receiver)), method)
        });
        let name = names::companion(method);
        let turbofish = call.turbofish.as_ref().filter(|_| !built_in);
        let parameter = is_generic.then(|| super::parameter::receiver(method, receiver, values));
        let receiver = parameter.flatten().unwrap_or(receiver.to_token_stream());
        let stand_in = match turbofish {
            Some(given) => self.unmarked.method(&name, given),
            None => {
                self.methods.insert(name.to_string());
                quote_spanned!(span=> __omp_lookup::StandIn)
            }
        };
        let call = quote_spanned!(span=> {
            use #stand_in as _;
            let __omp_answer = (*__omp_witness::probe::<#receivers, #built_in, _>(#receiver)
                .receiver_in_a_kernel())
                .#name #turbofish(#variable);
            #checks
            #rivals
            __omp_answer
        });
        Companion::new(method, call, receivers)
    }
}

impl ToTokens for Lookup {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        // Nothing else infers the receiver's entry among the argument types, so a method's stand-in
        // sets it to `()`.
        let methods = stand_ins(quote!(StandIn), &self.methods, quote!(((), A)), quote!(Sized));
        let by_path =
            stand_ins(quote!(StandInByPath), &self.by_path, quote!(A), quote!(TakesStandIns));
        let constants = self.constants.iter().map(|(name, provider)| {
            let name = format_ident!("{name}");
            quote! {
                pub trait #name {
                    fn #name<A, R>(&self, _: Slot<A>) -> (R, Function) { loop {} }
                }
                impl<T: #provider> #name for T {}
            }
        });
        let (decoys, unmarked) = (&self.decoys, self.unmarked.to_token_stream());
        if methods.is_some()
            || by_path.is_some()
            || !self.constants.is_empty()
            || !unmarked.is_empty()
        {
            tokens.extend(quote!(mod __omp_lookup {
                use ::omp::__private::front::{
                    decoy::{OwnExtremes, OwnMethods},
                    inherited::Heir,
                    lookup::Decoy,
                    overload,
                    receiver::{Among, Receiver, Referent, Standard, TakesStandIns},
                    witness::{self, BuiltIn, Function, Slot, Zero},
                };
                #methods
                #by_path
                #(#constants)*
                #unmarked
                #decoys
            }));
        }
    }
}

/// A trait with a stand-in for each of `companions`, which reports that the callee is built in.
/// `kind` bounds the kinds of receiver that have it.
fn stand_ins(
    name: TokenStream,
    companions: &BTreeSet<String>,
    arguments: TokenStream,
    kind: TokenStream,
) -> Option<TokenStream> {
    let names = companions.iter().map(|name| format_ident!("{name}"));
    (!companions.is_empty()).then(|| quote! {
        pub trait #name {
            #(fn #names<A, R>(&mut self, _: Slot<#arguments>) -> (R, BuiltIn<Self>) { loop {} })*
        }
        impl<T: Receiver<Kind: #kind> + ?Sized> #name for T {}
    })
}
