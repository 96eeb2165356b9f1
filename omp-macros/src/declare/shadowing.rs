//! Finds out whether a type shadows a marked trait's method with an unmarked inherent one.
//!
//! The host would call the inherent method, while a kernel finds only the trait's companion. A call
//! site can't tell which it gets. But the trait's `impl` can name the type, and in a module with no
//! trait in scope, a path finds only inherent methods. There a stand-in constant of nonzero size
//! answers for each name that the type lacks, whereas a function has size zero.
//!
//! The type's derive searches its crate's source for what this misses. `std_rivals` covers std's
//! types.

use super::instances::{self, ImplInstances};
use super::{bounds, std_rivals};
use crate::generated::{front, quietly};
use crate::kernel::names;
use omp_syntax::builtin;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{
    GenericParam, ItemImpl, ItemTrait, Path, PathArguments, Signature, TraitItem, Visibility,
};

/// A trait's method. The fields are tokens, since they may be metavariables of a generated macro.
struct TraitMethod {
    name: TokenStream,
    /// See [`names::own_method_mark`].
    mark: TokenStream,
    /// Whether std may have a method of this name that a path can't name.
    is_of_std: TokenStream,
    /// Whether a path with no turbofish can name the method.
    can_be_named: bool,
}

impl TraitMethod {
    fn of(signature: &Signature) -> Self {
        let (name, parameters) = (&signature.ident, &signature.generics.params);
        let is_generic = parameters.iter().any(|it| !matches!(it, GenericParam::Lifetime(_)));
        let is_of_std =
            builtin::method(&names::text(name)).is_some() || std_rivals::is_unnameable(name);
        Self {
            name: name.to_token_stream(),
            mark: names::own_method_mark(name).to_token_stream(),
            is_of_std: is_of_std.to_token_stream(),
            can_be_named: !is_generic
                && !std_rivals::is_unnameable(name)
                && !bounds::mentions(&signature.inputs.to_token_stream(), "impl"),
        }
    }
}

/// An expression of type `Rival`, for a method that `block` implements for the trait at `path`.
pub fn rival(block: &ItemImpl, path: &Path, signature: &Signature) -> TokenStream {
    search(block, path, &TraitMethod::of(signature))
}

