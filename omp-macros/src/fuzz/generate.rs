//! Generates random Rust from `grammar.txt`.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::collections::HashMap;
use std::sync::LazyLock;

static GRAMMAR: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let paragraphs = include_str!("grammar.txt").split("\n\n").skip(1);
    let symbols = paragraphs.filter_map(|paragraph| paragraph.split_once('\n'));
    symbols.map(|(symbol, rules)| (symbol, rules.lines().map(str::trim).collect())).collect()
});

struct Generator<'a> {
    rng: &'a mut Rng,
    /// How many times in 16 a rare rule is accepted. Most rare rules cause an error, which hides
    /// the code after them.
    wildness: u8,
    text: String,
}

/// Random tokens for a `symbol` of the grammar.
pub fn generate(rng: &mut Rng, symbol: &str) -> TokenStream {
    let (wildness, depth) = ([0, 1, 4, 16][rng.usize(..4)], rng.u32(4..9));
    let mut generator = Generator { rng, wildness, text: String::new() };
    generator.write(symbol, depth);
    with_groups(generator.text.parse().expect("the grammar's brackets match"))
}

impl Generator<'_> {
    fn write(&mut self, symbol: &str, depth: u32) {
        let rules = &GRAMMAR[symbol];
        let rule = loop {
            let rule = rules[if depth == 0 { 0 } else { self.rng.usize(..rules.len()) }];
            match rule.strip_prefix("? ") {
                None => break rule,
                Some(rare) if self.rng.u8(..16) < self.wildness => break rare,
                Some(_) => {}
            }
        };
        let mut pieces = rule.split('$');
        self.text.extend(pieces.next());
        for piece in pieces {
            let end = piece.find(|it: char| !it.is_ascii_lowercase() && it != '_');
            let (symbol, rest) = piece.split_at(end.unwrap_or(piece.len()));
            match symbol {
                "" => self.text.push('$'),
                _ => self.write(symbol, depth.saturating_sub(1)),
            }
            self.text += rest;
        }
    }
}

fn with_groups(tokens: TokenStream) -> TokenStream {
    let mut is_invisible = false;
    let convert = |token| match token {
        TokenTree::Ident(name) if name == "__group" => {
            is_invisible = true;
            None
        }
        TokenTree::Group(group) => {
            let invisible = std::mem::take(&mut is_invisible).then_some(Delimiter::None);
            Some(
                Group::new(invisible.unwrap_or(group.delimiter()), with_groups(group.stream()))
                    .into(),
            )
        }
        other => Some(other),
    };
    tokens.into_iter().filter_map(convert).collect()
}
