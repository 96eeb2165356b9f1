//! Simplified tokens of a source file, in which a macro's template reads like the code that it
//! expands to.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::path::Path;

/// The word that stands for any metavariable.
pub const VARIABLE: &str = "$";

pub type WordSet = BTreeSet<String>;

pub enum Token {
    /// An identifier without its `r#`, or [`VARIABLE`].
    Word(String),
    /// Punctuation. `->` becomes a lone `-`, so that angle brackets balance.
    Mark(char),
    Literal(String),
    Group(Delimiter, Vec<Token>),
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_mark(&self, mark: char) -> bool {
        matches!(self, Self::Mark(it) if *it == mark)
    }
}

pub fn of_file(path: &Path) -> Option<Vec<Token>> {
    of_text(&std::fs::read_to_string(path).ok()?)
}

pub fn of_text(text: &str) -> Option<Vec<Token>> {
    text.parse().ok().map(convert)
}

fn convert(stream: TokenStream) -> Vec<Token> {
    let (mut tokens, mut rest) = (Vec::<Token>::new(), stream.into_iter().peekable());
    while let Some(token) = rest.next() {
        let follows = |mark| tokens.last().is_some_and(|last| last.is_mark(mark));
        match token {
            TokenTree::Ident(_) if follows('$') => {
                tokens.pop();
                tokens.push(Token::Word(VARIABLE.into()));
            }
            // A repetition counts once.
            TokenTree::Group(repeated) if follows('$') => {
                tokens.pop();
                tokens.extend(convert(repeated.stream()));
                rest.find(|it| matches!(it, TokenTree::Punct(it) if "*+?".contains(it.as_char())));
            }
            TokenTree::Punct(mark) if mark.as_char() == '>' && follows('-') => {}
            TokenTree::Punct(mark) => tokens.push(Token::Mark(mark.as_char())),
            TokenTree::Ident(word) => {
                tokens.push(Token::Word(word.to_string().trim_start_matches("r#").into()));
            }
            TokenTree::Literal(literal) => tokens.push(Token::Literal(literal.to_string())),
            TokenTree::Group(group) => {
                tokens.push(Token::Group(group.delimiter(), convert(group.stream())));
            }
        }
    }
    tokens
}

/// The words at any depth.
pub fn words<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> WordSet {
    let mut found = WordSet::new();
    for token in tokens {
        match token {
            Token::Word(word) => drop(found.insert(word.clone())),
            Token::Group(_, inside) => found.extend(words(inside.as_slice())),
            _ => {}
        }
    }
    found
}

/// An item's header: its tokens outside angle brackets, up to its body, its `;` or the next item.
/// Also returns how many tokens the header spans.
pub fn header(tokens: &[Token]) -> (Vec<&Token>, usize) {
    let (mut outside, mut depth) = (Vec::new(), 0usize);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Mark(';') => return (outside, at),
            Token::Group(Delimiter::Brace, _) if depth == 0 => return (outside, at),
            // The body was a metavariable, so the next item has begun.
            Token::Word(word) if is_next_item(word, &tokens[at + 1..]) => return (outside, at),
            Token::Mark('<') => depth += 1,
            Token::Mark('>') => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(token),
            _ => {}
        }
    }
    (outside, tokens.len())
}

fn is_next_item(word: &str, after: &[Token]) -> bool {
    word == "fn" && after.first().is_some_and(|name| name.word().is_some())
}
