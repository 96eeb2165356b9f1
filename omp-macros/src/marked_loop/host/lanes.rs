//! Rewrites a team's inner loop to spread its reductions over lanes, so that float sums vectorize.

use crate::directive::CombinerSyntax;
use crate::directive::Reduction;
use crate::generated::{hidden, runtime};
use crate::marked_loop::split::{Terms, claim};
use crate::marked_loop::team::InnerLoop;
use crate::marked_loop::update::{Update, UpdateStep};
use crate::marker::{Marker, rewrite_markers};
use crate::place::{FieldPath, peeled};
use omp_syntax::Combiner;
use proc_macro2::Span;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop, parse_quote};

/// The reductions that get lanes. The kernel is told too, since that decides how floats round.
pub fn spread_reductions<'a>(
    InnerLoop { clauses, .. }: &'a InnerLoop,
    marked: &ExprForLoop,
) -> Vec<&'a Reduction> {
    let may_be_float = |each: &&Reduction| {
        matches!(each.operator, Combiner::Sum | Combiner::Product | Combiner::Min | Combiner::Max)
            && !each.scanned
            // Only a plain variable: the rewrite names it several times, and a field or a `*` may
            // call `DerefMut` each time.
            && matches!(peeled(&each.variable), Expr::Path(_))
            && !is_the_teams(each, marked)
    };
    let is_plain = clauses.collapse.is_none() && matches!(*marked.expr, Expr::Range(_));
    let may_be_removed =
        marked.attrs.iter().any(|it| it.path().is_ident("cfg") || it.path().is_ident("cfg_attr"));
    clauses.accumulators().filter(|_| is_plain && !may_be_removed).filter(may_be_float).collect()
}

/// Gives `None` for a loop that is best left as it is.
pub fn in_lanes(inner: &InnerLoop, marked: &ExprForLoop) -> Option<Expr> {
    let spread = spread_reductions(inner, marked);
    if spread.is_empty() {
        return None;
    }
    let [axis, done, width, lane] = ["inner_axis", "done", "width", "lane"].map(hidden);
    let numbered = |name| (0..spread.len()).map(move |number| hidden(format!("{name}_{number}")));
    let (lanes, originals): (Vec<_>, Vec<_>) = numbered("lanes").zip(numbered("original")).unzip();
    let variables: Vec<_> = spread.iter().map(|each| &each.variable).collect();
    let operators: Vec<_> =
        spread.iter().map(|each| each.operator.marker_type(quote!(false))).collect();
    let (range, runtime) = (&marked.expr, runtime(Span::call_site()));
    // The body stays in a loop of one iteration, so that `continue` still ends it.
    let value = parse_quote!(::core::iter::once(#axis.nth_consecutive((#done + #lane) as u64)));
    let mut iteration = ExprForLoop { expr: value, ..marked.clone() };
    let mut terms = Terms::new("inner_term_type", &marked.body);
    TermWrapper(&spread, &mut terms).visit_block_mut(&mut iteration.body);
    let term_types = terms.declarations();
    let claim = claim();
    let are_std =
        originals.iter().map(|it| quote!(#claim::holds(#claim::Ask::about(&#it).has_std_min())));

    let are_std = spread.iter().zip(&originals).zip(are_std).map(|((each, original), is_std)| {
        match each.operator {
            Combiner::Sum => terms.adds_in_parts(each, quote!(&#original)),
            Combiner::Min | Combiner::Max => is_std,
            _ => quote!(true),
        }
    });
    Some(parse_quote!({
        let (#axis, mut #done) = (#runtime::Axis::over(#range), 0usize);
        #(let #originals = #variables;)*
        #term_types
        #(let #lanes = &mut #runtime::InnerLanes::<#operators, _>::storage(#originals);)*
        #(let mut #lanes = #runtime::InnerLanes::<#operators, _>::new(#lanes, #originals, #are_std);)*
        while #done < #axis.len() {
            let #width = #axis.len() - #done;
            #(let #width = #lanes.limit(#width);)*
            for #lane in 0..#width {
                #(#variables = *#lanes.at(#lane);)*
                #iteration
                #(*#lanes.at(#lane) = #variables;)*
            }
            #done += #width;
        }
        #(#variables = #lanes.total(#originals);)*
    }))
}

/// Wraps the operands of updates, so that rustc confirms that the operators are std's, which also
/// join the lanes.
struct TermWrapper<'a>(&'a [&'a Reduction], &'a mut Terms);

impl VisitMut for TermWrapper<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        let Some(Update { target, steps, .. }) = Update::of(expr) else { return };
        let is_target = |each: &&&Reduction| FieldPath::of(target).as_ref() == Some(&each.place);
        let Some(reduction) = self.0.iter().find(is_target) else { return };
        for (step, operand) in
            steps.into_iter().filter(|(step, _)| matches!(step, UpdateStep::Operator(_)))
        {
            *operand = self.1.as_term(reduction, &step, operand);
        }
    }
}

/// Whether the variable is reduced over all teams or is unused, and so needs no lanes here.
fn is_the_teams(reduction: &Reduction, marked: &ExprForLoop) -> bool {
    let (mut is_used, mut is_outer) = (false, false);
    let is_it = |expr: &Expr| FieldPath::of(expr).as_ref() == Some(&reduction.place);
    rewrite_markers(&mut Expr::ForLoop(marked.clone()), &mut |expr| {
        is_used |= is_it(expr);
        is_outer |= Marker::read(expr).is_some_and(|(_, place)| is_it(place));
        None
    });
    is_outer || !is_used
}
