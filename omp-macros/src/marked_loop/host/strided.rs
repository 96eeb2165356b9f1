//! Rewrites the methods of an `ndarray` array that the loop writes, to go through its view.

use super::{prediction, verbatim, view};
use crate::generated::{hidden, runtime};
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::subview::{PART_MUT, Subview, SubviewCut};
use crate::marked_loop::table::Access;
use crate::marker::Marker;
use crate::strided::{is_measuring, support};
use omp_plan::Step;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, parse_quote, parse_quote_spanned};

/// What replaces `expr`, if it is such a call.
pub fn rewrite(expr: &Expr, resolved: &Resolved) -> Option<Expr> {
    match (Marker::read(expr), expr) {
        (Some((Marker::Access(number), whole @ Expr::MethodCall(call))), _) => {
            let access = &resolved.accesses[number as usize];
            let is_written = resolved.is_written(access.capture);
            if is_written { subview(call.clone(), access, resolved) } else { Some(whole.clone()) }
        }
        (_, Expr::MethodCall(call)) if is_measuring(call) => {
            let (Marker::Capture(capture), place) = Marker::read(&call.receiver)? else {
                return None;
            };
            let view = resolved.is_written(capture as usize).then(|| view(capture as usize))?;
            let receiver = verbatim(place, quote!(#view.measured())).into();
            Some(Expr::MethodCall(ExprMethodCall { receiver, ..call.clone() }))
        }
        _ => None,
    }
}

/// Evaluates the subscripts once, for the view to confirm and for the call to use.
fn subview(mut call: ExprMethodCall, access: &Access, resolved: &Resolved) -> Option<Expr> {
    let (mut subview, view, span) = (Subview::of(&call)?, view(access.capture), call.method.span());
    let (mut names, mut values, mut index) = (Vec::new(), Vec::new(), Vec::new());
    let runtime = runtime(span);
    for (axis, (subscript, step)) in
        subview.subscripts(&mut call).into_iter().zip(&access.path).enumerate()
    {
        let name = hidden(format!("subscript_{axis}"));
        index.push(match step.planned() {
            Step::Range { end: None, .. } => quote!(Range(0, ::core::option::Option::None)),
            Step::Range { .. } => {
                quote!(Range(#name.start, ::core::option::Option::Some(#name.end)))
            }
            _ => quote!(Index(#name)),
        });
        if let Some(subscript) = subscript {
            values.push(std::mem::replace(subscript, parse_quote!(#name)));
            names.push(name);
        }
    }
    let predicted = (0..index.len()).map(|step| prediction::of_step(resolved, access, step));
    let around = if subview.is_mutable { quote!(around_mut) } else { quote!(around) };
    let around =
        quote_spanned!(span=> .#around([#(#runtime::ElementSpan::#index),*], [#(#predicted),*]));
    let (whole, support) = (quote!((unsafe { #view #around })), support(span));
    let part = match &subview.cut {
        _ if call.method == PART_MUT => quote!(unsafe { #view.part_mut(#(#names)*) }),
        SubviewCut::Axis(axis) => {
            quote_spanned!(span=> #whole.index_axis_move(#support::Axis(#axis), #(#names)*))
        }
        SubviewCut::Slicing(slicing) => quote_spanned!(span=> #whole.slice_move(#slicing)),
    };
    Some(parse_quote_spanned!(span=> (match (#(#values,)*) { (#(#names,)*) => #part })))
}

/// The length of an axis of a capture, as an `Option<i128>`.
pub fn axis_length(resolved: &Resolved, capture: usize, axis: usize) -> TokenStream {
    let (view, runtime) = (view(capture), runtime(Span::call_site()));
    match resolved.is_written(capture) {
        true => quote!(#view.shape().axis_length(#axis)),
        false => quote!(#runtime::traversed::Traversed(#view.get()).__omp_axis_length(#axis)),
    }
}
