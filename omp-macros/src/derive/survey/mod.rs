//! What the source of a type's crate adds to it, where rustc can't be asked.
//!
//! No stable Rust tells which method a call resolves to, and a path finds a type's own method only
//! for the one instance that it names, and only where that method is visible. But all of a type's own
//! `impl`s are in its crate, so they are looked for there. Names are compared without their modules, and
//! a macro's variable stands for every word that the macro is given, so it errs towards finding more.

mod reader;
#[cfg(test)]
mod tests;
mod tokens;

use crate::kernel::names;
use proc_macro2::Ident;
use reader::{ENCLOSING, Fact, MacroCall, Reader, Relation, is_harmless};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tokens::{VARIABLE, Words};

/// What is written for one type.
pub struct Survey {
    /// Its unmarked methods.
    pub methods: Words,
    /// The traits that some list of derives names, and that have no written `impl`.
    pub derives: Words,
    /// Whether there is no code that may add more, which we haven't found or can't read.
    pub is_complete: bool,
}

/// The survey of the type that is declared as `name`.
pub fn of(name: &Ident) -> Survey {
    // rustc has a process for each crate. An editor's has no root among its arguments.
    static WHOLE: OnceLock<Source> = OnceLock::new();
    let whole = WHOLE.get_or_init(|| {
        let mut arguments = std::env::args_os().map(PathBuf::from);
        Source::from_root(
            arguments.find(|it| it.extension().is_some_and(|it| it == "rs")).as_deref(),
        )
    });
    let file = name.span().local_file().and_then(|file| file.canonicalize().ok());
    if file.as_ref().is_some_and(|file| whole.files.contains(file)) {
        return whole.survey(&names::text(name));
    }
    let partial = Source::from_root(file.as_deref()).survey(&names::text(name));
    let mut methods = whole.survey(&names::text(name)).methods;
    methods.extend(partial.methods);
    Survey { methods, derives: Words::new(), is_complete: false }
}

/// A crate, with the facts of each call of its macros.
struct Source {
    facts: Vec<Fact>,
    files: Vec<PathBuf>,
    has_gaps: bool,
}

impl Source {
    fn from_root(root: Option<&Path>) -> Self {
        let mut reader = Reader::default();
        reader.has_gaps |= root.and_then(|root| reader.file(root, None)).is_none();
        Self::expanded(reader)
    }

    fn expanded(Reader { findings, macros, files, has_gaps }: Reader) -> Self {
        let (mut facts, mut calls, mut seen) = (findings.facts, findings.calls, HashSet::new());
        while let Some(call) = calls.pop() {
            let given = |words: &Words| -> Words {
                let meant = |word: &String| match word.as_str() {
                    VARIABLE => call.arguments.clone(),
                    ENCLOSING => call.enclosing.clone(),
                    _ => [word.clone()].into(),
                };
                words.iter().flat_map(meant).collect()
            };
            match macros.get(&call.name) {
                Some(definition) if seen.insert(call.clone()) => {
                    facts.extend(definition.facts.iter().map(|it| Fact {
                        types: given(&it.types),
                        relation: it.relation,
                        names: given(&it.names),
                    }));
                    calls.extend(definition.calls.iter().map(|it| MacroCall {
                        name: it.name.clone(),
                        arguments: given(&it.arguments),
                        enclosing: given(&it.enclosing),
                    }));
                }
                None if call.name == VARIABLE || !is_harmless(&call.name) => facts.push(Fact {
                    types: &call.arguments | &call.enclosing,
                    relation: Relation::Unreadable,
                    names: Words::new(),
                }),
                _ => {}
            }
        }
        Self { facts, files, has_gaps }
    }

    fn survey(&self, name: &str) -> Survey {
        let mut known_as = Words::from([name.to_owned()]);
        loop {
            let aliases = self.names(&known_as, Relation::Alias);
            if aliases.is_subset(&known_as) {
                break;
            }
            known_as.extend(aliases);
        }
        let derives = self.names(&[name.to_owned()].into(), Relation::Derived);
        let is_complete =
            !self.has_gaps && self.about(&known_as, Relation::Unreadable).next().is_none();
        Survey {
            methods: self.names(&known_as, Relation::Method),
            derives: match is_complete {
                true => &derives - &self.names(&known_as, Relation::Implemented),
                false => Words::new(),
            },
            is_complete,
        }
    }

    fn about(&self, types: &Words, relation: Relation) -> impl Iterator<Item = &Fact> {
        self.facts.iter().filter(move |it| it.relation == relation && !it.types.is_disjoint(types))
    }

    fn names(&self, types: &Words, relation: Relation) -> Words {
        self.about(types, relation).flat_map(|fact| fact.names.iter().cloned()).collect()
    }
}
