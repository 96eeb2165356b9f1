//! Moves a `map`, `filter` or `filter_map` at the end of the `for` line into the body, where it runs
//! for the same items and in the same order.

use crate::directive::DirectiveKind;
use crate::generated::{binding, hidden};
use crate::place::{identifiers, peeled};
use omp_syntax::builtin::lists;
use proc_macro2::Span;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Attribute, Block, Expr, ExprForLoop, ExprMethodCall, Item, Stmt, parse_quote,
    parse_quote_spanned,
};

/// Methods whose result rustc later confirms to be one of std's iterators. An array's own `map`
/// is not lazy, and neither is ndarray's.
const ITERATORS: &str = "iter iter_mut into_iter chunks chunks_mut chunks_exact chunks_exact_mut \
    windows zip enumerate copied cloned rev step_by skip take";

/// Rewrites each marked loop in `block` that is not collapsed.
pub fn move_into_bodies(block: &mut Block) {
    MarkedLoops.visit_block_mut(block);
}

struct MarkedLoops;

impl VisitMut for MarkedLoops {
    fn visit_expr_for_loop_mut(&mut self, each: &mut ExprForLoop) {
        let is_single = |attribute: &Attribute| {
            matches!(
                DirectiveKind::of(attribute),
                Some(DirectiveKind::ParallelFor | DirectiveKind::TeamsDistribute)
            ) && !identifiers(attribute.to_token_stream()).iter().any(|it| it == "collapse")
        };
        if let Some(plain) =
            each.attrs.iter().any(is_single).then(|| moved_into_body(each)).flatten()
        {
            *each = plain;
        }
        visit_mut::visit_expr_for_loop_mut(self, each);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// `marked` without such adaptors, if it has any.
fn moved_into_body(marked: &ExprForLoop) -> Option<ExprForLoop> {
    let (mut items, mut adaptors) = (peeled(&marked.expr), Vec::new());
    while let Expr::MethodCall(call) = items
        && let Some(function) = function_of(call)
    {
        adaptors.insert(0, (&call.method, function));
        items = peeled(&call.receiver);
    }
    let is_enumerated = match items {
        _ if adaptors.is_empty() => return None,
        Expr::Range(_) => false,
        Expr::MethodCall(call) if lists(ITERATORS, &call.method.to_string()) => {
            call.method == "enumerate"
        }
        _ => return None,
    };

    // The count keeps a name of its own through a `filter`, so that the race check can follow it.
    let [count, item] = ["count", "unadapted"].map(hidden);
    let (pattern, mut value): (_, Expr) = match is_enumerated {
        true => (parse_quote!((#count, #item)), parse_quote!((#count, #item))),
        false => (parse_quote!(#item), parse_quote!(#item)),
    };
    let (mut statements, mut has_count) = (Vec::<Stmt>::new(), is_enumerated);
    for (number, (method, function)) in adaptors.into_iter().enumerate() {
        let (next, span) =
            (hidden(format!("adapted_{number}")), Span::call_site().located_at(method.span()));
        let some: Expr = parse_quote_spanned!(span=> ::core::option::Option::Some);
        has_count &= method == "filter";
        statements.extend::<Vec<Stmt>>(match method.to_string().as_str() {
            "map" => {
                parse_quote_spanned!(span=> let #next = #some(#value).map(#function).unwrap();)
            }
            "filter" => parse_quote_spanned!(span=>
                let #next = #value;
                if !#some(&#next).is_some_and(#function) { continue; }
            ),
            _ => parse_quote_spanned!(span=>
                let #some(#next) = #some(#value).and_then(#function) else { continue };
            ),
        });
        value = if has_count { parse_quote!((#count, #next.1)) } else { parse_quote!(#next) };
    }
    let (binding, body) = (binding(&marked.pat, value), &marked.body);
    let body =
        parse_quote_spanned!(body.brace_token.span.join()=> { #(#statements)* #binding #body });
    Some(ExprForLoop { pat: Box::new(pattern), expr: items.clone().into(), body, ..marked.clone() })
}

/// The adaptor's function, as a closure that each iteration may make anew. A `move` closure could
/// keep a state between items.
fn function_of(call: &ExprMethodCall) -> Option<Expr> {
    let is_lazy = lists("map filter filter_map", &call.method.to_string());
    (is_lazy && call.turbofish.is_none() && call.args.len() == 1).then_some(())?;
    match peeled(&call.args[0]) {
        Expr::Closure(closure) if closure.capture.is_none() => Some(call.args[0].clone()),
        Expr::Path(function) => {
            let argument = hidden("argument");
            Some(parse_quote!(|#argument| #function(#argument)))
        }
        _ => None,
    }
}
