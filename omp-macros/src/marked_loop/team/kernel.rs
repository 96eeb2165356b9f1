//! A team's body as a kernel, in which its threads share each inner loop.

use super::{Team, locals, next_loop};
use crate::diagnostics::Diagnostics;
use crate::directive::{Clauses, Reduction};
use crate::exits::for_each_exit;
use crate::generated::{binding, hidden, label, located};
use crate::marked_loop::contribution::contribution;
use crate::marked_loop::intrinsic::{self, INNER_LOOP};
use crate::marked_loop::items::nth_of_range;
use crate::marked_loop::nest::split_adaptors;
use crate::marker::{Marker, rewrite_markers};
use crate::place::{Place, peeled};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, Pat, parse_quote};

pub fn share_inner_loops(body: &mut Expr, team: &Team) -> syn::Result<()> {
    locals::share(body, &team.written)?;
    let mut diagnostics = Diagnostics::default();
    rewrite_markers(body, &mut |expr| {
        let Expr::Call(call) = expr else { return None };
        intrinsic::name_of(call).filter(|name| name == INNER_LOOP)?;
        let [number, parallel, Expr::ForLoop(marked)] = call.args.iter().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let number: syn::LitInt = parse_quote!(#number);
        diagnostics.check(shared_loop(
            &team.loops[number.base10_parse::<usize>().ok()?],
            parallel,
            marked.clone(),
        ))
    });
    diagnostics.finish(())
}

fn shared_loop(clauses: &Clauses, parallel: &Expr, mut marked: ExprForLoop) -> syn::Result<Expr> {
    let (span, mut axes) = (marked.for_token.span, Vec::new());
    let mut innermost = &mut marked;
    for depth in (0..clauses.collapse.as_ref().map_or(1, |(depth, _)| *depth)).rev() {
        axes.push(((*innermost.pat).clone(), (*innermost.expr).clone()));
        if depth > 0 {
            innermost = next_loop(innermost);
        }
    }
    let end = label("inner_iteration", span);
    for_each_exit(&mut innermost.body, |exit| *exit = parse_quote!(break #end));
    let block = &innermost.body;
    let mut body: Expr = parse_quote!(#end: #block);

    let (mut before, mut between, mut after) =
        (TokenStream::new(), TokenStream::new(), TokenStream::new());
    let (mut scanned, mut reduced) = (Vec::new(), Vec::new());
    for (number, reduction) in
        clauses.reductions.iter().enumerate().filter(|(_, each)| !each.is_array)
    {
        let (share, total) =
            (hidden(format!("inner_share_{number}")), hidden(format!("inner_total_{number}")));
        // With no use of its own, it is an accumulator of the team's loop, which any thread updates.
        if !replace_uses(&mut body, reduction, &share)? {
            continue;
        }
        let (variable, operator) =
            (&reduction.variable, reduction.operator.marker_type(quote!(false)));
        let [a, b] = ["earlier", "later"].map(hidden);
        let combined = reduction.operator.applied(&a, &b);
        let combine = quote!(|#a, #b| #combined);
        before.extend(
            quote!(let mut #share = ::omp::__private::team::identity::<#operator, _>(#variable);),
        );
        let sum = intrinsic::call("team_total", span, quote!(#share, #combine));
        if reduction.scanned {
            let prefix = intrinsic::call("team_prefix", span, quote!(#share, #variable, #combine));
            between.extend(quote!(let #total = #sum; #share = #prefix;));
            scanned.push(share.to_string());
        } else {
            after.extend(quote!(let #total = #sum;));
            reduced.push(share.to_string());
        }
        let result = reduction.operator.applied(&quote!((#variable)), &total);
        after.extend(quote!(#variable = #result;));
    }

    let counts: Vec<_> = (0..axes.len()).map(|axis| hidden(format!("count_{axis}"))).collect();
    let lengths = axes.iter().map(|(_, items)| length(items));
    let pass = |schedule, body: &Expr| {
        let range = intrinsic::call(schedule, span, quote!(1 #(* #counts)*, #parallel));
        iterate(&range, &axes, &counts, body)
    };
    let passes = if scanned.is_empty() {
        pass("team_range", &body)
    } else {
        let (first, second) = (
            pass("team_chunk", &contribution(&body, &scanned, &reduced)?),
            pass("team_chunk", &body),
        );
        quote!(#first #between #second)
    };
    Ok(parse_quote!({ #(let #counts = #lengths as u64;)* #before #passes #after }))
}

fn length(items: &Expr) -> TokenStream {
    match split_adaptors(items) {
        (Expr::Range(_), _) => quote!((#items).count()),
        _ => quote!((#items).len()),
    }
}

/// Runs `body` for the items that each number of `range` stands for.
fn iterate(range: &Expr, axes: &[(Pat, Expr)], counts: &[Ident], body: &Expr) -> TokenStream {
    let (flat, mut code) = (hidden("flat"), quote!(#body;));
    let mut rest = quote!(#flat);
    for (axis, ((pattern, items), count)) in axes.iter().zip(counts).enumerate().rev() {
        let number = if axis == 0 { rest.clone() } else { quote!((#rest % #count)) };
        rest = quote!((#rest / #count));
        code = match peeled(items) {
            Expr::Range(syn::ExprRange { start: Some(start), .. }) => {
                let variable = binding(pattern, nth_of_range(start, &number));
                quote!(#variable #code)
            }
            _ => {
                quote!(for #pattern in (#items).into_iter().skip(#number as usize).take(1) { #code })
            }
        };
    }
    quote!(for #flat in #range { #code })
}

/// Has the body update `share` in place of the variable, and says whether it does.
fn replace_uses(body: &mut Expr, reduction: &Reduction, share: &Ident) -> syn::Result<bool> {
    let is_shadowed = crate::variables::declares(body, &reduction.place.root);
    let (mut is_used, mut is_outer) = (false, false);
    rewrite_markers(body, &mut |expr| {
        if let Some((Marker::Accumulator(_), variable)) = Marker::read(expr) {
            is_outer |= Place::of(variable).as_ref() == Some(&reduction.place);
        }
        let is_use = !is_outer && Place::of(expr).as_ref() == Some(&reduction.place);
        is_used |= is_use;
        is_use.then(|| located(share.clone(), expr.span())).map(|share| parse_quote!(#share))
    });
    if is_used && is_shadowed {
        let message = "the loop declares another variable with this name; rename one";
        return Err(syn::Error::new_spanned(reduction.variable.to_token_stream(), message));
    }
    Ok(is_used)
}
