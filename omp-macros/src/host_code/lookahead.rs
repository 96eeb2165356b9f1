//! Finds the variables whose values must be served when they are bound, because a later use can't
//! be wrapped: a pattern that reads an array inside the value, an unknown macro, or std's code that
//! drains an iterator.

use super::chains::Consumer;
use super::macros::{arguments_of_unknown_macros, in_format_strings};
use super::patterns::has_slice;
use super::token_paths::field_paths;
use crate::place::{identifiers, peeled, root_of};
use crate::std_macro::{MacroKind, StdMacro};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Pat};

#[derive(Default)]
pub struct Lookahead {
    matched: Vec<Ident>,
    in_macros: Vec<Ident>,
    drained: Vec<Ident>,
    /// The variables with a use that may depend on their exact type.
    named: Vec<Ident>,
}

impl Lookahead {
    pub fn of(body: &Block) -> Self {
        let mut found = Self::default();
        found.visit_block(body);
        found.note_macro(arguments_of_unknown_macros(body.to_token_stream()));
        found
    }

    /// Whether a pattern reads an array that lies inside the variable's value.
    pub fn is_matched(&self, name: &Ident) -> bool {
        self.matched.contains(name)
    }

    /// Whether an unknown macro may read or write what the variable leads to.
    pub fn is_in_macro(&self, name: &Ident) -> bool {
        self.in_macros.contains(name)
    }

    /// Whether the variable is used only as an iterator, and std's code reads its items.
    pub fn is_drained(&self, name: &Ident) -> bool {
        self.drained.contains(name) && !self.named.contains(name)
    }

    fn visit_chain(&mut self, chain: &Expr, consumer: Consumer) {
        match peeled(chain) {
            Expr::MethodCall(call) => {
                call.args.iter().for_each(|argument| self.visit_expr(argument));
                self.visit_chain(&call.receiver, consumer.before(call));
            }
            Expr::Path(variable) if consumer.is_spent => {
                let name = variable.path.get_ident().filter(|_| !consumer.is_followed);
                self.drained.extend(name.cloned());
            }
            other => self.visit_expr(other),
        }
    }

    fn note_macro(&mut self, tokens: TokenStream) {
        let paths = field_paths(tokens).into_iter().filter(|it| !it.is_measured());
        self.in_macros.extend(paths.filter_map(|it| match &it.place {
            Expr::Path(variable) => variable.path.get_ident().cloned(),
            _ => None,
        }));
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
            // No iterator can be called, so this names a function, as in `let rows = rows(a)`.
            Expr::Call(call) if matches!(*call.func, Expr::Path(_)) => {
                return call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::MethodCall(_) => return self.visit_chain(expr, Consumer::default()),
            Expr::ForLoop(inner) => {
                self.visit_chain(&inner.expr, Consumer::LOOP);
                return self.visit_block(&inner.body);
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.note_match(&init.expr, &local.pat));
        visit::visit_local(self, local);
    }

    /// A local `macro_rules!` may name the function's variables.
    fn visit_item_macro(&mut self, definition: &syn::ItemMacro) {
        self.note_macro(definition.mac.tokens.clone());
        self.in_macros.extend(in_format_strings(definition.mac.tokens.clone()));
        self.visit_macro(&definition.mac);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(Ok(StdMacro { kind: MacroKind::Matches { value, pattern }, .. })) =
            StdMacro::parse(call)
        {
            self.note_match(&value, &pattern);
        }
        let tokens = &call.tokens;
        match syn::parse2::<Expr>(quote!([#tokens])) {
            Ok(arguments) => self.visit_expr(&arguments),
            Err(_) => self.named.extend(identifiers(tokens.clone())),
        }
    }
}
