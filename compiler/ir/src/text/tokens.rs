//! Splits the text form into words, punctuation and quoted text.

use crate::Handle;
use std::str::FromStr;

/// Text that is not a kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: expected {expected}, found {found}")]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    expected: String,
    found: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// Bounds the memory that a short text can make the parser allocate.
const MAX_HANDLES: usize = 1 << 24;

pub(super) struct Tokens<'a> {
    source: &'a str,
    /// The source from the next token on.
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut tokens = Self { source, rest: source };
        tokens.advance(0);
        tokens
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
        while self.rest.starts_with("//") {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '+' | '.');
        let len = match self.rest.chars().next() {
            Some(first) if !in_word(first) => first.len_utf8(),
            _ => self.rest.find(|c| !in_word(c)).unwrap_or(self.rest.len()),
        };
        &self.rest[..len]
    }

    pub fn error(&self, expected: impl Into<String>) -> ParseError {
        let before = &self.source[..self.source.len() - self.rest.len()];
        let found = match self.peek() {
            "" => "the end of the text".to_owned(),
            token => format!("`{token}`"),
        };
        ParseError { line: before.matches('\n').count() + 1, expected: expected.into(), found }
    }

    /// Consumes the next token if `read` gives `Some` for it.
    pub fn accept<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let token = self.peek();
        read(token).inspect(|_| self.advance(token.len()))
    }

    pub fn take<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        self.accept(read).ok_or_else(|| self.error(what))
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.accept(|token| (token == text).then_some(())).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<&mut Self> {
        if self.eat(text) { Ok(self) } else { Err(self.error(format!("`{text}`"))) }
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.take("a number", |token| token.parse().ok())
    }

    pub fn handle<T>(&mut self, prefix: char) -> Result<Handle<T>> {
        let index = |token: &str| token.strip_prefix(prefix)?.parse().ok();
        self.accept(|token| index(token).filter(|&index| index < MAX_HANDLES).map(Handle::new))
            .ok_or_else(|| self.error(format!("`{prefix}` and a number below {MAX_HANDLES}")))
    }

    /// Text in quotes, with Rust's escapes.
    pub fn quoted(&mut self) -> Result<String> {
        let (text, rest) = unquote(self.rest).ok_or_else(|| self.error("text in quotes"))?;
        self.advance(self.rest.len() - rest.len());
        Ok(text)
    }
}

fn unquote(source: &str) -> Option<(String, &str)> {
    let mut chars = source.strip_prefix('"')?.chars();
    let mut text = String::new();
    loop {
        text.push(match chars.next()? {
            '"' => return Some((text, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
                    chars = rest.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                literal @ ('\\' | '"' | '\'') => literal,
                _ => return None,
            },
            literal => literal,
        });
    }
}
