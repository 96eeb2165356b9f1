//! The types, traits and generic functions that the crate's source declares, by name.

use super::words::{Words, words};
use crate::derive::crate_files;
use omp_syntax::builtin::lists;
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use syn::visit::{self, Visit};
use syn::{Ident, ImplItem, Item, ItemImpl, Signature};

/// The names that mean another crate's item, unless the file declares or imports its own.
const OF_OTHERS: &str = "Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr Clone Copy Default \
    From Into Sum Product Iterator IntoIterator Ord Vec Box Arc Option Result Num Float Int";

/// What one file declares. It is kept as text, since tokens don't outlive a macro's call.
#[derive(Default)]
struct FileDeclarations {
    items: BTreeMap<String, Vec<String>>,
    /// The words of the generic functions of each name.
    functions: BTreeMap<String, Words>,
    /// The `impl`s of the traits of each name, without their methods.
    implementations: BTreeMap<String, Vec<String>>,
    /// The words of the signatures of `#[target]` functions, and of the `impl`s around them.
    launching: Words,
    /// The names that follow `dyn`, that an import renames, that a macro sees, or of supertraits.
    obscured: Words,
    /// The functions of its modules, each with whether it is visible outside.
    free_functions: BTreeMap<String, bool>,
    /// The names that it imports, but for those of std, of num-traits and of ours.
    imported: Words,
    /// Whether it has a glob import that is not of std or of ours.
    has_glob: bool,
    is_in_generic_item: bool,
}

/// The declarations of the file that is being expanded, and those of the rest of its crate.
pub struct Declarations {
    own: Arc<FileDeclarations>,
    others: Vec<Arc<FileDeclarations>>,
}

impl Declarations {
    pub fn around(span: Span) -> Self {
        let own = span.local_file().and_then(|file| file.canonicalize().ok());
        let others = crate_files().iter().filter(|&file| Some(file) != own.as_ref());
        Self {
            others: others.filter_map(|file| FileDeclarations::of(file)).collect(),
            own: own.and_then(|file| FileDeclarations::of(&file)).unwrap_or_default(),
        }
    }

    /// The struct, enum, alias or trait that `name` means, if only one can be meant.
    pub fn item(&self, name: &Ident) -> Option<Item> {
        let name = name.to_string();
        let found: Vec<_> = match self.own.items.get(&name) {
            Some(own) => own.iter().collect(),
            None if lists(OF_OTHERS, name.trim_end_matches("Assign"))
                && !self.own.imported.contains(&name) =>
            {
                Vec::new()
            }
            None => self.others.iter().filter_map(|file| file.items.get(&name)).flatten().collect(),
        };
        let [only] = found[..] else { return None };
        syn::parse_str(only).ok()
    }

    /// Whether a function called `name` may be in scope throughout a module of this file.
    pub fn has_free_function(&self, name: &Ident) -> bool {
        let name = name.to_string();
        self.own.free_functions.contains_key(&name)
            || (self.own.has_glob || self.own.imported.contains(&name))
                && self.others.iter().any(|file| file.free_functions.get(&name) == Some(&true))
    }

    fn files(&self) -> impl Iterator<Item = &Arc<FileDeclarations>> {
        self.others.iter().chain([&self.own])
    }

    /// All the `impl`s of the trait `name`, if they can be listed and a `#[target]` function has
    /// the trait as a bound.
    pub fn implementations(&self, name: &Ident) -> Option<Vec<ItemImpl>> {
        let name = name.to_string();
        let is_listed = self.own.items.contains_key(&name)
            && self.files().any(|file| file.launching.contains(&name))
            && self.files().all(|file| !file.obscured.contains(&name));
        is_listed.then_some(())?;
        let found = self.files().filter_map(|file| file.implementations.get(&name)).flatten();
        found.map(|text| syn::parse_str(text).ok()).collect()
    }

    /// `words`, and those of the generic functions that they name, directly or not.
    pub fn reach(&self, mut words: Words) -> Words {
        let mut pending = Vec::from_iter(words.iter().cloned());
        while let Some(name) = pending.pop() {
            let found = self.files().filter_map(|file| file.functions.get(&name)).flatten();
            pending.extend(found.filter(|&word| words.insert(word.clone())).cloned());
        }
        words
    }
}

