//! Keeps the line at which an operator panics.
//!
//! If an expression starts or ends with generated code, rustc reports the line of the attribute.

use crate::place::is_assigning;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp, parse_quote_spanned};

/// A user's span at the start of `expr`, if `expr` has an operator that may panic.
pub fn start_of(expr: &Expr) -> Option<Span> {
    use BinOp::{Add, Div, Mul, Rem, Shl, Shr, Sub};
    let operator = match expr {
        Expr::Binary(syn::ExprBinary { op, .. })
            if is_assigning(op)
                || matches!(op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | Shl(_) | Shr(_)) =>
        {
            op.span()
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(minus), .. }) => minus.span,
        Expr::Index(index) => index.bracket_token.span.join(),
        _ => return None,
    };
    Some(operator.located_at(expr.span()))
}

/// Makes `expr` start and end with tokens that have the user's `span`.
pub fn keep(expr: &mut Expr, span: Span) {
    match expr {
        // A tuple, since parentheses on the right would trigger `unused_parens`.
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) if is_assigning(op) => {
            enclose(left, span);
            **right = parse_quote_spanned!(span=> (#right,).0);
        }
        Expr::Binary(binary) => {
            enclose(&mut binary.left, span);
            enclose(&mut binary.right, span);
        }
        Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Index(syn::ExprIndex { expr, .. }) => {
            enclose(expr, span)
        }
        _ => {}
    }
}

fn enclose(operand: &mut Expr, span: Span) {
    let paren_token = syn::token::Paren(span);
    match operand {
        Expr::Paren(paren) => paren.paren_token = paren_token,
        Expr::Lit(_) | Expr::Path(_) => {}
        _ => {
            let expr = Box::new(std::mem::replace(operand, Expr::PLACEHOLDER));
            *operand = Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token, expr });
        }
    }
}
