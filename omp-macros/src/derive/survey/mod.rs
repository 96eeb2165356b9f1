//! Searches the source of a type's crate for its methods and derives, which rustc can't be asked
//! for.
//!
//! Stable Rust can't tell which method a call resolves to. A path finds an inherent method only for
//! the instance that it names, and only where the method is visible. But all of a type's inherent
//! `impl`s are in its crate, so we read them there. Names are compared without their modules, and a
//! metavariable stands for every word that its macro is passed, so the search errs towards finding
//! more.

pub mod functions;
mod reader;
#[cfg(test)]
mod tests;
mod tokens;

use crate::kernel::names;
use proc_macro2::Ident;
use reader::{ANY_TYPE, ENCLOSING, MacroCall, Reader, Relation, TypeFact, is_harmless};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tokens::{VARIABLE, WordSet};

/// What the crate's source says about one type.
pub struct TypeSurvey {
    /// The type's unmarked inherent methods.
    pub methods: WordSet,
    /// The traits that a derive list names, and that have no handwritten `impl`.
    pub derives: WordSet,
    /// Whether we found and could read all the code that may add methods.
    pub is_complete: bool,
}

/// The facts of the crate that is being compiled.
fn whole_crate() -> &'static CrateFacts {
    // Each crate has its own rustc process, whose arguments name the crate's root. An editor's
    // process has no such argument.
    static WHOLE: OnceLock<CrateFacts> = OnceLock::new();
    WHOLE.get_or_init(|| {
        let mut arguments = std::env::args_os().map(PathBuf::from);
        CrateFacts::from_root(
            arguments.find(|it| it.extension().is_some_and(|it| it == "rs")).as_deref(),
        )
    })
}

/// The source files of the crate that is being compiled, as far as they can be found.
pub fn crate_files() -> &'static [PathBuf] {
    &whole_crate().files
}

/// Whether [`crate_files`] are all.
pub fn is_crate_known() -> bool {
    !whole_crate().has_gaps
}

/// Whether the crate gives a type called `owner` the unmarked inherent function `name`.
pub fn is_unmarked_function(owner: &Ident, name: &Ident) -> bool {
    [Relation::Function, Relation::Method].into_iter().any(|it| has(&names::text(owner), it, name))
}

/// Whether a marked trait or trait `impl` of the crate may have the function `name`.
pub fn is_of_a_marked_trait(name: &Ident) -> bool {
    has(ANY_TYPE, Relation::OfMarkedTrait, name)
}

fn has(ty: &str, relation: Relation, name: &Ident) -> bool {
    whole_crate().names(&[ty.into()].into(), relation).contains(&names::text(name))
}

/// The survey of the type that is declared as `name`.
pub fn of(name: &Ident) -> TypeSurvey {
    let whole = whole_crate();
    let file = name.span().local_file().and_then(|file| file.canonicalize().ok());
    if file.as_ref().is_some_and(|file| whole.files.contains(file)) {
        return whole.survey(&names::text(name));
    }
    let partial = CrateFacts::from_root(file.as_deref()).survey(&names::text(name));
    let mut methods = whole.survey(&names::text(name)).methods;
    methods.extend(partial.methods);
    TypeSurvey { methods, derives: WordSet::new(), is_complete: false }
}

/// The facts of a whole crate, including those from each call of its macros.
struct CrateFacts {
    facts: Vec<TypeFact>,
    functions: functions::Functions,
    files: Vec<PathBuf>,
    has_gaps: bool,
}

impl CrateFacts {
    fn from_root(root: Option<&Path>) -> Self {
        let mut reader = Reader::default();
        reader.has_gaps |= root.and_then(|root| reader.file(root, None)).is_none();
        Self::expanded(reader)
    }

    fn expanded(Reader { findings, macros, functions, files, has_gaps }: Reader) -> Self {
        let (mut facts, mut calls, mut seen) = (findings.facts, findings.calls, HashSet::new());
        while let Some(call) = calls.pop() {
            let given = |words: &WordSet| -> WordSet {
                let meant = |word: &String| match word.as_str() {
                    VARIABLE => call.arguments.clone(),
                    ENCLOSING => call.enclosing.clone(),
                    _ => [word.clone()].into(),
                };
                words.iter().flat_map(meant).collect()
            };
            match macros.get(&call.name) {
                Some(definition) if seen.insert(call.clone()) => {
                    facts.extend(definition.facts.iter().map(|it| TypeFact {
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
                None if call.name == VARIABLE || !is_harmless(&call.name) => facts.push(TypeFact {
                    types: &call.arguments | &call.enclosing,
                    relation: Relation::Unreadable,
                    names: WordSet::new(),
                }),
                _ => {}
            }
        }
        Self { facts, functions, files, has_gaps }
    }

    fn survey(&self, name: &str) -> TypeSurvey {
        let mut known_as = WordSet::from([name.to_owned()]);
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
        TypeSurvey {
            methods: self.names(&known_as, Relation::Method),
            derives: match is_complete {
                true => &derives - &self.names(&known_as, Relation::Implemented),
                false => WordSet::new(),
            },
            is_complete,
        }
    }

    fn about(&self, types: &WordSet, relation: Relation) -> impl Iterator<Item = &TypeFact> {
        self.facts.iter().filter(move |it| it.relation == relation && !it.types.is_disjoint(types))
    }

    fn names(&self, types: &WordSet, relation: Relation) -> WordSet {
        self.about(types, relation).flat_map(|fact| fact.names.iter().cloned()).collect()
    }
}
