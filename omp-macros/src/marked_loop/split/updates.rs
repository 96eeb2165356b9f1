//! Rewrites accumulator updates and the operands of atomics for the host closure.

use super::claims::Claims;
use super::pure;

use crate::exits::may_leave;
use crate::generated::{hidden, runtime};
use crate::marked_loop::atomic::{OPERAND, PRIMITIVE, SPECULATIVE, SUMMAND};
use crate::marked_loop::update::{Update, UpdateStep};
use crate::marked_loop::{Analysis, intrinsic};
use crate::marker::{Marker, rewrite_markers};
use crate::place::peeled;
use omp_syntax::Combiner;
use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt, parse_quote, parse_quote_spanned};

/// The offset that tells a tally's marker from an accumulator's, until `renumber` has run.
const TALLY: u32 = 1 << 16;

/// The number of the reduction that `target` is, or is an element of.
pub fn reduction_at(target: &Expr, analysis: &Analysis) -> Option<usize> {
    match Marker::read(peeled(target))?.0 {
        Marker::Accumulator(number) => Some(number as usize),
        Marker::Access(access) => {
            let resolved = &analysis.resolved;
            resolved.captures[resolved.accesses[access as usize].capture].reduction
        }
        _ => None,
    }
}

pub fn rewrite(body: &mut Expr, analysis: &Analysis, tallied: &[usize], claims: &mut Claims) {
    UpdateRewriter { analysis, tallied, claims }.visit_expr_mut(body);
}

/// Numbers the accumulators after the tallies.
pub fn renumber(body: &mut Expr, tallies: usize) {
    struct Renumber(u32);

    impl VisitMut for Renumber {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match Marker::read(expr) {
                Some((Marker::Accumulator(number), place)) => {
                    let number = number.checked_sub(TALLY).unwrap_or(number + self.0);
                    *expr = Marker::Accumulator(number).wrap(place);
                }
                _ => visit_mut::visit_expr_mut(self, expr),
            }
        }

        fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
            visit_arguments(call, &mut |argument| self.visit_expr_mut(argument));
        }
    }

    Renumber(tallies as u32).visit_expr_mut(body);
}

/// Calls `visit` on each outermost expression in the arguments of a macro that has markers.
fn visit_arguments(call: &mut syn::Macro, visit: &mut dyn FnMut(&mut Expr)) {
    let mut whole = Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.clone() });
    let mut is_whole = true;
    rewrite_markers(&mut whole, &mut |expr| {
        if std::mem::take(&mut is_whole) || matches!(expr, Expr::Verbatim(_)) {
            return None;
        }
        let mut argument = expr.clone();
        visit(&mut argument);
        Some(Expr::Verbatim(quote!(#argument)))
    });
    if let Expr::Macro(whole) = whole {
        *call = whole.mac;
    }
}

struct UpdateRewriter<'a> {
    analysis: &'a Analysis,
    tallied: &'a [usize],
    claims: &'a mut Claims,
}

impl VisitMut for UpdateRewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let rewritten = match expr {
            Expr::Call(call) => self.intrinsic(call),
            _ => self.update(expr),
        };
        if let Some(rewritten) = rewritten {
            *expr = rewritten;
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let outer = std::mem::replace(&mut self.claims.terms.may_be_removed, true);
        visit_arguments(call, &mut |argument| self.visit_expr_mut(argument));
        self.claims.terms.may_be_removed = outer;
    }
}

impl UpdateRewriter<'_> {
    fn intrinsic(&mut self, call: &syn::ExprCall) -> Option<Expr> {
        let (name, argument) = (intrinsic::name_of(call)?, call.args.first()?);
        if name == OPERAND || name == PRIMITIVE || name == SUMMAND {
            let runtime = runtime(name.span());
            return Some(parse_quote_spanned!(name.span()=> #runtime::atomic::#name(#argument)));
        }
        if name == intrinsic::SKIPPABLE {
            return Some(pure::harmless(argument, self.analysis, self.claims));
        }
        (name == SPECULATIVE).then(|| pure::without_effects(argument, self.analysis, self.claims))
    }

    /// Rewrites the operands of an accumulator's update in place. Returns a replacement for all of
    /// `expr` if the operands must be evaluated first.
    fn update(&mut self, expr: &mut Expr) -> Option<Expr> {
        let span = expr.span();
        let Update { target, steps, .. } = Update::of(expr)?;
        let number = reduction_at(target, self.analysis)?;
        let reduction = &self.analysis.clauses.reductions[number];
        let tally = self.tallied.iter().position(|&each| each == number);
        // An operand must not reach the tally if a later operand leaves the iteration.
        let leaves = |operand: &Expr| {
            may_leave(&mut Stmt::Expr(operand.clone(), None))
                || quote!(#operand).to_string().contains('!')
        };
        let is_early = tally.is_some() && steps.iter().skip(1).any(|(_, operand)| leaves(operand));
        let mut early = TokenStream::new();
        for (position, (step, operand)) in steps.into_iter().enumerate() {
            *operand = match &step {
                UpdateStep::Method(_) => continue,
                _ if step.may_skip() => pure::harmless(operand, self.analysis, self.claims),
                // A reference operand must stay one, since Rust then evaluates the place first.
                UpdateStep::Operator(_) if tally.is_none() => {
                    self.claims.terms.as_term(reduction, &step, operand)
                }
                UpdateStep::Operator(_) => self.claims.terms.term(reduction, &step, operand),
            };
            let Some(tally) = tally else { continue };
            if is_early {
                let name = hidden(format!("term_{position}"));
                early.extend(quote!(let #name = #operand;));
                *operand = parse_quote!(#name);
            }
            let verb = match reduction.operator {
                Combiner::Product => "multiply",
                _ if step.subtracts() => "subtract",
                _ => "add",
            };
            let (method, runtime) = (syn::Ident::new(verb, span), runtime(span));
            let message = format!("attempt to {verb} with overflow");
            let tally = Marker::Accumulator(TALLY + tally as u32).wrap(&reduction.variable);
            let term = hidden("term");
            *operand = parse_quote_spanned!(span=> #runtime::passed(&#operand.map(|#term|
                #runtime::Tally::#method(#term, &mut #tally, || ::core::panic!(#message))
            )));
        }
        is_early.then(|| parse_quote!({ #early #expr }))
    }
}
