//! Generates the closure that host threads run. It reaches the captures through the runtime's
//! views.

mod access;
mod lanes;
mod output;
pub mod prediction;
pub mod scout;
mod stand_in;
mod straight;
mod strided;

use crate::spans::standing_for;
pub use access::leading_part;
pub use lanes::spread_reductions;
pub use straight::is_straight;

use super::Team;
use super::intrinsic::{self, IN_MACRO, INNER_LOOP};
use super::nest::Nest;
use super::resolve::{Held, Resolved};
use crate::directive::Floats;
use crate::function::Mode;
use crate::generated::{binding, hidden, runtime};
use crate::marker::{Marker, rewrite_markers};
use crate::place::peeled;
use access::Accesses;
use omp_syntax::Planned;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, parse_quote, parse_quote_spanned};

/// The variable that holds a capture's view, before the loop and in it.
pub fn view(capture: usize) -> Ident {
    hidden(format!("view_{capture}"))
}

/// The variable that holds the claims on a capture's elements.
pub fn claims(capture: usize) -> Ident {
    hidden(format!("claims_{capture}"))
}

/// Numbered variables for the accumulators, and the nested-pair pattern that binds them.
pub fn accumulators(prefix: &str, count: usize) -> (Vec<Ident>, TokenStream) {
    let names: Vec<_> = (0..count).map(|number| hidden(format!("{prefix}_{number}"))).collect();
    let pattern = names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));
    (names, pattern)
}

/// The generated closure, and what the launch needs around it.
pub struct HostClosure {
    /// Statements that must come before the launch is planned.
    pub declarations: TokenStream,
    /// For each capture, an expression that says whether the plan must treat each element as a
    /// whole, because a user's `Deref` or `Index` may lie on the path to a part.
    pub opaque: Vec<TokenStream>,
    /// The arguments of the runtime's `PlacedLoop::finish`.
    pub arguments: TokenStream,
}

