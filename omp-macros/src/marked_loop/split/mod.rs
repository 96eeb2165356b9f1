//! Decides whether the host may split a loop among threads, each with partial totals of its own.
//!
//! Splitting must be unobservable: a scan's first pass, and each operand that the serial loop might
//! skip, must have no side effect. The body shows that by syntax on an allow-list together with
//! rustc's answers about its types, or under `#[target]` by its IR. Otherwise the loop runs in
//! order.

mod claims;
mod first_pass;
mod pure;
mod terms;
pub(super) mod updates;

pub use pure::has_let;
pub use terms::Terms;

use super::Analysis;
use super::host::view;
use crate::directive::Reduction;
use crate::function::{Function, Mode};
use crate::generated::{hidden, located, runtime};
use crate::profile;
use claims::Claims;
use omp_syntax::Combiner;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote};

pub struct Split {
    /// The body of the host closure. Its accumulators are numbered after the tallies.
    pub body: Expr,
    /// The numbers of the sums and products that have a tally, which detects overflow, in the order
    /// of the tallies.
    pub tallied: Vec<usize>,
    /// Statements that tell the runtime's `placement` whether the loop may be split, and what to
    /// tally.
    pub setup: TokenStream,
}

/// The path of the facade's `claim` module, which asks rustc about types.
pub(super) fn claim() -> TokenStream {
    quote!(::omp::__private::claim)
}

fn may_overflow(reduction: &Reduction) -> bool {
    matches!(reduction.operator, Combiner::Sum | Combiner::Product)
}

