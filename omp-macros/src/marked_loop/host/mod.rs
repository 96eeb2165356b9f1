//! The body as a native closure, which reaches its captures through the runtime's views.

mod lanes;
mod outline;

pub use outline::is_straight;

use super::Team;
use super::intrinsic::{self, INNER_LOOP};
use super::nest::Nest;
use super::resolve::Resolved;
use crate::directive::Floats;
use crate::generated::{binding, hidden, runtime};
use crate::marker::{Marker, rewrite_markers};
use crate::place::peeled;
use omp_plan::AccessKind;
use omp_syntax::Planned;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprCall, ExprMethodCall, parse_quote, parse_quote_spanned};

/// The variable that holds a capture's view, before the loop and in it.
pub fn view(capture: usize) -> Ident {
    hidden(format!("view_{capture}"))
}

/// The variables of the accumulators, and the nested pairs that bind them.
pub fn accumulators(prefix: &str, count: usize) -> (Vec<Ident>, TokenStream) {
    let names: Vec<_> = (0..count).map(|number| hidden(format!("{prefix}_{number}"))).collect();
    let pattern = names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));
    (names, pattern)
}

/// The arguments of the runtime's `Placement::finish`.
pub fn views_and_closure(
    nest: &Nest,
    resolved: &Resolved,
    reductions: usize,
    floats: Floats,
    team: Option<&Team>,
) -> TokenStream {
    let (shares, share_pattern) = accumulators("share", reductions);
    let mut rewriter = Rewriter { resolved, floats, team, shares, subscripts: Vec::new() };
    let mut body = nest.body.clone();
    rewrite_markers(&mut body, &mut |expr| rewriter.rewrite(expr));

    let handles = nest.axes.iter().map(|axis| axis.handle.clone());
    let views: Vec<_> = handles.chain((0..resolved.captures.len()).map(view)).collect();
    let counters: Vec<_> =
        (0..nest.axes.len()).map(|axis| hidden(format!("counter_{axis}"))).collect();
    let variables = nest.axes.iter().zip(&counters).map(|(axis, counter)| {
        let (variable, handle) = (&axis.variable, &axis.handle);
        let nth = if axis.has_unit_step() { quote!(nth_consecutive) } else { quote!(nth) };
        binding(variable, quote!(#handle.#nth(#counter)))
    });
    let subscripts = rewriter.subscripts.iter().map(|&(capture, planned)| {
        let (name, view, checked) =
            (subscripts(capture, planned), view(capture), is_checked(planned));
        quote!(let #name = unsafe { #view.subscripts(#checked) };)
    });
    let (checked, runtime) = (hidden("iteration"), runtime(Span::call_site()));
    let reduced = (0..resolved.captures.len())
        .filter(|&each| resolved.captures[each].reduction.is_some())
        .map(view);
    let outputs = outline::outputs(resolved, nest.axes.len());
    let (output_views, windows): (Vec<_>, Vec<_>) =
        outputs.iter().map(|&each| view(each)).zip(0usize..).unzip();
    quote! {
        [#(#output_views.output(#outputs)),*],
        (#(#views,)*),
        #[inline(always)]
        |[#(#counters),*], (#(#views,)*), #share_pattern, #checked| {
            #(let #reduced = unsafe { #reduced.copy(#checked.copy) };)*
            #(let #output_views = #output_views.through(#checked.windows[#windows]);)*
            #(#subscripts)*
            #(#variables)*
            #body;
            #runtime::EndOfIteration
        }
    }
}

struct Rewriter<'a> {
    resolved: &'a Resolved,
    floats: Floats,
    team: Option<&'a Team>,
    shares: Vec<Ident>,
    /// The ways in which the body indexes arrays that it only reads.
    subscripts: Vec<(usize, Planned)>,
}

impl Rewriter<'_> {
    /// What replaces `expr`. The markers inside the result are replaced in turn.
    fn rewrite(&mut self, expr: &Expr) -> Option<Expr> {
        match (Marker::read(expr), expr) {
            (Some((Marker::Capture(capture), place)), _) => {
                let view = view(capture as usize);
                Some(verbatim(place, quote!(*#view.get())))
            }
            (Some((Marker::Accumulator(number), place)), _) => {
                let share = &self.shares[number as usize];
                Some(verbatim(place, quote!(*#share)))
            }
            (Some((Marker::Access(number), place)), _) => {
                let access = &self.resolved.accesses[number as usize];
                let is_written = self.resolved.is_written(access.capture);
                Some(match access.kind {
                    _ if !is_written => place.clone(),
                    AccessKind::Update if self.resolved.is_lent(access.capture) => lent(place),
                    kind => borrowed(place, kind),
                })
            }
            (Some((Marker::Subscript(planned), Expr::Index(index))), _) => {
                self.read(index, planned)
            }
            (_, Expr::Index(index)) => self.read(index, Planned::No),
            (_, Expr::Call(call)) => {
                let name = intrinsic::name_of(call)?;
                if name == INNER_LOOP {
                    self.inner_loop(call)
                } else {
                    Some(self::intrinsic(&name, call))
                }
            }
            (_, Expr::MethodCall(call)) if self.floats == Floats::Fast && is_approximate(call) => {
                let (receiver, runtime) = (&call.receiver, runtime(call.method.span()));
                let receiver = parse_quote!(#runtime::Probe::new(&#receiver).approximate());
                Some(Expr::MethodCall(ExprMethodCall { receiver, ..call.clone() }))
            }
            (_, Expr::MethodCall(call)) if call.method == "len" || call.method == "is_empty" => {
                let mut call = call.clone();
                *call.receiver = self.indexable(&call.receiver, Planned::No)?;
                Some(Expr::MethodCall(call))
            }
            (_, Expr::Binary(update)) => {
                let number = match Marker::read(&update.left)?.0 {
                    _ if !matches!(update.op, BinOp::AddAssign(_) | BinOp::SubAssign(_)) => {
                        return None;
                    }
                    Marker::Accumulator(number) => number as usize,
                    Marker::Access(access) => {
                        self.resolved.captures[self.resolved.accesses[access as usize].capture]
                            .reduction?
                    }
                    _ => return None,
                };
                let function = match update.op {
                    _ if !self.resolved.subtracted.contains(&number) => return None,
                    BinOp::SubAssign(_) => quote!(wrapping_sub),
                    _ => quote!(wrapping_add),
                };
                let (share, term) = (&update.left, &update.right);
                let runtime = runtime(update.op.span());
                Some(parse_quote!(#runtime::#function(#term, &mut #share)))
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

    fn read(&mut self, index: &syn::ExprIndex, planned: Planned) -> Option<Expr> {
        let mut index = index.clone();
        *index.expr = self.indexable(&index.expr, planned)?;
        Some(Expr::Index(index))
    }

    /// What stands for a captured array under a subscript or `len`.
    fn indexable(&mut self, array: &Expr, planned: Planned) -> Option<Expr> {
        let (Marker::Capture(capture), place) = Marker::read(array)? else { return None };
        let capture = capture as usize;
        if !self.resolved.captures[capture].is_indexed {
            return None;
        }
        let mut name = view(capture);
        if !self.resolved.is_written(capture) {
            name = subscripts(capture, planned);
            if !self.subscripts.contains(&(capture, planned)) {
                self.subscripts.push((capture, planned));
            }
        }
        Some(verbatim(place, quote!(#name)))
    }
}

/// Whether the host has an approximation of this method, and the call doesn't use it yet.
fn is_approximate(call: &ExprMethodCall) -> bool {
    let is_done =
        matches!(&*call.receiver, Expr::MethodCall(inner) if inner.method == "approximate");
    !is_done && ["exp", "exp2", "ln", "log2", "log10"].iter().any(|name| call.method == name)
}

/// The host's form of a call of an intrinsic.
fn intrinsic(name: &Ident, call: &ExprCall) -> Expr {
    let (span, iteration, mut arguments) = (name.span(), hidden("iteration"), call.args.iter());
    match arguments.next() {
        Some(Expr::Reference(borrow)) if intrinsic::is_atomic(name) => {
            let (runtime, element) = (runtime(span), hidden("element"));
            let (statements, projections) = match Marker::read(&borrow.expr) {
                Some((Marker::Access(_), place)) => parts(place),
                // A team's local.
                _ => (vec![quote!(let #element = ::core::ptr::from_mut(#borrow);)], quote!()),
            };
            let location = quote_spanned!(span=> #runtime::atomic::Location::new(&raw mut (*#element) #projections));
            let location = quote!({ #(#statements)* unsafe { #location } });
            parse_quote_spanned!(span=> #runtime::atomic::#name(#location, #(#arguments),*))
        }
        Some(argument) => parse_quote_spanned!(span=> #iteration.#name(#argument)),
        None => parse_quote!(#iteration.#name),
    }
}

/// A part of a written array. Only that part is borrowed.
fn borrowed(place: &Expr, kind: AccessKind) -> Expr {
    let (statements, projections) = parts(place);
    let (element, mutability) =
        (hidden("element"), (kind != AccessKind::Read).then(|| quote!(mut)));
    // A subscript's panic is on the line of these parentheses.
    let element = quote_spanned!(place.span()=> (*#element));
    let borrow = quote!(unsafe { &#mutability #element #projections });
    parse_quote_spanned!(place.span()=> (*{ #(#statements)* #borrow }))
}

/// An element of an array that may turn out to be immutable.
fn lent(place: &Expr) -> Expr {
    let ((statements, _), element, runtime) =
        (parts(place), hidden("element"), runtime(Span::call_site()));
    let borrow = quote!(unsafe { #runtime::Lend::lend(#element) });
    parse_quote_spanned!(place.span()=> (*{ #(#statements)* #borrow }))
}

/// Statements that evaluate the subscripts outside any `unsafe` block and find the element, and the
/// way from there to `place`.
fn parts(place: &Expr) -> (Vec<TokenStream>, TokenStream) {
    let (mut statements, mut projections) = (Vec::new(), TokenStream::new());
    locate(place, Planned::No, &mut statements, &mut projections);
    (statements, projections)
}

fn locate(
    place: &Expr,
    planned: Planned,
    statements: &mut Vec<TokenStream>,
    projections: &mut TokenStream,
) {
    match (Marker::read(peeled(place)), peeled(place)) {
        (Some((Marker::Subscript(planned), index)), _) => {
            locate(index, planned, statements, projections)
        }
        (_, Expr::Field(field)) => {
            locate(&field.base, planned, statements, projections);
            let member = &field.member;
            projections.extend(quote!(.#member));
        }
        (_, Expr::Index(index)) => {
            let array = Marker::read(&index.expr).map(|(marker, _)| marker);
            if !matches!(array, Some(Marker::Capture(_))) {
                locate(&index.expr, Planned::No, statements, projections);
            }
            let (name, value) = (hidden(format!("subscript_{}", statements.len())), &index.index);
            let span = index.bracket_token.span.join();
            statements.push(quote!(let #name = #value;));
            if let Some(Marker::Capture(capture)) = array {
                let (element, view, checked) =
                    (hidden("element"), view(capture as usize), is_checked(planned));
                let call = quote_spanned!(span=> .at(#name, #checked));
                statements.push(quote!(let #element = unsafe { #view #call };));
            } else {
                projections.extend(quote_spanned!(span=> [#name]));
            }
        }
        _ => {}
    }
}

fn subscripts(capture: usize, planned: Planned) -> Ident {
    hidden(format!("elements_{capture}_{}", planned as u32))
}

fn is_checked(planned: Planned) -> TokenStream {
    let checked = hidden("iteration");
    match planned {
        Planned::No => quote!(true),
        Planned::Conditional => quote!(#checked.conditional),
        Planned::Unconditional => quote!(#checked.unconditional),
    }
}

/// Generated `tokens`, shown by errors and panics where `place` is. Without the parentheses, an
/// expression that starts or ends with them would count as the attribute's, and panic on its line.
fn verbatim(place: &Expr, tokens: TokenStream) -> Expr {
    let located = tokens.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(place.span()));
        token
    });
    Expr::Verbatim(quote_spanned!(place.span()=> (#(#located)*)))
}
