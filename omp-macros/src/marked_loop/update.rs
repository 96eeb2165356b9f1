//! A mutable view of the parts of an assignment, for rewriting an accumulator's update in place.

use crate::directive::Reduction;
use crate::place::{FieldPath, is_assigning};
use proc_macro2::Ident;
use syn::{BinOp, Expr};

/// `target op= operand`, or `target = first op operand op ..`.
pub struct Update<'e> {
    pub target: &'e mut Expr,
    pub first: Option<&'e mut Expr>,
    pub steps: Vec<(UpdateStep, &'e mut Expr)>,
}

#[derive(Clone)]
pub enum UpdateStep {
    Operator(BinOp),
    Method(Ident),
}

impl UpdateStep {
    pub fn subtracts(&self) -> bool {
        matches!(self, Self::Operator(BinOp::Sub(_) | BinOp::SubAssign(_)))
    }

    pub fn may_skip(&self) -> bool {
        matches!(self, Self::Operator(BinOp::And(_) | BinOp::Or(_)))
    }
}

impl<'e> Update<'e> {
    /// Splits any assignment. One whose right side is no chain of operators has no steps.
    pub fn of(expr: &'e mut Expr) -> Option<Self> {
        match expr {
            Expr::Assign(assign) => {
                let mut steps = Vec::new();
                let first = Some(unchain(&mut assign.right, &mut steps));
                Some(Self { target: &mut assign.left, first, steps })
            }
            Expr::Binary(binary) if is_assigning(&binary.op) => {
                let steps = vec![(UpdateStep::Operator(binary.op), &mut *binary.right)];
                Some(Self { target: &mut binary.left, first: None, steps })
            }
            _ => None,
        }
    }
}

/// Whether `place` is the scalar that the reduction clause names, or a pointer to that scalar.
pub fn leads_to(place: &FieldPath, reduction: &Reduction) -> bool {
    *place == reduction.place && place.last_derefs() <= reduction.place.last_derefs()
}

/// The leftmost operand of `chain`. The others are added to `steps`.
fn unchain<'e>(chain: &'e mut Expr, steps: &mut Vec<(UpdateStep, &'e mut Expr)>) -> &'e mut Expr {
    let is_link = match &*chain {
        Expr::Paren(_) | Expr::Group(_) => true,
        Expr::Binary(binary) => !is_assigning(&binary.op),
        Expr::MethodCall(call) => call.args.len() == 1,
        _ => false,
    };
    if !is_link {
        return chain;
    }
    let (left, step) = match chain {
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
            (expr, None)
        }
        Expr::Binary(it) => (&mut it.left, Some((UpdateStep::Operator(it.op), &mut *it.right))),
        Expr::MethodCall(it) => {
            (&mut it.receiver, Some((UpdateStep::Method(it.method.clone()), &mut it.args[0])))
        }
        _ => unreachable!("it is a link"),
    };
    let first = unchain(left, steps);
    steps.extend(step);
    first
}