/// The host closure's body, and false if it has a scan for which no first pass was found.
fn host_body(analysis: &Analysis, tallied: &[usize], claims: &mut Claims) -> (Expr, bool) {
    let mut body = analysis.nest.body.clone();
    let scans = analysis.clauses.accumulators().any(|each| each.scanned);
    let first = scans.then(|| first_pass::of(&mut body, analysis, claims)).flatten();
    updates::rewrite(&mut body, analysis, tallied, claims);
    if let Some(first) = &first {
        let iteration = hidden("iteration");
        body = parse_quote!(if #iteration.is_first_pass { #first } else { #body });
    }
    updates::renumber(&mut body, tallied.len());
    (body, !scans || first.is_some())
}

impl Split {
    /// `variables` hold references to the accumulators' variables. `placement` names the generated
    /// variable that holds the runtime's placement.
    pub fn new(
        function: &Function,
        analysis: &Analysis,
        variables: &[Ident],
        placement: &Ident,
    ) -> Self {
        let Analysis { clauses, resolved, .. } = analysis;
        let accumulators: Vec<_> = clauses.accumulators().collect();
        let has_tally =
            |&number: &usize| may_overflow(accumulators[number]) && !accumulators[number].scanned;
        let tallied: Vec<_> = (0..accumulators.len()).filter(has_tally).collect();

        let kernel_slots = (function.mode == Mode::Target).then(Vec::new);
        let blank = |needs_kernel| Claims {
            kernel_slots: kernel_slots.clone(),
            needs_kernel,
            terms: Terms::new("term_type", &analysis.nest.body),
            ..Claims::default()
        };
        let mut claims = blank(false);
        let (mut body, mut has_passes) = host_body(analysis, &tallied, &mut claims);
        // If the kernel must decide anyway, start again without questions: no answer matters, and a
        // subject such as `x.into()` has no type outside its statement.
        if claims.needs_kernel {
            claims = blank(true);
            (body, has_passes) = host_body(analysis, &tallied, &mut claims);
        }
        let mut conditions = Vec::from_iter((!has_passes).then(|| quote!(false)));

        let (claim, checks, mut setup) = (claim(), profile::overflow_checks(), TokenStream::new());
        let is_slice = |&capture: &usize| {
            claims::question(&resolved.captures[capture].place.to_expr(), None, 2, "is_slice")
        };
        let questions = claims.ask(claims.arrays.iter().map(is_slice).collect());
        let Claims { slots, kernel_slots, ties, needs_kernel, needs_bounds, terms, .. } = claims;
        let (pointers, lengths) =
            (claims::confirm_pointers(analysis), claims::confirm_lengths(analysis));
        let all_slots = slots.iter().chain(kernel_slots.iter().flatten());
        setup.extend(quote! {
            #(let #ties = #claim::Tie::OPEN;)*
            #(let #all_slots = #claim::Claim::OPEN;)*
            #questions
            #pointers
            #lengths
        });
        setup.extend(terms.declarations());
        if needs_kernel || !slots.is_empty() {
            let bounds = needs_bounds.then(|| quote!(&& #placement.is_within_bounds()));
            let kernel = kernel_slots
                .map(|slots| quote!(|| #(#slots.holds() &&)* #placement.is_vouched_for()));
            conditions.push(quote!((!#needs_kernel #(&& #slots.holds())* #bounds #kernel)));
        }
        for (reduction, variable) in accumulators.iter().zip(variables) {
            let runtime = runtime(reduction.variable.span());
            if reduction.operator == Combiner::Sum {
                conditions.push(terms.adds_in_parts(
                    reduction,
                    quote_spanned!(reduction.variable.span()=> &*#variable),
                ));
            }
            conditions.extend(match reduction.operator {
                Combiner::Min | Combiner::Max => {
                    Some(quote!(#claim::holds(#claim::Ask::about(&*#variable).has_std_min())))
                }
                _ if !reduction.targets.is_empty() => {
                    let span = reduction.variable.span();
                    let (support, variable) = (super::choice::support(span), located(variable.clone(), span));
                    Some(quote_spanned!(span=> #support::splits(&*#variable)))
                }
                _ if may_overflow(reduction) && !reduction.scanned => Some(
                    quote_spanned!(reduction.variable.span()=> (!#checks || #runtime::can_tally(&*#variable))),
                ),
                _ => None,
            });
        }
        for (capture, each) in resolved.captures.iter().enumerate() {
            let Some(number) = each.reduction.filter(|&it| may_overflow(&clauses.reductions[it]))
            else {
                continue;
            };
            let only_adds = clauses.reductions[number].operator == Combiner::Sum
                && !resolved.subtracted.contains(&number);
            let (view, span) = (view(capture), clauses.reductions[number].variable.span());
            let runtime = runtime(span);
            conditions.push(
                quote_spanned!(span=> (!#checks || #runtime::overflows_alike(&#view, #only_adds))),
            );
        }
        if !conditions.is_empty() {
            let may_split = hidden("may_split");
            setup.extend(
                quote!(let #may_split = #(#conditions)&&*; #placement.splits_only_if(#may_split);),
            );
        }
        for &number in tallied.iter().rev() {
            let (variable, is_product) =
                (&variables[number], accumulators[number].operator == Combiner::Product);
            let span = Span::call_site().located_at(accumulators[number].variable.span());
            let call = quote_spanned!(span=> .tallied::<{ #checks as usize }, #is_product, _>(&*#variable));
            setup.extend(quote!(let mut #placement = #placement #call;));
        }
        Self { body, tallied, setup }
    }

    /// Stores the loop's `results`, the tallies first, in `variables`.
    pub fn store(
        &self,
        analysis: &Analysis,
        variables: &[Ident],
        results: &[Ident],
    ) -> TokenStream {
        let (tallies, totals) = results.split_at(self.tallied.len());
        let store = |(number, (variable, total)): (usize, (&Ident, &Ident))| {
            let Some(tally) = self.tallied.iter().position(|&each| each == number) else {
                return quote!(*#variable = #total;);
            };
            let (tally, operator) = (&tallies[tally], analysis.clauses.reductions[number].operator);
            let is_product = operator == Combiner::Product;
            quote!(*#variable = #tally.settle(#is_product, #total);)
        };
        variables.iter().zip(totals).enumerate().map(store).collect()
    }
}
