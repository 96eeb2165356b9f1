//! Translates literals, and casts, which can give a literal its type.

use super::names;
use super::translator::{Translated, Translator};
use crate::place::peeled;
use omp_syntax::{self as tree, Literal, Operator, Slot, Typing};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprCast, Lit, Stmt, UnOp};

impl Translator {
    /// Translates a literal. A negated one stays one literal, since `128` alone doesn't fit `i8`.
    /// `cast` is the slot of the type that it is cast to.
    pub fn literal(&mut self, literal: &Lit, negated: bool, cast: Option<Slot>) -> Translated {
        if let Lit::ByteStr(_) = literal {
            let (slot, witness) = self.constant(literal.span(), literal);
            return (tree::Expr::Constant(slot), witness);
        }
        let Some(value) = self.errors.check(value(literal, negated)) else {
            return super::translator::unit();
        };
        let span = literal.span();
        let minus = negated.then(|| quote_spanned!(span=> -));
        let witness = quote_spanned!(span=> (#minus #literal));
        let (typing, witness) = match (literal, cast) {
            (Lit::Bool(_), _) => (Typing::Evident, witness),
            (Lit::Int(_) | Lit::Float(_), Some(ty)) if literal.suffix().is_empty() => {
                (Typing::CastTo(ty), witness)
            }
            _ => {
                let (ty, witness) = self.typed(span, witness);
                (Typing::Exact(ty), witness)
            }
        };
        (tree::Expr::Literal(value, typing), witness)
    }

    pub fn cast(&mut self, cast: &ExprCast) -> Translated {
        let (keyword, ty) = (cast.as_token, &cast.ty);
        let span = names::span_of(ty);
        let (slot, variable) = self.slots.type_slot(span);
        let (value, witness) = self.cast_operand(&cast.expr, slot);
        let witness =
            quote_spanned!(span=> (*__omp_witness::is(#variable, &(#witness #keyword #ty))));
        (tree::Expr::Cast(value.into(), slot), witness)
    }

    /// Translates a cast's operand. rustc passes the cast's type down to a literal through `!`, `-`
    /// and blocks, but not through a call that fills a slot, so none may wrap the literal.
    fn cast_operand(&mut self, operand: &Expr, ty: Slot) -> Translated {
        if !ends_in_literal(operand) {
            return self.expr(operand);
        }
        match peeled(operand) {
            Expr::Lit(literal) => self.literal(&literal.lit, false, Some(ty)),
            Expr::Unary(unary) => {
                let (token, negates) = (unary.op, matches!(unary.op, UnOp::Neg(_)));
                if let (true, Expr::Lit(literal)) = (negates, peeled(&unary.expr)) {
                    return self.literal(&literal.lit, true, Some(ty));
                }
                let (left, witness) = self.cast_operand(&unary.expr, ty);
                let operation = tree::Operation {
                    operator: if negates { Operator::Neg } else { Operator::Not },
                    left,
                    right: None,
                    assigns: false,
                    overload: Some(self.slots.fact(quote!(__omp_witness::BUILT_IN))),
                    primitive_operands: None,
                    line: self.slots.line(names::span_of(token)),
                };
                (tree::Expr::Operation(operation.into()), quote!((#token #witness)))
            }
            Expr::Block(block) => {
                self.block_with(&block.block, |this, value| this.cast_operand(value, ty))
            }
            other => self.expr(other),
        }
    }
}

fn ends_in_literal(expr: &Expr) -> bool {
    match peeled(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && ends_in_literal(&unary.expr),
        Expr::Block(block) if block.label.is_none() => {
            matches!(block.block.stmts.last(), Some(Stmt::Expr(value, None)) if ends_in_literal(value))
        }
        _ => false,
    }
}

pub fn value(literal: &Lit, negated: bool) -> syn::Result<Literal> {
    let refuse = |message: &str| Err(syn::Error::new(literal.span(), message));
    // In a pattern, and after `macro_rules!`, the sign may be part of the token.
    let signed = |digits: &'_ str| match digits.strip_prefix('-') {
        Some(magnitude) => (!negated, magnitude.to_owned()),
        None => (negated, digits.to_owned()),
    };
    let float = |digits: &str| {
        let (negative, magnitude) = signed(digits);
        Ok(Literal::Float(if negative { format!("-{magnitude}") } else { magnitude }))
    };
    match literal {
        Lit::Bool(truth) => Ok(Literal::Bool(truth.value)),
        Lit::Byte(byte) => Ok(Literal::Int(byte.value().into())),
        Lit::Float(number) => float(number.base10_digits()),
        Lit::Int(number) if number.suffix().starts_with('f') => float(number.base10_digits()),
        Lit::Int(number) => {
            let (negative, magnitude) = signed(number.base10_digits());
            match magnitude.parse::<u128>() {
                Ok(bits) => Ok(Literal::Int(if negative { bits.wrapping_neg() } else { bits })),
                Err(_) => refuse("this integer has more than 128 bits"),
            }
        }
        Lit::Char(letter) => Ok(Literal::Int(letter.value().into())),
        _ => refuse(
            "a kernel can use a string only in `println!`, `panic!` or an assertion; \
             write other text as bytes, such as `b\"text\"`",
        ),
    }
}
