//! Marked loops over the iterators that only `ndarray` has, such as `rows_mut` and `indexed_iter`.
//!
//! The prelude borrows the array as a list of parts, which `omp_front::strided` finds by number.

use super::{IndexedItems, ItemsKind, source};
use crate::generated::{binding, hidden, runtime};
use crate::marked_loop::nest::Axis;
use crate::marked_loop::prelude::Prelude;
use crate::place::peeled;
use crate::strided::{is_traversal, support};
use proc_macro2::{Ident, Span};
use quote::{format_ident, quote, quote_spanned};
use syn::{Expr, ExprForLoop, ExprMethodCall, Pat, Stmt, parse_quote, parse_quote_spanned};

pub struct StridedItems {
    /// The variable that holds the parts.
    parts: Ident,
    /// For `indexed_iter`, the variable that holds the shape.
    indices: Option<Ident>,
    /// For `windows`, the variable that holds their size.
    window: Option<Ident>,
    is_mutable: bool,
    span: Span,
}

impl StridedItems {
    /// Adds the array of `written`, for which [`is_traversal`] holds, to the prelude.
    fn prepare(written: &Expr, call: &ExprMethodCall, prelude: &mut Prelude<'_>) -> Self {
        let (ExprMethodCall { receiver, method, args, .. }, span) = (call, call.method.span());
        let (name, support) = (method.to_string(), support(span));
        let (is_mutable, own) =
            (name.ends_with("_mut"), format_ident!("__omp_{method}", span = span));
        prelude.evaluate(quote_spanned!(span=> if false {
            ::omp::__private::front::witness::never();
            #support::is_of_ndarray(#written);
        }));
        prelude.refuse_rivals(receiver, method);
        let array = match name == "windows" {
            true => quote_spanned!(span=> (#receiver).__omp_indexed_iter()),
            false => quote_spanned!(span=> (#receiver).#own(#args)),
        };
        let borrow = if is_mutable {
            quote_spanned!(span=> parts_mut)
        } else {
            quote_spanned!(span=> parts)
        };
        let parts = prelude.evaluate(quote_spanned!(span=> #array.#borrow()));
        let indices =
            name.starts_with("indexed").then(|| prelude.evaluate(quote!(#parts.indices())));
        prelude.sources.push(source(&parts, receiver, written, None));
        let window = (name == "windows")
            .then(|| prelude.evaluate(quote_spanned!(span=> #parts.window_size(#args))));
        Self { parts, indices, window, is_mutable, span }
    }

    pub fn item(&self, number: &Expr) -> Expr {
        let (Self { parts, span, .. }, mutability) = (self, self.is_mutable.then(|| quote!(mut)));
        match &self.indices {
            Some(indices) => {
                parse_quote_spanned!(*span=> (#indices.__omp_pattern(#number), &#mutability #parts[#number]))
            }
            None if let Some(size) = &self.window => {
                parse_quote_spanned!(*span=> #parts.__omp_window(#size, #number))
            }
            None if self.is_mutable => parse_quote_spanned!(*span=> #parts.__omp_part_mut(#number)),
            None => parse_quote_spanned!(*span=> #parts.__omp_part(#number)),
        }
    }
}

impl IndexedItems {
    pub(super) fn strided(
        written: &Expr,
        call: &ExprMethodCall,
        prelude: &mut Prelude<'_>,
    ) -> Self {
        let items = StridedItems::prepare(written, call, prelude);
        let parts = &items.parts;
        let len = match &items.window {
            Some(size) => quote!(#parts.window_count(#size)),
            None => quote!(#parts.len()),
        };
        Self::new(prelude, len, ItemsKind::Strided(items))
    }
}

/// For a loop like `for ((y, x), value) in a.indexed_iter()`, an axis for each subscript. Then the
/// subscripts need no division, and the race check can follow them into other arrays.
pub fn indexed_axes(
    each: &ExprForLoop,
    prelude: &mut Prelude<'_>,
    statements: &mut Vec<Stmt>,
) -> Option<Vec<Axis>> {
    let (written @ Expr::MethodCall(call), Pat::Tuple(pair)) = (peeled(&each.expr), &*each.pat)
    else {
        return None;
    };
    let [Pat::Tuple(subscripts), value] = Vec::from_iter(&pair.elems)[..] else { return None };
    let has_rest = subscripts.elems.iter().chain([value]).any(|it| matches!(it, Pat::Rest(_)));
    if has_rest
        || subscripts.elems.len() < 2
        || !is_traversal(call)
        || !call.method.to_string().starts_with("indexed")
    {
        return None;
    }
    let StridedItems { parts, indices, is_mutable, span, .. } =
        StridedItems::prepare(written, call, prelude);
    let (mutability, runtime) = (is_mutable.then(|| quote!(mut)), runtime(span));
    let array = prelude.evaluate(quote!(&#mutability #parts.0));
    prelude.sources.last_mut()?.slice = array.clone();
    let counters: Vec<_> = (0..subscripts.elems.len())
        .map(|axis| hidden(format!("item_{}_{axis}", prelude.number)))
        .collect();
    let handles: Vec<_> = (0..counters.len())
        .map(|axis| prelude.evaluate(quote!(#runtime::Axis::over(0..#indices.0[#axis]))))
        .collect();
    statements.extend(
        subscripts.elems.iter().zip(&counters).map(|(pattern, counter)| binding(pattern, counter)),
    );
    statements.push(binding(value, quote_spanned!(span=> &#mutability #array[[#(#counters),*]])));
    // The first axis evaluates the whole prelude.
    let axis = |(handle, counter): (Ident, Ident)| {
        let lets = std::mem::take(&mut prelude.lets);
        let written = if lets.is_empty() { parse_quote!(#handle) } else { written.clone() };
        Axis {
            prelude: lets,
            handle,
            variable: parse_quote!(#counter),
            written,
            has_step: false,
            is_reversed: false,
        }
    };
    Some(handles.into_iter().zip(counters).map(axis).collect())
}
