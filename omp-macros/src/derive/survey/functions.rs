//! What the crate's source says of its functions, by name.
//!
//! The answers are only hints. They choose between expansions of which the wrong one doesn't
//! compile, or runs on the host.

use super::tokens::{Token, WordSet, header, words};
use super::{CrateFacts, whole_crate};
use crate::kernel::names;
use omp_syntax::builtin::lists;
use proc_macro2::{Delimiter, Ident};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Functions {
    declared: HashMap<String, Vec<Declaration>>,
    /// For each name that is a whole argument, the called function and the segment before the name.
    passed: HashMap<String, BTreeSet<(String, String)>>,
}

struct Declaration {
    file: PathBuf,
    scope: Scope,
    parameters: usize,
    /// For a method, whether it takes `&mut self`.
    changes_self: Option<bool>,
}

#[derive(Clone, Default)]
struct Scope {
    /// The words in the header of the enclosing `impl` or trait.
    owner: WordSet,
    is_marked: bool,
}

impl Functions {
    pub(super) fn read(&mut self, tokens: &[Token], file: &Path) {
        self.read_in(tokens, &Scope::default(), file);
    }

    fn read_in(&mut self, tokens: &[Token], outer: &Scope, file: &Path) {
        // The scope of the current item's body, and whether that item is a function.
        let (mut scope, mut is_function) = (outer.clone(), false);
        for (at, token) in tokens.iter().enumerate() {
            let (before, after) = (at.checked_sub(1).map(|it| &tokens[it]), &tokens[at + 1..]);
            match token {
                Token::Word(word) if word == "fn" => {
                    self.declare(after, &scope, file);
                    (scope.owner, is_function) = (WordSet::new(), true);
                }
                Token::Word(word) if lists("impl trait", word) && !is_function => {
                    scope.owner = words(header(after).0);
                }
                Token::Group(_, attribute) if before.is_some_and(|it| it.is_mark('#')) => {
                    scope.is_marked |= words(attribute).contains("declare_target");
                }
                Token::Group(delimiter, inside) => {
                    if let (Delimiter::Parenthesis, Some(before)) = (delimiter, before) {
                        self.pass(before.word().unwrap_or_default(), inside);
                    }
                    self.read_in(inside, &scope, file);
                }
                _ => {}
            }
            if matches!(token, Token::Mark(';') | Token::Group(Delimiter::Brace, _)) {
                (scope, is_function) = (outer.clone(), false);
            }
        }
    }

    fn declare(&mut self, after_keyword: &[Token], scope: &Scope, file: &Path) {
        let [Token::Word(name), Token::Group(_, inputs), ..] = header(after_keyword).0[..] else {
            return;
        };
        let inputs = header(inputs).0;
        let inputs: Vec<_> =
            inputs.split(|it| it.is_mark(',')).filter(|it| !it.is_empty()).collect();
        let has = |input: &[&Token], word| input.iter().any(|it| it.word() == Some(word));
        let changes_self = (inputs.first().filter(|first| has(first, "self")))
            .map(|first| has(first, "mut") && first.iter().any(|it| it.is_mark('&')));
        self.declared.entry(name.clone()).or_default().push(Declaration {
            file: file.to_owned(),
            scope: scope.clone(),
            parameters: inputs.len(),
            changes_self,
        });
    }

    fn pass(&mut self, callee: &str, arguments: &[Token]) {
        let is_of_path = |it: &Token| it.word().is_some() || it.is_mark(':') || it.is_mark('&');
        for path in arguments.split(|it| it.is_mark(',')).filter(|it| it.iter().all(is_of_path)) {
            let mut segments = path.iter().rev().filter_map(Token::word).map(String::from);
            if let Some(name) = segments.next() {
                let owner = segments.next().unwrap_or_default();
                self.passed.entry(name).or_default().insert((callee.to_owned(), owner));
            }
        }
    }

    fn named(&self, name: &Ident) -> impl Iterator<Item = &Declaration> + Clone {
        self.declared.get(&names::text(name)).into_iter().flatten()
    }
}

