//! The words of some code: its names, and each operator as the name of its method.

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

pub fn words(code: impl ToTokens) -> Words {
    let mut words = Words::new();
    collect(code.into_token_stream(), &mut words);
    words
}

fn collect(tokens: TokenStream, words: &mut Words) {
    let mut symbols = String::new();
    for token in tokens {
        match token {
            TokenTree::Ident(word) => words.extend([word.to_string()]),
            TokenTree::Group(group) => {
                if group.delimiter() == Delimiter::Bracket {
                    words.extend(["index".into(), "index_mut".into()]);
                }
                collect(group.stream(), words);
            }
            TokenTree::Punct(mark) => {
                symbols.push(mark.as_char());
                if mark.spacing() == Spacing::Alone {
                    words.extend(operators(&std::mem::take(&mut symbols)));
                }
            }
            TokenTree::Literal(_) => {}
        }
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
