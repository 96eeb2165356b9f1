//! Gives generated code the span of the user's expression that it replaces.
//!
//! A body is copied several times, and a mistake in it is an error in each copy. rustc prints equal
//! errors once, so the copies should agree in their spans.

use crate::kernel::names;
use crate::marker::Marker;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::Expr;

/// `tokens`, which are an expression, from the first token of `original` to its last.
pub fn standing_for(original: &Expr, tokens: TokenStream) -> TokenStream {
    between(names::start(original), end(original), tokens)
}

/// `tokens`, which name no variable, with their errors at `span`.
pub fn at(span: Span, tokens: TokenStream) -> TokenStream {
    let moved = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(moved).collect()
}

/// An expression's span runs from its first token to its last, not counting parentheses around it.
fn between(start: Span, end: Span, tokens: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(tokens);
    match &mut tokens[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
            let span = group.span();
            *group = Group::new(Delimiter::Parenthesis, between(start, end, group.stream()));
            group.set_span(span);
        }
        [TokenTree::Punct(star), operand @ ..] if star.as_char() == '*' => {
            star.set_span(start);
            return quote_spanned!(end=> #star(#(#operand)*));
        }
        // A variable's span decides what it means, and so stays.
        [first, .., last @ TokenTree::Group(_)] => {
            if !matches!(first, TokenTree::Ident(name) if name != "__omp_witness") {
                first.set_span(start);
            }
            last.set_span(end);
        }
        _ => {}
    }
    tokens.into_iter().collect()
}

/// The span of the last token, found without printing a long chain.
fn end(expr: &Expr) -> Span {
    match expr {
        _ if let Some((_, inner)) = Marker::read(expr) => end(inner),
        Expr::Binary(binary) => end(&binary.right),
        Expr::Call(call) => call.paren_token.span.join(),
        Expr::Group(group) => end(&group.expr),
        Expr::Index(index) => index.bracket_token.span.join(),
        Expr::MethodCall(call) => call.paren_token.span.join(),
        Expr::Paren(paren) => paren.paren_token.span.join(),
        Expr::Unary(unary) => end(&unary.expr),
        Expr::Field(field) => names::span_of(&field.member),
        _ => expr.to_token_stream().into_iter().last().map_or_else(Span::call_site, |it| it.span()),
    }
}
