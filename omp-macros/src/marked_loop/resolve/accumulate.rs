//! The updates of `reduction` variables, which are their only uses in a body.

use super::Resolver;
use super::walk::is_assigning;
use crate::directive::{Operator, Reduction};
use crate::marker::Marker;
use crate::place::{Place, peeled, spelling};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, parse_quote};

impl Resolver<'_> {
    /// Resolves `expr` if it assigns an accumulator, and says whether it does.
    pub(super) fn accumulate(&mut self, expr: &mut Expr) -> bool {
        let left = match &*expr {
            Expr::Assign(assign) => &assign.left,
            Expr::Binary(binary) if is_assigning(&binary.op) => &binary.left,
            _ => return false,
        };
        let Some(number) = self.accumulator(left) else { return false };
        let reduction = &self.reductions[number];
        let marked = Marker::Accumulator(number as u32).wrap(&reduction.variable);
        let update = match expr.clone() {
            Expr::Assign(assign) => self.assignment(number, &marked, &assign.right),
            Expr::Binary(binary) => self.update(number, &marked, binary.op, *binary.right),
            _ => None,
        };
        match update {
            Some(update) => *expr = update,
            None => self.misused_accumulator(reduction, expr),
        }
        true
    }

    pub(super) fn misused_accumulator(&mut self, reduction: &Reduction, at: impl ToTokens) {
        let (name, symbol) = (spelling(&reduction.variable), reduction.operator.symbol());
        let message = format!(
            "`{name}` is in `reduction({symbol}: ..)`, so each thread holds only a part of it; in the \
             loop it can only be updated as {}",
            reduction.operator.example(&name)
        );
        self.diagnostics.error(at, message);
    }

    fn accumulator(&self, expr: &Expr) -> Option<usize> {
        let place = Place::of(expr).filter(|place| self.local(&place.root).is_none())?;
        self.reductions.iter().position(|reduction| reduction.place == place)
    }

    /// `s op= operand`, or `s = s op operand` for `&&` and `||`.
    fn update(
        &mut self,
        number: usize,
        marked: &Expr,
        op: BinOp,
        mut operand: Expr,
    ) -> Option<Expr> {
        if !self.reductions[number].operator.is_applied_by(&op) {
            return None;
        }
        if let BinOp::And(_) | BinOp::Or(_) = op {
            self.conditionally(|this| this.visit_expr_mut(&mut operand));
            return Some(parse_quote!(#marked = #marked #op (#operand)));
        }
        self.visit_expr_mut(&mut operand);
        let span = op.span();
        let op = match op {
            BinOp::Add(_) => BinOp::AddAssign(syn::Token![+=](span)),
            BinOp::Sub(_) => BinOp::SubAssign(syn::Token![-=](span)),
            BinOp::Mul(_) => BinOp::MulAssign(syn::Token![*=](span)),
            BinOp::BitAnd(_) => BinOp::BitAndAssign(syn::Token![&=](span)),
            BinOp::BitOr(_) => BinOp::BitOrAssign(syn::Token![|=](span)),
            BinOp::BitXor(_) => BinOp::BitXorAssign(syn::Token![^=](span)),
            assigning => assigning,
        };
        if matches!(op, BinOp::SubAssign(_)) {
            self.resolved.subtracted.push(number);
        }
        let (left, right) = (Box::new(marked.clone()), Box::new(operand));
        Some(Expr::Binary(syn::ExprBinary { attrs: Vec::new(), left, op, right }))
    }

    /// `s = value`, where `value` applies the operator to `s` once or more.
    fn assignment(&mut self, number: usize, marked: &Expr, value: &Expr) -> Option<Expr> {
        let (inner, update) = match peeled(value) {
            Expr::Binary(binary) if !is_assigning(&binary.op) => (&binary.left, Ok(binary)),
            Expr::MethodCall(call) if call.args.len() == 1 => (&call.receiver, Err(call)),
            _ => return None,
        };
        let earlier = match self.accumulator(inner) == Some(number) {
            true => None,
            false => Some(self.assignment(number, marked, inner)?),
        };
        let update = match update {
            Ok(binary) => self.update(number, marked, binary.op, (*binary.right).clone())?,
            Err(call) => {
                let (method, operator) = (&call.method, self.reductions[number].operator);
                if !matches!(operator, Operator::Min | Operator::Max) || method != operator.symbol()
                {
                    return None;
                }
                let mut operand = call.args[0].clone();
                self.visit_expr_mut(&mut operand);
                parse_quote!(#marked = #marked.#method(#operand))
            }
        };
        let earlier = earlier.map(|earlier| quote!(#earlier;));
        Some(if earlier.is_some() { parse_quote!({ #earlier #update }) } else { update })
    }
}