impl FileDeclarations {
    /// An editor's process outlives a change of the file, so the cache compares times.
    fn of(file: &Path) -> Option<Arc<Self>> {
        type Cache = BTreeMap<PathBuf, (SystemTime, Arc<FileDeclarations>)>;
        static CACHE: Mutex<Cache> = Mutex::new(BTreeMap::new());
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        let time = file.metadata().ok()?.modified().ok()?;
        if cache.get(file).is_none_or(|(read, _)| *read != time) {
            let mut found = Self::default();
            if let Ok(parsed) = syn::parse_file(&std::fs::read_to_string(file).ok()?) {
                found.module(&parsed.items);
                found.visit_file(&parsed);
            }
            cache.insert(file.into(), (time, found.into()));
        }
        Some(cache[file].1.clone())
    }

    fn module(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Fn(function) => {
                    let is_visible = !matches!(function.vis, syn::Visibility::Inherited);
                    *self.free_functions.entry(function.sig.ident.to_string()).or_default() |=
                        is_visible;
                }
                Item::Mod(inner) => inner.content.iter().for_each(|(_, items)| self.module(items)),
                Item::Use(syn::ItemUse { tree: syn::UseTree::Path(path), .. })
                    if !lists("std core omp num num_traits", &path.ident.to_string()) =>
                {
                    self.has_glob |= path.to_token_stream().to_string().contains('*');
                    self.imported.extend(words(path));
                }
                _ => {}
            }
        }
    }

    fn function(&mut self, signature: &Signature, body: impl ToTokens) {
        let inputs = words(&signature.inputs);
        if self.is_in_generic_item || has_types(&signature.generics) || inputs.contains("impl") {
            let known = self.functions.entry(signature.ident.to_string()).or_default();
            let names = inputs.into_iter().chain(words(&signature.output));
            known.extend(names.filter(|it| it.starts_with(char::is_uppercase)).chain(words(body)));
        }
    }
}

fn is_target(attributes: &[syn::Attribute]) -> bool {
    attributes.iter().any(|it| words(it.path()).contains("target"))
}

fn has_types(generics: &syn::Generics) -> bool {
    generics.type_params().next().is_some()
}

impl Visit<'_> for FileDeclarations {
    fn visit_item(&mut self, item: &Item) {
        if let Item::Struct(syn::ItemStruct { ident, .. })
        | Item::Enum(syn::ItemEnum { ident, .. })
        | Item::Type(syn::ItemType { ident, .. })
        | Item::Trait(syn::ItemTrait { ident, .. }) = item
        {
            let text = item.to_token_stream().to_string();
            self.items.entry(ident.to_string()).or_default().push(text);
        }
        let is_generic = match item {
            Item::Impl(block) => has_types(&block.generics),
            other => matches!(other, Item::Trait(_)),
        };
        let outer = std::mem::replace(&mut self.is_in_generic_item, is_generic);
        visit::visit_item(self, item);
        self.is_in_generic_item = outer;
    }

    fn visit_item_impl(&mut self, block: &ItemImpl) {
        if let Some(name) = block.trait_.as_ref().and_then(|(path, _)| path.segments.last()) {
            let mut header = block.clone();
            header.items.retain(|item| matches!(item, ImplItem::Type(_)));
            let known = self.implementations.entry(name.ident.to_string()).or_default();
            known.push(header.into_token_stream().to_string());
        }
        if block.items.iter().any(|it| matches!(it, ImplItem::Fn(it) if is_target(&it.attrs))) {
            let generics = &block.generics;
            self.launching.extend(words(generics).into_iter().chain(words(&generics.where_clause)));
        }
        visit::visit_item_impl(self, block);
    }

    fn visit_type_trait_object(&mut self, object: &syn::TypeTraitObject) {
        self.obscured.extend(words(object));
    }

    fn visit_use_rename(&mut self, import: &syn::UseRename) {
        self.obscured.insert(import.ident.to_string());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.obscured.extend(words(&call.tokens));
    }

    /// A subtrait is dyn-compatible only if its supertraits are.
    fn visit_item_trait(&mut self, declared: &syn::ItemTrait) {
        self.obscured.extend(words(&declared.supertraits));
        visit::visit_item_trait(self, declared);
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.launching.extend(words(is_target(&function.attrs).then_some(&function.sig)));
        self.function(&function.sig, &function.block);
        visit::visit_item_fn(self, function);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.launching.extend(words(is_target(&method.attrs).then_some(&method.sig)));
        self.function(&method.sig, &method.block);
        visit::visit_impl_item_fn(self, method);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.function(&method.sig, &method.default);
        visit::visit_trait_item_fn(self, method);
    }
}
