//! Says what a resolved expression is computed from.

use super::{LocalValue, Resolver};
use crate::marked_loop::table::Basis;
use crate::marked_loop::term::{IndexTerm, TermKind};
use crate::marker::Marker;
use crate::place::peeled;
use omp_plan::Operator;
use omp_syntax::builtin;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr};

impl Resolver<'_> {
    pub(super) fn basis(&self, expr: &Expr) -> Basis {
        let mut search = Search { resolver: self, basis: Basis::Plain };
        search.visit_expr(expr);
        search.basis
    }
}

struct Search<'r, 'a> {
    resolver: &'r Resolver<'a>,
    basis: Basis,
}

impl Search<'_, '_> {
    fn note(&mut self, basis: Basis) {
        self.basis = self.basis.max(basis);
    }
}

impl Visit<'_> for Search<'_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let basis = match (Marker::read(expr), expr) {
            (Some((Marker::Capture(capture), _)), _) => {
                let is_held = self.resolver.resolved.captures[capture as usize].held.is_some();
                return self.note(if is_held { Basis::Computed } else { Basis::Plain });
            }
            (Some((Marker::Accumulator(_), _)), _) => return self.note(Basis::Count),
            (Some(_), _) | (_, Expr::Macro(_)) => return self.note(Basis::Data),
            (_, Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), .. })) => {
                let bounds = self.resolver.basis(start).max(self.resolver.basis(end));
                let is_counted = self.resolver.basis(start) == Basis::Count;
                return self.note(match bounds {
                    _ if is_counted => Basis::Count,
                    Basis::Data => Basis::Computed,
                    other => other,
                });
            }
            // An offset from the count is checked as the loop runs, so it may be anything.
            // A segment's start plus a position in it is for lowering to follow.
            (_, Expr::Binary(sum)) if matches!(sum.op, BinOp::Add(_)) => {
                let [left, right] = [&sum.left, &sum.right].map(|it| self.resolver.basis(it));
                let is_place_in_segment = |operand: &Expr, basis| {
                    basis == Basis::Computed && matches!(peeled(operand), Expr::Path(_))
                };
                return self.note(match (left, right) {
                    (Basis::Count, _) | (_, Basis::Count) => Basis::Count,
                    (Basis::Data, _) if is_place_in_segment(&sum.right, right) => Basis::Computed,
                    (_, Basis::Data) if is_place_in_segment(&sum.left, left) => Basis::Computed,
                    _ => left.max(right),
                });
            }
            (_, Expr::Path(path)) => {
                match path.path.get_ident().and_then(|name| self.resolver.local(name)) {
                    None => Basis::Plain,
                    Some(LocalValue::Integer(term)) if divides(term) => Basis::Computed,
                    Some(LocalValue::Integer(_)) => Basis::Plain,
                    Some(&LocalValue::Derived(basis, _)) => basis,
                    Some(LocalValue::Unknown | LocalValue::Element(_)) => Basis::Data,
                }
            }
            (_, Expr::Call(_)) => Basis::Computed,
            (_, Expr::MethodCall(call)) if builtin::method(&call.method.to_string()).is_none() => {
                Basis::Computed
            }
            (_, Expr::Binary(binary)) => match binary.op {
                BinOp::Div(_) | BinOp::Rem(_) | BinOp::Shr(_) | BinOp::BitAnd(_) => Basis::Computed,
                _ => Basis::Plain,
            },
            _ => Basis::Plain,
        };
        self.note(basis);
        visit::visit_expr(self, expr);
    }
}

fn divides(term: &IndexTerm) -> bool {
    matches!(term.kind, TermKind::Binary(Operator::Div | Operator::Rem | Operator::Shr, ..))
        || term.kind.operands().any(|operand| divides(operand))
}