fn search(block: &ItemImpl, path: &Path, method: &TraitMethod) -> TokenStream {
    let (front, TraitMethod { name, mark, .. }) = (front(), method);
    let rival = quote!(#front::dispatch::Rival);
    let Some(ImplInstances { ty, aliases }) = instances::of(block) else {
        return quote!(#rival::Unknown);
    };
    if !aliases.is_empty() {
        let in_instances = aliases.iter().map(|aliases| search_instance(aliases, &ty, method));
        return quote!(#rival::found(#(#in_instances)||*));
    }
    if path.segments.iter().any(|it| !it.arguments.is_none()) || !method.can_be_named {
        return quote!(#rival::Unknown);
    }
    // A path also prefers an inherent method, and works under any bounds.
    quote!({
        use ::core::{any::type_name_of_val, mem::size_of_val};
        trait StandIn {
            const #mark: u8 = 0;
        }
        impl<T: ?Sized> StandIn for T {}
        #rival::found(
            type_name_of_val(&Self::#name) != type_name_of_val(&<Self as #path>::#name)
                && size_of_val(&Self::#mark) > 0,
        )
    })
}

/// An expression for whether `ty` has an unmarked inherent method of this name.
fn search_instance(aliases: &TokenStream, ty: &syn::Type, method: &TraitMethod) -> TokenStream {
    let TraitMethod { name, mark, is_of_std, .. } = method;
    quote!({
        #aliases
        impl __omp_inherent::Names for __omp_inherent::Given {
            type Type = #ty;
        }

        #[no_implicit_prelude]
        mod __omp_inherent {
            use ::core::{marker::Sized, mem::size_of_val};

            pub(super) struct Given;
            pub(super) trait Names {
                type Type: ?Sized;
            }
            type Subject = <Given as Names>::Type;

            trait StandIn {
                const #name: u8 = 0;
                const #mark: u8 = 0;
                const __OMP_IS_DERIVED_FOR: bool = false;
            }
            impl<T: ?Sized> StandIn for T {}

            struct Unless<const IS_KNOWN: bool>;
            impl Names for Unless<true> {
                type Type = ();
            }
            impl Names for Unless<false> {
                type Type = Subject;
            }

            // The trait being implemented stays in scope until another `impl` begins, so begin one.
            impl Given {
                // A generic method can't be named without its arguments, so skip the search for a
                // name that is marked or built in.
                const IS_KNOWN: bool =
                    size_of_val(&Subject::#mark) == 0 || #is_of_std && !Subject::__OMP_IS_DERIVED_FOR;
                pub(super) const IS_FOUND: bool =
                    size_of_val(&<Unless<{ Given::IS_KNOWN }> as Names>::Type::#name) == 0;
            }
        }
        __omp_inherent::Given::IS_FOUND
    })
}

/// The trait's hidden function that gives the `Rival` of a provided method, with `body`.
fn rivals(clause: Option<TokenStream>, body: &TokenStream) -> TokenStream {
    let (allow, front) = (quietly(), front());
    quote! {
        #[doc(hidden)]
        #allow
        fn rival_with_declare_target(method: &str) -> #front::dispatch::Rival #clause { #body }
    }
}

/// The trait's default for [`rivals`], which knows nothing.
pub fn unknown_rivals() -> TokenStream {
    let front = front();
    rivals(Some(quote!(where Self: Sized)), &quote!(#front::dispatch::Rival::Unknown))
}

/// A call of [`rivals`] for one provided method.
pub fn rival_of_provided(prefix: &TokenStream, signature: &Signature) -> TokenStream {
    let name = names::text(&signature.ident);
    quote!(#prefix rival_with_declare_target(#name))
}

/// An `impl`'s override of [`rivals`], which gets the method names from [`list_provided`].
pub fn rivals_of_provided(block: &ItemImpl, path: &Path) -> TokenStream {
    let [named, generic] = [true, false].map(|can_be_named| {
        let (name, mark, is_of_std) = (quote!($name), quote!($mark), quote!($is_of_std));
        search(block, path, &TraitMethod { name, mark, is_of_std, can_be_named })
    });
    let (mut list, front) = (path.clone(), front());
    list.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    let arguments = quote!((method, __omp_rival, #front::dispatch::Rival::Unknown));
    let call = match path.get_ident().is_some_and(is_in_prelude) {
        true => quote!(#list! #arguments),
        // If the trait has no such macro, the inner `use` imports none, and the outer default stays
        // visible.
        false => quote! {
            use #front::dispatch::no_provided_methods as __omp_list;
            {
                use #list as __omp_list;
                __omp_list! #arguments
            }
        },
    };
    let body = quote! {
        macro_rules! __omp_rival {
            (true $name:ident $mark:ident $is_of_std:tt) => { #named };
            (false $name:ident $mark:ident $is_of_std:tt) => { #generic };
        }
        #call
    };
    rivals(None, &body)
}

/// A macro with the trait's name, so that `use` imports both. It matches a string against the names
/// of the provided methods, and calls another macro in each arm. A trait with no provided method
/// gets no macro, which leaves the name free for a derive.
pub fn list_provided(declared: &ItemTrait) -> TokenStream {
    let arms = declared.items.iter().filter_map(|item| {
        let TraitItem::Fn(method) = item else { return None };
        method.default.as_ref().and(method.sig.receiver())?;
        let TraitMethod { name, mark, is_of_std, can_be_named } = TraitMethod::of(&method.sig);
        let text = names::text(&method.sig.ident);
        Some(quote!(#text => $each!(#can_be_named #name #mark #is_of_std),))
    });
    let arms: Vec<_> = arms.collect();
    if arms.is_empty() && !is_in_prelude(&declared.ident) {
        return TokenStream::new();
    }
    let (name, visibility) = (&declared.ident, &declared.vis);
    let export = matches!(visibility, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let (unique, allow) = (unique_name(name), quietly());
    quote! {
        #[doc(hidden)]
        #allow
        #export
        macro_rules! #unique {
            ($method:expr, $each:ident, $other:expr) => { match $method { #(#arms)* _ => $other } };
        }

        #[doc(hidden)]
        #allow
        #visibility use #unique as #name;
    }
}

/// Whether `use` would find a trait of this name ambiguous with one of std's.
fn is_in_prelude(name: &Ident) -> bool {
    const TRAITS: &str = "AsMut AsRef Clone Copy Debug Default Drop Eq Extend From Future Hash Into \
        IntoIterator Iterator Ord PartialEq PartialOrd Send Sized Sync ToOwned ToString TryFrom TryInto";
    builtin::lists(TRAITS, &names::text(name))
}

/// A name that no other macro of the crate has, since exported macros all share the crate's root.
fn unique_name(name: &Ident) -> Ident {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format_ident!("__omp_provided_by_{}_{}", name, COUNT.fetch_add(1, Ordering::Relaxed))
}