pub fn closure(
    nest: &Nest,
    mut body: Expr,
    resolved: &Resolved,
    reductions: usize,
    (mode, floats): (Mode, Floats),
    team: Option<&Team>,
) -> HostClosure {
    let (shares, share_pattern) = accumulators("share", reductions);
    prediction::confirm_inner_loops(&mut body, resolved);
    let (outputs, accesses) =
        (&output::outputs(&body, resolved, nest.axes.len()), Accesses::new(resolved));
    let mut rewriter = ClosureRewriter { resolved, mode, floats, team, shares, outputs, accesses };
    rewrite_markers(&mut body, &mut |expr| rewriter.rewrite(expr));

    let (accesses, captures) = (rewriter.accesses, 0..resolved.captures.len());
    let (handles, routes) = (nest.axes.iter().map(|axis| axis.handle.clone()), accesses.routes());
    let claimed = captures.clone().filter(|&it| resolved.captures[it].is_claimed);
    // The body has references to the views, and a scout's probes take the views themselves.
    let scout = |capture| {
        let (views, closure) =
            (captures.clone().map(view), scout::closure(nest, resolved, capture));
        let originals = views.clone();
        quote!({ #(let #views = *#originals;)* #closure })
    };
    let (claimed, scouts): (Vec<_>, Vec<_>) = claimed.map(|it| (claims(it), scout(it))).unzip();
    let views: Vec<_> = handles
        .chain(captures.clone().map(view))
        .chain(routes.clone())
        .chain(claimed.clone())
        .collect();
    let numbered = |name| {
        (0..nest.axes.len()).map(|axis| hidden(format!("{name}_{axis}"))).collect::<Vec<_>>()
    };
    let (counters, values) = (numbered("counter"), numbered("axis_value"));
    let nth = nest.axes.iter().zip(&counters).map(|(axis, counter)| {
        let (handle, nth) = (&axis.handle, axis.nth());
        quote!(#handle.#nth(#counter))
    });
    let variables =
        nest.axes.iter().zip(&values).map(|(axis, value)| binding(&axis.variable, value));
    let (leaves, declarations) =
        (prediction::leaves(nest, resolved, &values), accesses.declarations());
    let (iteration, runtime) = (hidden("iteration"), runtime(Span::call_site()));
    let reduced =
        captures.clone().filter(|&each| resolved.captures[each].reduction.is_some()).map(view);
    let (output_views, windows): (Vec<_>, Vec<_>) =
        outputs.iter().map(|&each| view(each)).zip(0usize..).unzip();
    let number = nest.axes.iter().zip(&counters).fold(quote!(0), |outer, (axis, counter)| {
        let handle = &axis.handle;
        quote!((#outer * #handle.len() as ::core::primitive::u64 + #counter))
    });
    let (all_counters, scout) = (quote!([#(#counters),*]), hidden("scout"));

    let held = captures.clone().filter(|&it| resolved.captures[it].held.is_some()).map(view);

    let arguments = quote! {
        [#(#output_views.output(#outputs)),*],
        (#(#views,)*),
        #[inline(always)]
        |#all_counters, (#(#views,)*), #share_pattern, #iteration| {
            #(let #values = #nth;)*
            #leaves

            #(let #held = unsafe { #held.borrow_in_turn() };)*
            #(let #claimed = match (#scouts) { #scout => unsafe { #claimed.of(#number, #all_counters, #scout) } };)*
            #(let #reduced = unsafe { #reduced.copy(#iteration.copy) };)*
            #(let #output_views = #output_views.through(#iteration.windows[#windows]);)*
            #declarations
            #(#variables)*
            #body;
            #(if !#iteration.is_first_pass { #output_views.confirm_stored() })*
            #runtime::EndOfIteration
        }
    };
    let declarations = quote!(#(let #routes = #runtime::route::Route::NEW;)*);
    HostClosure {
        declarations,
        opaque: captures.map(|each| accesses.is_opaque(each)).collect(),
        arguments,
    }
}

struct ClosureRewriter<'a> {
    resolved: &'a Resolved,
    mode: Mode,
    floats: Floats,
    team: Option<&'a Team>,
    shares: Vec<Ident>,
    outputs: &'a [usize],
    accesses: Accesses<'a>,
}

impl ClosureRewriter<'_> {
    /// What replaces `expr`. The markers inside the result are replaced in turn.
    fn rewrite(&mut self, expr: &Expr) -> Option<Expr> {
        if let Some(store) = output::rewrite(expr, self.outputs, self.resolved, &mut self.accesses)
        {
            return Some(store);
        }
        if let Some(call) = strided::rewrite(expr, self.resolved) {
            return Some(call);
        }
        match (Marker::read(expr), expr) {
            (Some((Marker::Capture(capture), place)), _) => {
                let (view, capture) =
                    (view(capture as usize), &self.resolved.captures[capture as usize]);
                // A view's copy of a small value has another address and a shorter lifetime. A
                // kernel's body can't observe that, but a `#[parallel]` body that borrows it can.
                let is_observed = self.mode == Mode::Parallel && capture.is_borrowed;
                Some(verbatim(
                    place,
                    match capture.held {
                        Some(Held::ByReference) => quote!(#view),
                        Some(Held::Itself) => quote!(*#view),
                        None if is_observed => quote!(*#view.original()),
                        None => quote!(*#view.get()),
                    },
                ))
            }
            (Some((Marker::Accumulator(number), place)), _) => {
                let share = &self.shares[number as usize];
                Some(verbatim(place, quote!(*#share)))
            }

            (Some((Marker::Access(number), place)), _) => {
                let access = &self.resolved.accesses[number as usize];
                Some(match peeled(place) {
                    Expr::Unary(_) => place.clone(),
                    _ if self.resolved.is_written(access.capture) => {
                        self.accesses.borrowed(access, place)
                    }
                    _ => self.accesses.read(access, place),
                })
            }
            (_, Expr::Call(call)) => {
                let name = intrinsic::name_of(call)?;
                if name == INNER_LOOP {
                    self.inner_loop(call)
                } else if name == IN_MACRO {
                    Some(stand_in::declare(call, self.resolved))
                } else {
                    Some(self.intrinsic(&name, call))
                }
            }
            (_, Expr::MethodCall(call)) if self.floats == Floats::Fast && is_approximate(call) => {
                let (receiver, runtime) = (&call.receiver, runtime(call.method.span()));
                let receiver = parse_quote!(#runtime::Probe::new(&#receiver).approximate());
                Some(Expr::MethodCall(ExprMethodCall { receiver, ..call.clone() }))
            }
            (_, Expr::MethodCall(call)) if call.method == "len" || call.method == "is_empty" => {
                let mut call = call.clone();
                *call.receiver = self.measured(&call.receiver)?;
                Some(Expr::MethodCall(call))
            }
            _ => None,
        }
    }

    fn inner_loop(&self, call: &ExprCall) -> Option<Expr> {
        let (number, marked) = (call.args.first()?, call.args.last()?);
        let number: syn::LitInt = parse_quote!(#number);
        let clauses = &self.team?.loops[number.base10_parse::<usize>().ok()?];
        let Expr::ForLoop(each) = marked else { return None };
        Some(lanes::in_lanes(clauses, each).unwrap_or_else(|| marked.clone()))
    }

    /// The receiver that replaces a captured array in a call of `len` or `is_empty`.
    fn measured(&self, array: &Expr) -> Option<Expr> {
        let (Marker::Capture(capture), place) = Marker::read(array)? else { return None };
        let (capture, view) = (capture as usize, view(capture as usize));
        let receiver = if self.resolved.is_written(capture) {
            quote!(#view)
        } else {
            quote!(*#view.measured())
        };
        self.resolved.captures[capture].is_indexed.then(|| verbatim(place, receiver))
    }

    /// The host's form of a call of an intrinsic.
    fn intrinsic(&mut self, name: &Ident, call: &ExprCall) -> Expr {
        let (span, mut arguments) = (name.span(), call.args.iter());
        match arguments.next() {
            Some(Expr::Reference(borrow)) if intrinsic::is_atomic(name) => {
                let (runtime, element) = (runtime(span), hidden("element"));
                let pointer = match Marker::read(&borrow.expr) {
                    Some((Marker::Access(number), place)) => {
                        self.accesses.pointer(&self.resolved.accesses[number as usize], place)
                    }
                    // The target is a local of the team, and not in a captured array.
                    _ => quote!(::core::ptr::from_mut(#borrow)),
                };
                let location =
                    quote_spanned!(span=> #runtime::atomic::AtomicLocation::new(#element));
                let location = quote!(match #pointer { #element => unsafe { #location } });
                parse_quote_spanned!(span=> #runtime::atomic::#name(#location, #(#arguments),*))
            }
            _ => unreachable!("the host has no other intrinsic"),
        }
    }
}

/// Whether the host has an approximation of this method, and the call doesn't use it yet.
fn is_approximate(call: &ExprMethodCall) -> bool {
    let is_done =
        matches!(&*call.receiver, Expr::MethodCall(inner) if inner.method == "approximate");
    !is_done && ["exp", "exp2", "ln", "log2", "log10"].iter().any(|name| call.method == name)
}

/// The expression that says whether a subscript of this kind needs its bounds check.
fn is_checked(planned: Planned) -> TokenStream {
    let checked = hidden("iteration");
    match planned {
        Planned::No => quote!(true),
        Planned::Conditional => quote!(#checked.conditional),
        Planned::Unconditional => quote!(#checked.unconditional),
    }
}

/// `tokens` in parentheses, with spans that put errors and panics at `place`. Without the
/// parentheses, an expression that starts or ends with `tokens` would get the attribute's span.
fn verbatim(place: &Expr, tokens: TokenStream) -> Expr {
    let located = tokens.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(place.span()));
        token
    });
    Expr::Verbatim(standing_for(place, quote_spanned!(place.span()=> (#(#located)*))))
}
