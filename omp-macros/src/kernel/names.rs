//! Guesses what a name means from its spelling. The witness fails to compile where a guess is
//! wrong.

use super::source;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Expr, ExprPath, Item, Member, PatIdent, Path, Stmt};

/// The name without any `r#`.
pub fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

pub fn field(member: &Member) -> String {
    match member {
        Member::Named(name) => text(name),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

/// The name of a `#[declare_target]` method's companion. rustc shows it if the method isn't marked.
pub fn companion(method: &Ident) -> Ident {
    format_ident!("{}_with_declare_target", method, span = method.span())
}

/// The name of a hidden method that exists only beside a marked inherent method.
pub fn own_method_mark(method: &Ident) -> Ident {
    format_ident!("{}_has_declare_target", method)
}

pub fn is_capitalized(name: &Ident) -> bool {
    text(name).trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn is_primitive(name: &Ident) -> bool {
    let names = "bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char str";
    lists(names, &text(name))
}

/// Whether a path segment before a function's name is a type or a trait, and not a module.
pub fn is_type(name: &Ident) -> bool {
    if is_capitalized(name) || is_primitive(name) {
        return true;
    }
    let text = text(name);
    let width = ["f", "bf", "i", "u", "c"].iter().filter_map(|kind| text.strip_prefix(kind));
    let names_a_number = width.into_iter().any(|width| width.parse::<u16>().is_ok());
    (names_a_number || source::declares_type(name)) && !source::declares(&["mod"], name)
}

/// Whether a name in a pattern is a new binding, and not a constant or a variant.
pub fn is_binding(pattern: &PatIdent, refutable: bool) -> bool {
    let decorated =
        pattern.by_ref.is_some() || pattern.mutability.is_some() || pattern.subpat.is_some();
    decorated || !refutable || !is_capitalized(&pattern.ident)
}

/// Whether `path` is `Some` or `None`, as `variant` says.
pub fn is_option(path: &Path, variant: &str) -> bool {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    names.next().is_some_and(|name| name == variant) && names.next().is_none_or(|ty| ty == "Option")
}

/// The name of the variant that `path` means, if it means one. It is empty if an import may have
/// renamed the variant, so that lowering refuses it.
pub fn variant(path: &Path) -> String {
    let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
    let (name, is_in_type) = (names.next(), names.next().is_some_and(is_capitalized));
    name.filter(|name| is_in_type || !source::declares(&["as"], name)).map(text).unwrap_or_default()
}

/// The identifier, if `path` is a single one.
pub fn plain(path: &ExprPath) -> Option<&Ident> {
    path.path.get_ident().filter(|_| path.qself.is_none())
}

/// The functions, constants and statics that a block declares.
pub fn items(statements: &[Stmt]) -> impl Iterator<Item = &Ident> {
    statements.iter().filter_map(|statement| match statement {
        Stmt::Item(Item::Fn(item)) => Some(&item.sig.ident),
        Stmt::Item(Item::Const(item)) => Some(&item.ident),
        Stmt::Item(Item::Static(item)) => Some(&item.ident),
        _ => None,
    })
}

/// The span of the first token.
pub fn span_of(node: impl ToTokens) -> Span {
    let first = node.into_token_stream().into_iter().next();
    first.map_or_else(Span::call_site, |token| token.span())
}

/// Like [`span_of`], but without printing the whole expression, which would be quadratic in a long
/// chain.
pub fn start(expr: &Expr) -> Span {
    match expr {
        Expr::Binary(binary) => start(&binary.left),
        Expr::Call(call) => start(&call.func),
        Expr::Cast(cast) => start(&cast.expr),
        Expr::Field(field) => start(&field.base),
        Expr::Group(group) => start(&group.expr),
        Expr::Index(index) => start(&index.expr),
        Expr::MethodCall(call) => start(&call.receiver),
        Expr::Paren(paren) => paren.paren_token.span.open(),
        Expr::Try(attempt) => start(&attempt.expr),
        _ => span_of(expr),
    }
}
