//! Handles unknown macros that may expand to a place, as in `at!(grid, i) += 1`.
//!
//! Wrapping such a macro would turn it into a temporary. So its runtime calls run before the nearest
//! expression around it that is a value, or else before its statement.

use super::HostCodeRewriter;
use super::macros::is_unknown;
use crate::generated::hidden;
use crate::place::{is_assigning, peeled, same_tokens};
use crate::variables::bindings;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, Macro, Pat, Stmt, UnOp, parse_quote};

/// The macros that one statement uses as places, and the runtime calls that they need.
#[derive(Default)]
pub struct PlaceMacros {
    calls: Vec<Macro>,
    effects: Vec<TokenStream>,
}

impl PlaceMacros {
    /// Finds them outside the blocks of `statement`. An arm or a closure that has one gets a block.
    pub fn of(statement: &mut Stmt) -> Self {
        let mut found = Self::default();
        found.visit_stmt_mut(statement);
        found
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn mark(&self) -> usize {
        self.effects.len()
    }

    fn note(&mut self, place: &Expr) {
        if let Expr::Macro(call) = peeled(place)
            && is_unknown(&call.mac)
        {
            self.calls.push(call.mac.clone());
        }
    }

    /// `statement` between the runtime calls and the end of their checks.
    pub fn around(self, statement: Stmt, is_last: bool) -> Vec<Stmt> {
        if self.effects.is_empty() {
            return vec![statement];
        }
        let leading = |input: ParseStream<'_>| {
            let attributes = Attribute::parse_outer(input)?;
            input.parse::<TokenStream>().map(|_| attributes)
        };
        let attributes = leading.parse2(statement.to_token_stream()).unwrap_or_default();
        let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
        let (conditions, watch, effects) = (quote!(#(#conditions)*), hidden("watch"), self.effects);
        let begin = parse_quote!(#conditions let #watch = (#({ #effects },)*););
        let end = parse_quote!(#conditions #[allow(unreachable_code)] let _ = { #watch };);
        [begin, statement].into_iter().chain((!is_last).then_some(end)).collect()
    }
}

fn borrows(pattern: &Pat) -> bool {
    bindings(pattern).iter().any(|it| it.by_ref.is_some())
}

fn brace_if_needed(body: &mut Expr) {
    let mut statement = Stmt::Expr(std::mem::replace(body, Expr::PLACEHOLDER), None);
    let is_needed = !PlaceMacros::of(&mut statement).is_empty();
    let Stmt::Expr(inner, _) = statement else { unreachable!("it was made above") };
    *body = if is_needed { parse_quote!({ #inner }) } else { inner };
}

impl VisitMut for PlaceMacros {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &*expr {
            Expr::Assign(syn::ExprAssign { left: place, .. })
            | Expr::Reference(syn::ExprReference { expr: place, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr: place, .. })
            | Expr::Field(syn::ExprField { base: place, .. })
            | Expr::Index(syn::ExprIndex { expr: place, .. })
            | Expr::Unary(syn::ExprUnary { expr: place, op: UnOp::Deref(_), .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: place, .. })
            | Expr::Call(syn::ExprCall { func: place, .. }) => self.note(place),
            Expr::Let(condition) if borrows(&condition.pat) => self.note(&condition.expr),
            Expr::Match(choice) if choice.arms.iter().any(|it| borrows(&it.pat)) => {
                self.note(&choice.expr)
            }
            Expr::Binary(binary) if is_assigning(&binary.op) => self.note(&binary.left),
            Expr::Binary(syn::ExprBinary {
                left, op: BinOp::Eq(_) | BinOp::Ne(_), right, ..
            }) => [left, right].into_iter().for_each(|it| self.note(it)),
            _ => {}
        }
        if let Expr::Assign(assign) = expr
            && let Expr::Tuple(places) = &*assign.left
        {
            places.elems.iter().for_each(|it| self.note(it));
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        self.note(&init.expr);
        visit_mut::visit_local_init_mut(self, init);
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        brace_if_needed(&mut arm.body);
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        brace_if_needed(&mut closure.body);
    }

    fn visit_block_mut(&mut self, _: &mut Block) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

impl HostCodeRewriter {
    /// Puts the runtime calls of the place macros since `mark` before `value`, which holds them.
    pub(super) fn end_place_macros(&mut self, value: &mut Expr, mark: usize) {
        // A `let` can't be an argument, and neither can a chain of them.
        let is_chain =
            matches!(value, Expr::Let(_) | Expr::Binary(syn::ExprBinary { op: BinOp::And(_), .. }));
        if !is_chain && self.place_macros.mark() > mark {
            let effects = self.place_macros.effects.split_off(mark);
            self.precede(value, &quote!((#({ #effects },)*)));
        }
    }

    /// Rewrites a macro call in an expression.
    pub(super) fn macro_expression(&mut self, expr: &mut Expr) {
        let Expr::Macro(call) = expr else { return };
        let is_place = self.place_macros.calls.iter().any(|it| same_tokens(it, &call.mac));
        match self.macro_call(&mut call.mac) {
            effect if effect.is_empty() => {}
            effect if is_place => self.place_macros.effects.push(effect),
            effect => self.precede(expr, &effect),
        }
    }
}
