//! Generates code for the access table's subscript forms, which each access compares with its real
//! subscript.

use super::view;
use crate::generated::{hidden, is_hidden, literally, runtime};
use crate::marked_loop::nest::{Nest, split_adaptors};
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::table::{Access, CastSource, Step, inner_loop_number};
use crate::marked_loop::term::{Parameter, Typing};
use crate::marker::rewrite_markers;
use crate::place::{peeled, peeled_mut};
use omp_plan::{Node, NodeId};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Pat, parse_quote, parse_quote_spanned};

/// The table's parameters, as `Option<i128>` expressions. `method` is the `Probe` method that reads
/// one.
pub fn parameters(resolved: &Resolved, method: TokenStream) -> impl Iterator<Item = TokenStream> {
    resolved.nodes.parameters.iter().map(move |each| parameter(resolved, each, &method))
}

pub(super) fn parameter(
    resolved: &Resolved,
    parameter: &Parameter,
    method: &TokenStream,
) -> TokenStream {
    match parameter {
        Parameter::AxisLength(capture, axis) => {
            super::strided::axis_length(resolved, *capture, *axis)
        }
        Parameter::Length(capture) => {
            let view = view(*capture);
            quote!(#view.shape().length())
        }
        other => {
            let probe = probe(other);
            quote!(#probe.#method())
        }
    }
}

/// The operand types of the table's casts, as `Option<IntType>` expressions.
pub fn cast_sources(nest: &Nest, resolved: &Resolved) -> impl Iterator<Item = TokenStream> {
    let runtime = runtime(Span::call_site());
    resolved.nodes.cast_sources.iter().map(move |source| {
        let probe = match source {
            CastSource::Unknown => return quote!(::core::option::Option::None),
            CastSource::Literal => quote!(#runtime::Probe::new(&0i64)),
            CastSource::Like(typing) => probe_like(nest, typing),
        };
        quote!(#probe.integer_type())
    })
}

/// The runtime's `Probe` of a value of this type.
pub(super) fn probe_like(nest: &Nest, typing: &Typing) -> TokenStream {
    let runtime = runtime(Span::call_site());
    match typing {
        Typing::Parameter(parameter) => probe(parameter),
        Typing::Named(ty) => quote!(#runtime::Probe::new(&(0 as #ty))),
        Typing::Axis(axis) => {
            let handle = &nest.axes[*axis].handle;
            quote!(#runtime::Probe::new(&#handle.nth(0)))
        }
    }
}

/// The runtime's `Probe` of a parameter, or of a value of its type.
pub(super) fn probe(parameter: &Parameter) -> TokenStream {
    let runtime = runtime(Span::call_site());
    match parameter {
        Parameter::Capture(capture) => {
            let view = view(*capture);
            quote!(#runtime::Probe::new(#view.get()))
        }
        Parameter::Length(_) | Parameter::AxisLength(..) => quote!(#runtime::Probe::new(&0usize)),
        Parameter::Item(path) => quote!(#runtime::Probe::new(&#path)),
    }
}

/// Declares the axes, parameters and types that the forms use, before the body can shadow any name.
/// `values` are the variables that hold the axes' values.
pub fn leaves(nest: &Nest, resolved: &Resolved, values: &[Ident]) -> TokenStream {
    let runtime = runtime(Span::call_site());
    let axes = values.iter().map(|value| quote!(#runtime::Probe::new(&#value).integer()));
    let axes = axes.enumerate().map(|(number, value)| (leaf("axis", number), value));
    let parameters = parameters(resolved, quote!(integer))
        .enumerate()
        .map(|(number, value)| (leaf("parameter", number), value));
    let (names, values): (Vec<_>, Vec<_>) = axes.chain(parameters).unzip();
    let (types, sources) = ((0..).map(|number| leaf("type", number)), cast_sources(nest, resolved));
    quote! {
        #(let #names = #runtime::Predicted::of(#values);)*
        #(let #types = #sources;)*
    }
}

fn leaf(kind: &str, number: usize) -> Ident {
    hidden(format!("predicted_{kind}_{number}"))
}

/// The runtime's `Prediction` for a step of `access`.
pub fn of_step(resolved: &Resolved, access: &Access, position: usize) -> TokenStream {
    let of = |node| of_node(resolved, node, None);
    let prediction = match access.path.get(position).map(Step::planned) {
        _ if position == 0 && is_hidden(&resolved.captures[access.capture].place.root) => {
            quote!(Generated)
        }
        Some(omp_plan::Step::Index(index)) => {
            let index = of(index);
            quote!(Index(#index))
        }
        Some(omp_plan::Step::Range { start, end }) => {
            let (start, end) =
                (of(start), end.map(of).map_or(quote!(None), |it| quote!(Some(#it))));
            quote!(Range(#start, ::core::option::Option::#end))
        }
        _ => quote!(Unknown),
    };
    let runtime = runtime(Span::call_site());
    quote!(#runtime::Prediction::#prediction)
}

/// The runtime's `Predicted` for `node`, computed in the type that `ty` holds, or else in `usize`.
fn of_node(resolved: &Resolved, node: NodeId, ty: Option<&Ident>) -> TokenStream {
    let (runtime, table) = (runtime(Span::call_site()), quote!(::omp::__private::table));
    match resolved.nodes.get(node) {
        Node::Literal(value) => {
            let value = value as u64;
            quote!(#runtime::Predicted::literal(#value))
        }
        Node::Parameter(number) => leaf("parameter", number.into()).into_token_stream(),
        Node::Axis(number) => leaf("axis", number.into()).into_token_stream(),
        Node::Inner(number) => leaf("inner", number.into()).into_token_stream(),
        Node::Binary(operator, left, right) => {
            let [left, right] = [left, right].map(|operand| of_node(resolved, operand, ty));
            let operator = literally(&operator);
            match ty {
                Some(ty) => quote!(#left.apply_in(#ty, #table::#operator, #right)),
                None => quote!(#left.apply(#table::#operator, #right)),
            }
        }
        Node::Cast { operand, source } => {
            // The body may shadow a type's name, so compare it with the real types of the inner
            // loops' variables.
            let is_named = matches!(
                resolved.nodes.cast_sources[usize::from(source)],
                CastSource::Like(Typing::Named(_))
            );
            let counters = if is_named { counter_types(resolved, operand) } else { Vec::new() };
            let source = leaf("type", source.into());
            let operand = of_node(resolved, operand, Some(&source));
            let operand = quote!(#operand #(.if_same_type(#counters, #source))*);
            let usize = quote!(#runtime::Probe::new(&0usize).integer_type());
            let target = ty.map_or(usize, ToTokens::to_token_stream);
            quote!(#operand.cast(#source, #target))
        }
    }
}

/// The types of the inner loops' variables that `node` computes with.
fn counter_types(resolved: &Resolved, node: NodeId) -> Vec<Ident> {
    match resolved.nodes.get(node) {
        Node::Inner(number) => vec![leaf("inner_type", number.into())],
        Node::Binary(_, left, right) => {
            [left, right].map(|operand| counter_types(resolved, operand)).concat()
        }
        _ => Vec::new(),
    }
}

/// Makes each inner loop in the table check its bounds against their predictions, and declare its
/// variable's `Predicted`.
pub fn confirm_inner_loops(body: &mut Expr, resolved: &Resolved) {
    rewrite_markers(body, &mut |expr| {
        let Expr::ForLoop(inner) = expr else { return None };
        let (number, mut inner) = inner_loop_number(inner)?;
        if let Some((position, bounds)) = resolved.nodes.inner_loop(number) {
            confirm(&mut inner, resolved, position, bounds);
        }
        Some(Expr::ForLoop(inner))
    });
}

fn confirm(
    inner: &mut ExprForLoop,
    resolved: &Resolved,
    position: usize,
    bounds: omp_plan::InnerLoop,
) {
    let (runtime, [value, ty]) = (runtime(Span::call_site()), ["bound", "bound_type"].map(hidden));
    let confirm = |bound: &mut Expr, node| {
        let predicted = of_node(resolved, node, Some(&ty));
        let check =
            quote_spanned!(bound.span()=> .confirm_bound(#runtime::Probe::new(&#value).integer()));
        *bound = parse_quote_spanned!(bound.span()=> (match #bound { #value => {
            let #ty = #runtime::Probe::new(&#value).integer_type();
            #predicted #check;
            #value
        }}));
    };
    let (counter, mut items) = match (&*inner.pat, peeled_mut(&mut inner.expr)) {
        (Pat::Tuple(pair), Expr::MethodCall(zip)) => (&pair.elems[0], &mut *zip.receiver),
        (pattern, items) => (pattern, items),
    };
    // The table's step is that of the first adaptor.
    let mut adaptors = split_adaptors(items).1.len();
    while adaptors > 0 {
        let Expr::MethodCall(call) = peeled_mut(items) else { unreachable!("they were counted") };
        adaptors -= 1;
        if let (0, Some(step), Some(argument)) = (adaptors, bounds.step, call.args.first_mut()) {
            confirm(argument, step);
        }
        items = &mut call.receiver;
    }
    debug_assert!(matches!(peeled(items), Expr::Range(_)));
    if let Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), .. }) =
        peeled_mut(items)
    {
        confirm(start, bounds.start);
        confirm(end, bounds.end);
    }
    let [leaf, leaf_type] = ["inner", "inner_type"].map(|kind| leaf(kind, position));
    let (counter, block) = (&crate::variables::bindings(counter)[0].ident, &inner.body);
    inner.body = parse_quote!({
        let #leaf = #runtime::Predicted::of(#runtime::Probe::new(&#counter).integer());
        let #leaf_type = #runtime::Probe::new(&#counter).integer_type();
        #block
    });
}
