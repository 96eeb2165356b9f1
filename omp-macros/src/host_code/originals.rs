//! Remembers initializers as the user wrote them, since they show more of a variable's type than
//! their rewritten forms do.

use quote::ToTokens;
use std::collections::{HashMap, HashSet};
use syn::Expr;

/// The original expressions, keyed by the tokens of the rewritten ones.
#[derive(Default)]
pub struct Originals {
    values: HashMap<String, Expr>,
    /// The initializers that only give a variable its own value again.
    rebindings: HashSet<String>,
}

impl Originals {
    pub(super) fn note(&mut self, rewritten: &Expr, original: Expr) {
        self.values.insert(rewritten.to_token_stream().to_string(), original);
    }

    pub(super) fn note_rebinding(&mut self, value: &Expr) {
        self.rebindings.insert(value.to_token_stream().to_string());
    }

    pub fn is_rebinding(&self, value: &Expr) -> bool {
        !self.rebindings.is_empty()
            && self.rebindings.contains(&value.to_token_stream().to_string())
    }

    pub fn of<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        self.values.get(&expr.to_token_stream().to_string()).unwrap_or(expr)
    }
}
