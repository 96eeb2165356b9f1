//! Finds the variables whose values must be served when they are bound, because a later use can't be
//! wrapped: a pattern that reads an array inside the value, or std's code that drains an iterator.

use super::methods::*;
use super::patterns::has_slice;
use crate::place::{peeled, root_of};
use crate::std_macro::{MacroKind, StdMacro};
use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat};

#[derive(Default)]
pub struct Lookahead {
    matched: Vec<Ident>,
    drained: Vec<Ident>,
    /// The variables with a use that may depend on their exact type.
    named: Vec<Ident>,
}

impl Lookahead {
    pub fn of(body: &Block) -> Self {
        let mut found = Self::default();
        found.visit_block(body);
        found
    }

    /// Whether a pattern reads an array that lies inside the variable's value.
    pub fn is_matched(&self, name: &Ident) -> bool {
        self.matched.contains(name)
    }

    /// Whether the variable is used only as an iterator, and std's code reads its items.
    pub fn is_drained(&self, name: &Ident) -> bool {
        self.drained.contains(name) && !self.named.contains(name)
    }

    fn note_match(&mut self, value: &Expr, pattern: &Pat) {
        if has_slice(pattern) && !matches!(pattern, Pat::Slice(_) | Pat::Reference(_)) {
            self.matched.extend(root_of(value).cloned());
        }
    }
}

impl Visit<'_> for Lookahead {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Match(choice) => {
                choice.arms.iter().for_each(|arm| self.note_match(&choice.expr, &arm.pat))
            }
            Expr::Let(condition) => self.note_match(&condition.expr, &condition.pat),
            Expr::Path(path) => self.named.extend(path.path.get_ident().cloned()),
            Expr::MethodCall(call)
                if let Expr::Path(variable) = peeled(&call.receiver)
                    && is_any(&[ITERATING, ADAPTING, OPENING, MAPPING, "next nth"], call) =>
            {
                let is_read = !has_closure(call) && !is_named("next nth count", call);
                self.drained.extend(variable.path.get_ident().filter(|_| is_read).cloned());
                return call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.note_match(&init.expr, &local.pat));
        visit::visit_local(self, local);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(Ok(StdMacro { kind: MacroKind::Matches { value, pattern }, .. })) =
            StdMacro::parse(call)
        {
            self.note_match(&value, &pattern);
        }
        let tokens = &call.tokens;
        match syn::parse2::<Expr>(quote::quote!([#tokens])) {
            Ok(arguments) => self.visit_expr(&arguments),
            Err(_) => self.named.extend(crate::place::identifiers(tokens.clone())),
        }
    }
}
