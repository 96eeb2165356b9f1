//! Names of storage, such as `self.grid`, and how messages spell expressions.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Member, UnOp};

/// A variable and a path of fields in it.
#[derive(Clone)]
pub struct Place {
    pub root: Ident,
    pub fields: Vec<Member>,
}

impl Place {
    pub fn variable(root: &Ident) -> Self {
        Self { root: root.clone(), fields: Vec::new() }
    }

    /// The place that `expr` is, looking through dereferences.
    pub fn of(expr: &Expr) -> Option<Self> {
        match peeled(expr) {
            Expr::Path(path) if path.qself.is_none() => path.path.get_ident().map(Self::variable),
            Expr::Field(field) => Some(Self::of(&field.base)?.field(&field.member)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Self::of(&unary.expr),
            _ => None,
        }
    }

    pub fn field(mut self, member: &Member) -> Self {
        self.fields.push(member.clone());
        self
    }

    pub fn to_expr(&self) -> Expr {
        syn::parse_quote!(#self)
    }

    /// Whether one holds the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.overlaps(other) && self.fields.len() == other.fields.len()
    }
}

impl ToTokens for Place {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, fields } = self;
        tokens.extend(quote!(#root #(.#fields)*));
    }
}

/// `expr` without parentheses, visible or not.
pub fn peeled(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(paren) => expr = &paren.expr,
            Expr::Group(group) => expr = &group.expr,
            _ => return expr,
        }
    }
}

/// A place or a chain of calls, as the user wrote it.
pub fn spelling(tokens: impl ToTokens) -> String {
    let mut text = String::new();
    for token in tokens.into_token_stream() {
        let written = match &token {
            TokenTree::Group(group) => group
                .span()
                .source_text()
                .filter(|text| text.starts_with(['(', '[']) && !text.contains(['$', '\n'])),
            _ => None,
        };
        let written = written.unwrap_or_else(|| token.to_string());
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        if text.ends_with(is_word) && written.starts_with(is_word) {
            text.push(' ');
        }
        text.push_str(&written);
    }
    text
}

/// The first identifier in `tokens`, at any depth, that `is_wanted` accepts.
pub fn find_identifier(tokens: TokenStream, is_wanted: &impl Fn(&Ident) -> bool) -> Option<Ident> {
    let mut follows_dot = false;
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Ident(ident) if !follows_dot && is_wanted(ident) => {
                return Some(ident.clone());
            }
            TokenTree::Group(group) => {
                if let Some(found) = find_identifier(group.stream(), is_wanted) {
                    return Some(found);
                }
            }
            _ => {}
        }
        // A name after one dot is a field or a method, and one after two ends a range.
        dots =
            if matches!(&token, TokenTree::Punct(p) if p.as_char() == '.') { dots + 1 } else { 0 };
        follows_dot = dots == 1;
    }
    None
}
