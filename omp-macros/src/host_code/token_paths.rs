//! Finds variables and their fields among tokens that may not parse, such as a macro's arguments.

use super::mention::Mention;
use super::methods::*;
use crate::place::root_of;
use omp_syntax::builtin::lists;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, LitStr};

/// A variable with any fields, as in `self.grid.cells`.
pub struct TokenPath {
    pub place: Expr,
    pub is_indexed: bool,
    /// The name of the method that follows it.
    method: Option<String>,
    /// Whether a `&` or a `&mut` precedes it.
    is_borrowed: bool,
    /// Whether it follows a string, as the arguments of a message do.
    is_formatted: bool,
    /// Whether the tokens also declare a variable of its name.
    is_redeclared: bool,
}

impl TokenPath {
    /// Whether `.device` or `.device_mut` follows it, so that it may be a `Mapped` or a `Resident`.
    pub fn is_owners(&self) -> bool {
        self.method.as_ref().is_some_and(|name| lists(OF_OWNERS, name))
    }

    pub fn has_method(&self) -> bool {
        self.method.is_some()
    }

    /// Whether a subscript or a slice's method follows it.
    pub fn is_array(&self) -> bool {
        let of_slices = [READING, PICKING, REPLACING, CHANGING, LENDING];
        self.is_indexed
            || self
                .method
                .as_ref()
                .is_some_and(|name| of_slices.iter().any(|list| lists(list, name)))
    }

    /// Whether the tokens show that the place is a value whose elements are used on the host.
    /// Other tokens may mean anything to a macro, and need not compile as a place.
    pub fn uses_elements(&self, mention: &Mention) -> bool {
        let is_field = mention.is_behind_reference && mention.base.depth() > 0;
        !self.is_redeclared
            && match &self.method {
                Some(_) => self.is_array() && (is_field || mention.is_array),
                None if self.is_formatted => self.is_indexed || is_field || mention.is_array,
                None => self.is_indexed && !self.is_borrowed,
            }
    }
}

pub fn field_paths(tokens: TokenStream) -> Vec<TokenPath> {
    let (mut paths, mut declared) = (Vec::new(), Vec::new());
    find(tokens, &mut paths, &mut declared);
    for path in &mut paths {
        path.is_redeclared = root_of(&path.place).is_some_and(|root| declared.contains(root));
    }
    paths
}

fn find(tokens: TokenStream, paths: &mut Vec<TokenPath>, declared: &mut Vec<Ident>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |at: usize, text: &str| match tokens.get(at) {
        None | Some(TokenTree::Group(_)) => false,
        Some(token) => token.to_string() == text,
    };
    let opens = |at: usize, delimiter| matches!(tokens.get(at), Some(TokenTree::Group(it)) if it.delimiter() == delimiter);
    let is_method = |at: usize| opens(at + 1, Delimiter::Parenthesis) || is(at + 1, ":");
    let mut is_formatted = false;
    for (start, token) in tokens.iter().enumerate() {
        let follows = |back: usize, text| is(start.wrapping_sub(back), text);
        match token {
            TokenTree::Group(group) => find(group.stream(), paths, declared),
            TokenTree::Literal(text) => {
                is_formatted |= syn::parse2::<LitStr>(text.to_token_stream()).is_ok()
            }
            TokenTree::Ident(name) if !follows(1, ".") || follows(2, ".") => {
                let is_bound =
                    ["let", "for", "|"].iter().any(|it| follows(1, it) && !follows(2, "|"))
                        || is(start + 1, "in")
                        || (is(start + 1, "=") && is(start + 2, ">"));
                let mut end = start + 1;
                while is(end, ".")
                    && end + 1 < tokens.len()
                    && !is(end + 1, ".")
                    && !is_method(end + 1)
                {
                    end += 2;
                }
                declared.extend(
                    (is_bound && end == start + 1 && !opens(end, Delimiter::Bracket))
                        .then(|| name.clone()),
                );
                let Ok(place) = syn::parse2(tokens[start..end].iter().cloned().collect()) else {
                    continue;
                };
                paths.push(TokenPath {
                    place,
                    is_indexed: opens(end, Delimiter::Bracket),
                    method: tokens
                        .get(end + 1)
                        .filter(|_| is(end, ".") && is_method(end + 1))
                        .map(ToString::to_string),
                    is_borrowed: (follows(1, "&") && !follows(2, "&"))
                        || (follows(1, "mut") && follows(2, "&")),
                    is_formatted,
                    is_redeclared: false,
                });
            }
            _ => {}
        }
    }
}
