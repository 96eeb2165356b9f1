//! Checks that an update names one element each time it repeats a place, as in
//! `h[f()] = h[f()] + 1`.
//!
//! Equal tokens need not mean the same element. So the subscripts of each occurrence are evaluated
//! when Rust would evaluate them, and compared with those of the first.

use crate::generated::{hidden, is_hidden};
use crate::place::peeled;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote};

const DIFFERENT: &str = "omp: the two sides of this update are different elements; find the \
    subscript once, as in `let k = ..;`, and write `k` on both";

pub struct SamePlace {
    /// The place, with a hidden variable for each subscript whose value may change.
    pub place: Expr,
    subscripts: Vec<(Ident, Expr)>,
}

impl SamePlace {
    /// `between` is the code that runs between the occurrences of `written`.
    pub fn new(written: &Expr, between: &TokenStream) -> Self {
        let mut this = Self { place: Expr::PLACEHOLDER, subscripts: Vec::new() };
        let mut place = written.clone();
        this.visit_place(&mut place, between);
        Self { place, ..this }
    }

    pub fn is_evident(&self) -> bool {
        self.subscripts.is_empty()
    }

    /// The statements that evaluate the subscripts of the first occurrence.
    pub fn first(&self) -> TokenStream {
        self.subscripts.iter().map(|(name, value)| quote!(let #name = #value;)).collect()
    }

    /// The statements that evaluate a later occurrence's subscripts, and panic if they differ.
    pub fn again(&self) -> TokenStream {
        let check = |(name, value): &(Ident, Expr)| quote_spanned!(value.span()=> ::core::assert!((#value) == #name, #DIFFERENT););
        self.subscripts.iter().map(check).collect()
    }

    fn visit_place(&mut self, place: &mut Expr, between: &TokenStream) {
        match place {
            Expr::Index(index) => {
                self.visit_place(&mut index.expr, between);
                self.visit_subscript(&mut index.index, between);
            }
            Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. }) => self.visit_place(expr, between),
            _ => {}
        }
    }

    fn visit_subscript(&mut self, subscript: &mut Expr, between: &TokenStream) {
        if let Expr::Array(syn::ExprArray { elems, .. })
        | Expr::Tuple(syn::ExprTuple { elems, .. }) = subscript
        {
            return elems.iter_mut().for_each(|axis| self.visit_subscript(axis, between));
        }
        let is_fixed = match peeled(subscript) {
            Expr::Lit(_) => true,
            Expr::Path(path) => path
                .path
                .get_ident()
                .is_none_or(|name| is_hidden(name) || !may_name(between.clone(), name, true)),
            _ => false,
        };
        if !is_fixed {
            let name = hidden(format!("same_{}", self.subscripts.len()));
            let value = std::mem::replace(subscript, parse_quote!(#name));
            self.subscripts.push((name, value));
        }
    }
}

/// Whether `code` mentions `name`, even in a format string. With `in_definitions`, any macro call
/// counts as a mention, since the macro's definition may hold the name.
pub fn may_name(code: TokenStream, name: &Ident, in_definitions: bool) -> bool {
    code.into_iter().any(|token| match token {
        TokenTree::Group(group) => may_name(group.stream(), name, in_definitions),
        TokenTree::Ident(other) => other.unraw() == name.unraw(),
        TokenTree::Punct(punct) => in_definitions && punct.as_char() == '!',
        TokenTree::Literal(text) => text.to_string().contains(&format!("{{{}", name.unraw())),
    })
}
