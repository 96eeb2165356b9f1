//! The operands of a loop's updates, and whether each sum only takes whole values with `+=`.
//!
//! A program's own type may give any other update another meaning than the `+=` that joins parts.

use crate::directive::{CombinerSyntax, Reduction};
use crate::generated::{hidden, runtime};
use crate::marked_loop::update::UpdateStep;
use crate::place::{FieldPath, identifiers};
use omp_syntax::Combiner;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, parse_quote_spanned};

#[derive(Clone, Default)]
pub struct Terms {
    /// Starts the names of the variables.
    prefix: &'static str,
    /// For each term of a sum, the sum and the variable that gets the term's type. An update that
    /// is no `+=`, or that rustc may never see, has no variable.
    updates: Vec<(FieldPath, Option<Ident>)>,
    /// Whether a `cfg` or a macro may remove the current code, which would leave a type open.
    pub may_be_removed: bool,
}

impl Terms {
    pub fn new(prefix: &'static str, body: &impl ToTokens) -> Self {
        let names = identifiers(body.to_token_stream());
        let may_be_removed = names.iter().any(|name| name == "cfg" || name == "cfg_attr");
        Self { prefix, updates: Vec::new(), may_be_removed }
    }

    /// Wraps `operand` in a call that yields a `Term`, and has rustc confirm that the reduction's
    /// operator on it is std's.
    pub fn term(&mut self, reduction: &Reduction, step: &UpdateStep, operand: &Expr) -> Expr {
        claimed("term", reduction, self.note(reduction, step), operand)
    }

    /// Like [`Self::term`], but the call yields `operand` itself.
    pub fn as_term(&mut self, reduction: &Reduction, step: &UpdateStep, operand: &Expr) -> Expr {
        claimed("as_term", reduction, self.note(reduction, step), operand)
    }

    fn note(&mut self, reduction: &Reduction, step: &UpdateStep) -> Option<Ident> {
        (reduction.operator == Combiner::Sum && !reduction.is_array).then_some(())?;
        let adds = matches!(step, UpdateStep::Operator(BinOp::AddAssign(_)));
        let variable = (adds && !self.may_be_removed)
            .then(|| hidden(format!("{}_{}", self.prefix, self.updates.len())));
        self.updates.push((reduction.place.clone(), variable.clone()));
        variable
    }

    /// The statements that must precede the loop.
    pub fn declarations(&self) -> TokenStream {
        let (variables, open) = (self.updates.iter().filter_map(|it| it.1.as_ref()), open());
        quote!(#(let #variables = #open;)*)
    }

    /// Whether `sum`, to whose value `total` refers, may be computed in parts.
    pub fn adds_in_parts(&self, sum: &Reduction, total: TokenStream) -> TokenStream {
        let own = self.updates.iter().filter(|(place, _)| *place == sum.place);
        let are_whole = own.map(|(_, variable)| match variable {
            Some(variable) => quote!(#variable.is_that_of(#total)),
            None => quote!(false),
        });
        let are_whole = are_whole.reduce(|all, next| quote!(#all & #next)).unwrap_or(quote!(true));
        let span = sum.variable.span();
        let runtime = runtime(span);
        quote::quote_spanned!(span=> #runtime::own_sum::adds_in_parts(#total, #are_whole))
    }
}

/// The number of [`Terms::term`], for a term whose type nothing asks.
pub fn number(reduction: &Reduction, operand: &Expr) -> Expr {
    let term = claimed("term", reduction, None, operand);
    parse_quote_spanned!(operand.span()=> #term.0)
}

fn open() -> TokenStream {
    let runtime = runtime(Span::call_site());
    quote!(#runtime::own_sum::TermType::OPEN)
}

fn claimed(function: &str, reduction: &Reduction, ty: Option<Ident>, operand: &Expr) -> Expr {
    let (span, operator) = (operand.span(), reduction.operator.marker_type(quote!(false)));
    let (runtime, function) = (runtime(span), Ident::new(function, span));
    let ty = ty.map_or_else(open, Ident::into_token_stream);
    parse_quote_spanned!(span=> #runtime::#function::<#operator, _, _>(#ty, #operand))
}
