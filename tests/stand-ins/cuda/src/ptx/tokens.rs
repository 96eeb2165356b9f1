//! Splits PTX into words and punctuation.

/// What is wrong with the text. Whoever reports it adds [`Tokens::line`].
pub type Parsed<T> = Result<T, String>;

#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
    /// The line of the last token that was taken.
    pub line: u32,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next token, or `""` at the end. A word includes its dots.
    pub fn next(&mut self) -> &'a str {
        loop {
            let rest = self.rest;
            let skipped = if rest.starts_with("//") {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(end) = rest.strip_prefix("/*").and_then(|rest| rest.find("*/")) {
                end + 4
            } else {
                rest.len() - rest.trim_ascii_start().len()
            };
            if skipped == 0 {
                break;
            }
            self.line += rest[..skipped].matches('\n').count() as u32;
            self.rest = &rest[skipped..];
        }
        let in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.');
        let word = self.rest.find(|c| !in_word(c)).unwrap_or(self.rest.len());
        let (token, rest) = self.rest.split_at(self.rest.ceil_char_boundary(word.max(1)));
        self.rest = rest;
        token
    }

    pub fn peek(&self) -> &'a str {
        self.clone().next()
    }

    /// Takes the next token if it is `token`.
    pub fn accept(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    pub fn expect(&mut self, wanted: &str) -> Parsed<()> {
        match self.next() {
            token if token == wanted => Ok(()),
            token => Err(format!("expected `{wanted}`, found `{token}`")),
        }
    }

    pub fn identifier(&mut self) -> Parsed<&'a str> {
        let token = self.next();
        let starts_well = token.starts_with(|c: char| c.is_ascii_alphabetic())
            || token.starts_with(['_', '$', '%']) && token.len() > 1;
        if starts_well && !token[1..].contains(['.', '%']) {
            return Ok(token);
        }
        Err(format!("expected an identifier, found `{token}`"))
    }

    /// An integer literal, with its sign, as 64 bits.
    pub fn integer(&mut self) -> Parsed<u64> {
        let negative = self.accept("-");
        let token = self.next();
        let digits = token.strip_suffix('U').unwrap_or(token);
        let (digits, radix) = match digits.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            Some(("0b" | "0B", digits)) => (digits, 2),
            _ => (digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        let value = u64::from_str_radix(digits, radix)
            .map_err(|_| format!("expected an integer, found `{token}`"))?;
        Ok(if negative { value.wrapping_neg() } else { value })
    }

    /// An integer literal from 1 to `limit`.
    pub fn count(&mut self, limit: u32) -> Parsed<u32> {
        let value = self.integer()?;
        let count = u32::try_from(value).ok().filter(|count| (1..=limit).contains(count));
        count.ok_or_else(|| format!("{value} is not from 1 to {limit}"))
    }
}
