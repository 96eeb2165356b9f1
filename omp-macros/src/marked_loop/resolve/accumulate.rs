//! Resolves the updates of `reduction` and `scan` variables, and refuses their other uses.

use super::Resolver;
use super::place::Usage;
use crate::directive::CombinerSyntax;
use crate::directive::Reduction;
use crate::marked_loop::same_place::SamePlace;
use crate::marked_loop::update::{Update, UpdateStep, leads_to};
use crate::marker::{Marker, rewrite_markers};
use crate::place::{FieldPath, is_assigning, peeled, same_tokens, spelling};
use omp_syntax::Combiner;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, Lit, parse_quote, parse_quote_spanned};

impl Resolver<'_> {
    /// Resolves `expr` if it assigns an accumulator, and says whether it does. The update keeps the
    /// form that the user gave it.
    pub(super) fn accumulate(&mut self, expr: &mut Expr) -> bool {
        let Some(number) = self.assigned_accumulator(expr) else { return false };
        let (reduction, written) = (&self.reductions[number], expr.clone());
        self.respell_extreme(expr, number);
        respell_flag(expr, reduction.operator);
        let Update { target, mut first, steps } = Update::of(expr).expect("it is an assignment");
        if !self.is_update(number, target, first.as_deref(), &steps) {
            self.misused_accumulator(reduction, written);
            return true;
        }
        if let Some(first) = first.as_deref_mut().filter(|_| reduction.is_array) {
            let operands = steps.iter().map(|(_, operand)| operand.to_token_stream()).collect();
            let same = SamePlace::new(target, &operands);
            if !same.is_evident() {
                (*first, *target) = (same.place.clone(), same.place.clone());
                let (before, after) = (same.first(), same.again());
                *expr = parse_quote!({ #before #expr; #after });
                self.visit_expr_mut(expr);
                return true;
            }
        }
        let marked = Marker::Accumulator(number as u32).wrap(peeled(target));
        for place in first.into_iter().chain([target]) {
            if reduction.is_array {
                self.place(place, Usage::Reduce)
            } else {
                *place = marked.clone()
            }
        }
        for (step, operand) in steps {
            self.resolved.subtracted.extend(step.subtracts().then_some(number));
            match step.may_skip() {
                true => self.conditionally(|this| this.visit_expr_mut(operand)),
                false => self.visit_expr_mut(operand),
            }
        }
        true
    }

    fn assigned_accumulator(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Assign(assign) => self.accumulator(&assign.left),
            Expr::Binary(binary) if is_assigning(&binary.op) => self.accumulator(&binary.left),
            _ => None,
        }
    }

    /// Whether an assignment to the accumulator does nothing but apply the reduction's operator.
    fn is_update(
        &self,
        number: usize,
        target: &Expr,
        first: Option<&Expr>,
        steps: &[(UpdateStep, &mut Expr)],
    ) -> bool {
        let Reduction { operator, is_array, .. } = self.reductions[number];
        let applies = |(step, _): &(UpdateStep, _)| match step {
            UpdateStep::Operator(op) => operator.is_applied_by(op),
            UpdateStep::Method(name) => operator.is_method() && name == operator.symbol(),
        };
        // In `x = x + { x += 1; 2 }`, the outer assignment would overwrite the inner update.
        let mut loses_an_update = false;
        for (_, operand) in steps.iter().filter(|_| first.is_some()) {
            rewrite_markers(&mut (**operand).clone(), &mut |inner| {
                loses_an_update |= self.assigned_accumulator(inner) == Some(number);
                None
            });
        }
        let is_target = |first: &Expr| {
            self.accumulator(first) == Some(number)
                && (!is_array || same_tokens(first, peeled(target)))
        };
        !steps.is_empty()
            && steps.iter().all(applies)
            && first.is_none_or(is_target)
            && !loses_an_update
    }

    /// Marks `expr` if it reads a `scan` variable or a hidden accumulator. The read goes through a
    /// `&`, so rustc refuses a method that would change the variable.
    pub(super) fn read_scanned(&mut self, expr: &mut Expr, usage: Usage) -> bool {
        let is_readable = |it: &Reduction| it.scanned || !it.targets.is_empty();
        let number = self.accumulator(expr).filter(|&number| is_readable(&self.reductions[number]));
        let Some(number) = number.filter(|_| !usage.writes()) else { return false };
        let total = Marker::Accumulator(number as u32).wrap(peeled(expr));
        *expr = parse_quote_spanned!(expr.span()=> (*&#total));
        true
    }

    pub(super) fn misused_accumulator(&mut self, reduction: &Reduction, at: impl ToTokens) {
        let (name, symbol) = (spelling(&reduction.variable), reduction.operator.symbol());
        let target = if reduction.is_array { format!("{name}[k]") } else { name.clone() };
        let example = reduction.operator.example(&target);
        let message = match reduction.scanned {
            true => format!(
                "`{name}` is in `scan({symbol}: ..)`, so the loop can only change it as {example}"
            ),
            false => format!(
                "`{name}` is in `reduction({symbol}: ..)`, so each thread holds only a part of it; in \
                 the loop it can only be updated as {example}"
            ),
        };
        self.diagnostics.error(at, message);
    }

    fn accumulator(&self, expr: &Expr) -> Option<usize> {
        let (mut base, mut is_element) = (peeled(expr), false);
        while let Expr::Index(index) = base {
            (base, is_element) = (peeled(&index.expr), true);
        }
        let place = FieldPath::of(base).filter(|place| self.local(&place.root).is_none())?;
        self.reductions.iter().position(|each| match is_element {
            true => each.is_array && each.place == place,
            false => !each.is_array && leads_to(&place, each),
        })
    }
}

/// Rewrites `found = true` as `found |= true` under an `||` or a `|`, and likewise for `false`.
fn respell_flag(expr: &mut Expr, operator: Combiner) {
    let Expr::Assign(syn::ExprAssign { left, right, eq_token, .. }) = expr else { return };
    let Expr::Lit(syn::ExprLit { lit: Lit::Bool(flag), .. }) = peeled(right) else { return };
    *expr = match (operator, flag.value) {
        (Combiner::Any | Combiner::BitOr, true) => {
            parse_quote_spanned!(eq_token.span=> #left |= #right)
        }
        (Combiner::All | Combiner::BitAnd, false) => {
            parse_quote_spanned!(eq_token.span=> #left &= #right)
        }
        _ => return,
    };
}
