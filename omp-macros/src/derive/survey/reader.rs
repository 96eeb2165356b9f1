//! Reads a crate's files and macro definitions, and records facts about its types.

use super::tokens::{self, Token, VARIABLE, WordSet, header, words};
use omp_syntax::builtin::lists;
use proc_macro2::Delimiter;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// In a macro's definition, stands for the type in whose `impl` the macro is called.
pub const ENCLOSING: &str = "$Self";

/// The derives, attributes and macros that add no method, and the keywords that can precede
/// `!(..)`.
const HARMLESS: &str = "$ std core omp serde bytemuck \
    Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd DeviceCopy DeviceView \
    Serialize Deserialize Pod Zeroable \
    allow cfg declare_target deny deprecated doc expect must_use non_exhaustive repr rustfmt warn \
    assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne dbg eprint eprintln \
    format format_args matches panic print println stringify thread_local todo unimplemented \
    unreachable vec write writeln \
    if in match return while";

/// Stands for the types of a fact that may be about any.
pub const ANY_TYPE: &str = "<any>";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// An unmarked inherent method.
    Method,
    /// An unmarked inherent function that takes no `self`.
    Function,
    /// A function of a marked trait, which is noted for [`ANY_TYPE`].
    OfMarkedTrait,
    /// A trait with a handwritten `impl`.
    Implemented,
    Derived,
    Alias,
    /// The type is passed to a macro whose definition we can't read.
    Unreadable,
}

/// Says that each of `types` may have this relation to each of `names`.
#[derive(Clone)]
pub struct TypeFact {
    pub types: WordSet,
    pub relation: Relation,
    pub names: WordSet,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MacroCall {
    pub name: String,
    pub arguments: WordSet,
    /// The type in whose inherent `impl` the call stands.
    pub enclosing: WordSet,
}

/// The facts and macro calls of one macro definition, or of all the code outside definitions.
#[derive(Default)]
pub struct Findings {
    pub facts: Vec<TypeFact>,
    pub calls: Vec<MacroCall>,
}

#[derive(Default)]
pub struct Reader {
    pub findings: Findings,
    pub macros: HashMap<String, Findings>,
    pub functions: super::functions::Functions,
    pub files: Vec<PathBuf>,
    /// Whether the crate includes a file that wasn't found.
    pub has_gaps: bool,
}

/// The file, module and `impl` that the tokens being read are in.
#[derive(Clone, Default)]
pub struct ReaderContext {
    /// The folder of the current file.
    folder: PathBuf,
    /// The folder of the current module's child modules.
    children: PathBuf,
    enclosing: WordSet,
    is_marked: bool,
}

impl ReaderContext {
    fn within(&self, enclosing: WordSet, is_marked: bool) -> Self {
        Self { enclosing, is_marked, ..self.clone() }
    }
}

impl Reader {
    /// Reads a file and its child modules, which are in `children` or else beside the file.
    pub fn file(&mut self, path: &Path, children: Option<PathBuf>) -> Option<()> {
        let canonical = path.canonicalize().ok()?;
        if !self.files.contains(&canonical) {
            self.files.push(canonical.clone());
            let tokens = tokens::of_file(path)?;
            self.functions.read(&tokens, &canonical);
            let folder = path.parent()?.to_owned();
            let children = children.unwrap_or_else(|| folder.clone());
            self.read(&tokens, &ReaderContext { folder, children, ..ReaderContext::default() });
        }
        Some(())
    }

    pub fn read(&mut self, mut rest: &[Token], context: &ReaderContext) {
        let mut attributes = Vec::new();
        while let [first, after @ ..] = rest {
            let taken = match (first, after) {
                (Token::Mark('#'), [Token::Group(_, attribute), ..]) => {
                    attributes.push(attribute.as_slice());
                    1
                }
                (Token::Word(word), _) => self.item(word, after, &attributes, context),
                (Token::Group(_, inside), _) => {
                    self.read(inside, context);
                    0
                }
                _ => 0,
            };
            if matches!(rest[taken], Token::Mark(';' | ',') | Token::Group(Delimiter::Brace, _)) {
                attributes.clear();
            }
            rest = &after[taken..];
        }
    }

    /// Reads the item that `word` starts, and returns how many of the tokens `after` it were
    /// consumed.
    fn item(
        &mut self,
        word: &str,
        after: &[Token],
        attributes: &[&[Token]],
        context: &ReaderContext,
    ) -> usize {
        use Token::{Group, Mark, Word};
        match (word, after) {
            ("macro_rules", [Mark('!'), Word(name), Group(_, rules), ..]) => {
                let definition = self.macros.remove(name).unwrap_or_default();
                let outer = std::mem::replace(&mut self.findings, definition);
                self.read(rules, &context.within([ENCLOSING.into()].into(), false));
                self.macros.insert(name.clone(), std::mem::replace(&mut self.findings, outer));
                return 3;
            }
            ("include", [Mark('!'), Group(_, path), ..]) => {
                let path = text(path).map(|path| context.folder.join(path));
                self.has_gaps |= path.and_then(|path| self.file(&path, None)).is_none();
            }
            (name, [Mark('!'), Group(_, arguments), ..]) => self.findings.calls.push(MacroCall {
                name: name.into(),
                arguments: words(arguments),
                enclosing: context.enclosing.clone(),
            }),
            ("mod", [Word(name), body, ..]) => return self.module(name, body, attributes, context),
            ("struct" | "enum", [name @ Word(_), ..]) => {
                self.attributes(attributes, &words([name]))
            }
            ("type", [name @ Word(_), rest @ ..]) => {
                self.note(words(header(rest).0), Relation::Alias, words([name]));
            }
            (original, [Word(keyword), name @ Word(_), rest @ ..])
                if keyword == "as" && matches!(rest, [] | [Mark(',' | ';'), ..]) =>
            {
                self.note([original.into()].into(), Relation::Alias, words([name]));
            }
            ("fn" | "impl" | "trait", _) => {
                return self.with_body(word, after, attributes, context);
            }
            (VARIABLE, _) if after.first().and_then(Token::word) != Some("fn") => {
                self.given_items(context)
            }
            _ => {}
        }
        0
    }

