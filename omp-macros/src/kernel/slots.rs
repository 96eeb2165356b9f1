//! The slot variables whose types the witness infers, and the `Description` that is built from
//! them.
//!
//! rustc revisits every unresolved inference variable after each expression, which is quadratic. So
//! in a long function each statement declares its own slot variables, and only one variable for
//! that whole group is unresolved from the start.

use super::gates::Gates;
use super::translator::Contents;
use crate::generated::hidden;
use crate::profile;
use omp_syntax::{Function, Line, Slot};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::BTreeMap;
use std::mem;

/// How many slot variables are declared up front before grouping starts. That is cheaper while they
/// are few.
const UNGROUPED: usize = 96;

#[derive(Default)]
pub struct WitnessSlots {
    variables: usize,
    /// The statements that declare the ungrouped variables, and the variable of each group.
    declarations: TokenStream,
    /// The variables of the statement that is being translated, with their values.
    current: Vec<(Ident, TokenStream)>,
    /// The statements that unpack each finished group.
    groups: Vec<TokenStream>,
    facts: Vec<TokenStream>,
    /// A span on each line that a fault can be reported at.
    lines: BTreeMap<Line, Span>,
    pub gates: Gates,
}

impl WitnessSlots {
    /// Declares a variable whose type the witness is to infer. Errors about it point at `span`.
    pub fn variable(&mut self, span: Span) -> Ident {
        self.shaped_variable(span, &quote!(_))
    }

    /// Like [`Self::variable`], for a type whose outer `shape` is known, such as `(_, _)`.
    pub fn shaped_variable(&mut self, span: Span, shape: &TokenStream) -> Ident {
        self.variables += 1;
        let name = format_ident!("__omp_slot_{}", self.variables, span = span);
        let slot = quote_spanned!(span=> __omp_witness::slot::<#shape>());
        if self.variables <= UNGROUPED {
            self.declarations.extend(quote!(let #name = #slot;));
        } else {
            self.current.push((name.clone(), slot));
        }
        name
    }

    /// Starts a statement's group, and returns the enclosing statement's variables for
    /// `close_group`.
    pub fn open_group(&mut self) -> Vec<(Ident, TokenStream)> {
        mem::take(&mut self.current)
    }

    /// Ends a group, and returns the statement that declares its variables.
    pub fn close_group(&mut self, outer: Vec<(Ident, TokenStream)>) -> TokenStream {
        let (names, slots): (Vec<_>, Vec<_>) =
            mem::replace(&mut self.current, outer).into_iter().unzip();
        if names.is_empty() {
            return TokenStream::new();
        }
        let group = format_ident!("__omp_slots_{}", self.groups.len());
        let unpack = quote!(let (#(#names,)*) = __omp_witness::of(#group, (#(#slots,)*)););
        self.declarations.extend(quote!(let #group = __omp_witness::slot();));
        self.groups.push(unpack.clone());
        unpack
    }

    /// Adds a slot, whose content is the expression `fact` of type `Fact`.
    pub fn fact(&mut self, fact: TokenStream) -> Slot {
        self.facts.push(fact);
        self.facts.len() as Slot - 1
    }

    /// Wraps the expression of a slot's fact in another.
    pub fn refine(&mut self, slot: Slot, refine: impl FnOnce(&TokenStream) -> TokenStream) {
        let fact = &mut self.facts[slot as usize];
        *fact = refine(fact);
    }

    /// Adds a slot variable, and a slot that describes its type.
    pub fn type_slot(&mut self, span: Span) -> (Slot, Ident) {
        let variable = self.variable(span);
        let fact =
            self.gates.of_type(&quote_spanned!(span=> __omp_witness::TypeOf(#variable)), span);
        (self.fact(fact), variable)
    }

    pub fn line(&mut self, span: Span) -> Line {
        let line = span.start().line as Line;
        self.lines.entry(line).or_insert(span);
        line
    }

    pub fn declarations(&self) -> TokenStream {
        self.declarations.clone()
    }

    /// An expression of type `Description`. `identity` is the slot variable that holds the
    /// function.
    pub fn description(
        &self,
        function: &Function,
        identity: Option<Ident>,
        Contents { prints, calls_math }: Contents,
        span: Span,
    ) -> TokenStream {
        let identity = match identity {
            Some(function) => {
                quote!(::core::option::Option::Some(__omp_witness::identity(#function)))
            }
            None => quote!(::core::option::Option::None),
        };
        let file = quote_spanned!(span=> ::core::file!());
        let syntax = Literal::byte_string(&function.encode());
        let (facts, overflow_checks) = (&self.facts, profile::overflow_checks());
        let raise = self.raise(span);
        let unpack = &self.groups;
        let description = self.gates.around(&quote!(::omp::__private::front::Description {
            identity: #identity,
            file: #file,
            module: ::core::module_path!(),
            syntax: #syntax,
            facts: ::std::vec::Vec::from(&[#(#facts),*][..]),
            overflow_checks: #overflow_checks,
            prints: #prints,
            calls_math: #calls_math,
            raise: #raise,
        }));
        quote!({ #(#unpack)* #description })
    }

    /// A closure that panics at a given line. A panic's location can only come from a call's span,
    /// so each line has its own call.
    fn raise(&self, elsewhere: Span) -> TokenStream {
        let [line, message] = ["line", "message"].map(hidden);
        let call = |span: Span| quote_spanned!(span=> __omp_witness::raise(#message));
        let (lines, calls) = (self.lines.keys(), self.lines.values().copied().map(call));
        let elsewhere = call(elsewhere);
        quote!(|#line, #message| match #line { #(#lines => #calls,)* _ => #elsewhere })
    }
}
