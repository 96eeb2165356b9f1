//! The types, traits and generic functions that the crate's source declares, by name.

use super::words::{Words, words};
use crate::derive::crate_files;
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use syn::visit::{self, Visit};
use syn::{Ident, Item, Signature};

/// What one file declares. It is kept as text, since tokens don't outlive a macro's call.
#[derive(Default)]
struct FileDeclarations {
    items: BTreeMap<String, Vec<String>>,
    /// The words of the generic functions of each name.
    functions: BTreeMap<String, Words>,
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
            None => self.others.iter().filter_map(|file| file.items.get(&name)).flatten().collect(),
        };
        let [only] = found[..] else { return None };
        syn::parse_str(only).ok()
    }

    /// `words`, and those of the generic functions that they name, directly or not.
    pub fn reach(&self, mut words: Words) -> Words {
        let mut pending = Vec::from_iter(words.iter().cloned());
        while let Some(name) = pending.pop() {
            let files = self.others.iter().chain([&self.own]);
            let found = files.filter_map(|file| file.functions.get(&name)).flatten();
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
                found.visit_file(&parsed);
            }
            cache.insert(file.into(), (time, found.into()));
        }
        Some(cache[file].1.clone())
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

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.function(&function.sig, &function.block);
        self.visit_block(&function.block);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.function(&method.sig, &method.block);
        self.visit_block(&method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        self.function(&method.sig, &method.default);
    }
}
