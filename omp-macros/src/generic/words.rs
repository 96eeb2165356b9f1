//! The words of some code: its names, and each operator as the name of its method.

use crate::kernel::names::is_primitive;
use omp_syntax::builtin::lists;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;

pub type Words = BTreeSet<String>;

/// A symbol counts for each operator that it may be, so `&x` has the word `bitand`.
const OPERATORS: &[(&str, &str)] = &[
    ("+", "add"),
    ("-", "sub neg"),
    ("*", "mul"),
    ("/", "div"),
    ("%", "rem"),
    ("&", "bitand"),
    ("|", "bitor"),
    ("^", "bitxor"),
    ("!", "not"),
    ("<<", "shl"),
    (">>", "shr"),
];

/// The functions of std's traits, whose names are common for variables too.
const OF_TRAITS: &str = "sum product from into default zero one add sub mul div rem neg not";

pub fn words(code: impl ToTokens) -> Words {
    let mut words = Words::new();
    collect(code.into_token_stream(), true, &mut words);
    words
}

fn collect(tokens: TokenStream, has_operators: bool, words: &mut Words) {
    let (tokens, mut symbols) = (Vec::from_iter(tokens), String::new());
    for (position, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..position], tokens.get(position + 1));
        match token {
            TokenTree::Ident(word)
                if lists(OF_TRAITS, &word.to_string()) && !may_be_generic_call(before, after) => {}
            TokenTree::Ident(word) => words.extend([word.to_string()]),
            TokenTree::Group(group) => {
                let is_bracket = group.delimiter() == Delimiter::Bracket;
                if is_bracket {
                    words.extend(["index".into(), "index_mut".into()]);
                }
                // A subscript's arithmetic is on integers.
                let is_subscript = is_bracket && before.last().is_some_and(ends_a_place);
                collect(group.stream(), has_operators && !is_subscript, words);
            }
            TokenTree::Punct(mark) if has_operators => {
                symbols.push(mark.as_char());
                if mark.spacing() == Spacing::Alone {
                    words.extend(operators(&std::mem::take(&mut symbols)));
                }
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}

/// Whether the name between these tokens may be a function's, other than a primitive's.
fn may_be_generic_call(before: &[TokenTree], after: Option<&TokenTree>) -> bool {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    match (before, after) {
        ([.., TokenTree::Ident(owner), first, second], _) if is(first, ':') && is(second, ':') => {
            !is_primitive(owner)
        }
        ([.., first, second], _) if is(first, ':') && is(second, ':') => true,
        (_, Some(TokenTree::Group(arguments))) => arguments.delimiter() == Delimiter::Parenthesis,
        (_, Some(TokenTree::Punct(mark))) if mark.as_char() == '<' => true,
        (_, Some(TokenTree::Punct(mark))) => {
            mark.as_char() == ':' && mark.spacing() == Spacing::Joint
        }
        _ => false,
    }
}

fn ends_a_place(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => {
            !lists("in return break mut let match if else", &word.to_string())
        }
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
        _ => false,
    }
}

fn operators(symbols: &str) -> Vec<String> {
    let found = OPERATORS.iter().filter(|it| symbols.contains(it.0) && !lists("-> !=", symbols));
    let names = found.flat_map(|(symbol, names)| {
        let suffix = if symbols.contains(&format!("{symbol}=")) { "_assign" } else { "" };
        names.split(' ').map(move |name| format!("{name}{suffix}"))
    });
    names.collect()
}

#[test]
fn operators_are_words() {
    let found = words(quote::quote!(total += a * f(b)));
    assert_eq!(Vec::from_iter(found), ["a", "add_assign", "b", "f", "mul", "total"]);
}

#[test]
fn variables_subscripts_and_primitives_need_no_trait() {
    let found = words(quote::quote!(let sum = x[i + 1]; f64::default(); T::zero(); y.product()));
    let of_traits = found.iter().filter(|word| lists(OF_TRAITS, word));
    assert_eq!(Vec::from_iter(of_traits), ["product", "zero"]);
}
