//! Records the type of a value after rustc's implicit coercion, which may remove references, call
//! `Deref`, or turn an array into a slice.

use super::names;
use super::translator::{Translated, Translator};
use crate::marker::Marker;
use crate::place::peeled;
use omp_syntax as tree;
use quote::{quote, quote_spanned};
use syn::{Block, Expr, Lifetime, Stmt, UnOp};

impl Translator {
    /// Translates an expression whose context may coerce it.
    pub fn coercible(&mut self, expr: &Expr) -> Translated {
        let translated = self.expr(expr);
        match is_join(expr) || !may_be_reference(expr) {
            true => translated,
            false => self.coerced_value(expr, translated),
        }
    }

    /// Completes the translation of a branch, a loop, a labelled block or an array. rustc coerces
    /// all its values to one type.
    pub fn joined(&mut self, expr: &Expr, translated: Translated) -> Translated {
        let has_references = match expr {
            Expr::Array(array) => array.elems.iter().any(may_be_reference),
            other => may_be_reference(other),
        };
        if has_references { self.coerced_value(expr, translated) } else { translated }
    }

    /// The witness is a block that breaks with the value, and ends in one of the slot's type. So the
    /// value keeps its expected type, and the slot gets the type after coercion.
    fn coerced_value(&mut self, expr: &Expr, (syntax, witness): Translated) -> Translated {
        let span = names::start(expr);
        let variable = self.slots.variable(span);
        let slot = self.slots.fact(quote!(#variable.coercion_fact()));
        let label = Lifetime { apostrophe: span, ident: variable.clone() };
        let typed = quote_spanned!(span=> *__omp_witness::get(#variable));
        let witness = quote_spanned!(span=> (#label: { break #label #witness; #typed }));
        (tree::Expr::Coerced(syntax.into(), slot), witness)
    }
}

fn is_join(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Block(block) => block.label.is_some(),
        other => matches!(other, Expr::If(_) | Expr::Match(_) | Expr::Loop(_)),
    }
}

/// Whether the syntax leaves it open that the value is a reference.
fn may_be_reference(expr: &Expr) -> bool {
    let ends_in_one = |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(it, None)) if may_be_reference(it));
    match peeled(expr) {
        plain if is_plain_place(plain) => false,
        Expr::Block(block) if block.label.is_none() => ends_in_one(&block.block),
        Expr::Block(block) => ends_in_one(&block.block) || breaks_with_one(&block.block),
        Expr::Loop(repeated) => breaks_with_one(&repeated.body),
        Expr::If(branch) => branch.else_branch.as_ref().is_some_and(|(_, otherwise)| {
            ends_in_one(&branch.then_branch) || may_be_reference(otherwise)
        }),
        Expr::Match(choice) => choice.arms.iter().any(|arm| may_be_reference(&arm.body)),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        Expr::Cast(cast) => !matches!(*cast.ty, syn::Type::Path(_)),
        Expr::Call(call) => !crate::region::is_constructor(&call.func),
        other => matches!(
            other,
            Expr::Path(_)
                | Expr::Const(_)
                | Expr::Field(_)
                | Expr::Index(_)
                | Expr::Reference(_)
                | Expr::MethodCall(_)
                | Expr::Try(_)
        ),
    }
}

/// Whether `place` is an accumulator or a part of a captured array, which hold no references.
pub fn is_plain_place(place: &Expr) -> bool {
    matches!(Marker::read(peeled(place)), Some((Marker::Accumulator(_) | Marker::Access(_), _)))
}

fn breaks_with_one(body: &Block) -> bool {
    struct Finder(bool);
    impl syn::visit::Visit<'_> for Finder {
        fn visit_expr_break(&mut self, exit: &syn::ExprBreak) {
            self.0 |= exit.expr.as_deref().is_some_and(may_be_reference);
            syn::visit::visit_expr_break(self, exit);
        }
    }
    let mut finder = Finder(false);
    syn::visit::Visit::visit_block(&mut finder, body);
    finder.0
}
