//! Guesses whether a method that isn't built in changes its receiver.
//!
//! A call that is taken to read borrows its receiver shared, so rustc refuses it if it writes.

use super::Resolver;
use super::place::Usage;
use crate::derive::functions;
use crate::function::Mode;
use crate::marked_loop::table::Doubt;
use crate::place::{FieldPath, is_place};
use omp_syntax::builtin;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMethodCall, Stmt, parse_quote};

impl Resolver<'_> {
    /// What `call` does with its receiver. `doubt` is the guess from the call's position, which the
    /// declarations of the crate's marked methods overrule.
    pub(super) fn receiver_usage(&self, call: &ExprMethodCall, doubt: Doubt) -> Usage {
        let (name, count) = (&call.method, call.args.len());
        let built_in = builtin::method(&name.to_string());
        let is_own = self.function.mode == Mode::Target
            && is_place(&call.receiver)
            && builtin::effect(&name.to_string(), count).is_none();
        let is_whole = FieldPath::of(&call.receiver).is_some();
        match is_own.then(|| functions::changes_receiver(name, count)).flatten() {
            // std's method of that name may be meant, so the guess is only made bolder for a variable.
            Some(true) if built_in.is_none() || is_whole => Usage::Receiver(Doubt::LikelyWrites),
            // A statement is there for its effect, perhaps through a method that the source doesn't show.
            Some(false) if built_in.is_none() && !is_whole && doubt == Doubt::LikelyReads => {
                Usage::Read
            }
            _ => Usage::Receiver(doubt),
        }
    }
}

/// Adds a `;` to each call on a place that ends a block of type `()`, as the loop's `body` is. Such
/// a call is there for its effect, like any statement.
pub fn terminate_calls(body: &mut Expr) {
    terminate(body);
    UnitBlocks.visit_expr_mut(body);
}

struct UnitBlocks;

impl VisitMut for UnitBlocks {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for statement in block.stmts.iter_mut().rev().skip(1) {
            if let Stmt::Expr(unit, None) = statement {
                terminate(unit);
            }
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::ForLoop(syn::ExprForLoop { body, .. })
            | Expr::While(syn::ExprWhile { body, .. })
            | Expr::Loop(syn::ExprLoop { body, .. })
            | Expr::If(syn::ExprIf { then_branch: body, else_branch: None, .. }) => {
                terminate_tail(body)
            }
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn is_call_on_place(expr: &Expr) -> bool {
    matches!(expr, Expr::MethodCall(call) if call.attrs.is_empty() && is_place(&call.receiver))
}

fn terminate_tail(block: &mut Block) {
    match block.stmts.last_mut() {
        Some(Stmt::Expr(tail, end @ None)) if is_call_on_place(tail) => {
            *end = Some(Default::default())
        }
        Some(Stmt::Expr(tail, None)) => terminate(tail),
        _ => {}
    }
}

fn terminate(unit: &mut Expr) {
    match unit {
        _ if is_call_on_place(unit) => *unit = parse_quote!({ #unit; }),
        Expr::Block(block) => terminate_tail(&mut block.block),
        Expr::If(choice) => {
            terminate_tail(&mut choice.then_branch);
            choice.else_branch.iter_mut().for_each(|(_, otherwise)| terminate(otherwise));
        }
        Expr::Match(choice) => choice.arms.iter_mut().for_each(|arm| terminate(&mut arm.body)),
        _ => {}
    }
}
