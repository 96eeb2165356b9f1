//! The variables that the witness fills, and the description that is made of them.

use crate::profile;
use omp_syntax::{Function, Line, Slot};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Slots {
    declarations: Vec<TokenStream>,
    facts: Vec<TokenStream>,
    /// A token on each line that a fault can be blamed on.
    lines: BTreeMap<Line, Span>,
}

impl Slots {
    /// Declares a variable whose type the witness is to infer. Errors about it point at `span`.
    pub fn variable(&mut self, span: Span) -> Ident {
        self.shaped_variable(span, &quote!(_))
    }

    /// The same, for a type of which the outline is known.
    pub fn shaped_variable(&mut self, span: Span, shape: &TokenStream) -> Ident {
        let name = format_ident!("__omp_slot_{}", self.declarations.len(), span = span);
        self.declarations.push(quote_spanned!(span=> let #name = __omp_witness::slot::<#shape>();));
        name
    }

    /// Adds an expression of type `Fact`.
    pub fn fact(&mut self, fact: TokenStream) -> Slot {
        self.facts.push(fact);
        self.facts.len() as Slot - 1
    }

    /// A variable, and the slot that describes its type.
    pub fn type_slot(&mut self, span: Span) -> (Slot, Ident) {
        let variable = self.variable(span);
        (self.fact(quote_spanned!(span=> __omp_witness::type_fact(#variable))), variable)
    }

    pub fn line(&mut self, span: Span) -> Line {
        let line = span.start().line as Line;
        self.lines.entry(line).or_insert(span);
        line
    }

    pub fn declarations(&self) -> TokenStream {
        self.declarations.iter().cloned().collect()
    }

    /// An expression of type `Description`.
    pub fn description(
        &self,
        function: &Function,
        identity: &TokenStream,
        prints: bool,
        span: Span,
    ) -> TokenStream {
        let file = quote_spanned!(span=> ::core::file!());
        let syntax = Literal::byte_string(&function.encode());
        let (facts, overflow_checks) = (&self.facts, profile::overflow_checks());
        let raise = self.raise(span);
        quote!(::omp::__private::front::Description {
            identity: #identity,
            file: #file,
            syntax: #syntax,
            facts: ::std::vec::Vec::from(&[#(#facts),*][..]),
            overflow_checks: #overflow_checks,
            prints: #prints,
            raise: #raise,
        })
    }

    /// A panic's location can only come from a call's span, so each line has a call.
    fn raise(&self, elsewhere: Span) -> TokenStream {
        let [line, message] =
            ["__omp_line", "__omp_message"].map(|name| Ident::new(name, Span::mixed_site()));
        let call = |span: Span| quote_spanned!(span=> __omp_witness::raise(#message));
        let (lines, calls) = (self.lines.keys(), self.lines.values().copied().map(call));
        let elsewhere = call(elsewhere);
        quote!(|#line, #message| match #line { #(#lines => #calls,)* _ => #elsewhere })
    }
}
