//! Mutates token streams, and shrinks failing ones.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Every token, with those inside groups.
fn flattened(tokens: &TokenStream) -> Vec<TokenTree> {
    let with_contents = |token: TokenTree| match &token {
        TokenTree::Group(group) => [vec![token.clone()], flattened(&group.stream())].concat(),
        _ => vec![token],
    };
    tokens.clone().into_iter().flat_map(with_contents).collect()
}

/// Calls `change` on the token at `position` of [`flattened`] and those after it in its group.
fn edit(
    tokens: &TokenStream,
    position: &mut isize,
    change: &mut dyn FnMut(&mut Vec<TokenTree>),
) -> TokenStream {
    let (mut done, mut rest) = (TokenStream::new(), tokens.clone().into_iter());
    while *position > 0
        && let Some(token) = rest.next()
    {
        *position -= 1;
        done.extend([match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), edit(&group.stream(), position, change)).into()
            }
            other => other,
        }]);
    }
    let mut rest: Vec<_> = rest.collect();
    if *position == 0 && !rest.is_empty() {
        *position = -1;
        change(&mut rest);
    }
    done.into_iter().chain(rest).collect()
}

/// Deletes, repeats, replaces, swaps or regroups a few neighbouring tokens.
pub fn mutate(rng: &mut Rng, tokens: &TokenStream) -> TokenStream {
    let all = flattened(tokens);
    let Some(other) = rng.choice(&all) else { return TokenStream::new() };
    edit(tokens, &mut rng.isize(0..all.len() as isize), &mut |rest| {
        let len = rng.usize(1..=rest.len().min(3));
        let run = rest[..len].to_vec();
        let replacement = match (rng.u8(..7), &run[0]) {
            (0, _) => Vec::new(),
            (1, _) => [run.clone(), run].concat(),
            (2, _) => vec![other.clone()],
            (3, _) => [vec![other.clone()], run].concat(),
            (4, _) => run.into_iter().rev().collect(),
            (5, TokenTree::Group(group)) => group.stream().into_iter().collect(),
            _ => {
                let delimiters = [Delimiter::Parenthesis, Delimiter::Brace, Delimiter::Bracket];
                vec![Group::new(delimiters[rng.usize(..3)], run.into_iter().collect()).into()]
            }
        };
        rest.splice(..len, replacement);
    })
}

/// A small part of `tokens` that still `fails`.
pub fn shrink(mut tokens: TokenStream, fails: impl Fn(&TokenStream) -> bool) -> TokenStream {
    for len in [16, 8, 6, 5, 4, 3, 2, 1, 4, 3, 2, 1] {
        for mut position in (0..flattened(&tokens).len() as isize).rev() {
            let shorter =
                edit(&tokens, &mut position, &mut |rest| drop(rest.drain(..len.min(rest.len()))));
            if fails(&shorter) {
                tokens = shorter;
            }
        }
    }
    tokens
}
