//! Rewrites a team's inner loops for the kernel, so that the team's threads may divide each one.

use super::{InnerLoop, Team};
use crate::diagnostics::Diagnostics;
use crate::directive::CombinerSyntax;
use crate::directive::Reduction;
use crate::generated::{hidden, located};
use crate::marked_loop::host::spread_reductions;
use crate::marked_loop::intrinsic::{self, INNER_LOOP};
use crate::marked_loop::update::leads_to;
use crate::marker::{Marker, rewrite_markers};
use crate::place::FieldPath;
use omp_syntax::Combiner;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, ExprBlock, ExprForLoop, parse_quote, parse_quote_spanned};

pub fn share_inner_loops(body: &mut Expr, team: &Team) -> syn::Result<()> {
    let mut diagnostics = Diagnostics::default();
    rewrite_markers(body, &mut |expr| {
        let Expr::Call(call) = expr else { return None };
        intrinsic::name_of(call).filter(|name| name == INNER_LOOP)?;
        let [number, Expr::ForLoop(marked)] = call.args.iter().collect::<Vec<_>>()[..] else {
            return None;
        };
        let number: syn::LitInt = parse_quote!(#number);
        let number: u32 = number.base10_parse().ok()?;
        diagnostics.check(shared_loop(number, &team.loops[number as usize], marked.clone()))
    });
    diagnostics.finish(())
}

/// The user's loop, with a thread's partial total in place of each variable that it reduces.
fn shared_loop(number: u32, inner: &InnerLoop, mut marked: ExprForLoop) -> syn::Result<Expr> {
    let (span, clauses) = (marked.for_token.span, &inner.clauses);
    let spread = spread_reductions(inner, &marked);
    let mut body = Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: marked.body });
    let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
    for (position, reduction) in clauses.accumulators().enumerate() {
        let share = hidden(format!("inner_share_{position}"));
        if let Some(variable) = replace_uses(&mut body, reduction, &share)? {
            let is_spread = spread.iter().any(|&it| std::ptr::eq(it, reduction));
            let arguments = share_arguments(reduction, &variable, is_spread);
            let start = intrinsic::call("team_share", span, arguments);
            before.extend(quote!(let mut #share = #start;));
            after.extend(quote!(#variable = #share;));
        }
    }
    let Expr::Block(ExprBlock { block, .. }) = body else { unreachable!("only uses are replaced") };
    marked.body = block;

    // A reduced array would need a copy for each thread, so depth 0 leaves the loop to one thread.
    let depth = match clauses.reductions.iter().any(|reduction| reduction.is_array) {
        true => 0,
        false => inner.depth as u32,
    };
    let (items, is_vouched) = (hidden("inner_items"), clauses.vouching.is_some());
    let shared = intrinsic::call("team_loop", span, quote!(#items, #number, #depth, #is_vouched));
    let written = std::mem::replace(&mut *marked.expr, shared);
    Ok(parse_quote!(match (#written) { #items => { #before #marked #after } }))
}

fn share_arguments(reduction: &Reduction, variable: &Expr, is_spread: bool) -> TokenStream {
    let Reduction { operator, scanned, .. } = reduction;
    let (marker, number) = (operator.marker_type(quote!(false)), operator.number() as u32);
    let [a, b] = ["earlier", "later"].map(hidden);
    let combined = operator.applied(&a, &b);
    quote! {
        #variable,
        ::omp::__private::team::identity::<#marker, _>(#variable),
        #number,
        #scanned,
        #is_spread,
        |#a, #b| #combined
    }
}

/// Makes `body` update `share` in place of the reduced variable, and returns the variable if
/// anything was replaced. An accumulator of the outer loop is left alone unless its operator is the
/// user's: built-in operators commute, so any thread may update it directly.
fn replace_uses(
    body: &mut Expr,
    reduction: &Reduction,
    share: &Ident,
) -> syn::Result<Option<Expr>> {
    let is_shadowed = crate::variables::declares(body, &reduction.place.root);
    let (mut variable, mut is_outer) = (None, false);
    let is_it = |expr: &Expr| FieldPath::of(expr).is_some_and(|place| leads_to(&place, reduction));
    rewrite_markers(body, &mut |expr| {
        match Marker::read(expr) {
            Some((Marker::Accumulator(_), outer)) if is_it(outer) => {
                is_outer = true;
                (reduction.operator == Combiner::User).then(|| variable = Some(expr.clone()))?;
            }
            _ if !is_outer && is_it(expr) => variable = Some(reduction.variable.clone()),
            _ => return None,
        }
        // The parentheses keep a panic on the user's line.
        let share = located(share.clone(), expr.span());
        Some(parse_quote_spanned!(expr.span()=> (#share)))
    });
    if variable.is_some() && !is_outer && is_shadowed {
        let message = "the loop declares another variable with this name; rename one";
        return Err(syn::Error::new_spanned(reduction.variable.to_token_stream(), message));
    }
    Ok(variable)
}