    fn with_body(
        &mut self,
        keyword: &str,
        after: &[Token],
        attributes: &[&[Token]],
        context: &ReaderContext,
    ) -> usize {
        let (mut header, length) = header(after);
        let position =
            |header: &[&Token], word| header.iter().position(|it| it.word() == Some(word));
        header.truncate(position(&header, "where").unwrap_or(header.len()));
        let is_marked = attributes.iter().any(|attribute| {
            attribute.last().is_some_and(|last| last.word() == Some("declare_target"))
        });
        let mut enclosing = WordSet::new();
        match (keyword, position(&header, "for")) {
            ("fn", _) if !is_marked && !context.is_marked => {
                let names = words(header.first().copied());
                let relation =
                    if has_receiver(&header) { Relation::Method } else { Relation::Function };
                self.note(context.enclosing.clone(), relation, names);
            }
            ("fn", _) if context.is_marked && context.enclosing.is_empty() => {
                self.note(
                    [ANY_TYPE.into()].into(),
                    Relation::OfMarkedTrait,
                    words(header.first().copied()),
                );
            }
            ("impl", Some(at)) => {
                let [implemented, ty] = [&header[..at], &header[at..]].map(|it| words(it.to_vec()));
                self.note(ty, Relation::Implemented, implemented);
            }
            ("impl", None) => {
                enclosing = words(header);
                self.attributes(attributes, &enclosing);
            }
            _ => {}
        }
        let inside = context.within(enclosing, is_marked);
        let Some(Token::Group(_, body)) = after.get(length) else {
            if after[..length].last().is_some_and(|last| last.word() == Some(VARIABLE)) {
                self.given_items(&inside);
            }
            return 0;
        };
        self.read(body, &inside);
        length + 1
    }

    /// Records a metavariable in item position, which may expand to any method that the macro is
    /// passed.
    fn given_items(&mut self, context: &ReaderContext) {
        if !context.is_marked {
            self.note(context.enclosing.clone(), Relation::Method, [VARIABLE.into()].into());
        }
    }

    fn module(
        &mut self,
        name: &str,
        body: &Token,
        attributes: &[&[Token]],
        context: &ReaderContext,
    ) -> usize {
        let path = attributes.iter().find_map(|attribute| match attribute {
            [Token::Word(key), Token::Mark('='), path @ ..] if key == "path" => text(path),
            _ => None,
        });
        let children = context.children.join(path.unwrap_or(name));
        if let Token::Group(_, body) = body {
            self.read(
                body,
                &ReaderContext { folder: children.clone(), children, ..ReaderContext::default() },
            );
            return 2;
        }
        let found = match path {
            Some(path) => self.file(&context.folder.join(path), None),
            None => self
                .file(&children.with_extension("rs"), Some(children.clone()))
                .or_else(|| self.file(&children.join("mod.rs"), None)),
        };
        self.has_gaps |= found.is_none();
        2
    }

    /// Reads the attributes of a type, or of its inherent `impl`.
    fn attributes(&mut self, attributes: &[&[Token]], types: &WordSet) {
        for attribute in attributes {
            let macros = match attribute {
                [Token::Word(name), Token::Group(_, list)] if name == "derive" => {
                    self.note(types.clone(), Relation::Derived, words(list));
                    list.split(|it| it.is_mark(',')).filter_map(<[_]>::first).collect()
                }
                [Token::Word(name), Token::Group(_, list)] if name == "cfg_attr" => {
                    let conditional: Vec<_> = list.split(|it| it.is_mark(',')).skip(1).collect();
                    let before = self.findings.facts.len();
                    self.attributes(&conditional, types);
                    // The condition may be false, so its derives don't count.
                    let mut added = self.findings.facts.split_off(before);
                    added.retain(|fact| fact.relation != Relation::Derived);
                    self.findings.facts.append(&mut added);
                    Vec::new()
                }
                _ => Vec::from_iter(attribute.first()),
            };
            if !macros.iter().all(|name| name.word().is_some_and(is_harmless)) {
                self.note(types.clone(), Relation::Unreadable, WordSet::new());
            }
        }
    }

    fn note(&mut self, types: WordSet, relation: Relation, names: WordSet) {
        if !types.is_empty() {
            self.findings.facts.push(TypeFact { types, relation, names });
        }
    }
}

pub fn is_harmless(name: &str) -> bool {
    lists(HARMLESS, name)
}

/// Whether a function, from its name on, may take `self`.
fn has_receiver(header: &[&Token]) -> bool {
    header.iter().any(|token| {
        matches!(token, Token::Group(Delimiter::Parenthesis, parameters)
            if parameters.iter().take(5).any(|it| matches!(it.word(), Some("self" | VARIABLE))))
    })
}

/// The content of a lone string literal.
fn text(tokens: &[Token]) -> Option<&str> {
    let [Token::Literal(literal)] = tokens else { return None };
    literal.strip_prefix('"')?.strip_suffix('"')
}
