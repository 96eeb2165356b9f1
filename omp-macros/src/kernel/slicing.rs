//! Translates `ndarray`'s `s![..]` as an array with a cut for each axis.

use super::translator::{Translated, Translator};
use crate::strided::{Cut, Slicing, support};
use proc_macro2::Span;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

impl Translator {
    pub fn slicing(&mut self, slicing: &Slicing, span: Span) -> Translated {
        let cuts = slicing.cuts.iter().map(axis_cut);
        let (syntax, cuts) = self.expr(&parse_quote_spanned!(span=> [#(#cuts),*]));
        // The real macro gives the type. The glob import makes it ambiguous unless it is `ndarray`'s.
        let (mut real, support) = (slicing.clone(), support(span));
        for operand in real.operands_mut() {
            *operand = Expr::Verbatim(self.expr(operand).1);
        }
        (syntax, quote_spanned!(span=> ({ use #support::slice_macro::*; #cuts; #real })))
    }
}

fn axis_cut(cut: &Cut) -> Expr {
    let (bounds, span) = (&cut.bounds, cut.bounds.span());
    let support = support(span);
    let unstepped = match cut.is_unbounded() {
        true => parse_quote_spanned!(span=> #support::whole_axis()),
        false => parse_quote_spanned!(span=> #support::AxisCut::from(#bounds)),
    };
    match &cut.step {
        Some((_, step)) => {
            parse_quote_spanned!(span=> #support::stepped(#unstepped, (#step) as isize))
        }
        None => unstepped,
    }
}
