//! Remembers initializers as the user wrote them, since they show more of a variable's type than
//! their rewritten forms do.

use quote::ToTokens;
use std::collections::HashMap;
use syn::Expr;

/// The original expressions, keyed by the tokens of the rewritten ones.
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
