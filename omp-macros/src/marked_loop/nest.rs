//! The normal form of a marked loop: a few integer axes, and one body.

use super::items::{IndexedItems, Opened, bind_owned, strided};
use super::prelude::{Guess, Iterable, Prelude, Source};
use crate::diagnostics::Diagnostics;
use crate::directive::{Clauses, DirectiveKind};
use crate::exits::for_each_exit;
use crate::function::{Function, Mode};
use crate::generated::{binding, hidden, label, runtime};
use crate::place::{peeled, spelling};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprMethodCall, Pat, Stmt, parse_quote};

pub struct Nest {
    /// Outermost first.
    pub axes: Vec<Axis>,
    /// The slices that iterators run over. The body indexes them.
    pub sources: Vec<Source>,
    pub body: Expr,
    /// The body before its names were resolved.
    pub unresolved: Expr,
    pub kind: DirectiveKind,
    /// The span of the outermost `for` keyword.
    pub span: Span,
}

pub struct Axis {
    /// The variables to bind before the loop, with their values. Each is evaluated once, in order.
    pub prelude: Vec<(Ident, TokenStream)>,
    /// The prelude variable that holds the runtime's `Axis`.
    pub handle: Ident,
    pub variable: Pat,
    /// What the user's loop runs over.
    pub written: Expr,
    pub has_step: bool,
    pub is_reversed: bool,
}

impl Axis {
    pub fn has_unit_step(&self) -> bool {
        !self.has_step && !self.is_reversed
    }

    /// The method of the axis's handle that gives its value for a counter.
    pub fn nth(&self) -> TokenStream {
        if self.has_unit_step() { quote!(nth_consecutive) } else { quote!(nth) }
    }
}

