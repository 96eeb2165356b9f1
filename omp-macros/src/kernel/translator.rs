//! The translator's state and basic helpers. The other files of this folder add its methods.

use super::lookup::Lookup;
use super::scopes::Scopes;
use super::slots::WitnessSlots;
use crate::diagnostics::Diagnostics;
use crate::generated::hidden;
use omp_syntax::{self as tree, Slot};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::collections::BTreeMap;
use std::fmt::Display;

/// An expression's syntax tree and its witness. The witness needs no parentheses to be an operand.
pub type Translated = (tree::Expr, TokenStream);

/// What a launch needs to know of a body without lowering it.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    pub prints: bool,
    pub calls_math: bool,
}

#[derive(Default)]
pub struct Translator {
    pub slots: WitnessSlots,
    pub scopes: Scopes,
    pub lookup: Lookup,
    pub errors: Diagnostics,
    /// The code that fills the slots of constants in the current statement's patterns. It goes
    /// before the statement.
    pub pattern_constants: TokenStream,
    pub contents: Contents,

    pub bounds: super::bounds::Bounds,
    /// Whether the types of the signature are left for the function's callers to report.
    pub callers_report_types: bool,
    /// The first subscript of each base, by its spelling.
    pub first_subscripts: BTreeMap<String, Span>,
    /// The locals that are parameters whose types have slots.
    pub typed_parameters: Vec<tree::Local>,
    temporaries: u32,
}

impl Translator {
    pub fn new(bounds: super::bounds::Bounds) -> Self {
        Self { bounds, ..Self::default() }
    }

    /// Records an error, and returns `()` so that translation can continue.
    pub fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) -> Translated {
        self.errors.error(tokens, message);
        unit()
    }

    /// A name for a binding that the user didn't write.
    pub fn temporary(&mut self, span: Span) -> Ident {
        self.temporaries += 1;
        format_ident!("__omp_temporary_{}", self.temporaries, span = span)
    }

    /// Fills a slot with the type of `value`.
    pub fn typed(&mut self, span: Span, value: TokenStream) -> (Slot, TokenStream) {
        let (slot, variable) = self.slots.type_slot(span);
        (slot, quote_spanned!(span=> (*__omp_witness::is(#variable, &#value))))
    }

    pub fn typed_if(
        &mut self,
        wanted: bool,
        span: Span,
        value: TokenStream,
    ) -> (Option<Slot>, TokenStream) {
        if !wanted {
            return (None, value);
        }
        let (slot, value) = self.typed(span, quote!((#value)));
        (Some(slot), value)
    }

    /// Like [`Self::typed_if`], for a parameter or the result of the kernel itself.
    pub fn typed_in_signature(
        &mut self,
        wanted: bool,
        span: Span,
        value: TokenStream,
    ) -> (Option<Slot>, TokenStream) {
        if !wanted || !self.callers_report_types {
            return self.typed_if(wanted, span, value);
        }
        let (slot, variable) = self.slots.type_slot(span);
        self.slots.gates.leave_to_callers(&variable);
        (Some(slot), quote_spanned!(span=> (*__omp_witness::is(#variable, &(#value)))))
    }

    /// Fills a slot with `ty`, to which `value` is coerced.
    pub fn coerced(&mut self, ty: &syn::Type, value: &TokenStream) -> (Slot, TokenStream) {
        let span = super::names::span_of(ty);
        let (slot, variable) = self.slots.type_slot(span);
        (slot, quote_spanned!(span=> __omp_witness::of::<#ty>(#variable, #value)))
    }

    /// Fills a slot with the value of `item`, which the host evaluates.
    pub fn constant(&mut self, span: Span, item: impl ToTokens) -> (Slot, TokenStream) {
        let variable = self.slots.variable(span);
        let need = quote_spanned!(span=> __omp_witness::ConstantOf(#variable));
        let fact = self.slots.gates.of_type(&need, span);
        let slot = self.slots.fact(fact);
        let show = hidden("show");
        (slot, quote_spanned!(span=> (*__omp_witness::constant(#variable, |#show| #show(&#item)))))
    }

    pub fn list<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a syn::Expr>,
    ) -> (Vec<tree::Expr>, Vec<TokenStream>) {
        exprs.into_iter().map(|expr| self.expr(expr)).unzip()
    }

    pub fn coercible_list<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a syn::Expr>,
    ) -> (Vec<tree::Expr>, Vec<TokenStream>) {
        exprs.into_iter().map(|expr| self.coercible(expr)).unzip()
    }

    pub fn optional(
        &mut self,
        expr: Option<&syn::Expr>,
    ) -> (Option<tree::Expr>, Option<TokenStream>) {
        expr.map(|expr| self.expr(expr)).unzip()
    }

    /// Runs `translate` in a scope of its own.
    pub fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scopes.depth();
        let result = translate(self);
        self.scopes.leave(depth);
        result
    }
}

pub fn unit() -> Translated {
    (tree::Expr::UNIT, quote!(()))
}
