//! Rewrites a loop's text for each Rust contender.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

/// The attributes that plain Rust does without.
const DIRECTIVES: [&str; 5] =
    ["target", "declare_target", "parallel_for", "teams_distribute", "atomic"];

#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Ours,
    FastMath,
    Serial,
    Rayon,
}

impl Version {
    pub const ALL: [Self; 4] = [Self::Ours, Self::FastMath, Self::Serial, Self::Rayon];

    /// The name of the module that holds this version.
    pub fn module(self) -> Ident {
        let name = match self {
            Self::Ours => "ours",
            Self::FastMath => "fast_math",
            Self::Serial => "serial",
            Self::Rayon => "with_rayon",
        };
        format_ident!("{name}")
    }

    pub fn rewrite(self, tokens: TokenStream) -> TokenStream {
        let mut tokens = tokens.into_iter().peekable();
        let mut rewritten = TokenStream::new();
        while let Some(token) = tokens.next() {
            let is_pound = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '#');
            let Some((name, arguments)) = tokens.peek().filter(|_| is_pound).and_then(attribute)
            else {
                rewritten.extend([map_group(token, |inner| self.rewrite(inner))]);
                continue;
            };
            let brackets = tokens.next();
            match (name.as_str(), self) {
                ("rayon", Self::Rayon) => {
                    let body = self.rewrite(tokens.find(is_block).into_iter().collect());
                    let statement = with_body(arguments, &body);
                    rewritten.extend(quote!(#statement;));
                }
                ("rayon", _) => {}
                ("target", Self::FastMath) => rewritten.extend(quote!(#[target(fast_math)])),
                (name, Self::Serial | Self::Rayon) if DIRECTIVES.contains(&name) => {}
                _ => rewritten.extend(quote!(#token #brackets)),
            }
        }
        rewritten
    }
}

/// Splits `[name(arguments)]`. The arguments may be absent.
fn attribute(brackets: &TokenTree) -> Option<(String, TokenStream)> {
    let TokenTree::Group(brackets) = brackets else { return None };
    let mut tokens = brackets.stream().into_iter();
    let name = tokens.next()?.to_string();
    match tokens.next() {
        Some(TokenTree::Group(arguments)) => Some((name, arguments.stream())),
        _ => Some((name, TokenStream::new())),
    }
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

fn with_body(statement: TokenStream, body: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) if name == "BODY" => body.clone(),
        token => map_group(token, |inner| with_body(inner, body)).into(),
    };
    statement.into_iter().map(replace).collect()
}

/// Rewrites the inside of a group, and leaves any other token as it is.
fn map_group(token: TokenTree, rewrite: impl FnOnce(TokenStream) -> TokenStream) -> TokenTree {
    let TokenTree::Group(group) = token else { return token };
    let mut rewritten = Group::new(group.delimiter(), rewrite(group.stream()));
    rewritten.set_span(group.span());
    rewritten.into()
}
