//! A walk over code that knows which variables are in scope.

use crate::marker::change_arguments;
use crate::place::same_tokens;
use crate::std_macro::{MacroKind, StdMacro};
use crate::variables::Variables;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Local, Macro, Pat, Stmt};

pub struct Walk<H> {
    pub variables: Variables,
    pub hooks: H,
}

/// What a walk does on its way.
pub trait Hooks: Sized {
    /// Returns whether it has dealt with `expr` and all that is in it.
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) -> bool;

    /// Visits a `let`'s value. Its variables are declared afterwards.
    fn local(walk: &mut Walk<Self>, local: &mut Local) {
        local.init.iter_mut().for_each(|init| walk.visit_local_init_mut(init));
    }

    /// Notes that only the first `count` variables are still in scope.
    fn leave(&mut self, _count: usize) {}
}

impl<H: Hooks> Walk<H> {
    pub fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.variables.mark();
        visit(self);
        self.variables.forget_since(outer);
        self.hooks.leave(outer);
    }

    /// Visits the operands of `expr`.
    pub fn inside(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Closure(closure) => self.scoped(|this| {
                closure.inputs.iter().for_each(|input| this.variables.declare(input, None));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.scoped(|this| {
                    this.variables.declare(&each.pat, None);
                    this.visit_block_mut(&mut each.body);
                });
            }
            Expr::If(branch) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::While(_) => self.scoped(|this| visit_mut::visit_expr_mut(this, expr)),
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.variables.declare(&test.pat, None);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// Declares the names of a pattern, and visits its guard.
    fn guarded(&mut self, pattern: &mut Pat) {
        self.variables.declare(pattern, None);
        if let Pat::Guard(guarded) = pattern {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }
}

impl<H: Hooks> VisitMut for Walk<H> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if !H::expr(self, expr) {
            self.inside(expr);
        }
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(|this| {
            for statement in &block.stmts {
                let name = match statement {
                    Stmt::Item(Item::Const(item)) => &item.ident,
                    Stmt::Item(Item::Static(item)) => &item.ident,
                    Stmt::Item(Item::Fn(item)) => &item.sig.ident,
                    _ => continue,
                };
                this.variables.hide(name);
            }
            visit_mut::visit_block_mut(this, block);
        });
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        H::local(self, local);
        self.variables.declare(&local.pat, local.init.as_ref().map(|init| &*init.expr));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.guarded(&mut arm.pat);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if !matches!(field.expr, Expr::Path(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    /// A macro keeps its own tokens unless an argument changes.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if let Some(Ok(mut known)) = StdMacro::parse(call) {
            let before = known.clone();
            known.operands_mut().into_iter().for_each(|operand| self.visit_expr_mut(operand));
            if let MacroKind::Matches { pattern, .. } = &mut known.kind {
                self.scoped(|this| this.guarded(pattern));
            }
            if !same_tokens(&known, before) {
                call.tokens = known.to_macro().tokens;
            }
        } else {
            change_parsed(call, |argument| self.visit_expr_mut(argument));
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}

/// Calls `change` with each argument of a macro, which keeps its own tokens unless one changes.
pub fn change_parsed(call: &mut Macro, mut change: impl FnMut(&mut Expr)) {
    let (mut copy, mut has_changed) = (call.clone(), false);
    change_arguments(&mut copy, |_, argument| {
        let before = argument.clone();
        change(argument);
        has_changed |= !same_tokens(&*argument, before);
    });
    if has_changed {
        *call = copy;
    }
}
