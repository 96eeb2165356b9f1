//! Lets a marked trait promise that kernels can read its implementors, where that costs nothing.
//!
//! An unmarked generic function can then call a `#[target]` function with the trait as its only
//! bound. The source must show all the implementors, and that each keeps the promise already.

use super::declarations::Declarations;
use super::scope::{Scope, arguments, last};
use super::words::words;
use crate::declare::is_marked;
use crate::derive::is_crate_known;
use crate::kernel::names;
use crate::place::same_tokens;
use omp_syntax::builtin::lists;
use quote::quote;
use syn::{ImplItem, Item, ItemImpl, ItemTrait, TraitItem, Type, Visibility, parse_quote};

/// The words of a type that threads may not be able to share.
const UNSHARED: &str = "omp dyn Cell RefCell OnceCell Rc Arc";
/// The hidden members of `DeviceView`, which would make a trait's own ambiguous.
const TAKEN: &str =
    "visit_parts visit_parts_mut any_valid_value restage restaged device_type needs_drop Plain";

/// Adds `DeviceView` to the supertraits, and `DeviceCopy` to the bounds of associated types.
pub fn bound_trait(declared: &mut ItemTrait) {
    let name = declared.ident.clone();
    if !is_crate_known() || matches!(declared.vis, Visibility::Public(_)) && is_library() {
        return;
    }
    let declarations = Declarations::around(name.span());
    let Some(blocks) = declarations.implementations(&name) else { return };
    let takes_self = |it: &TraitItem| matches!(it, TraitItem::Fn(it) if it.default.is_none() && it.sig.receiver().is_some());
    let clashes = words(&*declared).iter().any(|word| lists(TAKEN, word));
    if declared.items.iter().any(takes_self)
        && !clashes
        && blocks.iter().all(|it| is_readable(it, &name))
    {
        declared.colon_token.get_or_insert_default();
        declared.supertraits.push(parse_quote!(::omp::__private::front::DeviceView));
    }
    for item in &mut declared.items {
        let TraitItem::Type(associated) = item else { continue };
        let is_its_value = |it: &ImplItem| matches!(it, ImplItem::Type(it) if it.ident == associated.ident && is_plain(&it.ty, &declarations));
        if blocks.iter().all(|block| block.items.iter().any(is_its_value)) {
            associated.colon_token.get_or_insert_default();
            associated.bounds.push(parse_quote!(::omp::__private::front::DeviceCopy));
        }
    }
}

/// Whether other crates may use the one that is being compiled.
fn is_library() -> bool {
    let arguments = Vec::from_iter(std::env::args_os());
    arguments.windows(2).any(|pair| pair[0] == "--crate-type" && pair[1] != "bin")
}

/// Whether the type of `block`, an `impl` of the trait `name`, is `DeviceView`. It is marked and
/// takes `self`, so kernels know its type.
fn is_readable(block: &ItemImpl, name: &syn::Ident) -> bool {
    let declarations = Declarations::around(name.span());
    let parts = words(&block.self_ty);
    let is_own = |word: &str| syn::parse_str(word).is_ok_and(|it| declarations.item(&it).is_some());
    let is_unshared = |word: &String| lists(UNSHARED, word) && !is_own(word);
    let is_shared = |part: &String| match syn::parse_str(part).map(|it| declarations.item(&it)) {
        Ok(Some(item)) => !words(item).iter().any(is_unshared),
        _ => !is_unshared(part),
    };
    let is_sized = !matches!(*block.self_ty, Type::Slice(_));
    let has_readable_parameters =
        Scope::new(&[&block.generics], None, name.span()).is_none_or(|scope| {
            let copied = scope.copied_by(&block.self_ty);
            scope.subjects.iter().filter(|it| !it.is_associated).all(|it| {
                let is_read =
                    it.has_any("DeviceView") || it.declared.iter().any(|it| it.ident == *name);
                let is_copied = copied.iter().any(|ty| same_tokens(ty, &it.ty));
                !it.is_exempt() && (is_read && !is_copied || it.has_any("Num Float Int DeviceCopy"))
            })
        });
    is_marked(&block.attrs) && is_sized && has_readable_parameters && parts.iter().all(is_shared)
}

/// Whether the source shows that `ty` is `DeviceCopy`.
fn is_plain(ty: &Type, declarations: &Declarations) -> bool {
    match ty {
        Type::Array(array) => is_plain(&array.elem, declarations),
        Type::Tuple(tuple) => tuple.elems.iter().all(|it| is_plain(it, declarations)),
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            let segment = last(&path.path);
            let is_known = match declarations.item(&segment.ident) {
                Some(Item::Struct(syn::ItemStruct { attrs, .. }))
                | Some(Item::Enum(syn::ItemEnum { attrs, .. })) => {
                    words(quote!(#(#attrs)*)).contains("DeviceCopy")
                }
                Some(Item::Type(alias)) => {
                    !words(&alias.ty).contains(&alias.ident.to_string())
                        && is_plain(&alias.ty, declarations)
                }
                _ => names::is_primitive(&segment.ident) || segment.ident == "Option",
            };
            is_known
                && segment.ident != "str"
                && arguments(segment).all(|it| is_plain(it, declarations))
        }
        _ => false,
    }
}
