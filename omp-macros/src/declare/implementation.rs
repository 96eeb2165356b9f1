//! `#[declare_target]` on an `impl` or a trait, which gives each method a companion.

use super::companion::{self, CompanionSignature, DeclaredFunction, FunctionOwner};
use super::{bounds, iterator, nested, operator, refuse_rewriting, shadowing};
use crate::diagnostics::Diagnostics;
use crate::generated::quietly;
use crate::kernel::{names, source};
use crate::place::same_tokens;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, ImplItem, ItemImpl, ItemTrait, TraitItem, Visibility};

/// std's traits that can't be marked, and whose methods kernels never call.
pub(super) const HOST_TRAITS: &str = "Debug Deref DerefMut Display Drop Hash IntoIterator Ord";

pub fn of_impl(mut block: ItemImpl, errors: &mut Diagnostics) -> TokenStream {
    refuse_rewriting(&block.attrs, "put it above `#[declare_target]`", errors);
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && (block.trait_.is_some() || !is_for_the_host(&method.attrs))
        {
            unmark(&mut method.attrs, errors);
            iterator::reveal(&mut method.sig);
            nested::mark_in_kernel(&mut method.block);
        }
    }
    let mut additions = Vec::new();
    let mut owner = match &block.trait_ {
        None => FunctionOwner {
            prefix: Some(quote!(Self::)),

            parameters: bounds::split_closures(&block.generics).1,
            ..FunctionOwner::unknown()
        },
        Some((path, _)) => {
            let name_in_std = path.segments.last().map(|last| &last.ident);
            let name_in_std =
                name_in_std.filter(|name| !source::declares(&["trait"], name)).map(names::text);
            if name_in_std.is_some()
                && let Some(mirror) = operator::mirror(&block, path, errors)
            {
                return quote!(#block #mirror);
            }
            if let Some(name) = name_in_std.filter(|name| lists(HOST_TRAITS, name)) {
                let message = format!(
                    "kernels can't call your `{name}`; remove `#[declare_target]` here, and give \
                     them a method in a marked `impl` of the type"
                );
                errors.error(path, message);
                return block.into_token_stream();
            }
            if let Some(name) = path.get_ident().filter(|name| source::is_unmarked_trait(name)) {
                errors.error(
                    path,
                    format!("kernels can't see `{name}`; put `#[declare_target]` on the trait too"),
                );
                return block.into_token_stream();
            }
            // A macro in the `impl` could override a provided method unseen.
            let is_visible = !block.items.iter().any(|item| matches!(item, ImplItem::Macro(_)));
            additions.extend([
                marker(quote!(#is_visible), None),
                shadowing::rivals_of_provided(&block, path),
            ]);
            FunctionOwner { prefix: Some(quote!(<Self as #path>::)), ..FunctionOwner::unknown() }
        }
    };
    if block.trait_.is_some() {
        crate::generic::bound_impl(&mut block);
    }
    let is_blanket = block.generics.type_params().any(|it| same_tokens(&it.ident, &block.self_ty));
    let name = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
    owner.blanket =
        name.filter(|_| is_blanket).map(|it| names::text(&it.ident).into_token_stream());
    additions.extend(owner.blanket.as_ref().map(|name| blanket_name(name, None)));
    owner.generics = block.generics.clone();
    for item in &block.items {
        if let ImplItem::Fn(method) = item
            && (block.trait_.is_some() || !is_for_the_host(&method.attrs))
        {
            let function = DeclaredFunction {
                attributes: &method.attrs,
                signature: &method.sig,
                body: &method.block,
            };
            if let Some((path, _)) = &block.trait_ {
                let rival = shadowing::rival(&block, path, &method.sig);
                additions.push(function.trait_sibling(&owner, &rival, errors));
            } else {
                additions.push(function.sibling(&method.vis, &owner, errors));
            }
        }
    }
    block.items.extend(additions.into_iter().map(ImplItem::Verbatim));
    block.into_token_stream()
}

/// Whether a function launches loops or is a test, and so is left out when all around it is marked.
pub(super) fn is_for_the_host(attributes: &[Attribute]) -> bool {
    let mut names = attributes.iter().filter_map(|attribute| attribute.path().segments.last());
    names.any(|last| lists("target parallel test", &last.ident.to_string()))
}

/// Adds companions to a trait. A provided method's companion describes the trait's body only for a
/// marked `impl`, since an unmarked one may have overridden the method unseen.
pub fn of_trait(mut declared: ItemTrait, errors: &mut Diagnostics) -> TokenStream {
    let (name, (_, arguments, _)) = (&declared.ident, declared.generics.split_for_impl());
    let prefix = quote!(<Self as #name #arguments>::);
    let owner = FunctionOwner {
        is_marked: Some(quote!(#prefix needs_declare_target_on_the_trait())),
        blanket: Some(quote!(#prefix blanket_with_declare_target())),
        prefix: Some(prefix.clone()),
        parameters: bounds::split_closures(&declared.generics).1,
        generics: with_self(&declared),
    };
    refuse_rewriting(&declared.attrs, "put it above `#[declare_target]`", errors);
    let mut additions = vec![
        marker(quote!(false), Some(quote!(where Self: Sized))),
        shadowing::unknown_rivals(),
        blanket_name(&quote!(""), Some(quote!(where Self: Sized))),
    ];
    let list = shadowing::list_provided(&declared);
    for item in &mut declared.items {
        let TraitItem::Fn(method) = item else { continue };
        unmark(&mut method.attrs, errors);
        iterator::reveal(&mut method.sig);
        method.default.iter_mut().for_each(nested::mark_in_kernel);
        let (attributes, signature, visibility) =
            (&method.attrs, &method.sig, &Visibility::Inherited);
        additions.push(match &method.default {
            Some(body) => {
                let rival = shadowing::rival_of_provided(&prefix, signature);
                DeclaredFunction { attributes, signature, body }
                    .trait_sibling(&owner, &rival, errors)
            }
            None => CompanionSignature {
                attributes,
                signature,
                visibility,
                owner: &owner,
                hidden: companion::hidden_bounds_of_trait(&syn::Generics::default(), signature),
            }
            .sibling(&companion::unmarked()),
        });
    }
    crate::generic::bound_trait(&mut declared);
    declared.items.extend(additions.into_iter().map(TraitItem::Verbatim));
    quote!(#declared #list)
}

/// The hidden function that gives the trait's name for a blanket `impl`, and else an empty text.
fn blanket_name(name: &TokenStream, sized: Option<TokenStream>) -> TokenStream {
    let allow = quietly();
    quote!(#[doc(hidden)] #allow fn blanket_with_declare_target() -> &'static str #sized { #name })
}

/// The hidden function that says whether an `impl` is marked. If the trait isn't marked, rustc
/// prints this function's name, which is the advice.
fn marker(marked: TokenStream, sized: Option<TokenStream>) -> TokenStream {
    let allow = quietly();
    quote! {
        #[doc(hidden)]
        #allow
        fn needs_declare_target_on_the_trait() -> bool #sized { #marked }
    }
}

/// Removes a method's own `#[declare_target]`, which would add a second companion. Refuses other
/// attribute macros, which would run after we have read the method.
fn unmark(attributes: &mut Vec<Attribute>, errors: &mut Diagnostics) {
    attributes.retain(|attribute| {
        attribute.path().segments.last().is_none_or(|last| last.ident != "declare_target")
    });
    refuse_rewriting(attributes, "move it to a marked function that the method calls", errors);
}

/// A trait's generics, and `Self` as one more parameter.
pub fn with_self(declared: &ItemTrait) -> syn::Generics {
    let (mut generics, name, supertraits) =
        (declared.generics.clone(), &declared.ident, declared.supertraits.iter());
    generics.make_where_clause().predicates.push(syn::parse_quote!(Self: #name #(+ #supertraits)*));
    generics
}
