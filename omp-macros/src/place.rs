//! Helpers for place expressions, such as `self.grid`, and for spelling expressions in messages.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, Member, UnOp};

/// A variable and a path of fields in it.
#[derive(Clone)]
pub struct FieldPath {
    pub root: Ident,
    pub fields: Vec<Member>,
    /// For each explicit `*`, how many of the fields come before it.
    derefs: Vec<usize>,
}

impl FieldPath {
    pub fn variable(root: &Ident) -> Self {
        Self { root: root.clone(), fields: Vec::new(), derefs: Vec::new() }
    }

    /// The path that `expr` is, if it is only a variable with fields and `*`s.
    pub fn of(expr: &Expr) -> Option<Self> {
        match peeled(expr) {
            Expr::Path(path) if path.qself.is_none() => path.path.get_ident().map(Self::variable),
            Expr::Field(field) => Some(Self::of(&field.base)?.field(&field.member)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                Self::of(&unary.expr).map(Self::dereferenced)
            }
            _ => None,
        }
    }

    pub fn field(mut self, member: &Member) -> Self {
        self.fields.push(member.clone());
        self
    }

    pub fn dereferenced(mut self) -> Self {
        self.derefs.push(self.fields.len());
        self
    }

    /// How many `*`s follow the last field. Comparing or printing a path ignores them.
    pub fn last_derefs(&self) -> usize {
        self.derefs.len() - self.inner_derefs().len()
    }

    fn inner_derefs(&self) -> &[usize] {
        &self.derefs[..self.derefs.partition_point(|&at| at < self.fields.len())]
    }

    pub fn to_expr(&self) -> Expr {
        syn::parse_quote!(#self)
    }

    /// The path as an expression, dereferenced `derefs` times.
    pub fn behind(&self, derefs: usize) -> Expr {
        let tokens = (0..derefs).fold(quote!(#self), |tokens, _| self.deref_of(&tokens));
        syn::parse_quote!(#tokens)
    }

    fn deref_of(&self, tokens: &TokenStream) -> TokenStream {
        quote_spanned!(self.root.span()=> (*#tokens))
    }

    /// Whether either path is a prefix of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.root == other.root && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

impl PartialEq for FieldPath {
    fn eq(&self, other: &Self) -> bool {
        self.overlaps(other)
            && self.fields.len() == other.fields.len()
            && self.inner_derefs() == other.inner_derefs()
    }
}

impl ToTokens for FieldPath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut place = self.root.to_token_stream();
        for (position, field) in self.fields.iter().enumerate() {
            for _ in self.derefs.iter().filter(|&&at| at == position) {
                place = self.deref_of(&place);
            }
            place.extend(quote!(.#field));
        }
        tokens.extend(place);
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

pub fn peeled_mut(expr: &mut Expr) -> &mut Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            peeled_mut(expr)
        }
        _ => expr,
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

/// The names in `tokens`, at any depth, apart from those of fields and methods.
pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let (mut names, mut dots) = (Vec::new(), 0);
    for token in tokens {
        let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        match token {
            // A name after one dot is a field or a method, and one after two ends a range.
            TokenTree::Ident(name) if dots != 1 => names.push(name),
            TokenTree::Group(group) => names.extend(identifiers(group.stream())),
            _ => {}
        }
        dots = if is_dot { dots + 1 } else { 0 };
    }
    names
}

pub fn same_tokens(a: impl ToTokens, b: impl ToTokens) -> bool {
    a.into_token_stream().to_string() == b.into_token_stream().to_string()
}

pub fn is_place(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// The variable that a place is in.
pub fn root_of(place: &Expr) -> Option<&Ident> {
    match peeled(place) {
        Expr::Path(path) => path.path.get_ident(),
        Expr::Field(field) => root_of(&field.base),
        Expr::Index(index) => root_of(&index.expr),
        Expr::Unary(unary) => root_of(&unary.expr),
        _ => None,
    }
}

pub fn is_assigning(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}