impl Nest {
    pub fn new(
        function: &Function,
        kind: DirectiveKind,
        clauses: &Clauses,
        marked: &ExprForLoop,
    ) -> syn::Result<Self> {
        let loops = super::collapse::loops(marked, clauses)?;
        let (mut axes, mut sources, mut statements) = (Vec::new(), Vec::new(), Vec::new());
        for (number, each) in loops.iter().enumerate() {
            let repeats_items = loops.len() > 1 || function.mode == Mode::Target;
            let (lets, sources) = (Vec::new(), &mut sources);
            let is_outer = number + 1 < loops.len();
            let mut prelude = Prelude { function, number, is_outer, repeats_items, lets, sources };
            match strided::indexed_axes(each, &mut prelude, &mut statements) {
                Some(indexed) => axes.extend(indexed),
                None => axes.push(axis(each, &mut prelude, &mut statements)?),
            }
        }
        let mut body = iteration(loops[loops.len() - 1], kind)?;
        super::resolve::terminate_calls(&mut body);
        let body: Expr = parse_quote!({ #(#statements)* #body; });
        let (unresolved, span) = (Expr::PLACEHOLDER, marked.for_token.span);
        let mut nest = Self { axes, sources, body, unresolved, kind, span };
        if !clauses.lastprivate.is_empty() {
            nest.keep_last(function, &clauses.lastprivate);
        }
        nest.unresolved = nest.body.clone();
        Ok(nest)
    }

    /// Borrows `scalar` as a slice of one element, after the ranges have been evaluated. Returns
    /// the variable that holds the slice.
    pub fn add_cell(&mut self, scalar: &Expr, is_result: bool) -> Ident {
        let slice = hidden(format!("cell_{}", self.sources.len()));
        let value = quote_spanned!(scalar.span()=> ::core::slice::from_mut(&mut #scalar));
        let innermost = self.axes.len() - 1;
        self.axes[innermost].prelude.push((slice.clone(), value));
        let (name, written) = (spelling(scalar), scalar.clone());
        self.sources.push(Source { slice: slice.clone(), name, written, chunk: None, is_result });
        slice
    }

    /// Implements `lastprivate`: each iteration gets its own `variables`, and the last iteration
    /// stores its values.
    fn keep_last(&mut self, function: &Function, variables: &[Ident]) {
        let (mut before, mut is_last, mut stores) = (TokenStream::new(), Vec::new(), Vec::new());
        for (number, axis) in self.axes.iter_mut().enumerate() {
            let (value, last, handle) =
                (hidden(format!("value_{number}")), hidden(format!("last_{number}")), &axis.handle);
            let pattern = std::mem::replace(&mut axis.variable, parse_quote!(#value));
            axis.prelude.push((last.clone(), quote!(#handle.last())));
            before.extend(binding(&pattern, &value).into_token_stream());
            is_last.push(quote!(#value == #last));
        }
        let mut declarations = TokenStream::new();
        for variable in variables {
            let cell = self.add_cell(&parse_quote!(#variable), true);
            let copy = match function.mode {
                Mode::Parallel => quote!(::core::clone::Clone::clone(&#cell[0])),
                Mode::Target => quote!(#cell[0]),
            };
            // The dead branch fixes the copy's type. rustc checks that each iteration assigns the
            // copy before reading it.
            declarations.extend(quote!(let mut #variable; if false { #variable = #copy; }));
            stores.push(quote!(#cell[0] = #variable;));
        }
        let body = &self.body;
        self.body =
            parse_quote!({ #declarations { #before #body } if #(#is_last)&&* { #(#stores)* } });
    }
}

/// Splits `items` into a base iterator and its `rev`, `step_by`, `skip` and `take` calls, innermost
/// first.
pub fn split_adaptors(items: &Expr) -> (&Expr, Vec<&ExprMethodCall>) {
    let (mut core, mut adaptors) = (peeled(items), Vec::new());
    while let Expr::MethodCall(call) = core
        && matches!(call.method.to_string().as_str(), "rev" | "step_by" | "skip" | "take")
    {
        adaptors.insert(0, call);
        core = peeled(&call.receiver);
    }
    (core, adaptors)
}

/// The axis of one loop. The statements that bind its items, if any, are added to `statements`.
fn axis(
    each: &ExprForLoop,
    prelude: &mut Prelude<'_>,
    statements: &mut Vec<Stmt>,
) -> syn::Result<Axis> {
    let (core, mut adaptors) = split_adaptors(&each.expr);
    let (items, counter) = (
        Iterable { expr: core, is_converted: adaptors.is_empty() },
        hidden(format!("item_{}", prelude.number)),
    );
    let (guess, runtime) = (prelude.guess(items), runtime(core.span()));
    let (mut values, variable) = match guess {
        Guess::Range => {
            let mut variable = (*each.pat).clone();
            // The variable may shadow a name in an outer loop's pattern, so it is bound afterwards.
            if !statements.is_empty() {
                statements.push(binding(&variable, &counter));
                variable = parse_quote!(#counter);
            }
            (quote_spanned!(core.span()=> #runtime::Axis::over(#core)), variable)
        }
        Guess::Unknown => {
            let (axis, items) = Opened::prepare(items, prelude);
            bind_owned(&each.pat, items.item(&counter), statements);
            (axis.into_token_stream(), parse_quote!(#counter))
        }
        _ => {
            let mut items = IndexedItems::prepare(items, prelude)?;
            // The adaptors decide how far an open range advances, and so whether it overflows.
            if items.has_open_range() {
                items = adaptors.drain(..).fold(items, |items, call| items.adapt(call, prelude));
            }
            items.bind(&each.pat, &parse_quote!(#counter), statements);
            let trips = items.trips();
            (quote!(#runtime::Axis::over(0..#trips)), parse_quote!(#counter))
        }
    };
    for call in &adaptors {
        let (method, arguments) = (&call.method, &call.args);
        values.extend(quote_spanned!(method.span()=> .#method(#arguments)));
    }
    let handle = prelude.evaluate(values);
    Ok(Axis {
        prelude: std::mem::take(&mut prelude.lets),
        handle,
        variable,
        written: (*each.expr).clone(),
        has_step: adaptors.iter().any(|call| call.method == "step_by"),
        is_reversed: adaptors.iter().any(|call| call.method == "rev"),
    })
}

/// The innermost loop's body, as a block that `continue` breaks out of.
fn iteration(innermost: &ExprForLoop, kind: DirectiveKind) -> syn::Result<Expr> {
    let (mut body, mut diagnostics) = (innermost.body.clone(), Diagnostics::default());
    let own_label = innermost.label.as_ref().map(|label| &label.name);
    let (end, mut continues) = (label("iteration", Span::call_site()), false);
    for_each_exit(&mut body, |exit| match exit {
        _ if kind == DirectiveKind::Serial => {
            let message = "a `#[serial]` block runs on the device, so it can't be left early; set a variable in it, and test that afterwards";
            diagnostics.error(exit, message);
        }
        Expr::Continue(next) if next.label.is_none() || next.label.as_ref() == own_label => {
            continues = true;
            *exit = parse_quote!(break #end);
        }
        Expr::Await(wait) => {
            diagnostics
                .error(wait.await_token, "a marked loop can't `.await`; do that before the loop");
        }
        _ => {
            let message = "iterations run in parallel, so none can leave the marked loop by `break`, \
                           `return` or `?`; skip the rest of an iteration with `continue`, and report \
                           a finding through `reduction(||: found)` or `reduction(min: first)`";
            diagnostics.error(exit, message);
        }
    });
    let label = continues.then(|| syn::Label { name: end, colon_token: Default::default() });
    diagnostics.finish(Expr::Block(syn::ExprBlock { attrs: Vec::new(), label, block: body }))
}
