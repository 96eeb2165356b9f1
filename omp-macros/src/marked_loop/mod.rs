//! Expands `#[parallel_for]`, `#[teams_distribute]` and `#[serial]`.
//!
//! `nest` brings the loops to one normal form, `resolve` marks what the body captures and lists its
//! accesses, and `races` refuses what can't be parallel. The access table, the host closure and the
//! kernel are all generated from that marked body, and `launch` puts them together.

mod atomic;
mod choice;
mod collapse;
mod host;
mod hygiene;
mod intrinsic;
mod items;
mod launch;

mod nest;
mod prelude;
mod races;
mod reduced_fields;
mod reslice;
mod resolve;
mod same_place;
mod split;
mod subview;
mod table;
mod team;
mod term;
mod update;

use crate::generic::{Captures, Use};
pub use launch::is_inspected;
use omp_syntax::Combiner;
pub use team::{INNER_CLAUSES, Team};

use crate::directive::{Clauses, DirectiveKind, StripDirectives};
use crate::function::Function;
use crate::generated::quietly;
use crate::place::identifiers;
use nest::Nest;
use quote::{ToTokens, quote};
use resolve::Resolved;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprBlock, ExprForLoop, parse_quote, parse_quote_spanned};

/// A loop in its normal form, with its names resolved and its evident races ruled out.
struct Analysis {
    /// Scalar reductions come first, so a reduction's position is also its accumulator number.
    clauses: Clauses,
    nest: Nest,
    resolved: Resolved,
}

impl Analysis {
    fn report_captures(&self, captures: &Captures) {
        captures.add_body(&self.nest.unresolved);
        for reduction in &self.clauses.reductions {
            let is_of_numbers = reduction.operator != Combiner::User;
            let usage = if is_of_numbers { Use::Reduced } else { Use::Written };
            captures.add_place(reduction.variable.clone(), usage);
            reduction.targets.iter().for_each(|it| captures.add_place(it.clone(), Use::Written));
        }
        for (number, capture) in self.resolved.captures.iter().enumerate() {
            let source = self.nest.sources.iter().find(|it| it.slice == capture.place.root);
            let place = source.map_or_else(|| capture.place.to_expr(), |it| it.written.clone());
            let is_written = self.resolved.is_written(number)
                && !self.resolved.is_lent(number)
                && capture.held.is_none();
            captures.add_place(
                place,
                match is_written {
                    true => Use::Written,
                    false if capture.is_only_measured => Use::Measured,
                    false => Use::Read,
                },
            );
        }
    }
}

pub fn parallel_for(
    function: &Function,
    clauses: &Clauses,
    marked: &ExprForLoop,
) -> syn::Result<Expr> {
    let clauses = &reduced_fields::spelled_out(clauses, marked);

    let own = choice::desugar(function, clauses, marked, "choice")?;
    let analysis = analyze(function, DirectiveKind::ParallelFor, &own.clauses, &own.marked)?;
    expand(function, analysis, None, Expr::ForLoop(marked.clone()), Some(&own))
}

pub fn teams_distribute(
    function: &mut Function,
    clauses: &Clauses,
    marked: &ExprForLoop,
) -> syn::Result<Expr> {
    // The `if false` copy has its inner loops expanded for host threads, so that rustc checks their
    // borrows too.
    let (serial, _) = function.visit_team(marked, None)?;
    let own = choice::desugar(function, clauses, marked, "choice")?;
    let (marked, team) = function.visit_team(&own.marked, Some(Team::under(&own.clauses)))?;
    let analysis = analyze(function, DirectiveKind::TeamsDistribute, &own.clauses, &marked)?;
    expand(function, analysis, team.as_ref(), Expr::ForLoop(serial), Some(&own))
}

pub fn serial(function: &Function, clauses: &Clauses, block: &ExprBlock) -> syn::Result<Expr> {
    let once = parse_quote_spanned!(block.block.span()=> for _ in 0..1 { #block });
    let one = Some(parse_quote!(1));
    let clauses = Clauses { num_teams: one.clone(), thread_limit: one, ..clauses.clone() };
    expand(
        function,
        analyze(function, DirectiveKind::Serial, &clauses, &once)?,
        None,
        Expr::Block(block.clone()),
        None,
    )
}

fn analyze(
    function: &Function,
    kind: DirectiveKind,
    clauses: &Clauses,
    marked: &ExprForLoop,
) -> syn::Result<Analysis> {
    let mut clauses = clauses.clone();
    clauses.find_reduced_arrays(&marked.body)?;
    let mut nest = Nest::new(function, kind, &clauses, marked)?;
    let mut resolved = resolve::resolve(function, &clauses, &mut nest)?;
    races::check(function.is_lowered(), &clauses, &nest, &mut resolved)?;
    Ok(Analysis { clauses, nest, resolved })
}

fn expand(
    function: &Function,
    analysis: Analysis,
    team: Option<&Team>,
    mut serial: Expr,
    choices: Option<&choice::Desugared>,
) -> syn::Result<Expr> {
    let launch = launch::generate(function, &analysis, team)?;
    analysis.report_captures(&function.captures);
    crate::strided::require_feature(&launch, analysis.nest.span)?;

    // The serial code never runs. It gets the user's warnings and type errors, and has rustc check
    // the borrows that the views hide from it. The allowed lints would advise removing the loop.
    StripDirectives.visit_expr_mut(&mut serial);
    let attributes = match &serial {
        Expr::ForLoop(ExprForLoop { attrs, .. }) | Expr::Block(ExprBlock { attrs, .. }) => {
            &attrs[..]
        }
        _ => &[],
    };
    let conditions = attributes.iter().filter(|attribute| may_remove(attribute));
    let (skeleton, quietly) = (hygiene::check(function, &analysis), quietly());
    let (start, same_variables) = choices.map(|it| (&it.start, &it.hygiene)).unzip();
    Ok(Expr::Verbatim(quote!(
        #(#conditions)*
        {
            #start
            if false {
                #[allow(clippy::needless_range_loop, clippy::manual_memcpy, clippy::manual_slice_fill)]
                #serial
                #quietly
                #skeleton;
                #same_variables
            } else {
                #quietly
                { #launch };
            }
        }
    )))
}

/// Whether `attribute` is a `cfg`, or a `cfg_attr` that holds one.
fn may_remove(attribute: &Attribute) -> bool {
    identifiers(attribute.meta.to_token_stream()).iter().any(|name| name == "cfg")
}
