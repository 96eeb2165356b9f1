//! Shadows each written array in a macro's arguments with the runtime's `ArrayStandIn`.

use super::{prediction, view};
use crate::generated::runtime;
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::table::Access;
use crate::marker::Marker;
use omp_plan::AccessKind;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, parse_quote_spanned};

/// What replaces a call of [`IN_MACRO`](crate::marked_loop::intrinsic::IN_MACRO).
pub fn declare(call: &ExprCall, resolved: &Resolved) -> Expr {
    let access = |argument| match Marker::read(argument) {
        Some((Marker::Access(number), _)) => Some(&resolved.accesses[number as usize]),
        _ => None,
    };
    let accesses: Vec<&Access> = call.args.iter().filter_map(access).collect();
    let (runtime, mut lets) = (runtime(Span::call_site()), TokenStream::new());
    for capture in (0..resolved.captures.len()).filter(|&capture| resolved.is_written(capture)) {
        let own = accesses.iter().filter(|access| access.capture == capture);
        let allowed: Vec<_> = (own.map(|access| {
            let (predicted, writes) =
                (prediction::of_step(resolved, access, 0), access.kind != AccessKind::Read);
            quote!((#predicted, #writes))
        }))
        .collect();
        let (name, view) = (&resolved.captures[capture].place.root, view(capture));
        lets.extend((!allowed.is_empty()).then(|| {
            let elements = quote!(#view.at(.., true, [#runtime::Prediction::Unknown]));
            // It is bound as a reference, so that `(*a)[i]` compiles too.
            quote!(let #name = &mut unsafe { #runtime::ArrayStandIn::new(#elements, [#(#allowed),*]) };)
        }));
    }
    match &call.args[0] {
        value @ Expr::Macro(_) if lets.is_empty() => value.clone(),
        value @ Expr::Macro(_) => parse_quote_spanned!(value.span()=> ({ #lets #value })),
        // A statement macro follows in the same block, so that the variables it declares stay in
        // scope.
        _ => Expr::Verbatim(quote!(#lets ())),
    }
}
