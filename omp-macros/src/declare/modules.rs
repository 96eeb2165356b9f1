//! `#[declare_target]` on an inline module, which gives each item the attribute or the derive that
//! it would need.

use super::implementation::{HOST_TRAITS, is_for_the_host};
use crate::library;
use crate::place::identifiers;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::{Attribute, Item, ItemMod, parse_quote};

/// More of std's traits whose methods kernels never call.
pub(super) const UNMARKED_TRAITS: &str = "Iterator AsMut AsRef Borrow Copy Eq Error FromIterator FromStr LowerExp \
    LowerHex Send Sync Write";

pub fn mark_contents(module: &mut ItemMod) {
    module.content.iter_mut().flat_map(|(_, items)| items).for_each(mark_item);
}

pub(super) fn mark_item(item: &mut Item) {
    let library = Ident::new(library::renamed().as_deref().unwrap_or("omp"), Span::call_site());
    let marking: Attribute = parse_quote!(#[::#library::declare_target]);
    match item {
        Item::Fn(function) if function.sig.ident != "main" => mark(&mut function.attrs, &marking),
        Item::Impl(block) => {
            let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
            let name = implemented.map(|last| last.ident.to_string()).unwrap_or_default();
            if !lists(HOST_TRAITS, &name) && !lists(UNMARKED_TRAITS, &name) {
                mark(&mut block.attrs, &marking);
            }
        }
        Item::Trait(declared) => mark(&mut declared.attrs, &marking),
        Item::Mod(inner) if !has_word(&inner.attrs, "cfg", "test") => mark_contents(inner),
        _ => {}
    }
    if let Some(name) = derive_for(item)
        && let Item::Struct(syn::ItemStruct { attrs, .. }) | Item::Enum(syn::ItemEnum { attrs, .. }) =
            item
    {
        derive(attrs, &library, name);
    }
}

/// The derive that suits a type, if one does.
pub(super) fn derive_for(item: &Item) -> Option<&'static str> {
    match item {
        Item::Struct(it) => {
            let is_plain =
                has_word(&it.attrs, "derive", "Copy") && it.generics.lifetimes().count() == 0;
            Some(if is_plain { "DeviceCopy" } else { "DeviceView" })
        }
        Item::Enum(it) => has_word(&it.attrs, "derive", "Copy").then_some("DeviceCopy"),
        _ => None,
    }
}

pub fn is_marked(attributes: &[Attribute]) -> bool {
    attributes
        .iter()
        .any(|it| it.path().segments.last().is_some_and(|last| last.ident == "declare_target"))
}

fn mark(attributes: &mut Vec<Attribute>, marking: &Attribute) {
    if !is_for_the_host(attributes) && !is_marked(attributes) {
        attributes.push(marking.clone());
    }
}

/// The derive comes first, so that it sees the others.
fn derive(attributes: &mut Vec<Attribute>, library: &Ident, name: &str) {
    if !has_word(attributes, "derive", "DeviceCopy DeviceView") {
        let name = Ident::new(name, Span::call_site());
        attributes.insert(0, parse_quote!(#[derive(::#library::#name)]));
    }
}

/// Whether an attribute called `name` has one of `words` in it.
pub(super) fn has_word(attributes: &[Attribute], name: &str, words: &str) -> bool {
    let named = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    let mut found = named.flat_map(|attribute| identifiers(attribute.meta.to_token_stream()));
    found.any(|word| lists(words, &word.to_string()))
}
