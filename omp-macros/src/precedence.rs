//! Preserves the precedence of `2 * $sum` in an item that `macro_rules!` generated.
//!
//! rustc ignores the invisible group around `$sum` once an attribute macro has printed it again. If
//! we remove the group, syn prints real parentheses where they are needed.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Macro, MetaList};

#[derive(Default)]
pub struct KeepPrecedence {
    changes: usize,
}

impl VisitMut for KeepPrecedence {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && group.attrs.is_empty()
            && can_be_regrouped(&group.expr)
        {
            *expr = std::mem::replace(&mut group.expr, Expr::PLACEHOLDER);
            self.changes += 1;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.visit_tokens(&mut call.tokens);
    }

    fn visit_meta_list_mut(&mut self, clauses: &mut MetaList) {
        self.visit_tokens(&mut clauses.tokens);
    }
}

impl KeepPrecedence {
    /// Visits the expressions among tokens of any syntax, such as `[2 * $sum; n]`.
    fn visit_tokens(&mut self, tokens: &mut TokenStream) {
        let before = self.changes;
        if has_invisible_group(tokens.clone())
            && let Ok(visited) =
                (|input: ParseStream<'_>| self.pieces(input)).parse2(tokens.clone())
            && self.changes > before
        {
            *tokens = visited;
        }
    }

    fn pieces(&mut self, input: ParseStream<'_>) -> syn::Result<TokenStream> {
        let (mut visited, mut follows_operator) = (TokenStream::new(), false);
        while !input.is_empty() {
            if let Some(expr) = self.changed_expression(input)? {
                expr.to_tokens(&mut visited);
                follows_operator = false;
                continue;
            }
            let mut token = input.parse()?;
            let is_operand = follows_operator
                || is_operator(input.cursor().token_tree().map(|it| it.0).as_ref());
            follows_operator = is_operator(Some(&token));
            if let TokenTree::Group(group) = &mut token {
                let (mut inside, span) = (group.stream(), group.span());
                self.visit_tokens(&mut inside);
                // An operand among tokens that don't parse, as in a `macro_rules!`.
                let is_open = is_operand
                    && group.delimiter() == Delimiter::None
                    && syn::parse2(inside.clone()).is_ok_and(|it| can_be_regrouped(&it));
                *group = Group::new(
                    if is_open { Delimiter::Parenthesis } else { group.delimiter() },
                    inside,
                );
                group.set_span(span);
            }
            visited.extend([token]);
        }
        Ok(visited)
    }

    /// Parses the expression that `input` starts with, if one of its operands needs a change.
    fn changed_expression(&mut self, input: ParseStream<'_>) -> syn::Result<Option<Expr>> {
        let (before, Ok(mut expr)) = (self.changes, input.fork().parse()) else { return Ok(None) };
        // A whole argument needs no parentheses, and may be matched as a literal.
        visit_mut::visit_expr_mut(self, &mut expr);
        (self.changes > before).then(|| input.parse::<Expr>().map(|_| expr)).transpose()
    }
}

fn is_operator(token: Option<&TokenTree>) -> bool {
    match token {
        Some(TokenTree::Punct(it)) => "+-*/%&|^<>!.?".contains(it.as_char()),
        Some(TokenTree::Ident(it)) => it == "as",
        _ => false,
    }
}

fn has_invisible_group(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| {
        matches!(token, TokenTree::Group(group)
            if group.delimiter() == Delimiter::None || has_invisible_group(group.stream()))
    })
}

/// Whether neighbouring tokens could bind to a part of `expr`. For a field, `$field()` would become
/// a method call.
fn can_be_regrouped(expr: &Expr) -> bool {
    use Expr::{Assign, Binary, Cast, Closure, Field, Range, Reference, Unary};
    matches!(
        expr,
        Assign(_)
            | Binary(_)
            | Cast(_)
            | Closure(_)
            | Field(_)
            | Range(_)
            | Reference(_)
            | Unary(_)
    )
}
