//! Finds what stands around a token in its file, which rustc doesn't pass to a macro.

use crate::kernel::source;
use syn::visit::{self, Visit};
use syn::{Generics, Ident, ImplItem, TraitItem, Type, parse_quote};

/// The file that holds `name`, in which that one token has been renamed to the second result.
pub fn marked(name: &Ident) -> Option<(syn::File, String)> {
    let (mut text, offset) = source::around(name.span())?;
    let name = name.to_string();
    text[offset..].starts_with(&name).then_some(())?;
    text.insert_str(offset, "__OmpHere");
    Some((syn::parse_file(&text).ok()?, format!("__OmpHere{name}")))
}

/// The `impl` or trait that a function is a member of.
#[derive(Default)]
pub struct Owner {
    pub generics: Generics,
    pub self_type: Option<Type>,
    /// Whether it implements a trait, so that the function can't have more bounds than the trait's.
    pub is_trait_impl: bool,
}

impl Owner {
    pub fn of(function: &Ident) -> Self {
        let Some((file, name)) = marked(function) else { return Self::default() };
        let mut search = Search { name, found: Self::default() };
        search.visit_file(&file);
        search.found
    }
}

struct Search {
    name: String,
    found: Owner,
}

impl Visit<'_> for Search {
    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        if block.items.iter().any(|it| matches!(it, ImplItem::Fn(it) if it.sig.ident == self.name))
        {
            self.found = Owner {
                generics: block.generics.clone(),
                self_type: Some((*block.self_ty).clone()),
                is_trait_impl: block.trait_.is_some(),
            };
        }
        visit::visit_item_impl(self, block);
    }

    fn visit_item_trait(&mut self, declared: &syn::ItemTrait) {
        let is_it = |it: &TraitItem| matches!(it, TraitItem::Fn(it) if it.sig.ident == self.name);
        if declared.items.iter().any(is_it) {
            let generics = crate::declare::with_self(declared);
            self.found =
                Owner { generics, self_type: Some(parse_quote!(Self)), ..Owner::default() };
        }
        visit::visit_item_trait(self, declared);
    }
}