/// Asks about the crate that `name` stands in, or only about its file if the crate is unknown.
fn ask<R>(name: &Ident, question: impl FnOnce(&Functions, Option<&Path>) -> R) -> R {
    let file = name.span().local_file().and_then(|file| file.canonicalize().ok());
    match file.as_deref().filter(|it| it.extension().is_some_and(|it| it == "rs")) {
        Some(file) if whole_crate().files.is_empty() => {
            question(&CrateFacts::from_root(Some(file)).functions, Some(file))
        }
        file => question(&whole_crate().functions, file),
    }
}

fn unanimous<T: PartialEq>(mut answers: impl Iterator<Item = T>) -> Option<T> {
    answers.next().filter(|first| answers.all(|it| it == *first))
}

/// Whether the crate's marked methods called `name` take `&mut self`, if they agree.
pub fn changes_receiver(name: &Ident, arguments: usize) -> Option<bool> {
    ask(name, |functions, _| {
        let fitting = functions.named(name).filter(|it| it.parameters == arguments + 1);
        unanimous(fitting.filter(|it| it.scope.is_marked).filter_map(|it| it.changes_self))
    })
}

/// The number of parameters of the marked function `name`, which is free unless it has an `owner`.
pub fn parameters(owner: Option<&Ident>, name: &Ident) -> Option<usize> {
    ask(name, |functions, file| {
        let all = (functions.named(name))
            .filter(|it| it.scope.is_marked && it.scope.owner.is_empty() == owner.is_none());
        let is_owned = |it: &&Declaration| {
            owner.is_none_or(|owner| it.scope.owner.contains(&names::text(owner)))
        };
        let is_near = |it: &&Declaration| Some(&*it.file) == file;
        let count = |it: &Declaration| it.parameters;
        unanimous(all.clone().filter(is_owned).filter(is_near).map(count))
            .or_else(|| unanimous(all.clone().filter(is_owned).map(count)))
            // `Self` or a type parameter stands for some other name.
            .or_else(|| {
                unanimous(all.map(count)).filter(|_| !owner.is_some_and(names::is_primitive))
            })
    })
}

/// Whether `name` is an argument of a call that may be of a `#[target]` function.
pub fn is_passed_on_host(name: &Ident) -> bool {
    ask(name, |functions, _| {
        let is_marked = |callee: &String| {
            functions
                .declared
                .get(callee)
                .is_some_and(|all| all.iter().all(|it| it.scope.is_marked))
        };
        let mut calls = functions.passed.get(&names::text(name)).into_iter().flatten();
        calls.any(|(callee, _)| !is_marked(callee))
    })
}

/// The paths of two segments that are arguments of a call of `callee`.
pub fn passed_to(callee: &Ident) -> BTreeSet<(String, String)> {
    ask(callee, |functions, _| {
        let all = functions
            .passed
            .iter()
            .flat_map(|(name, calls)| calls.iter().map(move |it| (name, it)));
        all.filter(|(_, (called, owner))| callee == called && !owner.is_empty())
            .map(|(name, (_, owner))| (owner.clone(), name.clone()))
            .collect()
    })
}

#[test]
fn declarations_and_arguments_are_found() {
    let text = "#[declare_target] impl<T> Rng<T> { fn next(&mut self, by: Pair<T, T>) -> impl Tr {} \
                fn peek(mut self) {} } fn host<F: Fn(u8)>(f: F,) { run(&a::square, 1 + x); }";
    let mut functions = Functions::default();
    functions.read(&super::tokens::of_text(text).unwrap(), Path::new(""));
    let summary = |name| {
        let Declaration { scope, parameters, changes_self, .. } = &functions.declared[name][0];
        (scope.is_marked, scope.owner.contains("Rng"), *parameters, *changes_self)
    };
    assert_eq!(summary("next"), (true, true, 2, Some(true)));
    assert_eq!(summary("peek"), (true, true, 1, Some(false)));
    assert_eq!(summary("host"), (false, false, 1, None));
    assert_eq!(functions.passed["square"], [("run".into(), "a".into())].into());
    assert!(!functions.passed.contains_key("x"));
}
