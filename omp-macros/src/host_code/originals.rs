//! What the user wrote where variables get their values, which shows more of them than its rewrite.

use quote::ToTokens;
use std::collections::HashMap;
use syn::Expr;

/// By the tokens of the rewritten expression.
#[derive(Default)]
pub struct Originals(HashMap<String, Expr>);

impl Originals {
    pub(super) fn note(&mut self, rewritten: &Expr, original: Expr) {
        self.0.insert(rewritten.to_token_stream().to_string(), original);
    }

    pub fn of<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        self.0.get(&expr.to_token_stream().to_string()).unwrap_or(expr)
    }
}
