//! Derives `DeviceCopy` or `DeviceView` for the type of a marked `impl`, if it has neither.
//!
//! The type is read from the source file. So it must stand in the same module as the `impl`, and
//! have no attribute that could make the real type differ from its text.

use super::modules::{derive_for, has_word, is_marked};
use crate::derive;
use crate::generic::{marked, takes_self, words};
use crate::kernel::source;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Attribute, ImplItem, Item, ItemImpl, Type};

const INERT: &str = "derive doc allow expect repr must_use non_exhaustive serde";

/// The derive's output, if `block` is the first marked `impl` that needs it.
pub fn derive(block: &ItemImpl) -> Option<TokenStream> {
    let name = type_name(block).filter(|name| source::declares(&["struct", "enum"], name))?;
    let is_renamed = |derive| source::mentions(derive, name.span());
    if !takes_its_type(block) || is_renamed("DeviceCopy as") || is_renamed("DeviceView as") {
        return None;
    }
    let (file, renamed) = marked(name)?;
    let items = module_of(&file.items, &renamed)?;
    let first = items.iter().find_map(|item| match item {
        Item::Impl(it) if is_marked(&it.attrs) && takes_its_type(it) => {
            type_name(it).filter(|&it| it == name || *it == renamed)
        }
        _ => None,
    });
    let (declared, attributes) = items.iter().find_map(|item| match item {
        Item::Struct(syn::ItemStruct { ident, attrs, .. })
        | Item::Enum(syn::ItemEnum { ident, attrs, .. }) => {
            (ident == name).then_some((item, attrs))
        }
        _ => None,
    })?;
    let is_inert = |it: &Attribute| lists(INERT, &it.path().to_token_stream().to_string());
    let is_as_written = attributes.iter().all(is_inert)
        && !words(declared).iter().any(|word| word == "cfg" || word == "cfg_attr");
    if *first? != renamed
        || !is_as_written
        || has_word(attributes, "derive", "DeviceCopy DeviceView")
    {
        return None;
    }
    Some(match derive_for(declared)? {
        "DeviceCopy" => derive::device_copy(declared.to_token_stream()),
        _ => derive::device_view(declared.to_token_stream()),
    })
}

fn type_name(block: &ItemImpl) -> Option<&Ident> {
    match &*block.self_ty {
        Type::Path(ty) if ty.path.segments.len() == 1 => Some(&ty.path.segments[0].ident),
        _ => None,
    }
}

/// Whether one of the methods for kernels takes or returns `Self`.
fn takes_its_type(block: &ItemImpl) -> bool {
    block.items.iter().any(|item| match item {
        ImplItem::Fn(method) if !super::implementation::is_for_the_host(&method.attrs) => {
            takes_self(&method.sig)
        }
        _ => false,
    })
}

/// The items beside the `impl` for `renamed`. A marked module derives for its types itself.
fn module_of<'a>(items: &'a [Item], renamed: &str) -> Option<&'a [Item]> {
    items.iter().find_map(|item| match item {
        Item::Impl(block) => type_name(block).filter(|&it| it == renamed).map(|_| items),
        Item::Mod(inner) if !is_marked(&inner.attrs) => {
            module_of(&inner.content.as_ref()?.1, renamed)
        }
        _ => None,
    })
}
