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
    /// Whether it, or a borrow of it, is a whole argument of the macro itself.
    is_argument: bool,
    /// Whether it is given to a call whose result is subscripted, or has a slice's method.
    is_behind_result: bool,
    /// Whether the result of its method is used in that way.
    has_array_result: bool,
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

    /// Whether a method follows it that touches no element, such as `len`.
    pub fn is_measured(&self) -> bool {
        self.method.as_ref().is_some_and(|name| lists(NEUTRAL, name))
    }

    /// Whether an accessor follows it, whose result's elements are used.
    pub fn has_accessor(&self) -> bool {
        self.has_array_result && !self.is_array() && !self.is_redeclared
    }

    /// Whether a subscript or a slice's method follows it.
    pub fn is_array(&self) -> bool {
        self.is_indexed || self.method.as_deref().is_some_and(is_of_slices)
    }

    /// Whether the tokens show that the place is a value whose elements are used on the host.
    /// Other tokens may mean anything to a macro, and need not compile as a place.
    pub fn uses_elements(&self, mention: &Mention) -> bool {
        let is_field = mention.is_behind_reference && mention.base.depth() > 0;
        let may_point = mention.may_point_at_stale && mention.base.depth() > 0;
        !self.is_redeclared
            && match &self.method {
                Some(_) => self.is_array() && (is_field || may_point || mention.is_array),
                None if (is_field || may_point) && (self.is_argument || self.is_behind_result) => {
                    true
                }
                None if self.is_formatted => self.is_indexed || is_field || mention.is_array,
                None => self.is_indexed && !self.is_borrowed,
            }
    }
}

fn is_of_slices(method: &str) -> bool {
    [READING, PICKING, REPLACING, CHANGING, LENDING].iter().any(|list| lists(list, method))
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
    let is_array_use = |at: usize| {
        let method = tokens.get(at + 1).filter(|_| is(at, ".") && is_method(at + 1));
        opens(at, Delimiter::Bracket) || method.is_some_and(|it| is_of_slices(&it.to_string()))
    };
    let mut is_formatted = false;
    for (start, token) in tokens.iter().enumerate() {
        let follows = |back: usize, text| is(start.wrapping_sub(back), text);
        match token {
            TokenTree::Group(group) => {
                let outer = paths.len();
                find(group.stream(), paths, declared);
                for path in &mut paths[outer..] {
                    path.is_behind_result |= is_array_use(start + 1) && path.is_argument;
                    path.is_argument = false;
                }
            }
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
                let borrow = [follows(1, "mut") && follows(2, "&"), follows(1, "&")];
                let before = start - 2 * usize::from(borrow[0]) - usize::from(borrow[1]);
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
                    is_argument: (before == 0 || is(before - 1, ","))
                        && (end == tokens.len() || is(end, ",")),
                    is_behind_result: false,
                    has_array_result: is(end, ".") && is_method(end + 1) && is_array_use(end + 3),
                    is_redeclared: false,
                });
            }
            _ => {}
        }
    }
}
